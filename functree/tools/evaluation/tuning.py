"""Choosing a learner's options by cross-validation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from functree.core.errors import ArgumentError, a_part, check_callable, number, some
from functree.core.folds import Folds, check_within
from functree.core.report import Report
from functree.core.view import View, check_view
from functree.tools.evaluation.estimators import Fitter, as_learner, is_estimator
from functree.tools.evaluation.folds import divisions
from functree.tools.evaluation.learners import CrossValidation, summary
from functree.tools.evaluation.scores import fit, score_all
from functree.tree.metrics import Metric, direction
from functree.tree.model import AnyModel

Grid = Mapping[str, Iterable[Any]]


def _grids(given: Grid | Sequence[Grid]) -> tuple[dict[str, tuple[Any, ...]], ...]:
    grids: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    if not grids or not all(isinstance(grid, Mapping) for grid in grids):
        raise ArgumentError(
            f'grid must be a dict like {{"max_depth": [2, 4]}}, or a list of them, not '
            f"{some([given])}."
        )
    return tuple({name: _values(name, grid[name]) for name in grid} for grid in grids)


def _values(name: object, given: Any) -> tuple[Any, ...]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    values = tuple(given.tolist() if isinstance(given, np.ndarray) else given) if is_list else ()
    if not isinstance(name, str) or not values:
        raise ArgumentError(
            f"grid must have a list of values for each option's name, not {name!r}: "
            f"{some([given])}."
        )
    return values


def _reusable(folds: Folds) -> Folds:
    return tuple(folds) if isinstance(folds, Iterator) else folds


def _check_learner(_: object, __: object, learner: object) -> None:
    if not is_estimator(learner):
        check_callable("learner", learner)


@frozen
class tuned:
    """A learner that picks the best options by cross-validation, and then fits all the rows.

    Every choice of options gets the same folds, and the earliest wins a tie. Within `compare`, the
    choice is made anew from each fold's training rows, so it does not flatter the result.

    - `learner`: a function from a view and keyword options to a model, or a scikit-learn estimator.
    - `grid`: the values to try for each option, in all their combinations. Or a list of such dicts.
    - `folds`, `seed`, `executor`: as in `cross_validate`.
    - `metric`: any `(model, view) -> number`, at its better end. The default is as in `compare`.

    >>> data = ft.datasets.tan_customers()
    >>> learner = ft.evaluation.tuned(ft.cart, {"max_depth": [0, 1, 2]})
    >>> learner.choose(data), len(ft.leaves(learner(data)))
    ({'max_depth': 1}, 2)
    """

    learner: Any = field(validator=_check_learner)
    grid: tuple[dict[str, tuple[Any, ...]], ...] = field(converter=_grids, hash=False)
    folds: Folds = field(default=5, converter=_reusable, hash=False)
    metric: Metric | None = field(default=None, validator=optional(a_part))
    seed: int = field(default=0, validator=number(whole=True), kw_only=True)
    executor: Executor | None = field(default=None, eq=False, repr=False, kw_only=True)

    def __call__(self, view: View) -> AnyModel:
        return fit(self._learner_with(self.choose(view)), view)

    def choose(self, view: View) -> dict[str, Any]:
        """The options that do best on these rows."""
        results, higher_is_better = self._cross_validate(view)
        means = np.array([result.error for result in results])
        return self._choices()[means.argmax() if higher_is_better else means.argmin()]

    def scores(self, view: View) -> Report:
        """A row for each choice of options, with the mean and the sd of its measure."""
        results, _ = self._cross_validate(view)
        choices = self._choices()
        names = dict.fromkeys(name for choice in choices for name in choice)
        columns = {name: [choice.get(name, "") for choice in choices] for name in names}
        measure = results[0].measure
        header = "error" if self.metric is None else measure
        columns[header] = [result.error for result in results]
        columns[f"{header}_sd"] = [result.error_sd for result in results]
        return Report(columns, measure=measure)

    def _choices(self) -> list[dict[str, Any]]:
        return [
            dict(zip(grid, values, strict=True))
            for grid in self.grid
            for values in product(*grid.values())
        ]

    def _learner_with(self, options: Mapping[str, Any]) -> Fitter:
        return partial(as_learner("learner", self.learner, self.seed, self.folds), **options)

    def _cross_validate(self, view: View) -> tuple[list[CrossValidation], bool]:
        """The result of each choice, and whether higher is better."""
        check_view("view", view)
        divided = divisions([view], self.folds, 1, self.seed)
        check_within(view, divided[0][0].given)
        learners = list(map(self._learner_with, self._choices()))
        metrics: list[Metric | None] = [self.metric]
        if self.metric is not None:  # A constant model may not show the direction, so all vote.
            metrics.append(partial(direction, self.metric))
        (by_choice,) = score_all(learners, divided, metrics, self.executor, None, False)
        votes = [vote.value for scores in by_choice for x in scores for vote in x.readings[1:]]
        return [summary(scores) for scores in by_choice], sum(votes) > 0
