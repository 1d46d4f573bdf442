"""CPU time of tuning and resampling over scikit-learn's, on a small and a large real table.

"Own trees" has `cart` on one side and scikit-learn's tree on the other. "Same tree" gives both
sides scikit-learn's tree, and so times only what is done around it. Levels are given as codes in
that case, and to scikit-learn in every case.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import model_selection as selection
from sklearn.inspection import permutation_importance
from sklearn.tree import DecisionTreeRegressor

import functree as ft
from benchmarks.measure import Row
from benchmarks.tables import Table, as_codes, on_small_and_large

Job = Callable[[], Any]
GRID = {"max_depth": [2, 4, 8]}


def jobs(table: Table) -> dict[str, tuple[Job, Job]]:
    """For each row, functree's job and scikit-learn's. Ours include reading the table."""
    codes = as_codes(table.X)
    y = table.y
    groups = np.arange(len(y)) // 4
    frame = table.X.assign(group=groups)
    ours = partial(ft.cart, max_depth=8)
    theirs = DecisionTreeRegressor(max_depth=8)
    splitter = selection.KFold(5, shuffle=True, random_state=0)
    by_group = partial(ft.folds, k=5, groups="group")

    def data() -> ft.View:
        return ft.dataset(frame, y, extras=["group"])

    def coded() -> ft.View:
        return ft.dataset(codes, y)

    def search(cv: Any, **options: Any) -> Any:
        return selection.GridSearchCV(theirs, GRID, cv=cv).fit(codes, y, **options)

    tuned = partial(ft.evaluation.tuned, grid=GRID)
    out_of_fold = partial(ft.evaluation.out_of_fold, folds=splitter)
    predictions = partial(selection.cross_val_predict, theirs, codes, y, cv=splitter)
    view = data()
    return {
        "`tuned`, own trees": (lambda: tuned(ours)(data()), partial(search, splitter)),
        "`tuned`, same tree": (lambda: tuned(theirs)(coded()), partial(search, splitter)),
        "`tuned` by groups, own trees": (
            lambda: tuned(ours, folds=by_group)(data()),
            partial(search, selection.GroupKFold(5), groups=groups),
        ),
        "`out_of_fold`, own trees": (lambda: out_of_fold(ours, data()), predictions),
        "`out_of_fold`, same tree": (lambda: out_of_fold(theirs, coded()), predictions),
        "`holdout` by groups, of a view": (
            partial(ft.holdout, view, groups="group"),
            lambda: next(selection.GroupShuffleSplit(test_size=1 / 3).split(codes, y, groups)),
        ),
        "`folds` by groups, of a view": (
            partial(by_group, view),
            lambda: list(selection.GroupKFold(5).split(codes, y, groups)),
        ),
        "`permutation_importances`, own trees": (
            partial(ft.evaluation.permutation_importances, ours(view), view),
            partial(permutation_importance, theirs.fit(codes, y), codes, y),
        ),
    }


def run(options: Namespace) -> Iterator[Row]:
    return on_small_and_large(jobs, "scikit-learn", options)
