"""Measuring trees and learners."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from itertools import product
from statistics import fmean, stdev
from typing import Any

import numpy as np
from attrs import frozen
from toolz import partition

from functree.common import Floats
from functree.data import sampling
from functree.data.rows import read_labelled
from functree.data.view import View, check_view
from functree.errors import (
    ArgumentError,
    DataError,
    PartError,
    call,
    check_callable,
    check_number,
    optional_import,
)
from functree.report import Report
from functree.tree.edit import Learner, learn
from functree.tree.nodes import Tree, check_tree
from functree.tree.predict import predict
from functree.tree.walk import leaves

Metric = Callable[[Tree, View], float]


def confusion_matrix(tree: Tree, view: View) -> Floats:
    """The weight of the rows by true class (down) and predicted class (across).

    The order is that of `classes(tree)`, followed by any classes that only the view has.

    >>> data = ft.datasets.weather()
    >>> ft.confusion_matrix(ft.cart(data, max_depth=2), data)
    array([[8., 1.],
           [1., 4.]])
    """
    rows = _rows(tree, view, "classification", "Use squared_error.")
    codes, size = rows.schema.class_codes, len(rows.schema.classes)
    predicted = np.array([codes[label] for label in predict(tree, rows).tolist()])
    cells = np.bincount(rows.class_codes * size + predicted, rows.weights, size * size)
    return cells.reshape(size, size).astype(float)


def error(tree: Tree, view: View) -> float:
    """The share of the weight that `predict` misclassifies.

    >>> data = ft.datasets.weather()
    >>> round(ft.error(ft.cart(data, max_depth=2), data) * 14, 6)
    2.0
    """
    matrix = confusion_matrix(tree, view)
    return float(matrix.sum(where=~np.eye(len(matrix), dtype=bool)) / view.weight)


def squared_error(tree: Tree, view: View) -> float:
    """The weighted mean of (y - prediction)^2.

    >>> ft.squared_error(ft.Leaf(2.0), ft.dataset({"x": [1, 2]}, [1.0, 5.0]))
    5.0
    """
    rows = _rows(tree, view, "regression", "Use error.")
    predicted = predict(tree, rows)
    if predicted.ndim > 1:
        raise DataError("This tree has several outputs, and the view has one target.")
    return float(rows.weights @ (rows.y - predicted) ** 2 / rows.weight)


def _rows(tree: Tree, view: View, task: str, advice: str) -> View:
    check_tree(tree)
    if tree.schema.task != task:
        raise DataError(f"This measure is for {task}, but the tree is not. {advice}")
    return read_labelled("view", view, tree.schema)


@frozen
class CrossValidation:
    """The error, the number of leaves and the held-out weight of each fold of each repeat.

    >>> result = ft.CrossValidation(errors=(0.1, 0.3), sizes=(4, 6), weights=(10.0, 10.0))
    >>> print(result)
    error 0.2 (sd 0.141), leaves 5 (sd 1.41), over 2 folds
    """

    errors: tuple[float, ...]
    sizes: tuple[int, ...]
    weights: tuple[float, ...]

    @property
    def error(self) -> float:
        """The mean error, with each fold counted by its weight."""
        return fmean(self.errors, self.weights)

    @property
    def error_sd(self) -> float:
        """The standard deviation of the folds' errors."""
        return stdev(self.errors)

    @property
    def leaves(self) -> float:
        """The mean number of leaves."""
        return fmean(self.sizes)

    @property
    def leaves_sd(self) -> float:
        """The standard deviation of the number of leaves."""
        return stdev(self.sizes)

    def __str__(self) -> str:
        return (
            f"error {self.error:.4g} (sd {self.error_sd:.3g}), "
            f"leaves {self.leaves:.4g} (sd {self.leaves_sd:.3g}), over {len(self.errors)} folds"
        )


def cross_validate(
    learner: Learner,
    view: View,
    *,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    metric: Metric | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> CrossValidation:
    """Repeated stratified cross-validation. `metric` defaults to `error` or `squared_error`.

    Any `executor` gives exactly the serial result. A task is one repeat, with all its folds, so
    the data is not sent once a fold. The result depends on the order of the rows, and tells k
    copies from weight k, as `folds` does.

    >>> result = ft.cross_validate(ft.c45, ft.datasets.tan_customers(), folds=5, repeats=2)
    >>> len(result.errors), result.error < 0.5
    (10, True)
    """
    return _run([(learner, view)], folds, repeats, seed, metric, executor, progress)[0]


def compare(
    learners: Mapping[str, Learner],
    views: Mapping[str, View],
    *,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    metric: Metric | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Report:
    """`cross_validate` every learner on every view, on the same folds: one row for each pair.

    >>> report = ft.compare({"id3": ft.id3, "c45": ft.c45}, {"weather": ft.datasets.weather()})
    >>> list(report), report["learner"]
    (['data', 'learner', 'error', 'error_sd', 'leaves', 'leaves_sd'], ('id3', 'c45'))
    """
    for name, given in (("learners", learners), ("views", views)):
        if not isinstance(given, Mapping) or not given:
            raise ArgumentError(f"{name} must be a dict from names to {name}, and not empty.")
    names = list(product(views, learners))
    pairs = [(learners[learner], views[data]) for data, learner in names]
    results = _run(pairs, folds, repeats, seed, metric, executor, progress)
    measures = ["error", "error_sd", "leaves", "leaves_sd"]
    return Report(
        {"data": [data for data, _ in names], "learner": [learner for _, learner in names]}
        | {measure: [getattr(result, measure) for result in results] for measure in measures}
    )


def _run(
    pairs: Sequence[tuple[Learner, View]],
    folds: int,
    repeats: int,
    seed: int,
    metric: Metric | None,
    executor: Executor | None,
    progress: bool,
) -> list[CrossValidation]:
    check_number("repeats", repeats, 1, whole=True)
    check_number("seed", seed, whole=True)
    if metric is not None:
        check_callable("metric", metric)
    if executor is not None and not isinstance(executor, Executor):
        raise PartError(
            "executor must be a concurrent.futures.Executor, like client.get_executor()."
        )
    for learner, view in pairs:
        check_callable("learner", learner)
        check_view("view", view)
        check_number("folds", folds, 2, len(view), whole=True)
    # Neighbouring seeds must not share repeats, or two runs would not be independent.
    seeds = [seed, *np.random.SeedSequence(seed).generate_state(repeats - 1).tolist()]
    tasks = [(learner, view, folds, each, metric) for learner, view in pairs for each in seeds]
    done: Any = (executor.map if executor else map)(_repeat, *zip(*tasks, strict=True))
    if progress:
        done = optional_import("tqdm.auto", "progress").tqdm(done, total=len(tasks), unit="repeat")
    return [
        CrossValidation(*zip(*(fold for repeat in group for fold in repeat), strict=True))
        for group in partition(repeats, list(done))
    ]


def _repeat(
    learner: Learner, view: View, folds: int, seed: int, metric: Metric | None
) -> list[tuple[float, int, float]]:
    metric = metric or (error if view.schema.classes else squared_error)
    return [
        (float(call("metric", metric, tree, held)), len(leaves(tree)), held.weight)
        for train, held in sampling.folds(view, folds, seed=seed)
        for tree in [learn(learner, train)]
    ]
