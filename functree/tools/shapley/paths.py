"""Shapley values in polynomial time, for a tree whose every test reads one column.

Of the tests of column j on the way to a leaf, a row passes the fraction k_j if j is known, and a_j
if it is absent. The leaf's part in the worth of a set is its value v times one of these for each
column. Shapley's weights are beta integrals, so the leaf gives column i

    v (k_i - a_i) x the integral from 0 to 1 of the product, over j != i, of f_j(t) dt,

where f_j(t) = t k_j + (1 - t) a_j. With d columns on a path that is a polynomial of degree d - 1,
which Gauss's rule integrates exactly from d / 2 points. The product of all the f_j is built on the
way down the tree, and f_i is divided out of it at the leaf. NumPy takes a layer of nodes at a time.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from attrs import frozen

from functree.core.common import Floats, Ints, Name, add_by_bin
from functree.core.formulas import Formula
from functree.core.predicate import Predicate
from functree.core.view import View
from functree.tools.shapley.blanks import columns_read, every_subset, in_blocks, places_gaps
from functree.tree.nodes import Split, Tree, placed
from functree.tree.predicates import MissingTo, Threshold

_ANSWERS = 1 << 22  # Of tests about rows, held at once.
_CELLS = 1 << 17  # In an array of one pass, so that it stays in the processor's cache.
_NEARLY_ZERO = 1e-150  # Stands for a factor of 0, so that it can be divided out again.


@frozen(eq=False)
class Paths:
    """A tree's nodes, each with the branch that leads to it. The root is node 0.

    - `places`: its place in preorder.
    - `tests`, `branches`: its parent's place in `splits`, and the branch.
    - `shares`: its share of an unknown row.
    - `earlier`: the nearest node above that a test of the same column leads to, or the root.
    - `layers`: the nodes of each depth below the root.
    - `ends`: for each column, the leaves beneath a test of it, and the last such branch of each.
    - `width`: the most columns on any path.
    """

    splits: Sequence[Split]
    places: Ints
    parents: Ints
    earlier: Ints
    tests: Ints
    branches: Ints
    shares: Floats
    layers: Sequence[slice]
    ends: Sequence[Ints]
    width: int

    @classmethod
    def of(cls, listed: Sequence[Tree], columns: Sequence[int]) -> "Paths":
        """Lay out nodes that are in preorder, given the column of each split among them."""
        splits: list[Split] = []
        above: dict[int, tuple[int, dict[int, int]]] = {0: (0, {})}
        records, width = [(0, 0, 0, 0, 0, 0)], 0
        pairs: list[list[int]] = [[] for _ in range(max(columns) + 1)]
        for at, node in enumerate(listed):
            depth, latest = above.pop(at)
            if not isinstance(node, Split):
                width = max(width, len(latest))
                for column, last in latest.items():
                    pairs[column] += at, last
                continue
            column = columns[len(splits)]
            for branch, (place, _) in enumerate(placed(at, node)):
                records.append((place, at, latest.get(column, 0), len(splits), branch, depth + 1))
                above[place] = depth + 1, {**latest, column: place}
            splits.append(node)
        table = np.array(records).T
        places, parents, earlier, tests, branches, depths = table[
            :, table[-1].argsort(kind="stable")
        ]
        numbers = places.argsort()
        parents, earlier = numbers[parents], numbers[earlier]
        starts = np.flatnonzero(np.diff(depths)) + 1
        layers = [slice(*run) for run in pairwise([*starts.tolist(), len(places)])]
        shares = _shares(np.array([node.weight for node in listed], float)[places], parents)
        ends = [numbers.take(each).reshape(-1, 2).T.copy() for each in pairs]
        return cls(splits, places, parents, earlier, tests, branches, shares, layers, ends, width)

    def passing(self, taken: Ints) -> Floats:
        """From each split's branch for each row: how much passes all of each node's column."""
        taken = taken[self.tests]
        passed = np.where(taken < 0, self.shares[:, None], taken == self.branches[:, None])
        passed[0] = 1
        for layer in self.layers:
            passed[layer] *= passed.take(self.earlier[layer], axis=0)
        return passed

    def shapley(self, known: Floats, absent: Floats, values: Floats) -> Floats:
        """`(columns, rows, outputs)`, from what is `passing`, and values `(nodes, outputs)`."""
        t, weights = _gauss((self.width + 1) // 2)
        count, rows = known.shape
        # Each f is a line in t. Matrix products evaluate them as (nodes, rows x points), since
        # broadcasting over so few points is slow.
        lines = np.empty((count, rows, 2))
        lines[..., 0], lines[..., 1] = known - absent, np.maximum(absent, _NEARLY_ZERO)
        factors = (lines.reshape(-1, 2) @ [t, np.ones_like(t)]).reshape(count, -1)
        ratios = (lines.reshape(-1, 2) @ [weights, np.zeros_like(t)]).reshape(count, -1)
        ratios /= factors  # (k - a) / f, times the weight of the point.
        products = factors  # A column's new factor takes the place of its earlier one.
        products /= factors.take(self.earlier, axis=0)
        for layer in self.layers:
            products[layer] *= products.take(self.parents[layer], axis=0)
        found = np.empty((len(self.ends), values.shape[1], rows * len(t)))
        for column, (leaves, lasts) in enumerate(self.ends):
            terms = products.take(leaves, axis=0)
            terms *= ratios.take(lasts, axis=0)
            found[column] = values.take(leaves, axis=0).T @ terms
        integrals: Floats = found.reshape(len(found), -1, rows, len(t)).sum(axis=3)
        return integrals.swapaxes(1, 2)


def _shares(weights: Floats, parents: Ints) -> Floats:
    """`Split.shares` for all the nodes at once."""

    def of_siblings(numbers: Floats) -> Floats:
        return add_by_bin(parents[1:], numbers[1:], len(numbers))[parents]

    weights = np.where(of_siblings(weights) > 0, weights, 1.0)
    return weights / of_siblings(weights)


@cache
def _gauss(count: int) -> tuple[Floats, Floats]:
    """Points in (0, 1) and their weights, exact below degree 2 x count."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


def by_paths(
    listed: Sequence[Tree],
    tested: Sequence[Name],
    values: Floats,
    view: View,
    names: Sequence[Name],
    share_absent: bool,
) -> Floats:
    """`(rows, names, ...)`, given nodes in preorder, each split's column and each leaf's value."""
    shape = len(view), len(names), *values.shape[1:]
    if not (tested and len(view)):
        return np.zeros(shape)
    positions = {name: at for at, name in enumerate(names)}
    paths = Paths.of(listed, [positions[name] for name in tested])
    tests = _Tests.of(paths.splits)
    absent = paths.passing(tests.without_column(view, share_absent)[:, None])

    # A constant changes no Shapley value, and a large one would cost digits.
    by_node = np.zeros((len(listed), values[0].size))
    by_node[[not node.children for node in listed]] = (values - values[0]).reshape(len(values), -1)
    by_node = by_node[paths.places]

    step, found = max(4, 2 * _CELLS // (len(listed) * paths.width)), []
    for block in in_blocks(view, _ANSWERS // len(tested)):
        taken = tests.taken(block)
        for start in range(0, len(block), step):
            known = paths.passing(taken[:, start : start + step])
            found.append(paths.shapley(known, absent, by_node))
    return np.concatenate(found, axis=1).swapaxes(0, 1).reshape(shape)


@frozen(eq=False)
class _Tests:
    """Splits' tests. Most are thresholds, which are asked together, a column at a time."""

    splits: Sequence[Split]
    thresholds: dict[Name, list[int]]
    others: list[int]
    cuts: Floats
    gaps: Ints

    @classmethod
    def of(cls, splits: Sequence[Split]) -> "_Tests":
        thresholds: dict[Name, list[int]] = {}
        others, cuts, gaps = [], [np.nan] * len(splits), [-1] * len(splits)
        for at, split in enumerate(splits):
            test: Predicate = split.predicate
            if isinstance(test, MissingTo) and test.is_standard:
                gaps[at], test = test.branch, test.predicate
            if (
                isinstance(test, Threshold)
                and not isinstance(test.feature, Formula)
                and (cut := test.exact_cut) is not None
            ):
                thresholds.setdefault(test.feature, []).append(at)
                cuts[at] = cut
            else:
                others.append(at)
        return cls(splits, thresholds, others, np.array(cuts), np.array(gaps))

    def taken(self, view: View) -> Ints:
        """`(splits, rows)`: the branch of each row at each split, whether or not it gets there."""
        taken = np.empty((len(self.splits), len(view)), np.intp)
        for name, places in self.thresholds.items():
            x = view.numbers(name)
            taken[places] = np.where(
                np.isnan(x), self.gaps[places, None], x > self.cuts[places, None]
            )
        for at in self.others:
            taken[at] = view.branches(self.splits[at].predicate, len(self.splits[at].children))
        return taken

    def without_column(self, view: View, share_absent: bool) -> Ints:
        """The branch that each split gives a row when its column is absent, or -1 to share it."""
        taken = np.full(len(self.splits), -1) if share_absent else self.gaps.copy()
        row, blanks = next(in_blocks(view, 1)), {}
        for at in self.others:
            test, count = self.splits[at].predicate, len(self.splits[at].children)
            if not (share_absent and places_gaps(test)):
                if (names := columns_read(test)) not in blanks:
                    blanks[names] = every_subset(row, names)
                taken[at] = blanks[names].branches(test, count)[0]
        return taken
