"""Weighted quantiles: of some numbers, or of those in every leaf at once.

Where the weight divides exactly, a quantile is midway between two values.
"""

from __future__ import annotations

import numpy as np
from attrs import frozen

from functree.core.common import TOLERANCE, Array, Floats, Ints, as_floats

# A quantile is the mean of the values at just below and just above its level.
_BESIDE = np.array([[1 - TOLERANCE], [1 + TOLERANCE]])


def quantile(values: Floats, weights: Floats, level: float) -> float:
    """The weighted quantile of some numbers."""
    if weights.min() < weights.max():
        one_leaf = np.zeros(len(values), np.intp)
        return float(SortedByLeaf.of(values, weights, one_leaf).quantiles(level)[0])
    low, high = _ranks(level, np.array([len(values)]))[:, 0].tolist()
    parted = np.partition(values, high)  # NumPy is far slower when it is given both places.
    below = parted[high] if low == high else parted[:high].max()
    return float((below + parted[high]) / 2)


def _ranks(level: float, sizes: Ints) -> Ints:
    """`(2, leaves)`: the ranks of the two values whose mean is the quantile, at equal weights."""
    counts: Ints = np.ceil(level * _BESIDE * sizes).astype(np.intp)
    return np.minimum(counts, sizes) - 1


def order_by_leaf(leaves: Ints, count: int) -> Ints:
    """The stable order of leaf numbers below `count`. NumPy sorts small integers in linear time."""
    return leaves.astype(np.min_scalar_type(count)).argsort(kind="stable")


@frozen(eq=False)
class SortedByLeaf:
    """Numbers in order of their leaf, and then of size. Leaf k has `sizes[k]`, from `starts[k]` on.

    `weights` is None if they are all equal, which saves carrying them through the sort.
    """

    values: Floats
    weights: Floats | None
    starts: Ints
    sizes: Ints

    @classmethod
    def of(cls, values: Floats, weights: Floats, leaves: Ints) -> SortedByLeaf:
        """Sort each leaf's numbers. The leaves are numbered from 0, and none is empty."""
        sizes = np.bincount(leaves)
        ends = sizes.cumsum()
        starts = ends - sizes
        spans = list(map(slice, starts.tolist(), ends.tolist()))
        order = order_by_leaf(leaves, len(sizes))
        grouped = values.take(order)
        if weights.min() == weights.max():
            for span in spans:
                grouped[span].sort()
            return cls(grouped, None, starts, sizes)
        order = np.concatenate([order[span].take(grouped[span].argsort()) for span in spans])
        return cls(values.take(order), weights.take(order), starts, sizes)

    def for_rows(self, by_leaf: Floats) -> Floats:
        """Repeat each leaf's number for its rows."""
        return by_leaf.repeat(self.sizes)

    def sums(self, by_row: Array) -> Floats:
        """Each leaf's weighted sum. Equal weights count as 1."""
        terms = by_row if self.weights is None else by_row * self.weights
        return as_floats(np.add.reduceat(terms, self.starts, dtype=float))

    def quantiles(self, level: float) -> Floats:
        """Each leaf's quantile."""
        if self.weights is None:
            places = self.starts + _ranks(level, self.sizes)
        else:
            # Each leaf's weights are made to add up to 1, or a light leaf would lose its digits.
            totals = np.add.reduceat(self.weights, self.starts)
            below = np.cumsum(self.weights / self.for_rows(totals))
            before = below.take(self.starts + self.sizes - 1) - 1
            places = below.searchsorted(before + level * _BESIDE)
            places = places.clip(self.starts, self.starts + self.sizes - 1)
        low, high = self.values.take(places)
        return as_floats((low + high) / 2)
