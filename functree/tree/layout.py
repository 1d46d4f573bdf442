"""The records of a tree's array form. The kernels that grow a tree and route rows read them too.

A tree is an array of `NODE`. The root comes first, and every other node comes after its parent.
`tree.arrays.TreeArrays` holds the records, beside what the nodes predict and any Python objects.

| Field | Holds |
|---|---|
| `first`, `branches` | Its children, which lie side by side: `branches` nodes from `first` on |
| `place` | Its number in preorder |
| `test` | The kind of its test, from the table below |
| `column`, `cut`, `margin` | The test's column, by its place in the features, and its cut |
| `start`, `count` | The test's run of a second array, of `ENTRY`, which all the nodes share |
| `missing` | The branch of a row that the test cannot place, or `SHARED`, or `ASKED` |
| `weight`, `share` | Its training weight, and how much of a shared row it takes from its parent |
| `score` | The score with which its test won, if a search left one |

| `test` | A row takes | An entry's `key` and `value` |
|---|---|---|
| `LEAF` | No branch | |
| `THRESHOLD` | Branch 1 if x > `cut`. For an ordinal column, x is the level's code | |
| `LEVELS` | The branch of its level | A level's code, rising, and its branch |
| `LINEAR` | Branch 1 if the sum of the terms is above `cut` | A column and its coefficient |
| `INTERVALS` | A branch for each cut that lies below x | Nothing, and a cut, rising |
| `IS_MISSING` | Branch 1 if x is unknown | |
| `PREDICATE` | What a Python predicate says. In growth, `start` is its place in a list of them | |

A test cannot place a row if x is NaN, or is a level that it does not list. A `SHARED` row goes down
every branch, in the branches' shares. An `ASKED` row goes where the node's Python predicate says:
that is how a test with surrogates is held.
"""

import numpy as np

LEAF, THRESHOLD, LEVELS, LINEAR, INTERVALS, IS_MISSING, PREDICATE = range(7)

SHARED = -1
ASKED = -2

# The bits of the NaN that stands for a level which the tree never saw. No test can place it, but
# to `IS_MISSING` it is known.
NEW_LEVEL = 0x7FF8_0000_004E_4557

NODE = np.dtype(
    [
        ("test", "i4"),
        ("column", "i4"),
        ("first", "i4"),
        ("branches", "i4"),
        ("cut", "f8"),
        ("missing", "i4"),
        ("start", "i4"),
        ("count", "i4"),
        ("place", "i4"),
        ("share", "f8"),
        ("weight", "f8"),
        ("margin", "f8"),
        ("score", "f8"),
    ]
)

ENTRY = np.dtype([("key", "i8"), ("value", "f8")])
