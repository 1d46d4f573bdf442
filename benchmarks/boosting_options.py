"""CPU time of boosting's options and losses over LightGBM's, on a small and a large real table.

Both fit 100 rounds of 31 leaves with 20 rows, from a pandas frame. "plain" has no option, and so
shows what each other row adds. LightGBM has no turns, so that row is against its plain fit.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import lightgbm
import numpy as np

import functree as ft
from benchmarks.measure import Row
from benchmarks.tables import Table, on_small_and_large
from functree.ensemble import Huber, Poisson, Quantile, Tweedie

SIZES = {"max_leaves": 31, "min_leaf": 20}
Job = Callable[[], Any]


def jobs(table: Table) -> dict[str, tuple[Job, Job]]:
    """For each row, functree's job and LightGBM's. The tables' targets are logs of amounts."""
    X, y = table.X, table.y
    amounts = np.exp(y)
    offsets = np.random.default_rng(0).normal(0, 0.1, len(y))
    with_offsets = X.assign(offset=offsets)

    def ours(target: Any = y, **options: Any) -> Any:
        return ft.boost(ft.dataset(X, target), **SIZES, **options)

    def theirs(target: Any = y, fit: Any = None, **options: Any) -> Any:
        model = lightgbm.LGBMRegressor(n_jobs=1, verbose=-1, **options)
        return model.fit(X, target, **(fit or {}))

    def offset() -> Any:
        data = ft.dataset(with_offsets, amounts, extras=["offset"])
        return ft.boost(data, **SIZES, loss=Poisson(), offset="offset")

    def metric() -> Any:
        held = ft.dataset(table.X_test, table.y_test)
        return ours(validation=held, metric=ft.squared_error, patience=100)

    def turns() -> Any:
        data = ft.dataset(X, y)
        learner = partial(ft.cart, splitter=ft.binned(data), **SIZES)
        return ft.boost(data, learner=[learner, partial(learner, max_depth=8)])

    exposed = {"init_score": offsets + np.log(amounts.mean())}
    watched = {"eval_X": table.X_test, "eval_y": table.y_test, "eval_metric": "l2"}
    return {
        "plain": (ours, theirs),
        "offset": (offset, partial(theirs, amounts, exposed, objective="poisson")),
        "start": (partial(ours, start=ours()), partial(theirs, fit={"init_model": theirs()})),
        "metric": (metric, partial(theirs, fit=watched)),
        "turns": (turns, theirs),
        "Tweedie": (
            partial(ours, amounts, loss=Tweedie()),
            partial(theirs, amounts, objective="tweedie"),
        ),
        "quantile": (partial(ours, loss=Quantile(0.9)), partial(theirs, objective="quantile")),
        "Huber": (partial(ours, loss=Huber()), partial(theirs, objective="huber")),
    }


def run(options: Namespace) -> Iterator[Row]:
    return on_small_and_large(jobs, "LightGBM", options)
