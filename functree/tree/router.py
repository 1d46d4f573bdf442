"""Sending rows down the array form in NumPy. `engine.kernels.route` does the same in machine code.

`descend` is the quick way, for as long as a row meets only simple tests of known values. `spread`
takes rows on from any node, whatever they meet.
"""

from collections.abc import Iterator
from math import isnan
from typing import Any

import numpy as np

from functree.core.common import Array, Bools, Floats, Ints, add_by_bin
from functree.core.path import Turn
from functree.core.routing import members
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.tree import layout
from functree.tree.arrays import TreeArrays
from functree.tree.arrivals import MOST_LISTED, Arrivals, Block, Piece
from functree.tree.grid import Grid
from functree.tree.structure import runs

_FEW_ROWS = 16  # Up to this many, Python's own loop is quicker than NumPy's calls.
_BLOCK = 4096  # Rows that descend together, so that their arrays stay in the processor's cache.
_LEVELS_AT_ONCE = 4  # Setting finished rows aside costs about as much as a level.


def descend(tree: TreeArrays, grid: Grid) -> Ints:
    """Where each row stops, as in `TreeArrays.stops`: at its leaf, or short of it."""
    size = len(grid.offsets)
    if size <= _FEW_ROWS and tree.tested:
        return tree.stops.take(_descend_one_by_one(tree, grid))
    if layout.THRESHOLD not in tree.kinds:
        return np.full(size, tree.stops[0])
    starts = grid.starts.take(tree.steps[0])
    blocks = (grid.offsets[at : at + _BLOCK] for at in range(0, size, _BLOCK))
    records = [_descend_block(tree, grid.values, starts, offsets) for offsets in blocks]
    return tree.stops.take(np.concatenate(records))


def _descend_one_by_one(tree: TreeArrays, grid: Grid) -> list[int]:
    columns, cuts, successors = tree.listed_steps
    starts = grid.starts.tolist()
    cell = grid.values.item
    by_level = tree.listed_levels if layout.LEVELS in tree.kinds else None
    records = []
    for offset in grid.offsets.tolist():
        at = 0
        while not isnan(value := cell(starts[columns[at]] + offset)):
            following = successors[2 * at + (value > cuts[at])]
            if following == at and by_level and 0 <= value < 1 << 32:
                following = by_level.get(at << 32 | int(value), at)
            if following == at:
                break
            at = following
        records.append(at)
    return records


def _descend_block(tree: TreeArrays, cells: Floats, starts: Ints, offsets: Ints) -> Ints:
    _, cuts, successors = tree.steps
    rows = np.arange(len(offsets))
    records = np.empty(len(rows), np.intp)
    at = np.zeros(len(rows), np.intp)
    while len(at):
        for _ in range(_LEVELS_AT_ONCE):
            values = cells.take(offsets + starts.take(at))
            unknown = np.isnan(values)
            following = successors.take(at + at + (values > cuts.take(at)))
            at = np.where(unknown, at, following) if np.count_nonzero(unknown) else following
        records[rows] = at
        going = ((successors.take(at + at) != at) & ~unknown).nonzero()[0]
        rows = rows.take(going)
        offsets = offsets.take(going)
        at = at.take(going)
    return records


def spread(tree: TreeArrays, grid: Grid, table: Any, stops: Ints, inner: bool) -> Iterator[Block]:
    """Take the rows on from where they have stopped, a level at a time, to all their leaves.

    - `table`: what the grid was made from. It is read if a predicate has to be called.
    - `inner`: list the splits that the rows pass as well.
    """
    tests = _Tests(tree, grid, table)
    first = 0
    size = MOST_LISTED // (16 if inner else 1)  # A first guess, which the next blocks improve.
    while first < len(stops):
        arrivals = _spread_some(tests, first, stops[first : first + size], inner)
        yield slice(first, first + arrivals.size), arrivals
        first += arrivals.size
        size = max(1, arrivals.size * MOST_LISTED // len(arrivals.nodes))


def _spread_some(tests: "_Tests", first: int, stops: Ints, inner: bool) -> Arrivals:
    """The arrivals of the rows from `first` on. If they grow too many, later rows are left out."""
    nodes = tests.tree.nodes
    size = len(stops)
    done = (stops >= 0).nonzero()[0]
    pieces = [(done, stops.take(done), np.ones(len(done)))]
    rows = (stops < 0).nonzero()[0]  # They stay in rising order.
    at = -1 - stops.take(rows)
    shares = np.ones(len(rows))
    while len(rows):
        is_at_split = nodes["branches"][at] > 0
        arrived = (rows, nodes["place"][at], shares)
        pieces.append(arrived if inner else _only(~is_at_split, *arrived))
        rows, at, shares = _only(is_at_split, rows, at, shares)
        if not len(rows):
            break
        branches = tests.branches(first + rows, at, shares)

        counts = np.ones(len(rows))
        shared = (branches < 0).nonzero()[0]
        counts[shared] = nodes["branches"][at.take(shared)]
        if counts.sum() + sum(len(piece[0]) for piece in pieces) > 2 * MOST_LISTED and size > 1:
            by_row = add_by_bin(rows, counts, size)
            by_row += np.bincount(np.concatenate([piece[0] for piece in pieces]), minlength=size)
            size = max(1, int(by_row.cumsum().searchsorted(MOST_LISTED)))
            pieces = [_only(piece[0] < size, *piece) for piece in pieces]
            rows, at, shares, branches = _only(rows < size, rows, at, shares, branches)
        rows, at, shares = _to_children(tests.tree, rows, at, shares, branches, None)
    return Arrivals.sorted(size, pieces)


def spread_afresh(tree: TreeArrays, grid: Grid, view: View) -> Iterator[Piece]:
    """Take a view's rows to their leaves, sharing an unknown row by the known rows' weights.

    That is how growth shares it. A node needs all its rows for that, so where there are too many
    fractions, it is some of the nodes that wait.
    """
    nodes = tree.nodes
    tests = _Tests(tree, grid, view)
    size = len(view)
    waiting = [(np.arange(size), np.zeros(size, np.intp), np.ones(size))]
    while waiting:
        rows, at, shares = waiting.pop()
        if len(rows) > max(MOST_LISTED, size):  # Then they are at several nodes.
            is_early = at <= (at.min() + at.max()) // 2
            waiting += [_only(part, rows, at, shares) for part in (~is_early, is_early)]
            continue
        going = nodes["branches"][at] > 0
        if not going.all():
            yield _only(~going, rows, nodes["place"][at].astype(np.intp), shares)
            rows, at, shares = _only(going, rows, at, shares)
        if len(rows):
            branches = tests.branches(rows, at, shares)
            waiting.append(_to_children(tree, rows, at, shares, branches, view.weights))


def _only(kept: Bools, *arrays: Array) -> Any:
    """Each of some arrays of one length, at just the places that are kept."""
    places = kept.nonzero()[0]
    return tuple([array.take(places) for array in arrays])


class _Tests:
    """A tree's tests on the rows of a table, which is read if a predicate has to be called."""

    def __init__(self, tree: TreeArrays, grid: Grid, table: Any) -> None:
        self.tree = tree
        self._grid = grid
        self._table = table
        self._paths: dict[int, Turn | None] = {0: None}

    def branches(self, rows: Ints, at: Ints, shares: Floats) -> Ints:
        """The branch that each row takes at its record, or `SHARED`. The rows must rise."""
        tree = self.tree
        branches = _by_records(tree, self._grid, rows, at)
        asked = (branches == layout.ASKED).nonzero()[0]
        if not len(asked):
            return branches
        view = self._table = read_rows(self._table, tree.schema)
        for record, among in members(at.take(asked), len(tree.nodes)).items():
            here = asked.take(among)
            said = _by_predicate(tree, record, view, rows[here], shares[here], self._paths)
            branches[here] = said
        return branches


def _by_records(tree: TreeArrays, grid: Grid, rows: Ints, at: Ints) -> Ints:
    """Each row's branch at a test of one cut or of levels, or `SHARED`. At any other, `ASKED`."""
    nodes = tree.nodes
    branches = np.full(len(rows), layout.ASKED)
    kinds = nodes["test"][at]
    for kind in tree.kinds & {layout.THRESHOLD, layout.LEVELS}:
        here = (kinds == kind).nonzero()[0]
        records = at.take(here)
        starts = grid.starts.take(nodes["column"][records])
        values = grid.values.take(starts + grid.offsets.take(rows.take(here)))
        known = ~np.isnan(values)
        if kind == layout.THRESHOLD:
            taken = values > nodes["cut"][records]
        else:
            keys, listed = tree.level_keys
            wanted = records << 32 | np.where(known, values, 0).astype(np.intp)
            found = keys.searchsorted(wanted)
            known &= keys.take(found, mode="clip") == wanted
            taken = listed.take(found, mode="clip")
        branches[here] = taken
        unknown = (~known).nonzero()[0]
        branches[here.take(unknown)] = nodes["missing"][records.take(unknown)]
    return branches


def _by_predicate(
    tree: TreeArrays,
    record: int,
    view: View,
    rows: Ints,
    shares: Floats,
    paths: dict[int, Turn | None],
) -> Ints:
    """Call one split's predicate on the rows that have reached it."""
    node = tree.nodes[record]
    place = int(node["place"])
    path = _path_to(tree, place, paths) if node["test"] == layout.PREDICATE else None
    fractions = shares if shares.min() < 1 else None
    part = View(view.store, view.schema, view.rows.take(rows), shares, fractions, path)
    return part.branches(tree.predicates[place], int(node["branches"]))


def _path_to(tree: TreeArrays, place: int, paths: dict[int, Turn | None]) -> Turn | None:
    """The path that a view has at a node, which a user's predicate may read. It adds to `paths`."""
    line = [place]
    while line[-1] not in paths:
        line.append(tree.parents.item(line[-1]))
    parent = line.pop()
    for child in reversed(line):
        split = tree.nodes[tree.records[parent]]
        shares = tree.nodes["share"][split["first"] : split["first"] + split["branches"]]
        above = paths[parent]
        depth = above.depth + 1 if above else 1
        branch = tree.branch_numbers.item(child)
        paths[child] = Turn(above, tree.predicates[parent], branch, shares.tolist(), depth)
        parent = child
    return paths[place]


def _to_children(
    tree: TreeArrays, rows: Ints, at: Ints, shares: Floats, branches: Ints, weights: Floats | None
) -> tuple[Ints, Ints, Floats]:
    """Move each row to its branch. A shared row becomes a fraction in every branch."""
    nodes = tree.nodes
    first = nodes["first"][at]
    known = branches >= 0
    if known.all():
        return rows, first + branches, shares

    counts = np.where(known, 1, nodes["branches"][at])
    children = runs(first + np.maximum(branches, 0), counts)
    sources = np.arange(len(rows)).repeat(counts)
    if weights is None:
        parts = nodes["share"][children]
    else:
        masses = (weights.take(rows) * shares)[known]
        in_child = add_by_bin((first + branches)[known], masses, len(nodes)).take(children)
        in_parent = add_by_bin(at[known], masses, len(nodes)).take(at).take(sources)
        parts = np.divide(in_child, in_parent, out=1 / counts.take(sources), where=in_parent > 0)
    shares = shares.take(sources) * np.where(known.take(sources), 1.0, parts)
    kept = shares.nonzero()[0]
    return rows.take(sources.take(kept)), children.take(kept), shares.take(kept)
