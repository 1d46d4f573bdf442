"""Fitting and measuring each learner on each fold."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice

from attrs import evolve, frozen

from functree.core.errors import call, part_name
from functree.core.parallel import Batch, run, task_count
from functree.core.protocols import Target
from functree.core.view import View
from functree.tools.evaluation.estimators import FittedEstimator
from functree.tools.evaluation.folds import Division
from functree.tools.evaluation.measures import (
    Metric,
    measure_name,
    measured,
    usual_measure,
    view_loss,
)
from functree.tree.model import AnyModel, check_model, leaf_count

Fitter = Callable[[View], AnyModel]  # A learner of any model.


@frozen
class Reading:
    """What one measure says of one model."""

    name: str
    value: float


@frozen
class Losses:
    """A model's loss under its own target and under the view's, until one of them is chosen.

    A loss that could not be measured is the error that says why.
    """

    kind: str  # Equal for two models whose own losses are the same measure.
    own: Reading | Exception
    of_view: Reading | Exception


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
    """The scores by view, learner and fold. A metric of None is the target's loss."""
    # The learners' targets are not known until they are fitted, so their loss is chosen afterwards.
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


def _score(
    learner: Fitter, division: Division, metrics: Sequence[Metric | None] | None, fold: int
) -> Score:
    train, held = division.pair(fold)
    started = time.perf_counter()
    model = call("learner", learner, train)
    seconds = time.perf_counter() - started
    check_model(model, f"The result of the learner {part_name(learner)}")
    leaves = model.leaf_count() if isinstance(model, FittedEstimator) else leaf_count(model)
    if metrics is None:
        return Score((), leaves, held.weight, seconds, _losses(model, held))
    readings = [
        Reading(measure_name(metric, model.schema), measured(metric, model, held))
        for metric in metrics
    ]
    return Score(tuple(readings), leaves, held.weight, seconds)


def _losses(model: AnyModel, held: View) -> Losses:
    def attempt(metric: Metric | None, name: str) -> Reading | Exception:
        try:
            return Reading(name, measured(metric, model, held))
        except (TypeError, ValueError) as error:
            return error

    kind = _kind_of_loss(model.schema.target)
    own = attempt(None, measure_name(None, model.schema))
    if kind == _kind_of_loss(held.schema.target) and usual_measure(held.schema.target):
        return Losses(kind, own, own)
    return Losses(kind, own, attempt(view_loss, measure_name(None, held.schema)))


def _kind_of_loss(target: Target) -> str:
    """A target's loss as text that is the same in every process. `==` may compare identity."""
    if usual := usual_measure(target):
        return usual.__name__
    settings = re.sub(r" at 0x\w+", "", repr(target.__getstate__()))
    return f"{type(target).__qualname__} {settings}"


def _under_one_loss(by_learner: list[list[Score]]) -> list[list[Score]]:
    """Use the learners' own loss if they share one on every fold, and otherwise the view's."""
    folds = zip(*by_learner, strict=True)
    shared = all(len({x.losses.kind for x in fold if x.losses}) == 1 for fold in folds)

    def settled(score: Score) -> Score:
        assert score.losses is not None
        reading = score.losses.own if shared else score.losses.of_view
        if isinstance(reading, Exception):
            if not shared:
                reading.add_note("The learners' losses differ, so compare uses the view's.")
            raise reading
        return evolve(score, readings=(reading,))

    return [[settled(score) for score in scores] for scores in by_learner]
