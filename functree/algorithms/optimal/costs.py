"""What a leaf costs, as a function of statistics that are summed over its rows.

The bounds need a cost that is never negative, and that no split can raise. Every `Cost` takes
sums of shape `(..., statistics, sets of rows)`, and gives 0 for a set that is empty.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from functree.core.common import TOLERANCE, Array, Floats
from functree.core.errors import PartError, call, part_name
from functree.core.protocols import Target
from functree.core.view import View
from functree.parts.criteria.gain import check_impurity_kind
from functree.parts.criteria.impurity import Impurity, Measure, variance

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
    filled, costs = weights > 0, np.zeros(weights.shape)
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


def objective(view: View, impurity: Impurity | None) -> tuple[Floats, Cost]:
    """Each row's statistics and the cost of their sums, if the bounds hold for that cost."""
    target, kind = view.schema.target, view.schema.target.statistics_kind
    if kind == "moments" and view.statistics.shape[1] != 3:
        raise PartError("optimal takes one numeric output, but this target has several.")
    if impurity is None and view.schema.classes and not target.lossless:
        return _losses_by_prediction(view), least_loss
    if impurity is None and not (kind == "moments" and target.loss_name == "squared error"):
        raise not_covered(target)
    if impurity is None or (impurity is variance and kind == "moments"):
        return view.statistics, squared_error
    return view.statistics, _cost_of_impurity(view, impurity)


def not_covered(target: Target) -> PartError:
    """The error for a target whose own loss cannot be minimised."""
    return PartError(
        f"optimal's bounds do not cover the loss of the target {type(target).__name__}. They need "
        "leaves that predict the class of least loss, or the mean under squared error, with no "
        "loss below 0. Use Majority, Costs or Mean, or pass a concave impurity= to minimise."
    )


def _losses_by_prediction(view: View) -> Floats:
    target = view.schema.target
    losses = [call("target's", target.losses, label, view) for label in view.schema.classes]
    weighted: Floats = (np.array(losses, float) * view.weights).T
    if not (weighted.min() >= 0 and np.isfinite(weighted.sum())):
        raise not_covered(target)
    return weighted


def _cost_of_impurity(view: View, impurity: Impurity) -> Cost:
    check_impurity_kind("impurity", impurity)
    target, measure = view.schema.target, Measure.of(impurity)
    if not measure.concave:
        raise PartError(
            f"optimal's bounds hold only for a concave impurity, and {part_name(impurity)} is not "
            "declared to be one. If it is concave, declare it with @ft.impurity(concave=True); "
            "functree.testing.check_impurity tests the claim."
        )
    if target.statistics_kind is None:
        raise PartError(
            f"optimal reads each row's statistics once, but those of {type(target).__name__} may "
            "depend on the node. Derive the target from ft.targets.Summed, whose values do not."
        )
    cost = partial(weighted_impurity, measure, target)
    if target.statistics_kind == "moments":
        # At its own node a single row is (1, 0, 0). Here it is centred on the root's mean.
        alone = cost(view.statistics.T) / view.weights
        if np.ptp(alone) > 1e-6 * cost(view.statistics.sum(axis=0)[:, None]).item() / view.weight:
            raise PartError(
                f"optimal centres the target once, so it needs an impurity that does not change "
                f"when a constant is added to the target, but {part_name(impurity)} does."
            )
    return cost
