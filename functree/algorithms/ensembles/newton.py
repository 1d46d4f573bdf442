"""The parts of a tree that takes one Newton step (Chen and Guestrin, 2016).

The view's target has a column for each of k gradients, and then one for each of k hessians.
Over a node's rows, their weighted sums are G and H.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import field, frozen

from functree.core.common import TOLERANCE, Bools, Floats, add_last
from functree.core.errors import DataError, number
from functree.core.view import View
from functree.parts.criteria.base import Scorer
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule
from functree.targets.numbers import Summed


def _parted(sums: Floats) -> tuple[Floats, Floats]:
    """G and H, each `(..., k)`, from sums in the order: weight, G, H, squared gradients."""
    k = sums.shape[-1] // 2 - 1
    return sums[..., 1 : 1 + k], sums[..., 1 + k : 1 + 2 * k]


def _over(top: Floats, bottom: Floats) -> Floats:
    """Divide. Where there is neither curvature nor a penalty, no step is taken."""
    return top / np.where(bottom > 0, bottom, np.inf)


@frozen
class Newton(Summed):
    """The target whose leaves give the step -G / (H + l2), and whose loss is -G^2 / 2(H + l2).

    - `l2`: the penalty on the size of a step.

    >>> slopes = ft.dataset({"x": [1, 2]}, np.array([[-2.0, 1.0], [-4.0, 1.0]]))
    >>> ft.ensemble.Newton(l2=1).summarise(slopes)
    Summary(prediction=2.0, weight=2.0, loss=-6.0, counts=())
    """

    l2: float = field(default=1, validator=number(below=True))

    @property
    def default_criterion(self) -> newton_gain:
        """The criterion that goes with it."""
        return newton_gain(self.l2)

    def values(self, view: View) -> Floats:
        y = view.y
        if y.ndim != 2 or y.shape[1] % 2:
            raise DataError(
                "The trees of boosting are fitted to gradients and hessians, not to the outcome: "
                "view.assign(target=np.column_stack([gradients, hessians]))."
            )
        # The squares give the criterion its scale, for G itself is 0 at the best constant.
        values = np.empty((y.shape[1] + 1, len(y)))
        values[:-1] = y.T
        gradients = values[: y.shape[1] // 2]
        np.einsum("kr,kr->r", gradients, gradients, out=values[-1])
        return values.T

    def prediction_of(self, sums: Floats) -> Floats:
        g, h = _parted(sums)
        steps = 0 - _over(g, h + self.l2)
        return steps[..., 0] if steps.shape[-1] == 1 else steps

    def loss_of(self, sums: Floats) -> Floats:
        g, h = _parted(sums)
        return add_last(g * _over(g, h + self.l2)) * -0.5


@frozen(repr=False)
class newton_gain(Scorer):
    """The fall in `Newton`'s loss for each unit of weight. Where there are gaps, known rows count.

    It is (sum over branches of G^2 / (H + l2), less the same for the node) / (2 x weight).

    - `l2`: the penalty on the size of a step.

    >>> slopes = ft.dataset({"x": [1, 2]}, np.array([[-2.0, 1.0], [4.0, 1.0]]))
    >>> tree = ft.grow(slopes, criterion=ft.ensemble.newton_gain())
    >>> [leaf.prediction for leaf in ft.leaves(tree)]
    [1.0, -2.0]
    """

    sealed = True
    l2: float = field(default=1, validator=number(below=True))

    @property
    def task(self) -> str:
        return "regression"

    @property
    def target(self) -> Newton:
        """The target that goes with it."""
        return Newton(self.l2)

    def scale(self, table: Table) -> Any:
        """The sum of the squared gradients, over H + l2."""
        return _over(table.parent[-1], add_last(_parted(table.parent)[1]) + self.l2)

    def score(self, table: Table) -> Floats:
        known = table.parent if table.complete else add_last(table.sums.swapaxes(1, 2))
        loss_of = self.target.loss_of
        return (loss_of(known) - add_last(loss_of(table.sums))) * (1 / table.weight)


@frozen
class min_hessian(Rule):
    """Every branch that is not empty must get hessians that add up to at least `total`.

    >>> slopes = ft.dataset({"x": [1, 2]}, np.array([[-2.0, 1.0], [4.0, 1.0]]))
    >>> ft.grow(slopes, criterion=ft.ensemble.newton_gain(), stop=ft.ensemble.min_hessian(2)).size
    1
    """

    sealed = True
    total: float = field(validator=number())

    def vetoes(self, table: Table) -> Bools:
        totals = add_last(_parted(table.sums)[1])
        if table.fractional and not table.complete:
            unknown = add_last(_parted(table.parent)[1]) - add_last(totals)
            totals = totals + table.shares * unknown[:, None]
        light = (table.weights > 0) & (totals < self.total * (1 - TOLERANCE))
        return light.any(axis=-1)  # type: ignore[return-value]
