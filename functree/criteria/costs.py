"""Misclassification costs, in splits, leaves and pruning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from functree.common import TOLERANCE, Floats, Ints
from functree.criteria.base import Scorer
from functree.criteria.gain import check_impurity_kind, gain, measure
from functree.criteria.impurity import Impurity, gini
from functree.criteria.table import Table
from functree.errors import ArgumentError
from functree.targets.numbers import Majority

Matrix = tuple[tuple[float, ...], ...]


def _matrix(costs: ArrayLike) -> Matrix:
    try:
        matrix = np.array(costs, float, ndmin=2)
    except (TypeError, ValueError):
        matrix = np.full((1, 1), np.nan)
    square = matrix.shape == (len(matrix), len(matrix))
    if not (square and np.isfinite(matrix).all() and matrix.min() >= 0 and matrix.any()):
        raise ArgumentError(f"Costs must be a square matrix of numbers from 0 up, not {costs!r}.")
    return tuple(map(tuple, matrix.tolist()))


@frozen
class Costs(Majority):
    """The target whose leaves give the class of least expected cost, and whose loss is that cost.

    `matrix[i][j]` is the cost of predicting class j for a row of class i, in the order of
    `schema.classes`. Pruners read the loss, so they weigh costs too.

    >>> ft.cart(ft.datasets.weather(), target=ft.Costs([[0, 1], [5, 0]]), max_depth=0)
    Leaf(prediction='no', weight=14.0, loss=9.0, counts=(9.0, 5.0))
    """

    matrix: Matrix = field(converter=_matrix)

    def decide(self, proportions: Floats) -> Ints:
        expected = proportions @ self.array(proportions.shape[-1])
        least = expected.min(axis=-1, keepdims=True)
        chosen: Ints = (expected <= least * (1 + TOLERANCE)).argmax(axis=-1)
        return chosen

    def cost(self, predicted: int, classes: int) -> Sequence[float]:
        return self.array(classes)[:, predicted].tolist()  # type: ignore[no-any-return]

    def array(self, classes: int) -> Floats:
        """The matrix, if it fits this many classes."""
        if classes != len(self.matrix):
            raise ArgumentError(f"The costs are for {len(self.matrix)} classes, not {classes}.")
        return np.array(self.matrix)


@frozen(repr=False)
class cost_sensitive(Scorer):
    """Gain under Breiman's altered priors, with `Costs` for the leaves and for pruning.

    Each class counts in proportion to its row of the matrix, summed: the cost of mistaking it.

    >>> tree = ft.cart(ft.datasets.weather(), criterion=ft.cost_sensitive([[0, 1], [5, 0]]))
    >>> tree.prediction, tree.schema.target
    ('no', Costs(matrix=((0.0, 1.0), (5.0, 0.0))))
    """

    matrix: Matrix = field(converter=_matrix)
    impurity: Impurity = field(
        default=gini, validator=lambda _, __, f: check_impurity_kind("impurity", f)
    )

    @property
    def target(self) -> Costs:
        """Leaves of least expected cost."""
        return Costs(self.matrix)

    @property
    def convex(self) -> bool:
        """Whether the impurity declares that it is concave."""
        return getattr(self.impurity, "concave", False)

    def scale(self, table: Table) -> float:
        """The parent's impurity under the altered priors."""
        return gain(self._altered).scale(table)

    def score(self, table: Table) -> Floats:
        return gain(self._altered).score(table)

    def _altered(self, p: Floats) -> Any:
        altered = p * self.target.array(p.shape[-1]).sum(axis=1)
        mass = altered.sum(axis=-1, keepdims=True)
        shares = np.where(mass > 0, altered / np.where(mass > 0, mass, 1), p)
        return mass[..., 0] * measure(self.impurity, shares, "classification")
