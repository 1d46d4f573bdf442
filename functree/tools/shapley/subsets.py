"""Shapley's formula itself, for any model, in time that doubles with each column."""

from collections.abc import Callable, Sequence
from math import comb

import numpy as np
from attrs import frozen

from functree.core.common import Floats, Ints, Name
from functree.core.predicate import Predicate
from functree.core.view import View
from functree.tools.shapley.blanks import columns_read, every_subset, in_blocks, places_gaps
from functree.tree.nodes import Split, Tree
from functree.tree.walk import fold

_COPIES = 1 << 15  # The most copies of rows that are predicted at once.


def by_subsets(worth: Callable[[View], Floats], view: View, names: Sequence[Name]) -> Floats:
    """`(rows, names, ...)`: worth(S + j) - worth(S), averaged with equal weight on each size."""
    count = len(names)
    found = []
    sets = np.arange(1 << count)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    for block in in_blocks(view, _COPIES >> count):
        worths = worth(every_subset(block, names))
        worths = worths.reshape(len(block), len(sets), *worths.shape[1:])
        values = np.empty((len(block), count, *worths.shape[2:]))
        for at in range(count):
            bit = 1 << at
            without = sets[(sets & bit) == 0]
            gains = worths[:, without | bit] - worths[:, without]
            values[:, at] = np.tensordot(weights[np.bitwise_count(without)], gains, (0, 1))
        found.append(values)
    return np.concatenate(found)


def sharing_absent(tree: Tree, names: Sequence[Name]) -> Tree:
    """The tree for the copies of `every_subset`, which tells a row's own gaps from the blanks."""

    def rebuilt(node: Tree, children: Sequence[Tree]) -> Tree:
        if not isinstance(node, Split):
            return node
        test = node.predicate
        if places_gaps(test):
            bits = sum(1 << names.index(name) for name in columns_read(test))
            test = _UnknownWithout(bits, test, len(children))
        return Split(test, children, node.leaf)

    return fold(rebuilt, tree)


@frozen
class _UnknownWithout:
    """A test that finds a copy unknown if its subset lacks one of the columns in `bits`."""

    bits: int
    test: Predicate
    branches: int

    def __call__(self, view: View) -> Ints:
        return np.where(~view.rows & self.bits, -1, view.branches(self.test, self.branches))
