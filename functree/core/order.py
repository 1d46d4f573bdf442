"""Continuous columns in sorted order: sorted once at the root, and inherited below it."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from functree.common import Floats, Ints

# Work on this many cells at a time, so that they stay in the processor's cache.
BLOCK = 1 << 15


def blocks(columns: int, cells_each: int) -> list[slice]:
    """Group columns into runs of about `BLOCK` cells."""
    if columns * cells_each <= BLOCK:
        return [slice(0, columns)]
    width = BLOCK // cells_each or 1
    return [slice(start, start + width) for start in range(0, columns, width)]


@frozen(slots=False, eq=False)
class Order:
    """For each of some columns, a view's rows from the lowest value to the highest, unknown last.

    The view's values of column j are `matrix[slots[j], rows]`, and `positions[j]` sorts them.
    `plain[j]` promises that they are all known and all different, which spares a search from
    reading them at all.
    """

    matrix: Floats
    slots: Ints
    rows: Ints
    positions: Ints
    plain: Sequence[bool]

    @classmethod
    def of(cls, matrix: Floats, slots: Ints | None = None, rows: Ints | None = None) -> "Order":
        """Sort the columns of a matrix `(columns, rows)`, or some of its columns and rows."""
        slots = np.arange(len(matrix)) if slots is None else slots
        rows = np.arange(matrix.shape[1]) if rows is None else rows
        positions = np.empty((len(slots), len(rows)), np.intp)
        plain: list[bool] = []
        for block in blocks(len(slots), len(rows)):
            values = _gather(matrix, slots[block], rows)
            positions[block] = _argsort(values)
            values = np.take_along_axis(values, positions[block], axis=1)
            plain += [bool(rises.all()) for rises in values[:, :-1] < values[:, 1:]]
        return cls(matrix, slots, rows, positions, plain)

    def values(self, block: slice) -> Floats:
        """The values of some columns, in sorted order."""
        return _gather(self.matrix, self.slots[block], self.rows.take(self.positions[block]))

    def unsorted(self, block: slice) -> Floats:
        """The values of some columns, in the view's order."""
        return _gather(self.matrix, self.slots[block], self.rows)

    def value(self, column: int, rank: int) -> float:
        """One value: the lowest has rank 0."""
        row = self.rows.item(self.positions.item(column, rank))
        return self.matrix.item(self.slots.item(column), row)

    def select(self, columns: Sequence[int]) -> "Order":
        """The order of some of the columns."""
        at = np.array(columns, np.intp)
        plain = [self.plain[column] for column in columns]
        return Order(self.matrix, self.slots[at], self.rows, self.positions[at], plain)

    def take(self, kept: Ints) -> "Order":
        """The order of some of the rows, each named at most once."""
        columns, size = self.positions.shape
        rows = self.rows.take(kept)
        if len(kept) < 16 or len(kept) * 16 < size:
            # Sorting a small part afresh is quicker than reading the whole to find it.
            values = _gather(self.matrix, self.slots, rows)
            return Order(self.matrix, self.slots, rows, values.argsort(), self.plain)
        renumber = np.full(size, -1)
        renumber[kept] = np.arange(len(kept))
        positions = np.empty((columns, len(kept)), np.intp)
        for block in blocks(columns, size):
            renumbered = renumber.take(self.positions[block].ravel())
            renumbered.compress(renumbered >= 0, out=positions[block].ravel())
        return Order(self.matrix, self.slots, rows, positions, self.plain)


def _argsort(values: Floats) -> Ints:
    # NumPy leaves its quick sort when it meets a NaN, so infinity stands in, if it is not in use.
    if np.isnan(values).any() and not (values == np.inf).any():
        values = np.fmin(values, np.inf)
    return values.argsort()


def _gather(matrix: Floats, slots: Ints, rows: Ints) -> Floats:
    cells: Ints = slots[:, None] * matrix.shape[1] + rows
    return matrix.take(cells)
