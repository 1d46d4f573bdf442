"""Fitting and measuring each learner on each fold."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from typing import TypeVar

from attrs import evolve, frozen

from functree.core.errors import ArgumentError, call, part_name, some
from functree.core.parallel import Batch, run, task_count
from functree.core.view import View
from functree.tools.evaluation.estimators import FittedEstimator, Fitter
from functree.tools.evaluation.folds import Division
from functree.tools.evaluation.measures import squared_error
from functree.tools.evaluation.own_measure import (
    Measure,
    Misses,
    measure_for,
    pinball_measure,
    target_measure,
)
from functree.tree.metrics import Metric
from functree.tree.model import AnyModel, check_model, leaf_count

T = TypeVar("T")


@frozen
class Reading:
    """What one measure says of one model."""

    name: str
    value: float


@frozen
class Losses:
    """A model's loss under each measure that learners may share, until one of them is chosen.

    A loss that could not be measured is the error that says why.
    """

    measure: Measure  # The model's own.
    own: Reading | Exception
    of_view: Reading | Exception
    misses: Misses | Exception | None  # For the pinball loss of any quantile, in regression.


@frozen
class Score:
    """The result of one fold."""

    readings: tuple[Reading, ...]
    leaves: int
    held_weight: float
    seconds: float
    losses: Losses | None = None


def score_all(
    learners: Sequence[Fitter],
    divided: Sequence[Sequence[Division]],
    metrics: Sequence[Metric | None],
    executor: Executor | None,
    tasks: int | None,
    progress: bool,
) -> list[list[list[Score]]]:
    """The scores by view, learner and fold. A metric of None is the models' own loss."""
    # The learners' losses are not known until they are fitted, so one is chosen afterwards.
    undecided = len(learners) > 1 and metrics[0] is None
    batches: list[Batch[Score]] = [
        (partial(_score, learner, division, None if undecided else metrics), range(division.count))
        for repeats in divided
        for learner in learners
        for division in repeats
    ]
    fits = sum(len(folds) for _, folds in batches)
    if len(batches) < task_count(executor, tasks, fits):
        batches = [(job, range(fold, fold + 1)) for job, folds in batches for fold in folds]
    scores = iter(run(batches, executor, "fold", progress))

    by_view = []
    for repeats in divided:
        count = sum(division.count for division in repeats)
        by_learner = [list(islice(scores, count)) for _ in learners]
        by_view.append(_under_one_loss(by_learner) if undecided else by_learner)
    return by_view


def fit(learner: Fitter, view: View) -> AnyModel:
    """Call a learner, and check that it gives a model."""
    model = call("learner", learner, view)
    check_model(model, f"The result of the learner {part_name(learner)}")
    return model


def _score(
    learner: Fitter, division: Division, metrics: Sequence[Metric | None] | None, fold: int
) -> Score:
    train, held = division.pair(fold)
    started = time.perf_counter()
    model = fit(learner, train)
    seconds = time.perf_counter() - started
    leaves = model.leaf_count() if isinstance(model, FittedEstimator) else leaf_count(model)
    if metrics is None:
        return Score((), leaves, held.weight, seconds, _losses(model, held))
    readings = [_read(measure_for(metric, model), model, held) for metric in metrics]
    return Score(tuple(readings), leaves, held.weight, seconds)


def _read(measure: Measure, model: AnyModel, held: View) -> Reading:
    return Reading(measure.name, measure(model, held))


def _losses(model: AnyModel, held: View) -> Losses:
    def attempt(read: Callable[[AnyModel, View], T]) -> T | Exception:
        try:
            return read(model, held)
        except (TypeError, ValueError) as error:
            return error

    misses = attempt(Misses.of) if held.schema.task == "regression" else None

    def reading_of(measure: Measure) -> Reading | Exception:
        if measure.metric is squared_error and isinstance(misses, Misses):  # It is known by now.
            return Reading(measure.name, misses.squared)
        return attempt(partial(_read, measure))

    own = measure_for(None, model)
    of_view = target_measure(held.schema.target)
    own_reading = reading_of(own)
    view_reading = own_reading if own.metric is of_view.metric else reading_of(of_view)
    return Losses(own, own_reading, view_reading, misses)


def _under_one_loss(by_learner: list[list[Score]]) -> list[list[Score]]:
    """Use the learners' own loss if they share one on every fold, and otherwise the view's.

    But the view's loss would rank a model of a quantile below a constant, so its loss judges all.
    """
    folds = [{x.losses.measure for x in fold if x.losses} for fold in zip(*by_learner, strict=True)]
    shared = all(len(measures) == 1 for measures in folds)
    levels = sorted({x.level for measures in folds for x in measures if x.level is not None})
    if not shared and len(levels) > 1:
        raise ArgumentError(
            f"These learners estimate different quantiles, {some(levels)}, so no one loss suits "
            "them all. Measure each by itself, or pass metric=."
        )

    def reading_of(losses: Losses) -> Reading | Exception:
        if shared:
            return losses.own
        if not levels or losses.misses is None:
            return losses.of_view
        if isinstance(losses.misses, Exception):
            return losses.misses
        return Reading(pinball_measure(levels[0]).name, losses.misses.pinball(levels[0]))

    def settled(score: Score) -> Score:
        assert score.losses is not None
        reading = reading_of(score.losses)
        if isinstance(reading, Exception):
            if not shared:
                reading.add_note("The learners' losses differ, so one loss measures them all.")
            raise reading
        return evolve(score, readings=(reading,))

    return [[settled(score) for score in scores] for scores in by_learner]
