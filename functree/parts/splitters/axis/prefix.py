"""Sums on both sides of every cut of sorted columns."""

import numpy as np
from attrs import frozen

from functree.core.common import Array, Bools, Floats, Ints

# Below this many cells, converting to whole numbers costs more than it saves.
_FEW = 4000


@frozen(slots=False, eq=False)
class Addends:
    """Some numbers for each row, `(k, rows)`, ready to be summed in many orders.

    Where it can, it holds them as whole multiples of `units`, each 2^-61 of a total or so. Running
    sums of integers are several times quicker than those of floats. They are also exact, so that
    the far side of a cut is just the total less the near side, and is never below zero.
    """

    values: Array
    units: Floats | None = None

    @classmethod
    def of(cls, values: Floats, weights: Floats, orders: int) -> "Addends":
        """Prepare the values of rows that have these weights, to be summed in so many orders."""
        # A very light row would lose its digits, and its branch its proportions.
        if values.size * orders < _FEW or weights.min() < weights.sum() * 2**-30:
            return cls(values)
        totals = abs(values).sum(axis=1, keepdims=True)
        units = np.ldexp(1.0, np.frexp(totals)[1] - 62)
        if not (totals.max() < np.inf and units.min() > 1e-300):
            return cls(values)
        return cls(np.rint(values / units).astype(np.int64), units)

    def sides(self, positions: Ints, known: Bools | None, kept: Ints | None) -> Floats:
        """`(2, k, cuts)`: the sums of the `known` rows below and above each cut.

        `positions` is `(columns, rows)`. `kept` chooses among the cuts, `(columns, rows - 1)`.
        """
        ranked = self.values.take(positions, axis=1)
        if known is not None:
            ranked *= known
        k, columns, size = ranked.shape
        if self.units is None:
            sums = np.empty((2, k, columns, size - 1))
            np.add.accumulate(ranked[..., :-1], 2, out=sums[0])
            np.add.accumulate(ranked[..., :0:-1], 2, out=sums[1, ..., ::-1])
            flat = sums.reshape(2, k, -1)
            return flat if kept is None else flat.take(kept, axis=2)
        running = np.add.accumulate(ranked, 2)
        below = running[..., :-1]
        totals = running[..., -1:]
        if kept is not None:
            column = kept // (size - 1)
            below = running.reshape(k, 1, -1).take(kept + column, axis=2)
            totals = totals.reshape(k, 1, -1).take(column if columns > 1 else [0], axis=2)
        sums = np.empty((2, *below.shape))
        sums[0] = below
        sums[1] = np.subtract(totals, below, out=below)
        flat = sums.reshape(2, k, -1)
        flat *= self.units
        return flat
