"""Sending a table down a tree: reading it, and choosing between NumPy's router and the kernel's.

The kernel routes if the tree or the rows are compiled, and for an ensemble. So a plain tree with
plain rows never imports numba.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from functree.core.context import Context
from functree.core.view import View
from functree.reading.rows import check_width, read_rows
from functree.tree import layout, router
from functree.tree.arrays import TreeArrays
from functree.tree.arrivals import Arrivals
from functree.tree.grid import Grid, is_matrix

_ROOT = -1  # The stop of a row that has yet to leave the root.


def send(tree: TreeArrays, rows: Any, *, inner: bool = False, compiled: bool = False) -> Arrivals:
    """The leaves that the rows of any table or view reach.

    - `inner`: list the splits that they pass as well.
    - `compiled`: use the kernel if numba is there, even if neither the tree nor the rows ask to.
    """
    if tree.takes_matrix and is_matrix(rows):
        if rows.shape[1] != len(tree.features):
            check_width(rows.shape[1], tree.schema)
        grid = Grid.of_matrix(rows)
    else:
        rows = read_rows(rows, tree.schema)
        grid = Grid.of_view(rows, tree.features, tree.tested)
    return _send(tree, grid, rows, inner, compiled)


def send_each(trees: Sequence[TreeArrays], view: View) -> Iterator[Arrivals]:
    """`send` for each tree of an ensemble. Trees with the same features share one reading."""
    if not trees:
        return
    features = trees[0].features
    alike = [tree.features == features for tree in trees]
    tested = set().union(*(tree.tested for tree in compress(trees, alike)))
    grid = Grid.of_view(read_rows(view, trees[0].schema), features, sorted(tested))
    for tree, is_alike in zip(trees, alike, strict=True):
        if is_alike:
            yield _send(tree, grid, view, inner=False, compiled=True)
        else:
            yield send(tree, view, compiled=True)


def send_afresh(tree: TreeArrays, view: View) -> Arrivals:
    """The leaves that a view's rows reach, if their own weights share out the unknown ones."""
    grid = Grid.of_view(view, tree.features, tree.tested)
    kernel = _kernel_for(tree, grid, view, compiled=False)
    stops = (kernel or router).descend(tree, grid)
    if not np.count_nonzero(stops < 0):
        return Arrivals.whole(stops)
    return router.spread(tree, grid, view, np.full(len(view), _ROOT), weights=view.weights)


def _send(tree: TreeArrays, grid: Grid, table: Any, inner: bool, compiled: bool) -> Arrivals:
    kernel = _kernel_for(tree, grid, table, compiled)
    if inner:
        stops = np.full(len(grid.offsets), _ROOT)
    else:
        stops = (kernel or router).descend(tree, grid)
        if not np.count_nonzero(stops < 0):
            return Arrivals.whole(stops)
    if kernel and not tree.needs_python:
        return kernel.spread(tree, grid, stops, inner)  # type: ignore[no-any-return]
    return router.spread(tree, grid, table, stops, inner)


def _kernel_for(tree: TreeArrays, grid: Grid, table: Any, compiled: bool) -> Any:
    """The kernel's router, if it is wanted and can serve; or else None."""
    context = table.context if isinstance(table, View) else Context()
    expected = tree.compiled or context.engine is not None
    if not ((expected or compiled) and tree.tested):
        return None
    if grid.has_new_levels and layout.IS_MISSING in tree.kinds:
        return None  # In a grid, a new level looks like a gap.
    return _kernels() if _kernels().can_run("Prediction", asked=bool(context.compiled)) else None


@cache
def _kernels() -> Any:
    """The engine's router. The engine is built on this folder, so it is imported on use."""
    from functree.engine import router as kernels

    return kernels
