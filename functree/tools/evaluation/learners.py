"""Measuring learners by cross-validation."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from statistics import fmean, stdev
from typing import Any

from attrs import field, frozen

from functree.core.errors import ArgumentError, check_callable, check_choice, some
from functree.core.folds import Folds
from functree.core.report import Report
from functree.core.view import View, check_view
from functree.tools.evaluation.estimators import Estimator, Fitter, as_learner
from functree.tools.evaluation.folds import divisions
from functree.tools.evaluation.scores import Score, score_all
from functree.tree.metrics import Metric, metric_name


@frozen
class CrossValidation:
    """The measure, the number of leaves and the held-out weight of each fold of each repeat.

    - `errors`: the measure on each fold's held-out rows.
    - `sizes`: the number of leaves in each fold's model.
    - `weights`: the weight of each fold's held-out rows.
    - `measure`: the name of what `errors` holds.

    >>> result = ft.CrossValidation(errors=(0.1, 0.3), sizes=(4, 6), weights=(10.0, 10.0))
    >>> print(result)
    error 0.2 (sd 0.141), leaves 5 (sd 1.41), over 2 folds
    """

    errors: tuple[float, ...]
    sizes: tuple[int, ...]
    weights: tuple[float, ...]
    measure: str = field(default="error", eq=False, kw_only=True)

    @property
    def error(self) -> float:
        """The mean of the measure, with each fold counted by its weight."""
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
            f"{self.measure} {self.error:.4g} (sd {self.error_sd:.3g}), "
            f"leaves {self.leaves:.4g} (sd {self.leaves_sd:.3g}), over {len(self.errors)} folds"
        )

    def _repr_html_(self) -> str:
        columns: dict[str, Sequence[Any]] = {
            "": ["mean", "sd", "lowest", "highest"],
            self.measure: [self.error, self.error_sd, min(self.errors), max(self.errors)],
            "leaves": [self.leaves, self.leaves_sd, float(min(self.sizes)), float(max(self.sizes))],
        }
        return Report(columns, f"Over {len(self.errors)} folds")._repr_html_()


def _spread(values: Sequence[float]) -> float:
    return stdev(values) if len(values) > 1 and all(map(math.isfinite, values)) else math.nan


def cross_validate(
    learner: Fitter | Estimator,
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
    """Repeated stratified cross-validation of one learner.

    The result depends on the order of the rows. A row of weight k falls in one fold whole, unlike
    k copies of it.

    - `learner`: a function from a view to any model, or a scikit-learn estimator.
    - `view`: the data.
    - `folds`: a number; a splitter of scikit-learn's; your own pairs `(train, held)`, of views or
      of places in the view; or a function `(view, seed=)` that makes such pairs.
    - `repeats`, `seed`: how many times the folds are drawn, and the seed of the draws.
    - `metric`: any `(model, view) -> number`. The default is the model's own loss.
    - `executor`: any `concurrent.futures.Executor`. The result is exactly the serial one.
    - `tasks`: by default, the number of workers. A worker gets a whole repeat at a time, unless
      there are fewer repeats than this; then it gets single folds.
    - `progress`: whether to show a tqdm bar.

    >>> result = ft.cross_validate(ft.c45, ft.datasets.tan_customers(), folds=5, repeats=2)
    >>> len(result.errors), result.error < 0.5
    (10, True)
    """
    fitter = as_learner("learner", learner, seed, folds)
    check_view("view", view)
    if metric is not None:
        check_callable("metric", metric)
    divided = divisions([view], folds, repeats, seed)
    by_view = score_all([fitter], divided, [metric], executor, tasks, progress)
    return summary(by_view[0][0])


def compare(
    learners: Mapping[str, Fitter | Estimator],
    views: Mapping[str, View],
    *,
    folds: Folds = 10,
    repeats: int = 1,
    seed: int = 0,
    metric: Metric | Mapping[str, Metric] | None = None,
    executor: Executor | None = None,
    tasks: int | None = None,
    progress: bool = False,
    by_fold: bool = False,
    seconds: bool = False,
) -> Report:
    """Cross-validate every learner on every view, on the same folds: one row for each pair.

    The result depends on the order of the rows. A row of weight k falls in one fold whole, unlike
    k copies of it. The report's `measure` names what was measured.

    - `learners`: by name, functions from a view to any model, or scikit-learn estimators.
    - `views`: the data sets, by name.
    - `folds`: a number; a splitter of scikit-learn's; your own pairs `(train, held)`, of views or
      of places in the view; or a function `(view, seed=)` that makes such pairs.
    - `repeats`, `seed`: how many times the folds are drawn, and the seed of the draws.
    - `metric`: any `(model, view) -> number`, or a dict of them, with a mean and an sd for each
      under its name. By default, "error" holds the models' own loss. Where theirs differ, it is the
      pinball loss if one of them estimates a quantile, and otherwise the loss of the view's target.
    - `executor`: any `concurrent.futures.Executor`. The result is exactly the serial one.
    - `tasks`: by default, the number of workers. A worker gets a whole repeat at a time, unless
      there are fewer repeats than this; then it gets single folds.
    - `progress`: whether to show a tqdm bar.
    - `by_fold`: give a row for each fold and a column for each learner, for paired tests.
    - `seconds`: add a column with the mean time of a fit, by the clock.

    >>> report = ft.compare({"id3": ft.id3, "c45": ft.c45}, {"weather": ft.datasets.weather()})
    >>> list(report), report["learner"]
    (['data', 'learner', 'error', 'error_sd', 'leaves', 'leaves_sd'], ('id3', 'c45'))
    """
    _check_named("learners", learners)
    fitters = [as_learner(f"learners[{name!r}]", learners[name], seed, folds) for name in learners]
    _check_named("views", views)
    for name, view in views.items():
        check_view(f"views[{name!r}]", view)
    metrics = _metrics(metric)
    check_choice("by_fold", by_fold, [True, False])
    check_choice("seconds", seconds, [True, False])
    if by_fold and (seconds or len(metrics) > 1):
        raise ArgumentError(
            "With by_fold, a learner has one column, so there is room for one measure and no "
            "seconds. Call compare once for each."
        )
    header = ["data", "fold", *learners] if by_fold else _header(list(metrics), seconds)
    if repeated := [name for at, name in enumerate(header) if name in header[:at]]:
        owner = "With by_fold, a learner" if by_fold else "A measure"
        raise ArgumentError(f"{owner} cannot be named {some(repeated, 1)}: another column is.")

    divided = divisions(list(views.values()), folds, repeats, seed)
    by_view = score_all(fitters, divided, list(metrics.values()), executor, tasks, progress)
    rows = []
    for data, by_learner in zip(views, by_view, strict=True):
        if by_fold:
            for fold, scores in enumerate(zip(*by_learner, strict=True)):
                rows.append([data, fold, *(score.readings[0].value for score in scores)])
        else:
            for learner, fold_scores in zip(learners, by_learner, strict=True):
                rows.append([data, learner, *_means(fold_scores, seconds)])
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    named = ", ".join(map(str, metric)) if isinstance(metric, Mapping) else None
    return Report(columns, measure=named or _measure_text(list(views), by_view))


def _check_named(kind: str, given: object) -> None:
    if not isinstance(given, Mapping) or not given:
        raise ArgumentError(f"{kind} must be a dict from names to {kind}, and not empty.")


def _metrics(metric: Metric | Mapping[str, Metric] | None) -> Mapping[str, Metric | None]:
    """The measures, by the names of their columns."""
    if metric is None:
        return {"error": None}
    if not isinstance(metric, Mapping):
        check_callable("metric", metric)
        return {metric_name(metric): metric}
    _check_named("metrics", metric)
    for name, each in metric.items():
        check_callable(f"metric[{name!r}]", each)
    return metric


def summary(scores: Sequence[Score], measure: int = 0) -> CrossValidation:
    """One learner's folds under one of the measures."""
    return CrossValidation(
        errors=tuple(score.readings[measure].value for score in scores),
        sizes=tuple(score.leaves for score in scores),
        weights=tuple(score.held_weight for score in scores),
        measure=scores[0].readings[measure].name,
    )


def _header(measures: Sequence[str], seconds: bool) -> list[str]:
    header = ["data", "learner"]
    for name in (*measures, "leaves"):
        header += [name, f"{name}_sd"]
    return [*header, "seconds"] if seconds else header


def _means(scores: Sequence[Score], seconds: bool) -> list[float]:
    """The numbers in one learner's row, in the order of `_header`."""
    cells = []
    for measure in range(len(scores[0].readings)):
        result = summary(scores, measure)
        cells += [result.error, result.error_sd]
    cells += [result.leaves, result.leaves_sd]
    return [*cells, fmean(score.seconds for score in scores)] if seconds else cells


def _measure_text(views: Sequence[str], by_view: Sequence[Sequence[Sequence[Score]]]) -> str:
    """The name of the measure or, if it differs from view to view, where each was used."""
    users: dict[str, list[str]] = {}
    for data, by_learner in zip(views, by_view, strict=True):
        users.setdefault(by_learner[0][0].readings[0].name, []).append(str(data))
    if len(users) == 1:
        return next(iter(users))
    return "; ".join(f"{names} for {', '.join(used)}" for names, used in users.items())
