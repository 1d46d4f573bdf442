"""Continuous columns in sorted order: sorted once by the store, and inherited below it.

Equal values stay in the order of their rows. So there is just one right order, and it makes no
difference whether a view inherited it or sorted afresh.
"""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from functree.core.common import Floats, Ints, Name

# Work on this many cells at a time, so that they stay in the processor's cache.
BLOCK = 1 << 15
_FEW_CELLS = 4096

# A ranking lists each column's rows from its lowest value up, unknown last. An entry is the row's
# position times four, plus these flags.
Ranking = NDArray[np.uint32]
NEW_VALUE = 1
UNKNOWN = 2


def blocks(columns: int, cells_each: int) -> list[slice]:
    """Group columns into runs of about `BLOCK` cells."""
    if columns * cells_each <= BLOCK:
        return [slice(0, columns)]
    width = BLOCK // cells_each or 1
    return [slice(start, start + width) for start in range(0, columns, width)]


def rising(matrix: Floats) -> tuple[Ints, Floats]:
    """For each column of `(columns, rows)`, its rows and its values in order, unknown last."""
    if matrix.size <= _FEW_CELLS:
        values = matrix.copy()
        values.sort()
        return matrix.argsort(), values
    return _sorted(matrix)


def _sorted(matrix: Floats) -> tuple[Ints, Floats]:
    """The same, with ties in the order of their rows."""
    positions = _nearly_sort(matrix)
    values = gather(matrix, np.arange(len(positions)), positions)
    if (values[:, 1:] < values[:, :-1]).any():  # A stable sort is quick on what is nearly so.
        again = values.argsort(kind="stable")
        positions = np.take_along_axis(positions, again, axis=1)
        values = np.take_along_axis(values, again, axis=1)
    return positions, values


def rank(matrix: Floats) -> Ranking:
    """Sort each column of `(columns, rows)`."""
    ranking = np.empty(matrix.shape, np.uint32)
    for block in blocks(*matrix.shape):
        positions, values = _sorted(matrix[block])
        unknown = np.isnan(values)
        new = np.ones(values.shape, bool)
        new[:, 1:] = (values[:, 1:] != values[:, :-1]) & ~unknown[:, :-1]
        flags = unknown * np.uint8(UNKNOWN) | new * np.uint8(NEW_VALUE)
        ranking[block] = positions.astype(np.uint32) << 2 | flags
    return ranking


@frozen(slots=False, eq=False)
class Order:
    """For each of some columns, a view's rows from the lowest value to the highest, unknown last.

    The view's values of column j are `matrix[slots[j], rows]`, and `positions[j]` sorts them.
    `plain[j]` promises that they are all known and all different, which spares a search from
    reading them at all.
    """

    names: Sequence[Name]
    matrix: Floats
    slots: Ints
    rows: Ints
    positions: Ints
    plain: Sequence[bool]

    @classmethod
    def of(
        cls,
        names: Sequence[Name],
        matrix: Floats,
        slots: Ints | None = None,
        ranking: Ranking | None = None,
    ) -> "Order":
        """The order of a matrix `(columns, rows)`, or of some of its columns, given its ranking."""
        ranking = rank(matrix) if ranking is None else ranking
        slots = np.arange(len(matrix)) if slots is None else slots
        positions = np.empty((len(slots), matrix.shape[1]), np.intp)
        plain: list[bool] = []
        for block in blocks(*positions.shape):
            entries = ranking[slots[block]]
            positions[block] = entries >> 2
            plain += (entries & 3 == NEW_VALUE).all(axis=1).tolist()
        return cls(names, matrix, slots, np.arange(matrix.shape[1]), positions, plain)

    def values(self, block: slice) -> Floats:
        """The values of some columns, in sorted order."""
        return gather(self.matrix, self.slots[block], self.rows.take(self.positions[block]))

    def unsorted(self, block: slice) -> Floats:
        """The values of some columns, in the view's order."""
        return gather(self.matrix, self.slots[block], self.rows)

    def value(self, column: int, rank: int) -> float:
        """One value: the lowest has rank 0."""
        row = self.rows.item(self.positions.item(column, rank))
        return self.matrix.item(self.slots.item(column), row)

    def select(self, names: Sequence[Name]) -> "Order | None":
        """The order of some columns, if it has them all."""
        if names == self.names:
            return self
        places = {name: at for at, name in enumerate(self.names)}
        if not places.keys() >= set(names):
            return None
        at = [places[name] for name in names]
        plain = [self.plain[column] for column in at]
        return Order(names, self.matrix, self.slots[at], self.rows, self.positions[at], plain)

    def take(self, kept: Ints) -> "Order":
        """The order of some of the rows, given by rising position."""
        columns, size = self.positions.shape
        if len(kept) == size:
            return self
        rows = self.rows.take(kept)
        if len(kept) < 16 or is_small_part(len(kept), size):
            values = gather(self.matrix, self.slots, rows)
            positions = values.argsort(kind=None if all(self.plain) else "stable")
        else:
            renumber = np.full(size, -1)
            renumber[kept] = np.arange(len(kept))
            positions = np.empty((columns, len(kept)), np.intp)
            for block in blocks(columns, size):
                renumbered = renumber.take(self.positions[block].ravel())
                renumbered.compress(renumbered >= 0, out=positions[block].ravel())
        return Order(self.names, self.matrix, self.slots, rows, positions, self.plain)


def is_small_part(part: int, whole: int) -> bool:
    """Whether sorting some rows afresh is quicker than reading the whole to find them."""
    return part * 16 < whole


def gather(matrix: Floats, slots: Ints, rows: Ints) -> Floats:
    """Some columns and rows of a matrix."""
    cells: Ints = slots[:, None] * matrix.shape[1] + rows
    return matrix.take(cells)


def _nearly_sort(values: Floats) -> Ints:
    """Sort by all but the last digits, which make room for each value's position.

    Sorting plain integers is several times quicker than `argsort`, and leaves ties in order.
    """
    largest = np.iinfo(np.int64).max
    last = (1 << values.shape[1].bit_length()) - 1
    keys: Ints = (values + 0.0).view(np.int64)  # Adding 0.0 turns -0.0 into 0.0.
    keys ^= keys >> 63 & largest  # The bits of negative floats run the wrong way.
    keys[np.isnan(values)] = largest
    keys &= ~last
    keys |= np.arange(values.shape[1])
    keys.sort()
    keys &= last
    return keys
