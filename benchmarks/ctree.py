"""`ft.ctree` against partykit's, with the defaults of both, from a table in memory to the tree.

partykit runs in its own process, after one fit to warm it. It needs R, partykit and coin.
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
import pandas as pd

import functree as ft
from benchmarks.measure import Row, classes, numbers, race

SCRIPT = """
suppressMessages({ library(partykit); library(survival) })
given <- commandArgs(TRUE)
frame <- read.csv(given[1], stringsAsFactors = TRUE, na.strings = "")
formula <- if (is.null(frame$event)) y ~ . else Surv(y, event) ~ .
invisible(ctree(formula, head(frame, 300), majority = TRUE))
for (turn in seq_len(as.integer(given[2]))) {
  time <- system.time(fit <- ctree(formula, frame, majority = TRUE))
  cat(time[[1]] + time[[2]], width(fit), "\\n")
}
"""


def run(options: Namespace) -> Iterator[Row]:
    if not shutil.which("Rscript"):
        print("Skipped: there is no Rscript.")
        return
    for size in 1_000, 10_000:
        rows = round(size * options.scale)
        for kind, frame in tables(rows, options.seed):
            if options.only not in (name := f"{rows:,} rows, {kind}"):
                continue
            seconds = race({"ours": partial(ours, frame)}, options.repeats)["ours"]
            theirs, leaves = partykit(frame, options.repeats)
            yield {
                "Work": name,
                "Seconds": f"{seconds:.3f}",
                "partykit": f"{seconds / theirs:.2f}",
                "Leaves": f"{len(ft.leaves(ours(frame)))}",
                "partykit's leaves": f"{leaves}",
            }


def tables(rows: int, seed: int) -> Iterator[tuple[str, pd.DataFrame]]:
    rng = np.random.default_rng(seed)
    x, labels = classes(rows, seed, count=3)
    labelled = pd.DataFrame(x).add_prefix("x").assign(y=np.array(list("abc"))[labels])
    yield "3 classes", labelled
    x, y = numbers(rows, seed)
    frame = pd.DataFrame(x).add_prefix("x")
    yield "regression", frame.assign(y=y)
    times = rng.exponential(np.exp(y / 5))
    limits = rng.exponential(50, rows)
    yield "censored", frame.assign(y=np.minimum(times, limits), event=1 * (times <= limits))
    levels = {
        x: pd.qcut(frame[x], 6, labels=list("abcdef")).astype(str) for x in frame.columns[::2]
    }
    mixed = frame.assign(**levels).mask(rng.random(frame.shape) < 0.1)
    yield "regression, levels and gaps", mixed.assign(y=y)


def ours(frame: pd.DataFrame) -> ft.Tree:
    return ft.ctree(ft.dataset(frame, "y", event="event" if "event" in frame else None))


def partykit(frame: pd.DataFrame, repeats: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "data.csv", index=False)
        command = ["Rscript", "-", str(path), str(repeats)]
        printed = subprocess.check_output(command, input=SCRIPT, text=True)
    runs = [list(map(float, line.split())) for line in printed.splitlines()]
    return median(seconds for seconds, _ in runs), int(runs[0][1])
