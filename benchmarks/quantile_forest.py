"""The gallery's quantile forest, against the package quantile-forest, on real tables.

Each grows 100 trees with leaves of 5 rows and a third of the features, and predicts three quantiles
of the held-out rows. quantile-forest gets the levels as codes, and -1 for a gap. It runs in two
ways: with all of a leaf's rows, weighted, as in the paper and in the gallery; and by its default,
with one row of each leaf. A cell gives the CPU seconds and the mean pinball loss. The ratio is to
the quicker of the two.
"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from typing import Any

import numpy as np

import functree as ft
from benchmarks.measure import Row, race
from benchmarks.tables import Table, as_codes, load

LEVELS = [0.1, 0.5, 0.9]
EXAMPLE = Path(__file__).parent.parent / "examples/gallery/quantile_forest.py"
quantiles = run_path(str(EXAMPLE))["quantiles"]


def ours(table: Table) -> np.ndarray:
    data = ft.dataset(table.X, table.y)
    return quantiles(ft.forest(data, partial(ft.cart, min_leaf=5)), data, table.X_test, LEVELS)


def theirs(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, exact: bool) -> Any:
    from quantile_forest import RandomForestQuantileRegressor

    model = RandomForestQuantileRegressor(
        min_samples_leaf=5, max_features=1 / 3, max_samples_leaf=None if exact else 1
    )
    return model.fit(X, y).predict(X_test, LEVELS, weighted_leaves=exact)


def pinball(predicted: np.ndarray, y: np.ndarray) -> float:
    misses = y[:, None] - predicted
    return float(np.mean(misses * (np.array(LEVELS) - (misses < 0))))


def run(options: Namespace) -> Iterator[Row]:
    if not find_spec("quantile_forest"):
        print("Skipped: there is no quantile-forest.")
        return
    for name in (name for name in ("ames", "hotel", "diamonds") if options.only in name):
        table = load(name, options.seed)
        X, X_test = (np.nan_to_num(as_codes(each), nan=-1) for each in (table.X, table.X_test))
        peer = partial(theirs, X, table.y, X_test)
        jobs = {
            "functree": partial(ours, table),
            "All rows of a leaf": partial(peer, exact=True),
            "One row of a leaf": partial(peer, exact=False),
        }
        losses = {title: pinball(job(), table.y_test) for title, job in jobs.items()}
        times = race(jobs, options.repeats)
        cells = {title: f"{times[title]:.2f} s, {losses[title]:.3g}" for title in jobs}
        ratio = times.pop("functree") / min(times.values())
        yield {"table": name, "rows": f"{len(table.y):,}", **cells, "ratio": f"{ratio:.2f}"}
