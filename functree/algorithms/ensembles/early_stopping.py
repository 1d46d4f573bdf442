"""Stopping boosting once it no longer does better on held-out rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real

import numpy as np

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.scores import Scores
from functree.algorithms.ensembles.stages import boosted_stages
from functree.algorithms.ensembles.starting import read_known_classes
from functree.core.common import weighted_sum
from functree.core.errors import ArgumentError, PartError, call, check_callable, part_name
from functree.core.view import View
from functree.tree.nodes import Tree

Metric = Callable[..., float]  # From a model and a view to a number.


def read_validation(held: View | None, data: View, metric: Metric | None) -> View | None:
    """Check the options of early stopping, and give the held-out rows, if there are any."""
    if metric is not None:
        check_callable("metric", metric)
        if held is None:
            raise ArgumentError("metric decides when to stop early, so it needs validation=.")
    if held is None:
        return None
    held = read_known_classes("validation", held, data.schema)
    if held.store.matrix is data.store.matrix and np.isin(held.rows, data.rows).any():
        raise ArgumentError(
            "validation has rows that are also in the data, so its loss would never stop falling. "
            "Divide them with ft.holdout, or train on data.without(validation)."
        )
    return held


def up_to_best(
    model: Boosted, trees: Iterable[Tree], held: View, patience: int, metric: Metric | None
) -> tuple[Tree, ...]:
    """Of the trees that would be added to a model, take those up to the best on held-out rows."""
    cost = _total_loss if metric is None else partial(_cost_by, metric)
    least = cost(model, held)
    best = model.trees
    for stage in boosted_stages(model, trees, held):
        now = cost(stage, held)
        if now < least:
            least = now
            best = stage.trees
        elif len(stage.trees) - len(best) >= patience:
            break
    return best[len(model.trees) :]


def _total_loss(model: Boosted, held: View) -> float:
    total = weighted_sum(held.weights, Scores(model.loss, held, model.raw(held)).losses)
    if math.isnan(total):
        raise PartError(f"The loss {type(model.loss).__name__} must give a number for each row.")
    return total


def _cost_by(metric: Metric, model: Boosted, held: View) -> float:
    """A measure, with its sign changed if higher is better."""
    value = call("metric", metric, model, held)
    if not isinstance(value, Real) or math.isnan(value):
        raise PartError(f"The metric {part_name(metric)} must give a number, not {value!r}.")
    return -float(value) if _higher_is_better(metric) else float(value)


def _higher_is_better(metric: Metric) -> bool:
    if isinstance(metric, partial) and not hasattr(metric, "higher_is_better"):
        return _higher_is_better(metric.func)
    return bool(getattr(metric, "higher_is_better", False))
