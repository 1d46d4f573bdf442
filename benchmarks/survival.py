"""Fitting a survival forest with `min_leaf=15`, against scikit-survival's with the same limit.

Each forest has 100 trees, and starts from arrays in memory. A cell gives the CPU seconds, their
ratio to scikit-survival's, and the concordance out of bag. scikit-survival counts a leaf's distinct
rows, where functree counts their weight, so its trees are smaller.
"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import functree as ft
from benchmarks.measure import Row, numbers, race

FOLDER = Path(__file__).parent.parent / "tests/reference/ctree"
CRITERIA = {"Default": None, "`logrank`": ft.survival.logrank()}
PEER = "scikit-survival"
Censored = tuple[np.ndarray, np.ndarray, np.ndarray]  # Features, times and events.


def run(options: Namespace) -> Iterator[Row]:
    if not find_spec("sksurv"):
        print(f"Skipped: there is no {PEER}.")
        return
    for name, table in tables(options):
        if options.only not in name:
            continue
        jobs = {title: partial(ours, table, each, options.seed) for title, each in CRITERIA.items()}
        forests = {title: job() for title, job in jobs.items()}  # This also warms the kernels.
        peer = theirs(table, options.seed, oob_score=True)
        seconds = race({**jobs, PEER: partial(theirs, table, options.seed)}, options.repeats)
        data = as_view(table)
        row = {"Data": f"{name}, {len(data):,} rows"}
        for title, forest in forests.items():
            ratio = seconds[title] / seconds[PEER]
            concordance = ft.survival.concordance(forest, data, out_of_bag=True)
            row[title] = f"{seconds[title]:.2f} ({ratio:.1f}), {concordance:.3f}"
        row[PEER] = f"{seconds[PEER]:.2f}, {peer.oob_score_:.3f}"
        yield row


def as_view(table: Censored) -> ft.View:
    x, times, events = table
    return ft.dataset(x, times, event=events)


def ours(table: Censored, criterion: Any, seed: int) -> Any:
    learner = partial(ft.cart, criterion=criterion, min_leaf=15)
    return ft.forest(as_view(table), learner, seed=seed)


def theirs(table: Censored, seed: int, **options: Any) -> Any:
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    x, times, events = table
    model = RandomSurvivalForest(min_samples_leaf=15, random_state=seed, **options)
    return model.fit(x, Surv.from_arrays(events, times))


def tables(options: Namespace) -> Iterator[tuple[str, Censored]]:
    frame = pd.read_csv(FOLDER / "gbsg.csv")
    times = frame.pop("rfstime").to_numpy(float)
    events = frame.pop("status").to_numpy(bool)
    yield "Breast cancer (gbsg)", (frame.to_numpy(float), times, events)

    rng = np.random.default_rng(options.seed)
    x, y = numbers(round(400 * options.scale), options.seed)
    lifetimes = rng.exponential(np.exp(y / 5))
    limits = rng.exponential(50, len(y))
    yield "Generated", (x, np.minimum(lifetimes, limits), lifetimes <= limits)
