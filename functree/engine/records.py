"""The arrays that Python and the kernels share."""

from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.core.order import Ranking

# Why a kernel came back. After all but the first two it can be called again, and goes on.
DONE, GAVE_UP, TOO_MANY_SPLITS, PAUSED, NEEDS_LOOP, NEEDS_ROWS, NEEDS_NODES, NEEDS_LEVELS = range(8)

# What the statistics are, and how a column is searched.
CLASSES, MOMENTS, VALUES = range(3)
SKIP, CUTS, SUBSETS, MULTIWAY = range(4)

# A traced loop's `totals`. The parent's sums start at PARENT.
WEIGHT, MISSING, DEPTH, NODE_ROWS, LARGEST_MISSING, CONTINUOUS, PARENT = range(7)

# Its `cells` have, for each branch, the statistics and then these two counts of rows. The values
# on each side of a cut come last. A loop says which of the three it reads, as a sum of flags.
EXTRAS = 2
READS_ROWS, READS_WHOLE_ROWS, READS_NEIGHBOURS = 1, 2, 4

# A node tests `column`. With no levels, the test is x <= cut. Otherwise its (code, branch) pairs
# are `level_count` rows of a shared array, from `levels` on, in order of code. Its children are
# `branches` nodes from `first` on; a leaf has none. `place` is its number in preorder.
NODE = np.dtype(
    [(name, "i4") for name in ("column", "first", "branches", "levels", "level_count", "place")]
    + [(name, "f8") for name in ("cut", "margin", "score", "weight", "share")]
)

# While a tree grows: where a node's rows are, its hash for draws, and whether it has been searched.
# `divided` says that some split above it met an unknown row.
SPAN = np.dtype(
    [(name, "i8") for name in ("start", "size", "depth", "key", "divided", "decided")]
    + [("scale", "f8")]
)

# How much of each array is in use, and what the kernel wants if it comes back for more.
STATE = np.dtype(
    [(name, "i8") for name in ("nodes", "waiting", "top", "levels", "leaves", "splits")]
    + [(name, "i8") for name in ("wanted", "wanted_branches")]
)

# The best test of one column at one node.
OFFER = np.dtype([("score", "f8"), ("information", "f8"), ("choice", "i8"), ("drawn", "i8")])

# A feature: its row of the matrix, its search, its number of levels, and where their sides start.
FEATURE = np.dtype([(name, "i8") for name in ("slot", "search", "levels", "sides")])


class Plan(NamedTuple):
    """The settings of one growth. `width` is the number of statistics."""

    kind: int
    width: int
    compacts: bool
    reads: int
    convex: bool
    max_levels: int
    by_ratio: bool
    max_depth: float
    min_weight: float
    min_rows: int
    min_whole_rows: int
    min_gain: float
    max_leaves: int
    max_splits: int
    drawn: int


class Data(NamedTuple):
    """The table, read-only: `values[slot, row]`, and each row's class code or its numbers."""

    features: Array
    values: Floats
    codes: Ints
    numbers: Floats


class Arena(NamedTuple):
    """The rows of the nodes that wait, end to end. `order[column]` ranks each node's own."""

    rows: Array
    weights: Floats
    fractions: Floats
    order: Ranking


class Grown(NamedTuple):
    """The tree so far. A summary is weight by class; (weight, loss, means...); or sums."""

    nodes: Array
    spans: Array
    summaries: Floats
    levels: Array
    waiting: Ints
    state: Array


class Sheet(NamedTuple):
    """Where one node is searched.

    For classes, row p adds its weight to statistic `slots[p]`. Otherwise it adds `addends[j * rows
    + p]` to each statistic j.
    `bins` gets the sums of each run of equal values, and `cells` those of each test's branches.
    """

    slots: Array
    addends: Floats
    totals: Floats
    bins: Floats
    carried: Floats
    values: Floats
    cells: Floats
    scores: Floats


class Scratch(NamedTuple):
    """Room for what else a node needs for a moment."""

    offers: Array
    deck: Ints
    sides: Array
    orders: Ints
    keys: Floats
    destinations: Array
    by_branch: Any
    known: Floats


def fixed(array: Any, dtype: Any) -> Array:
    """An input as the kernels take it. One type for each argument means one compilation."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def new_sheet(size: int, width: int, by_class: bool, subsets: int = 0, branches: int = 2) -> Sheet:
    """Room to search a node of this many rows. Pages that are never touched cost no memory."""
    rows, stride = width + EXTRAS, max(subsets, min(size, cuts_in_block(1))) + 24
    return Sheet(
        slots=np.empty(2 * size if by_class else 0, np.uint32),
        addends=np.empty(0 if by_class else size * width),
        totals=np.zeros(PARENT + width),
        bins=np.empty(max(rows, 3) * size),
        carried=np.empty(rows * (size // cuts_in_block(width) + 2)),
        values=np.empty(size),
        cells=np.zeros(max((2 * rows + 2) * stride, branches * rows + 8)),
        scores=np.empty(max(size, subsets) + 8),
    )


def cuts_in_block(width: int) -> int:
    """How many cuts are scored in one call of a loop."""
    return 256 if width <= 8 else 64 if width <= 32 else 32


def padded_width(present: int, classes: int) -> int:
    """Room for the classes present: 2, 4, 8, 16, 24, 32, 48 and so on, so few loops compile."""
    width = 2
    while width < present:
        width += width if width < 16 else width // 2 if width & width - 1 == 0 else width // 3
    return min(width, classes)
