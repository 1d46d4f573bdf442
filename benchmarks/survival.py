"""The two criteria for censored times, in forests of 20 trees with leaves of 15 rows or more.

Each figure is from 3-fold cross-validation, on the same folds. The seconds are for all of it.
"""

import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import functree as ft
from benchmarks.measure import Row, numbers

FOLDER = Path(__file__).parent.parent / "tests/reference/ctree"


def run(options: Namespace) -> Iterator[Row]:
    for name, view in views(options):
        if options.only not in name:
            continue
        row = {"Data": f"{name}, {len(view):,} rows"}
        for title, criterion in ("Default", None), ("`logrank`", ft.survival.logrank()):
            tree = partial(ft.cart, criterion=criterion, min_leaf=15)
            forest = partial(ft.forest, learner=tree, size=20, compiled=False)
            start, metric = time.process_time(), ft.survival.concordance
            result = ft.cross_validate(forest, view, folds=3, seed=options.seed, metric=metric)
            row[f"{title}: concordance"] = f"{result.error:.3f}"
            row[f"{title}: seconds"] = f"{time.process_time() - start:.1f}"
        yield row


def views(options: Namespace) -> Iterator[tuple[str, ft.View]]:
    veteran = pd.read_csv(FOLDER / "veteran.csv").drop(columns="weight")
    yield "Lung cancer (veteran)", ft.dataset(veteran, "time", event="status")
    yield (
        "Breast cancer (gbsg)",
        ft.dataset(pd.read_csv(FOLDER / "gbsg.csv"), "rfstime", event="status"),
    )
    rng = np.random.default_rng(options.seed)
    x, y = numbers(round(600 * options.scale), options.seed)
    times, limits = rng.exponential(np.exp(y / 5)), rng.exponential(50, len(y))
    yield "Generated", ft.dataset(x, np.minimum(times, limits), event=times <= limits)
