"""Sending a table down a tree: reading it, and choosing between NumPy's router and the kernel's.

The kernel routes if the tree or the rows are compiled, and for an ensemble, but never the rows of
a view that was made with `compiled=False`. So a plain tree with plain rows never imports numba.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from functree.core.common import Ints
from functree.core.context import Context
from functree.core.view import View
from functree.reading.rows import check_width, read_rows
from functree.tree import router
from functree.tree.arrays import TreeArrays
from functree.tree.arrivals import Arrivals, Block, Piece
from functree.tree.grid import Grid, is_matrix
from functree.tree.model import read_once

_ROOT = -1  # The stop of a row that has yet to leave the root.
_PLAIN = Context()


def send_blocks(
    tree: TreeArrays, rows: Any, *, inner: bool = False, compiled: bool = False
) -> Iterable[Block]:
    """The leaves that the rows of any table or view reach, a block of rows at a time.

    A row with gaps may reach every leaf, so blocks keep the lists short. There is one at least.

    - `inner`: list the splits that they pass as well.
    - `compiled`: use the kernel if numba is there, even if neither the tree nor the rows ask to.
    """
    if tree.takes_matrix and is_matrix(rows):
        if rows.shape[1] != len(tree.features):
            check_width(rows.shape[1], tree.schema)
        grid = Grid.of_matrix(rows)
    else:
        rows = read_once(rows, tree.schema)
        grid = Grid.of_view(rows, tree.features, tree.tested)
    return send_grid(tree, grid, rows, inner=inner, compiled=compiled)


def send(tree: TreeArrays, rows: Any, *, inner: bool = False, compiled: bool = False) -> Arrivals:
    """`send_blocks`, for a caller that needs all the rows' leaves at once."""
    return Arrivals.joined(send_blocks(tree, rows, inner=inner, compiled=compiled))


def send_each(
    trees: Sequence[TreeArrays], view: View, *, inner: bool = False
) -> Iterator[Arrivals]:
    """`send` for each tree of an ensemble."""
    for tree, grid in zip(trees, grids_for(trees, view), strict=True):
        yield Arrivals.joined(send_grid(tree, grid, view, inner=inner))


def grids_for(trees: Sequence[TreeArrays], view: View) -> Iterator[Grid]:
    """A view's grid for each tree of an ensemble. Trees with the same features share one."""
    if not trees:
        return
    features = trees[0].features
    alike = [tree.features == features for tree in trees]
    tested = set().union(*(tree.tested for tree in compress(trees, alike)))
    shared = Grid.of_view(read_rows(view, trees[0].schema), features, sorted(tested))
    for tree, is_alike in zip(trees, alike, strict=True):
        if is_alike:
            yield shared
        else:
            yield Grid.of_view(read_rows(view, tree.schema), tree.features, tree.tested)


def send_grid(
    tree: TreeArrays, grid: Grid, table: Any, *, inner: bool = False, compiled: bool = True
) -> Iterable[Block]:
    """`send_blocks` for a table whose grid has been made."""
    size = len(grid.offsets)
    kernel = kernel_for(table, compiled or tree.compiled) if tree.tested else None
    stops = np.full(size, _ROOT) if inner else (kernel or router).descend(tree, grid)
    if not _any_short(stops):
        return [(slice(0, size), Arrivals.whole(stops))]
    if kernel and not tree.needs_python:
        return kernel.spread(tree, grid, stops, inner)  # type: ignore[no-any-return]
    return router.spread(tree, grid, table, stops, inner)


def send_afresh(tree: TreeArrays, view: View) -> Iterable[Piece]:
    """The leaves that a view's rows reach, if their own weights share out the unknown ones.

    They come some leaves at a time, each leaf with all its rows.
    """
    grid = Grid.of_view(view, tree.features, tree.tested)
    kernel = kernel_for(view, tree.compiled) if tree.tested else None
    stops = (kernel or router).descend(tree, grid)
    if not _any_short(stops):
        return [Arrivals.whole(stops)[1:]]
    return router.spread_afresh(tree, grid, view)


def _any_short(stops: Ints) -> bool:
    """Whether some row has stopped short of a leaf. `argmin` costs least, for few rows or many."""
    return len(stops) > 0 and stops.item(stops.argmin()) < 0


def kernel_for(table: Any, preferred: bool) -> Any:
    """The kernel's router, if it is `preferred` or the table wants it, and it can run; or None."""
    context = table.context if isinstance(table, View) else _PLAIN
    if context.engine is None and (context.compiled is False or not preferred):
        return None
    kernels = _kernels()
    return kernels if kernels.can_run("Prediction", asked=bool(context.compiled)) else None


@cache
def _kernels() -> Any:
    """The engine's router. The engine is built on this folder, so it is imported on use."""
    from functree.engine import router as kernels

    return kernels
