"""What a leaf costs, as a function of statistics that are summed over its rows.

The bounds need a cost that is never negative, and that no split can raise. Every `Cost` takes
sums of shape `(..., statistics, sets of rows)`, and gives 0 for a set that is empty.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from functree.core.common import TOLERANCE, Array, Floats
from functree.core.errors import PartError, part_name
from functree.core.protocols import Target
from functree.parts.criteria.impurity import Measure

Cost = Callable[[Array], Array]

# A squared error below this share of the sum of squares is rounding error, and counts as 0.
ROUNDING = 1e-14


def cheaper(cost: Floats | float, other: Floats | float) -> Any:
    """Whether a cost is below another by more than a tie."""
    return cost < other * (1 - TOLERANCE)


def least_loss(losses: Array) -> Array:
    """The loss of the best prediction, given the summed loss of each."""
    least: Array = losses.min(axis=-2)
    return least


def squared_error(moments: Floats) -> Floats:
    """The squared error about the mean, given the sums of (w, wz, wz^2)."""
    weight, total, squares = np.moveaxis(moments, -2, 0)
    error: Floats = squares - total * (total / (weight + (weight == 0)))
    error *= error > ROUNDING * squares
    return error


def weighted_impurity(measure: Measure, target: Target, sums: Floats) -> Floats:
    """Weight x impurity. A concave impurity that is negative anywhere is so on some single row."""
    weights = target.weight(sums.swapaxes(-1, -2))
    filled = weights > 0
    costs = np.zeros(weights.shape)
    if not filled.any():
        return costs
    # Each statistic stays contiguous, which makes a sum over the last axis many times quicker.
    means = (np.array([each[filled] for each in np.moveaxis(sums, -2, 0)]) / weights[filled]).T
    # Three axes, so that a function that reduces the wrong one cannot pass by luck.
    (values,) = measure(means[None], target.task)
    if values.min() < 0 and values.min() < -TOLERANCE * abs(means).max():
        raise PartError(
            f"optimal needs an impurity that is never negative, but {part_name(measure.impurity)} "
            f"gave {values.min():g} for {means[values.argmin()].tolist()}. Add a constant to it, "
            "which changes no tree's rank."
        )
    costs[filled] = weights[filled] * values.clip(min=0)
    return costs
