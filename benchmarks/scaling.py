"""What ten times the rows, the columns or the levels costs, with `ft.dataset`, to depth 6.

The work is rows x log rows x columns, and levels x log levels at each node. So ten times the rows
or the columns should cost a little over ten times as much, and ten times the levels far less.
"""

import tracemalloc
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import functree as ft
from benchmarks.measure import Data, Row, classes, race

PAIRS = {
    "rows": ({"rows": 20_000}, {"rows": 200_000}),
    "columns": ({"columns": 20}, {"columns": 200}),
    "levels": ({"levels": 100}, {"levels": 1000}),
    "levels, 5 classes": ({"levels": 100, "count": 5}, {"levels": 1000, "count": 5}),
}


def table(
    options: Namespace, missing: float, rows: int = 20_000, levels: int = 0, **shape: int
) -> Data:
    x, y = classes(round(rows * options.scale), options.seed, **shape)
    frame = pd.DataFrame(np.where(np.random.default_rng(0).random(x.shape) < missing, np.nan, x))
    if levels:
        frame = frame.apply(lambda x: pd.qcut(x, levels, labels=range(levels)).cat.as_unordered())
    return frame, y


def fit(x: Any, y: np.ndarray) -> ft.Tree:
    return ft.cart(ft.dataset(x, y), max_depth=6)


def peak(job: Callable[[], Any]) -> int:
    tracemalloc.start()
    job()
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def run(options: Namespace) -> Iterator[Row]:
    for (name, pair), missing in product(PAIRS.items(), (0, 0.2)):
        if options.only not in name:
            continue
        small, large = (partial(fit, *table(options, missing, **shape)) for shape in pair)
        times = race({"small": small, "large": large}, options.repeats)
        yield {
            "Ten times the": name,
            "From": f"{next(iter(pair[0].values())):,}",
            "Missing": f"{missing:.0%}",
            "Time": f"x {times['large'] / times['small']:.1f}",
            "Peak memory": f"x {peak(large) / peak(small):.1f}",
        }
