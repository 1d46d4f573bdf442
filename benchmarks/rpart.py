"""`ft.rpart` against R's rpart, on 20 columns, with five surrogates and no cross-validation.

Both start from a table in memory. R runs in its own process, which needs Rscript and rpart.
"""

import shutil
import subprocess
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import functree as ft
from benchmarks.measure import Row, classes, numbers, race

SCRIPT = """
given <- commandArgs(TRUE)
frame <- read.csv(given[1], header = FALSE, na.strings = "nan")
for (run in seq_len(as.integer(given[4]))) {
  time <- system.time(fit <- rpart::rpart(
    V1 ~ ., frame, method = given[2], cp = as.numeric(given[3]), xval = 0, maxcompete = 0))
  cat(time[["user.self"]] + time[["sys.self"]], sum(fit$frame$var == "<leaf>"), "\\n")
}
"""
WORK = [
    (classes, 1_000, 0.0, 0.01),
    (classes, 20_000, 0.1, 0.01),
    (classes, 20_000, 0.1, 0),
    (numbers, 20_000, 0.1, 0.01),
    (numbers, 20_000, 0.1, 0),
]


def run(options: Namespace) -> Iterator[Row]:
    if not shutil.which("Rscript"):
        print("Skipped: there is no Rscript.")
        return
    for make, size, gaps, cp in WORK:
        rows = round(size * options.scale)
        name = f"{rows:,} rows, {make.__name__}, {gaps:.0%} gaps, cp = {cp}"
        if options.only not in name:
            continue
        x, y = make(rows, options.seed)
        x[np.random.default_rng(options.seed).random(x.shape) < gaps] = np.nan
        seconds = race({"ours": partial(ours, x, y, cp)}, options.repeats)["ours"]
        theirs, leaves = in_r(x, y, "class" if make is classes else "anova", cp, options.repeats)
        yield {
            "Work": name,
            "Seconds": f"{seconds:.2f}",
            "Share of R's time": f"{seconds / theirs:.2f}",
            "Leaves": f"{len(ft.leaves(ours(x, y, cp))):,}",
            "R's leaves": f"{leaves:,}",
        }


def ours(x: np.ndarray, y: np.ndarray, cp: float) -> ft.Tree:
    return ft.rpart(ft.dataset(x, y), cp=cp)


def in_r(x: np.ndarray, y: np.ndarray, method: str, cp: float, repeats: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "time.R"
        path = Path(folder) / "data.csv"
        script.write_text(SCRIPT)
        np.savetxt(path, np.column_stack([y, x]), "%.17g", ",")
        command = ["Rscript", script, path, method, cp, repeats + 1]
        printed = subprocess.check_output(list(map(str, command)), text=True)
    _cold, *runs = [list(map(float, line.split())) for line in printed.splitlines()]
    return median(seconds for seconds, _ in runs), int(runs[0][1])
