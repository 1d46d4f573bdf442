"""Stopping boosting once it no longer does better on held-out rows."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.scores import Scores
from functree.algorithms.ensembles.stages import boosted_stages
from functree.algorithms.ensembles.starting import read_known_classes
from functree.core.common import Ints, weighted_sum
from functree.core.errors import ArgumentError, PartError, check_callable
from functree.core.view import View
from functree.tree.metrics import Metric, better_when, direction, value_of
from functree.tree.nodes import Tree

# So many rows do not agree in every column by chance.
_MANY_ROWS = 20


def read_validation(held: View | None, data: View, metric: Metric | None) -> View | None:
    """Check the options of early stopping, and give the held-out rows, if there are any."""
    if metric is not None:
        check_callable("metric", metric)
        if held is None:
            raise ArgumentError("metric decides when to stop early, so it needs validation=.")
    if held is None:
        return None
    held = read_known_classes("validation", held, data.schema)
    if _share_rows(held, data):
        raise ArgumentError(
            "validation has rows that are also in the data, so its loss would never stop falling. "
            "Divide them with ft.holdout, or train on data.without(validation)."
        )
    return held


def _share_rows(held: View, data: View) -> bool:
    """Whether two views have rows in common, even if each was read from the table by itself."""
    if held.store.matrix is data.store.matrix:
        return bool(np.isin(held.rows, data.rows).any())
    # Equal rows are common in honest data, but not many that also have the same numbers.
    numbers = _numbers(data), _numbers(held)
    _, in_data, in_held = np.intersect1d(*numbers, return_indices=True)
    if len(in_data) < _MANY_ROWS or not np.array_equal(data.y[in_data], held.y[in_held]):
        return False
    pairs = ((data[name][in_data], held[name][in_held]) for name in data.schema.names)
    return all(((one == other) | (one != one) & (other != other)).all() for one, other in pairs)


def _numbers(view: View) -> Ints:
    """The rows' labels in a pandas index of integers, or else their places in their table."""
    labels = np.asarray(view.store.index)
    return labels.take(view.rows) if labels.dtype.kind in "iu" else view.rows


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
