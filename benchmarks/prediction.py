"""Predicting: functree's CPU time over the peer's.

The first table is of real tables, each a pandas frame with categories, whose reading is included.
The boosted model has LightGBM's default sizes, and the forest is fully grown. scikit-learn gets the
levels as codes, ready made. Each time is that of the first prediction by a model that was just
fitted. One row is a dict for us, and an array for LightGBM's `Booster`.

The second is of one tree, on an array of generated numbers, against scikit-learn.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, median
from typing import Any

import lightgbm
import numpy as np
from attrs import evolve
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

import functree as ft
from benchmarks.measure import Row, classes, race
from benchmarks.tables import OTHERS, TUNED, Table, as_codes, forest_size, load
from functree.tree.arrays import TreeArrays


def run(options: Namespace) -> Iterator[Row]:
    yield from real_rows(options)
    if options.only in "generated":
        yield from generated_rows(options)


def real_rows(options: Namespace) -> Iterator[Row]:
    ratios(load(TUNED[0], options.seed), 1)  # Loads the kernels, and whatever the peers import.
    for group, names in [("tuned on", TUNED), ("not tuned on", OTHERS)]:
        found = []
        for name in names:
            if options.only in name:
                table = load(name, options.seed)
                found.append(ratios(table, options.repeats))
                yield row(name, "{:,} x {}".format(*table.X_test.shape), found[-1])
        if len(found) > 1:
            means = {work: geometric_mean([each[work] for each in found]) for work in found[0]}
            yield row(f"Geometric mean, {group}", "", means)


def row(name: str, size: str, by_work: dict[str, float]) -> Row:
    return {"Table": name, "Size": size} | {work: f"{x:.2f}" for work, x in by_work.items()}


def ratios(table: Table, repeats: int) -> dict[str, float]:
    data = ft.dataset(table.X, table.y, task=table.task)
    boosted, one_row = boosting(table, data, repeats)
    return {
        "Boosted, over LightGBM": boosted,
        "Forest, over scikit-learn": forest(table, data),
        "One row, over LightGBM": one_row,
    }


def boosting(table: Table, data: ft.View, repeats: int) -> tuple[float, float]:
    kind = lightgbm.LGBMRegressor if table.task == "regression" else lightgbm.LGBMClassifier
    theirs = kind(n_jobs=1, verbose=-1).fit(table.X, table.y)
    ours = ft.boost(data, max_leaves=31, min_leaf=20)
    whole = ratio(partial(ft.predict, ours, table.X_test), partial(theirs.predict, table.X_test))

    some = table.X_test[:200]
    by_dict = partial(each, partial(ft.predict, ours), [[x] for x in some.to_dict("records")])
    arrays = list(as_codes(some).astype(float)[:, None])
    by_array = partial(each, partial(theirs.booster_.predict, num_threads=1), arrays)
    return whole, median(ratio(by_dict, by_array) for _ in range(repeats))


def forest(table: Table, data: ft.View) -> float:
    size = forest_size(table)
    if table.task == "regression":
        theirs = RandomForestRegressor(size, max_features=1 / 3, random_state=0)
    else:
        theirs = RandomForestClassifier(size, random_state=0)
    theirs.fit(as_codes(table.X), table.y)
    ours = ft.forest(data, size=size)
    codes = as_codes(table.X_test)
    return ratio(partial(ft.predict, ours, table.X_test), partial(theirs.predict, codes))


def ratio(ours: Callable[[], Any], theirs: Callable[[], Any]) -> float:
    times = race({"ours": ours, "theirs": theirs}, 1)
    return times["ours"] / times["theirs"]


def generated_rows(options: Namespace) -> Iterator[Row]:
    rows = round(100_000 * options.scale)
    x, y = classes(2 * rows, options.seed)
    train = x[:rows], y[:rows]
    new = x[rows:]
    for depth, title in [(8, "depth 8"), (None, "fully grown")]:
        ours = partial(ft.predict, ft.cart(ft.compiled(ft.dataset(*train)), max_depth=depth))
        plain = partial(ft.predict, evolve(TreeArrays.of(ours.args[0]), compiled=False).tree())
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


def each(predict: Callable[[Any], np.ndarray], batch: list[Any]) -> np.ndarray:
    return np.concatenate([predict(rows) for rows in batch])
