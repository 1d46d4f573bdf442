"""The sorted sweep: every cut of many columns, scored from one prefix sum."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.core.common import TOLERANCE, Bools, Floats, Ints, Name, holds, lazy, read_only
from functree.core.errors import ArgumentError
from functree.core.order import Order, blocks
from functree.core.predicate import Predicate
from functree.core.view import View
from functree.parts.candidates import Candidates
from functree.parts.criteria.base import Criterion, scales_of, scores_of
from functree.parts.criteria.table import Table, midpoints
from functree.parts.splitters.axis.prefix import Addends

# Makes the test that cuts a column between two neighbouring values.
Maker = Callable[[int, float, float], Predicate]
# Chooses one cut in each row of scores `(columns, cuts)`, given their scale.
Picker = Callable[[Floats, float], Ints]


def midpoint(low: float, high: float) -> float:
    """The threshold between two neighbours: halfway, but always with low <= it < high.

    >>> ft.midpoint(1, 2), ft.midpoint(1e308, 1.6e308), ft.midpoint(0.0, float("inf"))
    (1.5, 1.3e+308, 0.0)
    """
    middle = (low + high) / 2
    if not low <= middle < high:  # The sum overflowed, or no float lies between the two.
        middle = low / 2 + high / 2
    return middle if low <= middle < high else low


def margin_between(low: float, high: float) -> float:
    """How far the midpoint is from the nearer neighbour, which is how far printing may round it."""
    middle = midpoint(low, high)
    margin = min(middle - low, high - middle)
    return margin if margin < math.inf else 0.0


@frozen(slots=False, eq=False, repr=False)
class Cuts(Table):
    """The cuts of a block of sorted columns.

    Cut r of a column lies after its row of rank r. `kept` lists those that lie between different
    known values, as places in the grid `(columns, rows - 1)`; None means all of them.
    """

    view: View
    order: Order
    block: slice
    tested: Sequence[Name]
    make: Maker
    statistics: Addends
    kept: Ints | None = None
    known: Bools | None = None

    filled = True

    def __len__(self) -> int:
        return len(self.tested) * (len(self.view.rows) - 1) if self.kept is None else len(self.kept)

    @lazy
    def places(self) -> Ints:
        """Where each candidate is in the grid."""
        return np.arange(len(self)) if self.kept is None else self.kept

    @lazy
    def groups(self) -> Ints:
        return read_only(self.places // (len(self.view) - 1))

    @lazy
    def unknown(self) -> Bools | None:
        if self.known is None:
            return None
        return read_only(np.isnan(self.order.unsorted(self.block)))

    @property
    def complete(self) -> bool:
        return self.known is None

    @lazy
    def neighbours(self) -> tuple[Floats, Floats]:
        """The values on either side of each cut."""
        values = self.order.values(self.block)
        at = self.places + self.groups
        return read_only(values.take(at)), read_only(values.take(at + 1))

    @lazy
    def thresholds(self) -> Floats:
        return read_only(midpoints(*self.neighbours))

    @lazy
    def sums(self) -> Floats:
        sums = self.statistics.sides(self.order.positions[self.block], self.known, self.kept)
        return read_only(sums.transpose(2, 0, 1))

    def add_up(self, values: Floats) -> Floats:
        addends = Addends.of(values, self.view.weights, len(self.order.names))
        return addends.sides(self.order.positions[self.block], self.known, self.kept)

    def predicate(self, candidate: int) -> Predicate:
        column, rank = divmod(int(self.places[candidate]), len(self.view) - 1)
        column += self.block.start
        return self.make(column, self.order.value(column, rank), self.order.value(column, rank + 1))


def _gaps(values: Floats) -> tuple[Ints, Bools | None]:
    """The `kept` and `known` of sorted columns."""
    kept = (values[:, :-1] < values[:, 1:]).ravel().nonzero()[0]
    return kept, values == values if np.isnan(values[:, -1]).any() else None


class Swept(NamedTuple):
    """The scores of all cuts with their scales, by block of columns, and `value(column, rank)`."""

    grids: Iterable[tuple[Floats, float | Floats]]
    value: Callable[[int, int], float]


def lowest_best(scores: Floats, scale: float) -> Ints:
    """In each row, the first of the highest scores."""
    enough = np.maximum.reduce(scores, 1, keepdims=True) - TOLERANCE * scale
    ranks: Ints = (scores >= enough).argmax(1)
    return ranks


def sweep(
    view: View,
    criterion: Criterion,
    make: Maker,
    *,
    values: ArrayLike | None = None,
    pick: Picker = lowest_best,
) -> Candidates:
    """Find the best cut of each continuous feature, or of each row of `values`, `(k, rows)`.

    `make(j, low, high)` builds the test that cuts the j-th of them between two of its values.
    `pick(scores, scale)` chooses a cut in each row of scores; by default, the lowest best.

    >>> data = ft.datasets.watermelon_3a()
    >>> def on_sum(j, low, high):
    ...     return ft.Linear({"density": 1, "sugar": 1}, ft.midpoint(low, high))
    >>> found = ft.sweep(data, ft.gain(ft.gini), on_sum, values=[data["density"] + data["sugar"]])
    >>> round(found[0].predicate.value, 4)
    0.8765
    """
    size = len(view.rows)
    names: Sequence[Name] = view.schema.continuous
    if values is not None:
        matrix = np.ascontiguousarray(values, float)
        if matrix.size and matrix.shape[1:] != (size,):
            raise ArgumentError(f"values must have shape (k, {size}), not {matrix.shape}.")
        names = [None] * len(matrix)
    if not names or size < 2:
        return Candidates(view)
    engine = view.context.engine
    swept = engine and engine.sweep(view, criterion, None if values is None else matrix)
    if not swept:
        order = view.order if values is None else Order.of(names, matrix)
        swept = Swept(_grids(view, criterion, order, make), order.value)
    best: list[float] = []
    ranks: list[int] = []
    tried: list[int] = []
    scale = 0.0
    for grid, scales in swept.grids:
        highest = scales if isinstance(scales, float) else float(scales.max())
        if isinstance(scales, float) or ((scales == highest) | (scales == 0)).all():
            chosen = pick(grid, highest)
        else:  # The criterion declares no scale, so each column has its own.
            by_column = zip(grid, scales, strict=True)
            chosen = np.concatenate([pick(scores[None], own) for scores, own in by_column])
        scale = max(scale, highest)
        ranks += chosen.tolist()
        best += map(grid.item, range(len(grid)), chosen.tolist())
        tried += _admissible(grid)
    value = swept.value

    def test(column: int) -> Predicate:
        return make(column, value(column, ranks[column]), value(column, ranks[column] + 1))

    return Candidates(view, best, [*names], tried, test, scale).admissible()


def _admissible(grid: Floats) -> list[int]:
    """How many cuts of each column are not vetoed."""
    if holds(allowed := grid > -math.inf):
        return [grid.shape[1]] * len(grid)
    return np.add.reduce(allowed, axis=1, dtype=np.intp).tolist()  # type: ignore[no-any-return]


def _grids(
    view: View, criterion: Criterion, order: Order, make: Maker
) -> Iterator[tuple[Floats, float | Floats]]:
    """By block, the scores `(columns, rows - 1)` with -inf where no cut is, and their scale."""
    statistics = Addends.of(view.statistics.T, view.weights, len(order.names))
    for block in blocks(len(order.names), statistics.values.size):
        gaps = () if all(order.plain[block]) else _gaps(order.values(block))
        table = Cuts(view, order, block, order.names[block], make, statistics, *gaps)
        shape = (len(table.tested), len(view) - 1)
        if gaps:
            grid = np.full(shape, -math.inf)
            if len(table):
                grid.ravel()[table.kept] = scores_of(criterion, table)
        else:
            grid = scores_of(criterion, table).reshape(shape)
        yield grid, scales_of(criterion, table, grid) if len(table) else 0.0
