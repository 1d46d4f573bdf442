"""Sums over the earlier rows of lower rank, for every row at once, in time n log n."""

import numpy as np

from functree.core.common import Floats, Ints


def earlier_and_lower(ranks: Ints, values: Floats) -> Floats:
    """For each row i, the sum of `values[:, j]` over all j < i with `ranks[j] < ranks[i]`.

    Two ranks first differ at just one bit. So from the highest bit down, the rows that agree so far
    are kept together and in order, and those with a 1 collect from the earlier ones with a 0.
    """
    size = len(ranks)
    order = np.arange(size)
    found = np.zeros(values.shape)
    running = np.zeros((len(values), size + 1))
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        keys = ranks.take(order) >> bit
        has_one = keys & 1
        groups = keys >> 1
        starts = np.arange(size)
        starts[1:] *= groups[1:] != groups[:-1]
        group_starts = np.maximum.accumulate(starts)
        np.cumsum(values.take(order, axis=1) * (1 - has_one), axis=1, out=running[:, 1:])
        found += has_one * (running[:, 1:] - running.take(group_starts, axis=1))
        # Moving the 1s behind the 0s keeps each new group together.
        moved = has_one.astype(bool).argsort(kind="stable")
        found = found.take(moved, axis=1)
        order = order.take(moved)
    sums = np.empty(values.shape)
    sums[:, order] = found
    return sums
