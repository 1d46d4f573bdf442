"""Stopping boosting once it no longer does better on held-out rows."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.scores import Scores
from functree.algorithms.ensembles.stages import boosted_stages
from functree.algorithms.ensembles.starting import read_known_classes
from functree.core.common import weighted_sum
from functree.core.errors import ArgumentError, PartError, check_callable
from functree.core.view import View
from functree.tree.metrics import Metric, better_when, direction, value_of
from functree.tree.nodes import Tree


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
    metric = _total_loss if metric is None else metric
    best = model
    best_value = value_of(metric, model, held)
    sign = 0
    for stage in boosted_stages(model, trees, held):
        # A measure that does not say which end is better shows it only once the scores vary.
        sign = sign or direction(metric, stage, held)
        value = value_of(metric, stage, held)
        if value > best_value if sign > 0 else value < best_value:
            best = stage
            best_value = value
        elif len(stage.trees) - len(best.trees) >= patience:
            break
    return best.trees[len(model.trees) :]


@better_when("lower")
def _total_loss(model: Boosted, held: View) -> float:
    total = weighted_sum(held.weights, Scores(model.loss, held, model.raw(held)).losses)
    if math.isnan(total):
        raise PartError(f"The loss {type(model.loss).__name__} must give a number for each row.")
    return total
