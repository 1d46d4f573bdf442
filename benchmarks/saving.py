"""Saving and loading a default forest, and 100 rounds of boosting, on real tables.

Times and sizes are over those of scikit-learn's pickle: of its forest with as many features, and of
its histogram boosting. A time is that of writing and reading together.
"""

import pickle
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from sklearn import ensemble

import functree as ft
from benchmarks import tables
from benchmarks.measure import Row, race

TABLES = ["credit", "hpc", "ames", "insteval", "diamonds"]


def forests(data: ft.View) -> tuple[Any, Any]:
    if data.schema.classes:
        return ft.forest(data), ensemble.RandomForestClassifier(random_state=0)
    return ft.forest(data), ensemble.RandomForestRegressor(max_features=1 / 3, random_state=0)


def boosted(data: ft.View) -> tuple[Any, Any]:
    ours = ft.boost(data, max_depth=None, max_leaves=31)
    if data.schema.classes:
        return ours, ensemble.HistGradientBoostingClassifier(early_stopping=False)
    return ours, ensemble.HistGradientBoostingRegressor(early_stopping=False)


def costs(ours: Any, theirs: Any, repeats: int) -> Row:
    jobs = {
        "dumps": lambda: ft.loads(ft.dumps(ours)),
        "pickle": lambda: pickle.loads(pickle.dumps(ours)),
        "theirs": lambda: pickle.loads(pickle.dumps(theirs)),
    }
    times = race(jobs, repeats)
    size = len(pickle.dumps(theirs))
    return {
        "Nodes": f"{sum(tree.size for tree in ours.trees):,}",
        "`dumps`: seconds": f"{times['dumps']:.3f}",
        "`dumps`: time": f"{times['dumps'] / times['theirs']:.1f}",
        "`dumps`: size": f"{len(ft.dumps(ours).encode()) / size:.2f}",
        "`pickle`: time": f"{times['pickle'] / times['theirs']:.1f}",
        "`pickle`: size": f"{len(pickle.dumps(ours)) / size:.2f}",
    }


def run(options: Namespace) -> Iterator[Row]:
    for kind, make in {"Forest": forests, "Boosting": boosted}.items():
        for name in (name for name in TABLES if options.only in f"{kind} {name}"):
            table = tables.load(name, options.seed)
            ours, theirs = make(ft.dataset(table.X, table.y, task=table.task))
            theirs.fit(tables.as_codes(table.X), table.y)
            yield {"Model": kind, "Table": name} | costs(ours, theirs, options.repeats)
