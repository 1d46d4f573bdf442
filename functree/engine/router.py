"""The kernel's router, as `tree.send` and `tree.committee` call it. It imports numba on use."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from functree.core.common import Array, Bools, Floats, Ints, read_only
from functree.engine.available import can_run as can_run
from functree.tree import layout
from functree.tree.arrays import TreeArrays
from functree.tree.arrivals import MOST_LISTED, Arrivals, Block
from functree.tree.grid import Grid

_FEWEST_ROWS = 1024  # In a block, however wide the table is.

_EVERY_ROW = np.empty((0, 0), bool)


def descend(tree: TreeArrays, grid: Grid) -> Ints:
    """Where each row stops: the place of its leaf, or -1 - i if it is yet to leave record i."""
    values, starts, offsets = _inputs(grid)
    stops = np.empty(len(offsets), np.intp)
    find = _kernels().find_stops
    if len(offsets) <= _FEWEST_ROWS:  # For one row, even slicing would show.
        find(tree.nodes, tree.entries, values, starts, offsets, grid.most_levels, stops)
        return stops
    half = _kernels().CACHED_CELLS // 2  # The kernel fetches the next block while it routes one.
    for block in _blocks(grid, half, len(tree.nodes) + len(tree.entries)):
        cells = values, starts, offsets[block], grid.most_levels
        find(tree.nodes, tree.entries, *cells, stops[block])
    return stops


def spread(tree: TreeArrays, grid: Grid, stops: Ints, inner: bool) -> Iterator[Block]:
    """Take the rows on from their stops to all their leaves. With `inner`, list the splits too."""
    values, starts, offsets = _inputs(grid)
    stack, visits = np.empty((2, len(tree.nodes)), _kernels().VISIT)
    room = len(tree.nodes) + min((32 if inner else 8) * len(stops), MOST_LISTED)
    first = 0
    while first < len(stops):
        out: list[Array] = [np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room)]
        rows = values, starts, offsets[first:], stops[first:]
        size, count = _kernels().spread(tree.nodes, tree.entries, *rows, inner, stack, visits, *out)
        yield slice(first, first + size), Arrivals(size, *(each[:count] for each in out))
        first += size


class Members:
    """Trees with the same features, listed so that one call of the kernel finds them all.

    - `answers`: for each tree, `(nodes, ...)` in preorder, with the same shape for every node.
    - `are_counts`: for each tree, whether a node's answers are to be divided by their total.
    """

    def __init__(
        self, trees: Sequence[TreeArrays], answers: Sequence[Floats], are_counts: Sequence[bool]
    ) -> None:
        # The kernel gets addresses, so these arrays must live as long as this does.
        self._arrays = []
        listed = []
        for tree, by_node, divides in zip(trees, answers, are_counts, strict=True):
            nodes = np.ascontiguousarray(tree.nodes, layout.NODE)
            entries = np.ascontiguousarray(tree.entries, layout.ENTRY)
            by_node = np.ascontiguousarray(by_node, float)
            self._arrays += [nodes, entries, by_node]
            records = nodes.ctypes.data, len(nodes), entries.ctypes.data, len(entries)
            listed.append((*records, by_node.ctypes.data, divides))
        self._listed = np.array(listed, _kernels().MEMBER)
        self._most_nodes = int(self._listed["node_count"].max())
        self._most_records = self._most_nodes + int(self._listed["entry_count"].max())

        self.shape = answers[0].shape[1:]
        is_tested = np.zeros(len(trees[0].features), bool)
        _kernels().mark_tested(self._listed, is_tested)
        self.tested: list[int] = is_tested.nonzero()[0].tolist()

    def __reduce__(self) -> Any:
        raise TypeError("Addresses cannot be copied.")

    def add(self, grid: Grid, totals: Floats, weight: float, asked: Bools | None) -> None:
        """Add `weight` x each tree's answers to `totals`, for the rows that it is `asked`."""
        values, starts, offsets = _inputs(grid)
        for block in _blocks(grid, _kernels().CACHED_CELLS, self._most_records):
            trees = self._listed, self._most_nodes
            cells = values, starts, offsets[block], grid.most_levels
            mask = _EVERY_ROW if asked is None else asked[:, block].copy()
            sums = totals.reshape(len(totals), -1)[block]
            _kernels().add_answers(*trees, *cells, mask, float(weight), sums)


def _blocks(grid: Grid, cells: int, records: int) -> list[slice]:
    """A large tree takes a row for each record, since there it is the records that do not fit."""
    step = max(cells // max(1, len(grid.starts)), _FEWEST_ROWS, records)
    return [slice(start, start + step) for start in range(0, len(grid.offsets), step)]


def _inputs(grid: Grid) -> tuple[Array, Array, Array]:
    """A grid's arrays, locked. numba would compile again for one that can be written."""
    offsets = np.ascontiguousarray(grid.offsets, np.intp)
    return read_only(grid.values.view()), read_only(grid.starts.view()), read_only(offsets.view())


@cache
def _kernels() -> Any:
    from functree.engine.kernels import route

    return route
