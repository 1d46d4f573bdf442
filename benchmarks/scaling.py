"""What ten times the rows, columns, levels or classes costs: the ratios of CPU time and memory.

Each learner starts from a pandas frame, and grows in full. Prediction is that of the `cart` tree,
on its own table. Memory is the peak that tracemalloc sees.
"""

import tracemalloc
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import functree as ft
from benchmarks.measure import Data, Row, race

ROWS = 500
# What grows, and the rest of the table. Of 1,000 levels, each still needs some rows.
CASES: dict[str, tuple[str, int, dict[str, Any]]] = {
    "Rows": ("rows", ROWS, {}),
    "Rows, of 1,000 levels": ("rows", ROWS, {"levels": 1000, "columns": 2}),
    "Columns": ("columns", 10, {}),
    "Levels": ("levels", 100, {"rows": 4 * ROWS, "columns": 2}),
    "Classes": ("classes", 3, {}),
    "Rows, with 10% gaps": ("rows", 100, {"gaps": 0.1}),
}
LEARNERS: dict[str, Callable[[ft.View], Any]] = {
    "`c45`": ft.c45,
    "`cart`": ft.cart,
    "`forest` of 5": partial(ft.forest, size=5),
}


def table(
    options: Namespace,
    rows: int = ROWS,
    columns: int = 10,
    levels: int = 0,
    classes: int = 2,
    gaps: float = 0,
) -> Data:
    """Uniform columns, of which the first two decide the class, but for some noise."""
    rng = np.random.default_rng(options.seed)
    x = rng.random((round(rows * options.scale), columns))
    score = x[:, 0] + x[:, 1] + rng.normal(0, 0.1, len(x))
    frame = pd.DataFrame(np.where(rng.random(x.shape) < gaps, np.nan, x))
    if levels:
        frame = frame.apply(lambda x: pd.cut(x, levels, labels=range(levels), ordered=False))
    return frame, score.argsort().argsort() * classes // len(x)


def jobs(frame: pd.DataFrame, y: np.ndarray) -> dict[str, Callable[[], Any]]:
    def fit(learner: Callable[[ft.View], Any]) -> Any:
        nominal = frame.select_dtypes("category").columns
        return learner(ft.dataset(frame, y, task="classification", nominal=nominal))

    fits = {name: partial(fit, learner) for name, learner in LEARNERS.items()}
    predict = partial(ft.predict, fit(ft.cart), frame)
    predict()  # The first call prepares the tree for all later ones.
    return fits | {"`predict`": predict}


def peak(job: Callable[[], Any]) -> int:
    tracemalloc.start()
    job()
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def run(options: Namespace) -> Iterator[Row]:
    for name, (growing, start, rest) in CASES.items():
        if options.only not in name:
            continue
        small, large = (jobs(*table(options, **rest, **{growing: n})) for n in (start, 10 * start))
        row = {"Ten times the": name, "From": f"{start:,}"}
        for job in small:
            small[job]()  # Whatever is compiled, is so before the race.
            times = race({"small": small[job], "large": large[job]}, options.repeats)
            memory = peak(large[job]) / peak(small[job])
            row[job] = f"{times['large'] / times['small']:.1f} / {memory:.1f}"
        yield row
