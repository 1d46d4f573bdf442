"""Work on every node of a forest of 50 trees, on 20 columns, as ratios of CPU time."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import functree as ft
from benchmarks.measure import Row, classes, numbers, race

TREES = 50


def run(options: Namespace) -> Iterator[Row]:
    rows = round(5000 * options.scale)
    for task, theirs, (x, y) in [
        ("Classes", RandomForestClassifier(TREES), classes(rows, options.seed)),
        ("Numbers", RandomForestRegressor(TREES, max_features=1 / 3), numbers(rows, options.seed)),
    ]:
        # Each timing of `importances` gets a forest that nothing has read yet.
        unread = [fit(x, y) for _ in range(options.repeats)]
        fit(x, y, honest=True)  # Loads the kernels.
        jobs = {
            "theirs": partial(theirs.fit, x, y),
            "plain": partial(fit, x, y),
            "honest": partial(fit, x, y, honest=True),
            "importances": lambda unread=unread: ft.importances(unread.pop()),
        }
        times = race(jobs, options.repeats)
        yield {
            "Work": f"{task}, {rows:,} rows",
            "Honest fit over scikit-learn's usual one": f"{times['honest'] / times['theirs']:.2f}",
            "`importances` over our own fit": f"{times['importances'] / times['plain']:.2f}",
        }


def fit(x: object, y: object, honest: bool = False) -> ft.ensemble.Forest:
    return ft.forest(ft.dataset(x, y), size=TREES, honest=honest)
