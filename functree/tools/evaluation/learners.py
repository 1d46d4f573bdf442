"""Measuring learners by cross-validation."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice, product
from statistics import fmean, stdev
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Ints
from functree.core.errors import (
    ArgumentError,
    call,
    check_callable,
    check_choice,
    check_number,
    part_name,
    some,
)
from functree.core.parallel import Batch, run, task_count
from functree.core.report import Report
from functree.core.sampling import fold_numbers
from functree.core.view import View, check_view
from functree.tools.evaluation.measures import Metric, measured
from functree.tree.model import AnyModel, check_model, leaf_count

Fitter = Callable[[View], AnyModel]  # A learner of any model.
Folds = int | Iterable[tuple[Any, Any]] | Callable[..., Iterable[tuple[Any, Any]]]
Score = tuple[float, int, float]  # A fold's error, leaves and held-out weight.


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
        return _spread(self.errors)

    @property
    def leaves(self) -> float:
        """The mean number of leaves."""
        return fmean(self.sizes)

    @property
    def leaves_sd(self) -> float:
        """The standard deviation of the number of leaves."""
        return _spread(self.sizes)

    def __str__(self) -> str:
        return (
            f"error {self.error:.4g} (sd {self.error_sd:.3g}), "
            f"leaves {self.leaves:.4g} (sd {self.leaves_sd:.3g}), over {len(self.errors)} folds"
        )


def _spread(values: Sequence[float]) -> float:
    return stdev(values) if len(values) > 1 and all(map(math.isfinite, values)) else math.nan


def cross_validate(
    learner: Fitter,
    view: View,
    *,
    folds: Folds = 10,
    repeats: int = 1,
    seed: int = 0,
    metric: Metric | None = None,
    executor: Executor | None = None,
    tasks: int | None = None,
    progress: bool = False,
) -> CrossValidation:
    """Repeated stratified cross-validation. `metric` defaults to the target's own loss.

    The learner may give any model. `folds` is a number, or your own pairs `(train, held)` of views
    or of places in the view, or a function `(view, seed=)` that makes such pairs.

    Any `executor` gives exactly the serial result. A task is one repeat, so the data is not sent
    once a fold, unless that makes fewer than `tasks`, by default the number of workers. `progress`
    shows a tqdm bar. The result depends on the order of the rows, and tells k copies from weight k.

    >>> result = ft.cross_validate(ft.c45, ft.datasets.tan_customers(), folds=5, repeats=2)
    >>> len(result.errors), result.error < 0.5
    (10, True)
    """
    check_callable("learner", learner)
    check_view("view", view)
    return _run([learner], [view], folds, repeats, seed, metric, executor, tasks, progress)[0]


def compare(
    learners: Mapping[str, Fitter],
    views: Mapping[str, View],
    *,
    folds: Folds = 10,
    repeats: int = 1,
    seed: int = 0,
    metric: Metric | None = None,
    executor: Executor | None = None,
    tasks: int | None = None,
    progress: bool = False,
    by_fold: bool = False,
) -> Report:
    """`cross_validate` every learner on every view, on the same folds: one row for each pair.

    With `by_fold`, there is a row for each fold and a column of scores for each learner, as paired
    tests take them. The result depends on the order of the rows, and tells k copies from weight k.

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
    check_choice("by_fold", by_fold, [True, False])
    if by_fold and learners.keys() & {"data", "fold"}:
        raise ArgumentError("With by_fold, a learner cannot be named 'data' or 'fold'.")
    options = folds, repeats, seed, metric, executor, tasks, progress
    results = _run([*learners.values()], [*views.values()], *options)
    if by_fold:
        columns: dict[str, list[Any]] = {name: [] for name in ("data", "fold", *learners)}
        for (data, learner), result in zip(names, results, strict=True):
            columns[learner] += result.errors
            if len(columns["data"]) < len(columns[learner]):
                columns["data"] += [data] * len(result.errors)
                columns["fold"] += range(len(result.errors))
        return Report(columns)
    measures = ["error", "error_sd", "leaves", "leaves_sd"]
    return Report(
        {"data": [data for data, _ in names], "learner": [learner for _, learner in names]}
        | {measure: [getattr(result, measure) for result in results] for measure in measures}
    )


@frozen(eq=False)
class _Division:
    """One repeat's folds of a view: so many stratified ones, or else the pairs that were given."""

    view: View
    count: int
    numbers: Ints | None
    given: Sequence[tuple[View, View]] = ()

    @classmethod
    def of(cls, view: View, folds: Folds, seed: int) -> _Division:
        made = call("folds", partial(folds, seed=seed), view) if callable(folds) else folds
        if isinstance(made, str) or not isinstance(made, Iterable):
            check_number("folds", made, 2, len(view), whole=True)
            return cls(view, int(made), fold_numbers(view, int(made), seed))
        if not (pairs := [_pair(view, each) for each in made]):
            raise ArgumentError("folds must have one pair (train, held) at least.")
        return cls(view, len(pairs), None, pairs)

    def pair(self, fold: int) -> tuple[View, View]:
        if self.numbers is None:
            return self.given[fold]
        return self.view.filter(self.numbers != fold), self.view.filter(self.numbers == fold)


def _pair(view: View, given: Any) -> tuple[View, View]:
    """Read a fold that is two views, or two lists of places in the view."""
    sides = list(given) if isinstance(given, Iterable) else []
    if len(sides) != 2:
        raise ArgumentError(f"Each of folds must be a pair (train, held), not {some([given])}.")
    train, held = (x if isinstance(x, View) else _at_places(view, x) for x in sides)
    check_view("A fold's train", train)
    check_view("A fold's held", held)
    if not (train.store.matrix is held.store.matrix is view.store.matrix):
        raise ArgumentError("The folds are of another table. Pass a function that makes them.")
    if len(held.without(train)) < len(held):
        raise ArgumentError("A fold holds out rows that it also trains on.")
    return train, held


def _at_places(view: View, given: Any) -> View:
    places = np.asarray(given)
    whole = places.ndim == 1 and places.dtype.kind in "iu"
    if not (whole and ((places >= 0) & (places < len(view))).all()):
        raise ArgumentError(
            f"A fold takes views, or places from 0 to {len(view) - 1}, not {some([given])}. Rows "
            "of weight 0, or without a target, have no place in a view."
        )
    return view.reweight(view.weights * np.bincount(places, minlength=len(view)))


def _score(learner: Fitter, division: _Division, metric: Metric | None, fold: int) -> Score:
    train, held = division.pair(fold)
    model = call("learner", learner, train)
    check_model(model, f"The result of the learner {part_name(learner)}")
    return measured(metric, model, held), leaf_count(model), held.weight


def _run(
    learners: Sequence[Fitter],
    views: Sequence[View],
    folds: Folds,
    repeats: int,
    seed: int,
    metric: Metric | None,
    executor: Executor | None,
    tasks: int | None,
    progress: bool,
) -> list[CrossValidation]:
    """A result for each view and, within that, each learner."""
    check_number("repeats", repeats, 1, whole=True)
    check_number("seed", seed, whole=True)
    if metric is not None:
        check_callable("metric", metric)
    if isinstance(folds, Iterable) and not isinstance(folds, str):
        folds = list(folds)
        if repeats > 1 or len(views) > 1:
            raise ArgumentError(
                "A list of folds serves one view, once. Pass a function (view, seed=) -> folds."
            )
    # Neighbouring seeds must not share repeats, or two runs would not be independent.
    seeds = [seed, *np.random.SeedSequence(seed).generate_state(repeats - 1).tolist()]
    divided = [[_Division.of(view, folds, each) for each in seeds] for view in views]
    pairs = list(product(divided, learners))
    batches: list[Batch[Score]] = [
        (partial(_score, learner, division, metric), range(division.count))
        for divisions, learner in pairs
        for division in divisions
    ]
    if len(batches) < task_count(executor, tasks, sum(len(each) for _, each in batches)):
        batches = [(job, range(at, at + 1)) for job, each in batches for at in each]
    scores = iter(run(batches, executor, "fold", progress))
    counts = [sum(division.count for division in divisions) for divisions, _ in pairs]
    return [CrossValidation(*zip(*islice(scores, count), strict=True)) for count in counts]
