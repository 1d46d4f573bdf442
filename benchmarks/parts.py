"""A forest with one part of a user's own: CPU time to fit and predict, over scikit-learn's forest.

There are 2,000 rows and 20 columns, and 100 trees on one thread. A regression has `min_leaf=5`.
Both libraries get the same settings, and each has run once before.
"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import functree as ft
from benchmarks.measure import Data, Row, classes, numbers, race

TREES = 100
PRICES = {column: 1 + column / 100 for column in range(20)}
INFORMATION_GAIN = ft.gain(ft.entropy)


def too_deep(view: ft.View, winner: ft.Candidate) -> bool:
    return view.depth > 100


def highest(candidates: ft.Candidates) -> ft.Candidate:
    return candidates[int(np.argmax(candidates.scores))]


def calling_binary(view: ft.View, criterion: Any) -> ft.Candidates:
    return ft.binary(view, criterion)


class Shrunk(ft.Mean):
    def fit(self, view: ft.View) -> float:
        return float(view.weights @ view.y / (view.weight + 0.1))


class Relabelled(ft.Mean):
    def statistics(self, view: ft.View) -> np.ndarray:
        above = view.y > np.median(view.y)
        return np.column_stack([view.weights, view.weights * above, view.weights * above])


def fair(table: ft.Table) -> np.ndarray:
    return INFORMATION_GAIN(table) - 0.5 * INFORMATION_GAIN(table.sums_of("group"))


def priced(table: ft.Table) -> np.ndarray:
    return INFORMATION_GAIN(table) / [PRICES[name] for name in table.features]


BOTH = (classes, numbers)
CASES: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = [
    ("Nothing", BOTH, {}),
    ("Stop rule", BOTH, {"stop": too_deep}),
    ("Selector", BOTH, {"select": highest}),
    ("Splitter that calls `ft.binary`", BOTH, {"splitter": calling_binary}),
    ("`fit` for leaves", (numbers,), {"target": Shrunk()}),
    ("`statistics`, new at each node", (numbers,), {"target": Relabelled()}),
    ("Criterion with `sums_of`", (classes,), {"criterion": fair}),
    ("Criterion with a price for each column", (classes,), {"criterion": priced}),
]


def ours(data: Data, part: dict[str, Any]) -> None:
    x, y = data
    view = ft.dataset(x, y).assign(extras={"group": x[:, 0] > 0})
    limit = ft.stop.min_leaf(5) if y.dtype.kind == "f" else None
    learner = partial(ft.grow, **part | {"stop": ft.stop.any_of(limit, part.get("stop"))})
    ft.predict(ft.forest(view, learner, size=TREES, compiled=True), x)


def theirs(data: Data, part: dict[str, Any]) -> None:
    x, y = data
    if y.dtype.kind == "f":
        model = RandomForestRegressor(TREES, max_features=1 / 3, min_samples_leaf=5, random_state=0)
    else:
        criterion = "entropy" if "criterion" in part else "gini"
        model = RandomForestClassifier(TREES, criterion=criterion, random_state=0)
    model.fit(x, y).predict(x)


def run(options: Namespace) -> Iterator[Row]:
    for name, tasks, part in CASES:
        if options.only not in name:
            continue
        row = {"A forest with the user's own": name, "Classes": "", "Regression": ""}
        for task in tasks:
            ours(task(100, 0), part)
            data = task(round(2000 * options.scale), options.seed)
            jobs = {"ours": partial(ours, data, part), "theirs": partial(theirs, data, part)}
            times = race(jobs, options.repeats)
            column = "Classes" if task is classes else "Regression"
            row[column] = f"{times['ours'] / times['theirs']:.2f}"
        yield row
