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

from functree.core.common import Array, Floats, Ints, Name
from functree.core.formulas import Formula
from functree.core.predicate import Predicate
from functree.core.routing import members
from functree.core.view import View
from functree.tools.shapley.blanks import columns_read, every_subset, in_blocks, places_gaps
from functree.tree import layout
from functree.tree.arrays import TreeArrays
from functree.tree.structure import shares_by_weight

_ANSWERS = 1 << 22  # The most (split, row) pairs whose branches are held at once.
_CELLS = 1 << 17  # The size of one pass's arrays, so that they stay in the processor's cache.
_NEARLY_ZERO = 1e-150  # Stands for a factor of 0, so that it can be divided out again.


@frozen(eq=False)
class Layers:
    """A tree's nodes numbered layer by layer, each with the branch that leads to it. The root is 0.

    - `places`: its place in preorder.
    - `parents`: its parent.
    - `tests`, `branches`: its parent's number among the splits in preorder, and the branch.
    - `shares`: its share of an unknown row.
    - `earlier`: the nearest node above that a test of the same column leads to, or the root.
    - `layers`: the nodes of each depth below the root.
    - `beneath`: for each column, the leaves beneath a test of it, and the last such branch of each.
    - `width`: the most columns on any path.
    """

    places: Ints
    parents: Ints
    earlier: Ints
    tests: Ints
    branches: Ints
    shares: Floats
    layers: Sequence[slice]
    beneath: Sequence[Ints]
    width: int

    @classmethod
    def of(cls, tree: TreeArrays, columns: Sequence[int]) -> "Layers":
        """Number a tree's nodes, given the column of each split in preorder."""
        places = tree.depths.argsort(kind="stable")
        numbers = places.argsort()
        tests = ((~tree.is_leaf).cumsum() - 1)[tree.parents]
        earlier, beneath, width = _last_tests(tree, np.take(columns, tests).tolist())
        starts = np.flatnonzero(np.diff(tree.depths[places])) + 1
        return cls(
            places=places,
            parents=numbers[tree.parents[places]],
            earlier=numbers[np.take(earlier, places)],
            tests=tests[places],
            branches=tree.branch_numbers[places],
            shares=tree.in_preorder(shares_by_weight(tree.nodes))[places],
            layers=[slice(*run) for run in pairwise([*starts.tolist(), len(places)])],
            beneath=[numbers.take(pairs).reshape(-1, 2).T.copy() for pairs in beneath],
            width=width,
        )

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
        lines[..., 0] = known - absent
        lines[..., 1] = np.maximum(absent, _NEARLY_ZERO)
        factors = (lines.reshape(-1, 2) @ [t, np.ones_like(t)]).reshape(count, -1)
        ratios = (lines.reshape(-1, 2) @ [weights, np.zeros_like(t)]).reshape(count, -1)
        ratios /= factors  # (k - a) / f, times the weight of the point.
        products = factors  # A column's new factor takes the place of its earlier one.
        products /= factors.take(self.earlier, axis=0)
        for layer in self.layers:
            products[layer] *= products.take(self.parents[layer], axis=0)
        found = np.empty((len(self.beneath), values.shape[1], rows * len(t)))
        for column, (leaves, lasts) in enumerate(self.beneath):
            terms = products.take(leaves, axis=0)
            terms *= ratios.take(lasts, axis=0)
            found[column] = values.take(leaves, axis=0).T @ terms
        integrals: Floats = found.reshape(len(found), -1, rows, len(t)).sum(axis=3)
        return integrals.swapaxes(1, 2)


def _last_tests(tree: TreeArrays, columns: list[int]) -> tuple[list[int], list[list[int]], int]:
    """`earlier`, `beneath` and `width` in preorder, given the column that each parent tests."""
    parents = tree.parents.tolist()
    is_leaf = tree.is_leaf.tolist()
    earlier = [0] * len(parents)
    beneath: list[list[int]] = [[] for _ in range(max(columns) + 1)]
    width = 0
    # For each split, and each column on the way to it: the last node that a test of that leads to.
    last_by_split: dict[int, dict[int, int]] = {0: {}}
    for at in range(1, len(parents)):
        above = last_by_split[parents[at]]
        earlier[at] = above.get(columns[at], 0)
        last = {**above, columns[at]: at}
        if not is_leaf[at]:
            last_by_split[at] = last
            continue
        width = max(width, len(last))
        for column, node in last.items():
            beneath[column] += [at, node]
    return earlier, beneath, width


@cache
def _gauss(count: int) -> tuple[Floats, Floats]:
    """Points in (0, 1) and their weights, exact below degree 2 x count."""
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


def by_paths(
    tree: TreeArrays,
    tested: Sequence[Name],
    values: Floats,
    view: View,
    names: Sequence[Name],
    share_absent: bool,
) -> Floats:
    """`(rows, names, ...)`, given each split's column and each leaf's value, both in preorder."""
    shape = len(view), len(names), *values.shape[1:]
    if not (tested and len(view)):
        return np.zeros(shape)
    positions = {name: at for at, name in enumerate(names)}
    layers = Layers.of(tree, [positions[name] for name in tested])
    tests = _Tests.of(tree)
    absent = layers.passing(tests.without_column(view, share_absent)[:, None])

    # A constant changes no Shapley value, and a large one would cost digits.
    by_node = np.zeros((len(tree.nodes), values[0].size))
    by_node[tree.is_leaf] = (values - values[0]).reshape(len(values), -1)
    by_node = by_node[layers.places]

    step = max(4, 2 * _CELLS // (len(tree.nodes) * layers.width))
    found = []
    for block in in_blocks(view, _ANSWERS // len(tested)):
        taken = tests.taken(block)
        for start in range(0, len(block), step):
            known = layers.passing(taken[:, start : start + step])
            found.append(layers.shapley(known, absent, by_node))
    return np.concatenate(found, axis=1).swapaxes(0, 1).reshape(shape)


@frozen(eq=False)
class _Tests:
    """A tree's tests, for asking every one about every row.

    `splits` has their records in preorder. Most are thresholds, which are asked together, and
    `thresholds` lists those by column. `others` has the rest, which are called one by one.
    """

    splits: Array
    thresholds: dict[Name, Ints]
    others: dict[int, Predicate]

    @classmethod
    def of(cls, tree: TreeArrays) -> "_Tests":
        splits = tree.in_preorder(tree.nodes)[~tree.is_leaf]
        is_cut = (splits["test"] == layout.THRESHOLD) & (splits["missing"] != layout.ASKED)
        columns = np.where(is_cut, splits["column"], -1)
        thresholds = {}
        for column, numbers in members(columns, len(tree.features)).items():
            feature = tree.features[column]
            if feature.kind == "continuous" and not isinstance(feature.name, Formula):
                thresholds[feature.name] = numbers
            else:
                is_cut[numbers] = False
        others = {
            number: tree.predicates[splits["place"].item(number)]
            for number in np.flatnonzero(~is_cut).tolist()
        }
        return cls(splits, thresholds, others)

    def taken(self, view: View) -> Ints:
        """`(splits, rows)`: the branch of each row at each split, whether or not it gets there."""
        taken = np.empty((len(self.splits), len(view)), np.intp)
        for name, numbers in self.thresholds.items():
            x = view.numbers(name)
            above = x > self.splits["cut"][numbers, None]
            taken[numbers] = np.where(np.isnan(x), self.splits["missing"][numbers, None], above)
        for number, test in self.others.items():
            taken[number] = view.branches(test, self.splits["branches"].item(number))
        return taken

    def without_column(self, view: View, share_absent: bool) -> Ints:
        """The branch that each split gives a row when its column is absent, or -1 to share it."""
        taken = np.full(len(self.splits), layout.SHARED)
        if not share_absent:
            taken[:] = self.splits["missing"]
        row = next(in_blocks(view, 1))
        blanks = {}
        for number, test in self.others.items():
            if share_absent and places_gaps(test):
                continue
            names = columns_read(test)
            if names not in blanks:
                blanks[names] = every_subset(row, names)
            taken[number] = blanks[names].branches(test, self.splits["branches"].item(number))[0]
        return taken
