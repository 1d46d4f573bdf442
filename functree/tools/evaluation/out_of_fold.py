"""Predicting each row by a model that was fitted without it."""

from __future__ import annotations

from concurrent.futures import Executor
from functools import partial

import numpy as np

from functree.core.common import Array, Ints
from functree.core.errors import ArgumentError, DataError, check_choice
from functree.core.folds import Folds
from functree.core.parallel import run
from functree.core.view import View, check_view
from functree.tools.evaluation.estimators import Estimator, Fitter, as_learner
from functree.tools.evaluation.folds import Division, divisions
from functree.tools.evaluation.scores import fit
from functree.tree.metrics import proba_for_classes
from functree.tree.predict import predict


def out_of_fold(
    learner: Fitter | Estimator,
    view: View,
    folds: Folds = 10,
    proba: bool = False,
    *,
    seed: int = 0,
    executor: Executor | None = None,
) -> Array:
    """Predict each row, in the view's order, by the model of the fold that holds it out.

    Such predictions suit stacking, calibration and cross-fitting, since no row has seen itself.

    - `learner`: a function from a view to any model, or a scikit-learn estimator.
    - `view`: the data.
    - `folds`, `seed`, `executor`: as in `cross_validate`. The folds must hold out each row once.
    - `proba`: give what `predict_proba` would, in the order of `view.schema.classes`.

    >>> data = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 3.0, 6.0, 9.0])
    >>> ft.evaluation.out_of_fold(ft.Leaf.of, data, folds=4)
    array([6., 5., 4., 3.])
    """
    fitter = as_learner("learner", learner, seed, folds)
    check_view("view", view)
    check_choice("proba", proba, [True, False])
    if proba and not view.schema.classes:
        raise DataError(f"proba needs classes, but the task is {view.schema.task}.")
    ((division,),) = divisions([view], folds, 1, seed)
    held = _held_rows(division)
    if not np.array_equal(np.sort(held), view.rows):
        raise ArgumentError(
            "out_of_fold needs folds that hold out each row once, but these hold out "
            f"{len(np.unique(held))} of the {len(view)} rows, {len(held)} times in all."
        )
    job = partial(_answers, fitter, division, proba)
    batches = [(job, range(fold, fold + 1)) for fold in range(division.count)]
    return np.concatenate(run(batches, executor, "fold", False))[held.argsort()]


def _held_rows(division: Division) -> Ints:
    return np.concatenate([division.pair(fold)[1].rows for fold in range(division.count)])


def _answers(learner: Fitter, division: Division, proba: bool, fold: int) -> Array:
    train, held = division.pair(fold)
    model = fit(learner, train)
    return proba_for_classes(held.schema.classes, model, held) if proba else predict(model, held)
