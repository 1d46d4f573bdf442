"""Fully grown trees on small real tables: functree's CPU time over scikit-learn's.

Both start from data that is ready, one-hot encoded for scikit-learn. Each of functree's fits gets a
new view, so it pays for its sort. The last row of each group is the geometric mean of its column.
"""

import copy
import time
from argparse import Namespace
from collections.abc import Iterator
from statistics import geometric_mean, median

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from benchmarks.measure import Row
from benchmarks.speed import tsallis
from tests import references

COLUMNS = "Compiled", "With tsallis", "Without numba"
REFERENCES = {
    "j48": ["iris", "glass", "diabetes", "credit_g", "breast_cancer", "soybean", "vote"],
    "rpart": ["cpu", "servo", "cars_price", "cars_reliability"],
}


def tables() -> dict[str, ft.View]:
    found = {name: references.view(x, name) for x, names in REFERENCES.items() for name in names}
    for name in "wine", "breast_cancer", "digits":
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        found[name.replace("breast_cancer", "wisconsin")] = ft.dataset(x, y, compiled=False)
    x, y = datasets.load_diabetes(return_X_y=True)
    return found | {"progression": ft.dataset(x, y, compiled=False)}


def ratios(view: ft.View, repeats: int) -> dict[str, float]:
    frame = pd.DataFrame({str(name): view[name] for name in view.schema.names})
    x, y = pd.get_dummies(frame).to_numpy(np.float32), view.y
    kind = DecisionTreeRegressor
    jobs = {
        "theirs": lambda _: kind(random_state=0).fit(x, y),
        "Compiled": lambda fresh: ft.cart(ft.compiled(fresh, strict=True)),
        "Without numba": ft.cart,
    }
    if view.schema.classes:
        y, kind = view.class_codes, DecisionTreeClassifier
        jobs["With tsallis"] = lambda new: ft.cart(ft.compiled(new, strict=True), impurity=tsallis)
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for turn in range(10 * repeats):
        for name, job in jobs.items():
            if name != "Without numba" or turn < repeats:
                fresh, start = copy.deepcopy(view), time.process_time()
                job(fresh)
                times[name].append(time.process_time() - start)
    theirs = median(times.pop("theirs"))
    return {name: median(each) / theirs for name, each in times.items()}


def row(title: str, found: dict[str, float]) -> Row:
    return {"Table": title} | {key: f"{found[key]:.2f}" if key in found else "" for key in COLUMNS}


def run(options: Namespace) -> Iterator[Row]:
    for gaps, title in (False, "Complete tables"), (True, "Tables with gaps"):
        found = []
        for name, view in tables().items():
            if (
                options.only in name
                and any(view.unknown(x).any() for x in view.schema.names) == gaps
            ):
                found.append(ratios(view, options.repeats))
                shape = f"{name}, {len(view):,} x {len(view.schema.names)}, {view.schema.task}"
                yield row(shape, found[-1])
        if found:
            columns = {key: [each[key] for each in found if key in each] for key in COLUMNS}
            yield row(f"**{title}**", {key: geometric_mean(x) for key, x in columns.items() if x})
