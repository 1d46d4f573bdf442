"""Sums over the earlier rows of lower rank, for every row at once, in time n log n."""

import numpy as np

from functree.core.common import Floats, Ints


def earlier_and_lower(ranks: Ints, values: Floats) -> Floats:
    """For each row i, the sum of `values[:, j]` over all j < i with `ranks[j] < ranks[i]`.

    Two ranks first differ at just one bit. So from the highest bit down, the rows that agree so far
    are kept together and in order, and those with a 1 collect from the earlier ones with a 0.
    """
    found, order = np.zeros(values.shape), np.arange(len(ranks))
    running = np.zeros((len(values), len(ranks) + 1))
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        keys = ranks.take(order) >> bit
        high, groups = keys & 1, keys >> 1
        starts = np.arange(len(ranks))
        starts[1:] *= groups[1:] != groups[:-1]
        np.cumsum(values.take(order, axis=1) * (1 - high), axis=1, out=running[:, 1:])
        within = running[:, 1:] - running.take(np.maximum.accumulate(starts), axis=1)
        # Moving the 1s behind the 0s keeps each new group together.
        moved = high.astype(bool).argsort(kind="stable")
        found, order = (found + high * within).take(moved, axis=1), order.take(moved)
    sums = np.empty(values.shape)
    sums[:, order] = found
    return sums
