"""Measuring trees and learners."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from itertools import chain, product
from numbers import Real
from statistics import fmean, stdev

import numpy as np
from attrs import frozen
from toolz import partition

from functree.common import Floats
from functree.core import sampling
from functree.core.view import View, check_view
from functree.errors import (
    ArgumentError,
    DataError,
    PartError,
    call,
    check_callable,
    check_choice,
    check_number,
    optional_import,
    part_name,
)
from functree.prune.estimates import validation
from functree.reading.rows import read_labelled
from functree.report import Report
from functree.targets.numbers import Mean
from functree.tree.learner import Learner
from functree.tree.model import check_model, leaf_count
from functree.tree.nodes import Tree
from functree.tree.predict import predict

Metric = Callable[[Tree, View], float]
Score = tuple[float, int, float]  # A fold's error, leaves and held-out weight.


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
    """The weighted mean of (y - prediction)^2, added over the outputs.

    >>> ft.squared_error(ft.Leaf(2.0), ft.dataset({"x": [1, 2]}, [1.0, 5.0]))
    5.0
    """
    rows = _rows(tree, view, "regression", "Use error.")
    predicted = predict(tree, rows)
    y = rows.schema.target.outcomes(rows) if isinstance(rows.schema.target, Mean) else rows.y
    if predicted.shape != y.shape:
        raise DataError(
            f"The tree has {predicted[0].size} outputs and the view {y[0].size}: several outputs "
            "need as many targets."
        )
    squares = ((y - predicted) ** 2).reshape(len(rows), -1).sum(axis=1)
    # Not a dot product, whose rounding depends on how many threads the process gives to BLAS.
    return float((rows.weights * squares).sum() / rows.weight)


def own_loss(tree: Tree, view: View) -> float:
    """The mean loss of the tree's own target: `error`, `squared_error`, or else `validation`."""
    match tree.schema.task, tree.schema.target.loss_name:
        case "classification", "errors":
            return error(tree, view)
        case "regression", "squared error":
            return squared_error(tree, view)
    return validation(view)(tree)


def _rows(tree: Tree, view: View, task: str, advice: str) -> View:
    check_model(tree)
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
        """The standard deviation of the folds' errors, or NaN if one of them is infinite."""
        return stdev(self.errors) if all(map(math.isfinite, self.errors)) else math.nan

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
    """Repeated stratified cross-validation. `metric` defaults to the target's own loss.

    Any `executor` gives exactly the serial result. A task is one repeat, with all its folds, so
    the data is not sent once a fold. `progress` shows a tqdm bar. The result depends on the order
    of the rows, and tells k copies from weight k, as `folds` does.

    >>> result = ft.cross_validate(ft.c45, ft.datasets.tan_customers(), folds=5, repeats=2)
    >>> len(result.errors), result.error < 0.5
    (10, True)
    """
    check_callable("learner", learner)
    check_view("view", view)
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

    The result depends on the order of the rows, and tells k copies from weight k.

    >>> report = ft.compare({"id3": ft.id3, "c45": ft.c45}, {"weather": ft.datasets.weather()})
    >>> list(report), report["learner"]
    (['data', 'learner', 'error', 'error_sd', 'leaves', 'leaves_sd'], ('id3', 'c45'))
    """
    for kind, given, check in ("learners", learners, check_callable), ("views", views, check_view):
        if not isinstance(given, Mapping) or not given:
            raise ArgumentError(f"{kind} must be a dict from names to {kind}, and not empty.")
        for name, each in given.items():
            check(f"{kind}[{name!r}]", each)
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
    check_number("folds", folds, 2, min(len(view) for _, view in pairs), whole=True)
    check_choice("progress", progress, [True, False])
    if metric is not None:
        check_callable("metric", metric)
    if executor is not None and not isinstance(executor, Executor):
        raise PartError(
            "executor must be a concurrent.futures.Executor, like client.get_executor()."
        )
    # Neighbouring seeds must not share repeats, or two runs would not be independent.
    seeds = [seed, *np.random.SeedSequence(seed).generate_state(repeats - 1).tolist()]
    tasks = [_Repeat(*pair, folds, each, metric) for pair in pairs for each in seeds]
    scores = _scores(tasks, executor)
    if progress:
        tqdm = optional_import("tqdm.auto", "progress").tqdm
        scores = tqdm(scores, total=len(tasks) * folds, unit="fold")
    groups = partition(repeats * folds, list(scores))
    return [CrossValidation(*zip(*group, strict=True)) for group in groups]


@frozen(eq=False)
class _Repeat:
    """One task: every fold of one repeat of one learner on one view."""

    learner: Learner
    view: View
    folds: int
    seed: int
    metric: Metric | None

    def scores(self) -> Iterator[Score]:
        metric = self.metric or own_loss
        for train, held in sampling.folds(self.view, self.folds, seed=self.seed):
            tree = call("learner", self.learner, train)
            check_model(tree, f"The result of the learner {part_name(self.learner)}")
            value = call("metric", metric, tree, held)
            if not isinstance(value, Real) or math.isnan(value):
                raise PartError(
                    f"The metric {part_name(metric)} must give a number, not {value!r}."
                )
            yield float(value), leaf_count(tree), held.weight

    def run(self) -> list[Score]:
        return list(self.scores())


def _scores(tasks: Sequence[_Repeat], executor: Executor | None) -> Iterator[Score]:
    """Each fold's score, in order, once it is known. Nothing starts until one is asked for."""
    if executor is None:
        yield from chain.from_iterable(map(_Repeat.scores, tasks))
    else:
        yield from chain.from_iterable(executor.map(_Repeat.run, tasks))
