"""Trial candidates, on which a loop must give the numbers of the criterion that it came from."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from functree.core.common import Array, Floats, Ints, read_only
from functree.core.target_form import form_of
from functree.core.view import View
from functree.engine import layout
from functree.engine.cells import ROWS, ColumnSum, Extra, Shape

_CANDIDATES = 64
_ROWS = 32
_UNKNOWN_ROWS = 3


class Trial(NamedTuple):
    """The inputs of a loop for one column: `cells` is `(inputs, candidates)`."""

    cells: Floats
    totals: Floats


def trial_of(view: View, shape: Shape, extras: Sequence[Extra]) -> Trial:
    """Tests that deal some rows out at random, evenly or not. The rows are like those of a view."""
    target = view.schema.target
    if form_of(target).statistics == "classes":
        statistics = _rows_of_classes(shape.width)
        sample = _evenly(len(view), len(statistics))
    else:
        sample = _evenly(len(view), _ROWS)
        statistics = view.statistics[sample]
    weights = target.weight(statistics)
    size = len(weights)

    def addends(extra: Extra) -> Array:
        if isinstance(extra, ColumnSum):
            return extra.addends(view)[sample] * weights
        return np.ones(size) if extra == ROWS else 1.0 * (np.arange(size) % 4 > 0)

    known = size if shape.complete else size - _UNKNOWN_ROWS
    by_row = np.column_stack([statistics, *map(addends, extras)])[:known]
    cuts, taken = _tests(known, shape.branches)
    sums = (taken @ by_row).transpose(2, 1, 0)
    which, branch = np.indices(sums.shape[:2])
    quads = 1 + layout.quads_for(len(sums)) * shape.branches
    cells = np.zeros((4 * quads, _CANDIDATES))
    cells[: len(cuts)] = cuts
    cells[layout.input_of_sum(which, branch, shape.branches)] = sums

    totals = np.empty(layout.STATE)
    totals[layout.WEIGHT] = weights.sum()
    totals[layout.MISSING] = weights[known:].sum()
    totals[layout.DEPTH] = 1
    totals[layout.NODE_ROWS] = size
    totals[layout.LARGEST_MISSING] = 0.0 if shape.complete else 0.9
    totals[layout.CONTINUOUS] = shape.branches == 2
    totals[layout.LOOKED_UP :] = 1.0 if shape.complete else -1.0
    return Trial(cells, np.hstack([totals, view.state, statistics.sum(axis=0)]))


def _evenly(size: int, count: int) -> Ints:
    return np.arange(count) * (size - 1) // (count - 1)


@lru_cache(16)
def _rows_of_classes(width: int) -> Floats:
    """Rows of every class, and some more of any."""
    rng = np.random.default_rng(0)
    codes = np.append(np.arange(width), rng.integers(width, size=_ROWS))
    weights = rng.uniform(0.5, 3, len(codes))
    return read_only((codes[:, None] == np.arange(width)) * weights[:, None])


@lru_cache(16)
def _tests(rows: int, branches: int) -> tuple[Floats, Floats]:
    """The first three inputs, and which rows each branch of each candidate has."""
    rng = np.random.default_rng(0)
    skew = np.geomspace(0.05, 20, _CANDIDATES)[:, None]
    branch_of_row = (rng.random((_CANDIDATES, rows)) ** skew * branches).astype(np.intp)
    branch_of_row[:, :2] = [0, 1]  # So that every test separates the rows.
    taken = branch_of_row.clip(max=branches - 1)[:, None] == np.arange(branches)[:, None]
    low, high = np.sort(rng.normal(size=(2, _CANDIDATES)), axis=0)
    cuts = np.array([low, high, (low + high) / 2])
    return read_only(cuts if branches == 2 else cuts * np.nan), read_only(taken.astype(float))
