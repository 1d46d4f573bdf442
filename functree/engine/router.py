"""The kernel's router, as `tree.send` calls it. It imports numba only when a row is sent."""

from functools import cache
from typing import Any

import numpy as np

from functree.core.common import Array, Ints
from functree.engine.available import can_run as can_run
from functree.tree.arrivals import Arrivals
from functree.tree.grid import Grid
from functree.tree.structure import Structure

_VISIT = np.dtype([("record", np.intp), ("share", float)])


def descend(tree: Structure, grid: Grid) -> Ints:
    """Where each row stops: the place of its leaf, or -1 - i if record i cannot place it."""
    stops = np.empty(len(grid.offsets), np.intp)
    _kernels().descend(tree.nodes, tree.entries, *_inputs(grid), stops)
    return stops


def spread(tree: Structure, grid: Grid, stops: Ints, inner: bool) -> Arrivals:
    """Take the rows on from their stops to all their leaves. With `inner`, list the splits too."""
    inputs = _inputs(grid)
    stack = np.empty(len(tree.nodes), _VISIT)
    room = len(tree.nodes) + min((16 if inner else 4) * len(stops), 1 << 20)
    pieces: list[list[Array]] = []
    done = 0
    while done < len(stops) or not pieces:
        out = np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room)
        done, count = _kernels().spread(
            tree.nodes, tree.entries, *inputs, stops, done, inner, stack, *out
        )
        pieces.append([each[:count] for each in out])
    return Arrivals(len(stops), *map(np.concatenate, zip(*pieces, strict=True)))


def _inputs(grid: Grid) -> tuple[Array, Array, Array]:
    """A grid's arrays, locked. numba would compile again for one that can be written."""
    offsets = np.ascontiguousarray(grid.offsets, np.intp)
    inputs = grid.values.view(), grid.starts.view(), offsets.view()
    for array in inputs:
        array.setflags(write=False)
    return inputs


@cache
def _kernels() -> Any:
    from functree.engine.kernels import route

    return route
