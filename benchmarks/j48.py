"""`ft.j48` and `ft.c45`, compiled and pruned, against Weka's J48, on 16 columns and 26 classes.

Weka runs in its own process. Its time is that of the building thread in a warm JVM, without the
file's reading, the compiler or the collector. It needs a JDK, and weka.jar at $WEKA_JAR.
"""

import os
import shutil
import subprocess
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.datasets import make_classification

import functree as ft
from benchmarks.measure import Row, race

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


def run(options: Namespace) -> Iterator[Row]:
    if not (shutil.which("javac") and JAR.exists()):
        print(f"Skipped: there is no JDK, or no {JAR}.")
        return
    rows = round(20_000 * options.scale)
    shape = {"n_informative": 12, "n_classes": 26, "n_clusters_per_class": 1, "class_sep": 2}
    x, y = make_classification(rows, 16, **shape, random_state=options.seed)
    for name, table in [("whole numbers", x.round()), ("four decimals", x.round(4))]:
        jobs = {learner.__name__: partial(ours, learner, table, y) for learner in (ft.c45, ft.j48)}
        theirs, leaves = weka(table, y, options.repeats)
        if leaves != (own := len(ft.leaves(jobs["j48"]()))):
            raise SystemExit(f"Weka's tree has {leaves} leaves, and functree's {own}.")
        times = race(jobs, options.repeats)
        yield {
            "Work": f"{rows:,} rows of {name}",
            "Weka's seconds": f"{theirs:.2f}",
            **{learner: f"{seconds / theirs:.2f}" for learner, seconds in times.items()},
            "Leaves of j48 and Weka": f"{leaves}",
        }


def ours(learner: Callable[[ft.View], ft.Tree], x: np.ndarray, y: np.ndarray) -> ft.Tree:
    return learner(ft.dataset(x, y, task="classification"))


def weka(x: np.ndarray, y: np.ndarray, repeats: int) -> tuple[float, int]:
    header = ["@relation r", *(f"@attribute x{at} numeric" for at in range(x.shape[1]))]
    header += [f"@attribute y {{{','.join(map(str, np.unique(y)))}}}", "@data"]
    with tempfile.TemporaryDirectory() as folder:
        path, table = Path(folder) / "data.arff", np.column_stack([x, y])
        np.savetxt(path, table, "%.15g", ",", header="\n".join(header), comments="")
        command = ["java", "-cp", JAR, Path(__file__).with_name("TimeJ48.java"), path, repeats + 1]
        printed = subprocess.check_output(list(map(str, command)), text=True)
    _cold, *runs = [list(map(float, line.split())) for line in printed.splitlines()]
    return median(seconds for seconds, _ in runs), int(runs[0][1])
