"""Criteria that measure how far apart the branches' class distributions are.

Like gain, each counts the known rows, and so is smaller for a feature that is often missing.
"""

from __future__ import annotations

import numpy as np
from attrs import frozen

from functree.core.common import Floats
from functree.core.errors import PartError
from functree.parts.criteria.base import Scorer
from functree.parts.criteria.impurity import gini
from functree.parts.criteria.table import Table


@frozen(repr=False)
class twoing(Scorer):
    """Breiman's twoing: pL pR / 4 x (sum over classes of |p(k|L) - p(k|R)|)^2.

    With more than two branches it is summed over every pair of them.

    >>> ft.twoing()([[4, 0], [0, 4]])
    0.25
    """

    convex = ignores_absent = sealed = True

    def scale(self, table: Table) -> float:
        """The parent's Gini impurity."""
        return gini(table.parent).item()  # type: ignore[no-any-return]

    def score(self, table: Table) -> Floats:
        _check_classes(self, table)
        p = table.proportions
        shares = table.shares
        scores = np.zeros(len(table))
        for b in range(1, p.shape[1]):
            distances = abs(p[:, :b] - p[:, b, None]).sum(axis=-1)
            scores += shares[:, b] * (shares[:, :b] * distances**2).sum(axis=-1) / 4
        return scores * (1 - table.missing / table.weight)


@frozen(repr=False)
class hellinger(Scorer):
    """Hellinger distance, which ignores class skew: sqrt(sum (sqrt p(b|+) - sqrt p(b|-))^2).

    After Cieslak and Chawla (2008). With more than two classes, it is the largest distance of one
    class from the rest.

    >>> round(ft.hellinger()([[1000, 0], [0, 4]]) ** 2, 6)
    2.0
    """

    convex = ignores_absent = sealed = True

    def scale(self, table: Table) -> float:
        """The distance is at most sqrt 2, whatever the node."""
        return 1.0

    def score(self, table: Table) -> Floats:
        _check_classes(self, table)
        own = table.sums
        rest = own @ (1 - np.eye(own.shape[-1]))  # Subtracting would leave noise for sqrt to raise.
        roots = [np.sqrt(_divide(x, x.sum(axis=1, keepdims=True))) for x in (own, rest)]
        distances = np.sqrt(((roots[0] - roots[1]) ** 2).sum(axis=1))
        present = own.any(axis=1) & rest.any(axis=1)
        scores: Floats = (distances * present).max(axis=-1) * (1 - table.missing / table.weight)
        return scores


@frozen(repr=False)
class chi_square(Scorer):
    """Pearson's statistic for branch against class: sum of (observed - expected)^2 / expected.

    >>> ft.chi_square()([[10, 0], [0, 10]])
    20.0
    """

    convex = ignores_absent = sealed = True

    def scale(self, table: Table) -> float:
        """The node's weight, which is the most that two classes can score."""
        return table.weight

    def score(self, table: Table) -> Floats:
        _check_classes(self, table)
        expected = table.shares[..., None] * table.sums.sum(axis=1, keepdims=True)
        excess = table.sums - expected
        scores: Floats = (excess * _divide(excess, expected)).sum(axis=(1, 2))
        return scores


def _divide(a: Floats, b: Floats) -> Floats:
    return a / np.where(b > 0, b, 1)


def _check_classes(criterion: Scorer, table: Table) -> None:
    if table.target.task != "classification":
        raise PartError(
            f"The criterion {criterion!r} is for classification, not {table.target.task}."
        )
