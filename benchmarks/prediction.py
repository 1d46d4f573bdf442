"""Predicting from an array: functree's CPU time over scikit-learn's, on trees of 100,000 rows."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import functree as ft
from benchmarks.measure import Row, classes, race


def run(options: Namespace) -> Iterator[Row]:
    rows = round(100_000 * options.scale)
    x, y = classes(2 * rows, options.seed)
    train = x[:rows], y[:rows]
    new = x[rows:]
    for depth, title in [(8, "depth 8"), (None, "fully grown")]:
        ours = partial(ft.predict, ft.cart(ft.compiled(ft.dataset(*train)), max_depth=depth))
        plain = partial(ft.predict, ft.loads(ft.dumps(ours.args[0])))
        theirs = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(*train).predict
        batches = {f"{rows:,} rows at once": [new]}
        if depth is None:
            batches["1,000 rows, one at a time"] = [row[None] for row in new[:1000]]
        for name, batch in batches.items():
            models = {"ours": ours, "plain": plain, "theirs": theirs}
            jobs = {who: partial(each, predict, batch) for who, predict in models.items()}
            times = race(jobs, 5 * options.repeats)
            yield {
                "Work": f"{name}, {title}",
                "Seconds": f"{times['ours']:.3g}",
                "scikit-learn": f"{times['ours'] / times['theirs']:.2f}",
                "Without numba": f"{times['plain'] / times['theirs']:.2f}",
                "Same answers": f"{np.mean(each(ours, batch) == each(theirs, batch)):.1%}",
            }


def each(predict: Callable[[np.ndarray], np.ndarray], batch: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([predict(rows) for rows in batch])
