"""The constants and records that Python and the kernels share.

A *row* is a place in the table, and a *position* is a place among the rows of one node. A *code*
stands for a cell: it is the rank of its value, its bin or its level, and a gap has the last one.
A *run* is the rows of a node that have one code, and so that no test of the column can part.
"""

import numpy as np

from functree.tree.layout import NODE

# What a row adds up. They are the statistics of `Majority`, `Mean` and `Summed`; `Mean`'s under
# `Poisson`'s loss; or statistics that Python gives for each node.
CLASSES, MOMENTS, VALUES, DEVIANCE, GIVEN = range(5)

# Which tests of a column are tried.
SKIP, CUTS, DRAWN, SUBSETS, POOLED, MULTIWAY = range(6)

# How a search ended. After AGAIN it starts afresh, and after FAULT only Python can make it.
FINE, AGAIN, FAULT = range(3)

# What an extra sum adds for a row: 1; 1 if most of the row is here; or a value times its weight.
ONE, IS_WHOLE, WEIGHTED = range(3)

# A column of up to so many codes is tallied, and one of more is sorted.
MOST_TALLIED = 4096

# One of fewer codes than this has several copies of each sum while it is tallied.
FEW_CODES = 64
COPIES = 4

# Added to a row in a column's order if it has the value of the row before it.
REPEATS = 1 << 31

COLUMN = np.dtype(
    [
        # Its coding. The code of a row takes `1 << shift` bytes, from `first_byte` on.
        ("gap", "i8"),  # The code of a gap, which is above all the others.
        ("has_gaps", "i8"),
        ("all_differ", "i8"),  # It is of numbers, and no two rows of the table have one code.
        ("first_byte", "i8"),
        ("shift", "i8"),
        ("has_levels", "i8"),
        ("is_ordered", "i8"),
        ("is_binned", "i8"),
        ("first_value", "i8"),  # Where the numbers of its rows start.
        ("first_code", "i8"),  # Where its examples start or, if it is binned, its edges.
        # Its search.
        ("search", "i8"),
        ("order", "i8"),  # Its place among the inherited orders, if it has many codes.
        ("first_bin", "i8"),  # Where it starts in a histogram.
        ("continuous", "i8"),  # These two are what a criterion is told of its tests.
        ("threshold", "f8"),
    ]
)
PROJECTED = -1  # In place of a column, for a sum of several.

# The kinds of lot: cuts between runs; prefixes of the runs in other orders, with or without the
# rare ones pooled; every division of them; one division; a branch for each; or known against not.
BETWEEN_RUNS, PREFIXES, POOLED_PREFIXES, DIVISIONS = range(4)
ONE_DIVISION, EACH_LEVEL, KNOWN_OR_NOT = range(4, 7)

# A lot is some tests of one column, of which the best will be offered.
LOT = np.dtype(
    [
        ("kind", "i8"),
        ("column", "i8"),
        ("position", "i8"),  # That of its column among those offered.
        ("first_run", "i8"),
        ("runs", "i8"),  # Those of known rows. If there are unknown rows, theirs comes next.
        ("has_gaps", "i8"),
        ("ways", "i8"),  # 2 if each test is scored with the unknown rows in each branch, or 1.
        ("reads_cuts", "i8"),  # Its loop does.
        ("start", "i8"),  # Its scores are from `start` up to `end`.
        ("end", "i8"),
        ("first_rank", "i8"),  # Where each run's rank in each order, or its branch, is kept.
        ("prefixes", "i8"),  # In each order.
        ("cut", "f8"),  # That of a drawn threshold, or NaN.
    ]
)

# A scored test is a `NODE` and these. `tried` is as in `Candidate`.
OFFER = np.dtype(
    [
        *NODE.descr,
        ("tried", "i8"),
        ("position", "i8"),
        ("last_code", "i8"),  # The highest that takes a threshold's first branch, or `NO_CODE`.
        ("has_gaps", "i8"),
        ("heaviest", "i8"),  # The branch that has the most known weight.
        ("information", "f8"),
    ]
)
NO_CODE = -1

# What Python answers when it has chosen: no test, a test that it has written, or else an offer.
NO_TEST, WRITTEN, FIRST_OFFER = range(3)

# A traced loop, under the key of the tables that it is for.
LOOP = np.dtype(
    [(name, "i8") for name in ("key", "address", "constants", "reads_cuts", "reads_column")]
)

# While a tree grows, a node also has this. Its rows are `size` places of the arena from `start` on.
SPAN = np.dtype(
    [
        ("start", "i8"),
        ("size", "i8"),
        ("depth", "i8"),
        ("parent", "i8"),
        ("key", "i8"),
        ("tried", "i8"),  # These three are as in its winning `Candidate`.
        ("compared", "i8"),
        ("scale", "f8"),
        ("weight", "f8"),
        ("weight_in_turn", "f8"),  # As in `Turn.weights`.
        ("best_below", "f8"),  # The highest priority that waits at it or below it, or NaN.
        ("last_code", "i4"),  # These two are as in its winning offer.
        ("has_gaps", "u1"),
        ("has_fractions", "u1"),
        ("has_weights", "u1"),  # The arena has them. Otherwise they are those of its rows.
        ("has_order", "u1"),
        ("histogram", "i4"),  # Its place among the histograms, or `NO_HISTOGRAM`.
        ("keeps_digits", "u1"),  # A histogram is fine enough for it.
        ("waits", "u1"),  # Its rows are still needed.
        ("may_be_pure", "u1"),  # Python must be asked.
        ("is_pure", "u1"),  # These two are as far as the kernel can tell.
        ("meets_a_limit", "u1"),
    ],
    align=True,
)
NO_HISTOGRAM = NO_PARENT = -1
