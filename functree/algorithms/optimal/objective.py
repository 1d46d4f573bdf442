"""What `optimal` minimises, and the checks that its bounds hold for it."""

from functools import partial

import numpy as np
from attrs import frozen

from functree.algorithms.optimal.costs import Cost, least_loss, squared_error, weighted_impurity
from functree.core.claims import claim_of, inherits
from functree.core.common import Floats
from functree.core.errors import DataError, PartError, call, part_name
from functree.core.protocols import Target
from functree.core.target_form import form_of
from functree.core.view import View
from functree.parts.criteria.gain import check_impurity_kind
from functree.parts.criteria.impurity import Impurity, Measure
from functree.targets.numbers import Mean, moments


@frozen(eq=False)
class Objective:
    """A tree costs the sum, over its leaves, of each leaf's loss and `price`.

    - `statistics`: `(rows, statistics)`, for the rows of the root.
    - `cost`: the loss of a leaf, given the sums of its rows' statistics.
    - `price`: alpha x the root's weight.
    - `impurity`: the impurity behind `cost`, or None if that is the target's own loss.
    """

    statistics: Floats
    cost: Cost
    price: float
    impurity: Impurity | None = None

    @classmethod
    def of(cls, view: View, impurity: Impurity | None, alpha: float) -> "Objective":
        """The objective for a view, if the search's bounds hold for it."""
        target = view.schema.target
        has_moments = form_of(target).statistics == "moments"
        price = alpha * view.weight
        if has_moments:
            _check_moments(view)
        if impurity is not None:
            return cls(_statistics(view), _cost_of_impurity(view, impurity), price, impurity)
        if view.schema.classes and target.has_loss:
            return cls(_losses_by_prediction(view), least_loss, price)
        if has_moments and form_of(target).loss == "squared":
            return cls(_statistics(view), squared_error, price)
        raise not_covered(target)

    def of_leaf(self, view: View) -> float:
        """The cost of one leaf with its price, found afresh from its rows."""
        if self.impurity is None:
            return view.summary.loss + self.price
        sums = _statistics(view).sum(axis=0)
        return float(self.cost(sums[:, None]).item()) + self.price


def not_covered(target: Target) -> PartError:
    """The error for a target whose own loss cannot be minimised."""
    return PartError(
        f"optimal's bounds do not cover the loss of the target {type(target).__name__}. They need "
        "leaves that predict the class of least loss, or the mean under squared error, with no "
        "loss below 0. Use Majority, Costs or Mean, or pass a concave impurity= to minimise."
    )


def _statistics(view: View) -> Floats:
    """The view's statistics, in the units of the target.

    `Mean.statistics` magnifies a tiny target. That does no harm within one node, but here costs
    are compared between nodes, and with the price of a leaf.
    """
    target = view.schema.target
    if isinstance(target, Mean) and inherits(target, Mean, "statistics"):
        return moments(target.outcomes(view) - Mean.fit(target, view), view.weights)
    return view.statistics


def _check_moments(view: View) -> None:
    statistics = _statistics(view)
    if statistics.shape[1] != 3:
        raise PartError("optimal takes one numeric output, but this target has several.")
    _, deviations, squares = statistics.T
    if deviations.any() and squares.sum() < 1e-300:
        raise DataError("Squared errors this small underflow float64; rescale the target.")


def _losses_by_prediction(view: View) -> Floats:
    target = view.schema.target
    losses = [call("target's", target.losses, label, view) for label in view.schema.classes]
    weighted: Floats = (np.array(losses, float) * view.weights).T
    if not (weighted.min() >= 0 and np.isfinite(weighted.sum())):
        raise not_covered(target)
    return weighted


def _cost_of_impurity(view: View, impurity: Impurity) -> Cost:
    check_impurity_kind("impurity", impurity)
    target = view.schema.target
    has_moments = form_of(target).statistics == "moments"
    if has_moments and claim_of(impurity, "loss_name") == "squared error":
        return squared_error
    measure = Measure.of(impurity)
    if not measure.concave:
        raise PartError(
            f"optimal's bounds hold only for a concave impurity, and {part_name(impurity)} is not "
            "declared to be one. If it is concave, declare it with @ft.impurity(concave=True); "
            "functree.testing.check_impurity tests the claim."
        )
    if form_of(target).statistics is None:
        raise PartError(
            f"optimal reads each row's statistics once, but those of {type(target).__name__} may "
            "depend on the node. Derive the target from ft.targets.Summed, whose values do not."
        )
    cost = partial(weighted_impurity, measure, target)
    if has_moments and _depends_on_centre(view, cost):
        raise PartError(
            f"optimal centres the target once, so it needs an impurity that does not change "
            f"when a constant is added to the target, but {part_name(impurity)} does."
        )
    return cost


def _depends_on_centre(view: View, cost: Cost) -> bool:
    """Whether single rows differ in impurity. Centred on its own mean, each would be (1, 0, 0)."""
    statistics = _statistics(view)
    of_each_row = cost(statistics.T) / view.weights
    of_root = cost(statistics.sum(axis=0)[:, None]).item() / view.weight
    return bool(np.ptp(of_each_row) > 1e-6 * of_root)
