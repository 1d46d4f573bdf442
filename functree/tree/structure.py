"""How the nodes of a tree are related, worked out from its records for all the nodes at once."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.core.common import Array, Bools, Floats, Ints, add_by_bin, lazy, read_only
from functree.tree import layout

_FEW_NODES = 64  # One call of NumPy sorts so many sooner than three can list them.


@frozen(slots=False, eq=False)
class Structure:
    """A tree's records, `nodes` and `entries`, and read-only tables that follow from them.

    Every table is in preorder, and names a node by its place in preorder.
    """

    nodes: Array
    entries: Array

    def in_preorder(self, by_record: Array) -> Array:
        """Put values that are in the order of `nodes` into preorder."""
        return read_only(by_record.take(self.records, axis=0))

    @lazy
    def records(self) -> Ints:
        """Where each node's record is in `nodes`."""
        return read_only(records_in_preorder(self.nodes))

    @lazy
    def is_leaf(self) -> Bools:
        """Which nodes are leaves."""
        return self.in_preorder(self.nodes["branches"] == 0)

    @lazy
    def weights(self) -> Floats:
        """Each node's training weight."""
        return self.in_preorder(self.nodes["weight"])

    @lazy
    def parents(self) -> Ints:
        """Each node's parent. The root is its own."""
        parents = np.zeros(len(self.nodes), np.intp)
        parents[1:] = self.nodes["place"][parent_records(self.nodes)]
        return self.in_preorder(parents)

    @lazy
    def branch_numbers(self) -> Ints:
        """The branch of its parent that leads to each node. The root has 0."""
        branches = self.records - self.in_preorder(self.nodes["first"]).take(self.parents)
        branches[0] = 0
        return read_only(branches)

    @lazy
    def ends(self) -> Ints:
        """Where each node's subtree ends: it holds the nodes `range(at, ends[at])`."""
        siblings = self.in_preorder(self.nodes["branches"]).take(self.parents)
        has_next = self.branch_numbers + 1 < siblings
        # A subtree ends at the next sibling of its root, or else where its parent's ends.
        ends = self.nodes["place"].take(self.records + 1, mode="clip").astype(np.intp)
        ends[0] = len(ends)
        return read_only(ends.take(self.nearest(has_next)))

    @lazy
    def depths(self) -> Ints:
        """The number of splits above each node."""
        size = len(self.nodes)
        finished = np.bincount(self.ends, minlength=size + 1).cumsum()[:size]
        return read_only(np.arange(size) - finished)

    @lazy
    def speakers(self) -> Ints:
        """The node that answers for each: itself or, if it is empty, its nearest full ancestor."""
        return read_only(self.nearest(self.weights != 0))

    def nearest(self, marked: Bools) -> Ints:
        """For each node, the nearest marked one among itself and its ancestors; else the root."""
        found = np.arange(len(marked))
        if marked.all():
            return found
        found = np.where(marked, found, self.parents)
        while not np.array_equal(further := found.take(found), found):  # Each jump is twice as far.
            found = further
        return found

    def add_upwards(self, own: Floats) -> Floats:
        """Given numbers `(nodes, ...)`, their sum over each node's subtree."""
        # Differences of one running sum would be quicker, but would lose a small subtree's digits.
        bounds = np.column_stack([np.arange(len(own)), self.ends]).ravel()
        padded = np.concatenate([own, own[:1]])  # A bound must be the place of some element.
        return np.add.reduceat(padded, bounds, axis=0)[::2]

    def families(self) -> list[tuple[int, list[int]]]:
        """Each split's place, with its children's, from the bottom up."""
        places = self.nodes["place"].tolist()
        splits = self.in_preorder(self.nodes)[~self.is_leaf][::-1]
        links = splits[["place", "first", "branches"]].tolist()
        return [(at, places[first : first + count]) for at, first, count in links]

    @lazy
    def kinds(self) -> frozenset[int]:
        """The kinds of record that there are."""
        return frozenset(np.bincount(self.nodes["test"]).nonzero()[0].tolist())

    @lazy
    def needs_python(self) -> bool:
        """Whether some rows can be placed only by calling a Python predicate."""
        return layout.PREDICATE in self.kinds or bool((self.nodes["missing"] == layout.ASKED).any())

    @lazy
    def tested(self) -> tuple[int, ...]:
        """The columns that the records read."""
        kinds = self.nodes["test"]
        columns = self.nodes["column"][reads_its_column(kinds)]
        if layout.LINEAR in self.kinds:
            linear = self.nodes[kinds == layout.LINEAR]
            terms = self.entries["key"][runs(linear["start"], linear["count"])]
            columns = np.concatenate([columns, terms])
        return tuple(np.bincount(columns).nonzero()[0].tolist())

    @lazy
    def steps(self) -> tuple[Ints, Floats, Ints]:
        """The thresholds alone, by record, for the quick way down: columns, cuts and successors.

        A row goes from record i to `successors[2 * i + (x > cut)]`. Any record that is not a
        threshold is its own successor.
        """
        is_threshold = self.nodes["test"] == layout.THRESHOLD
        columns = np.where(reads_its_column(self.nodes["test"]), self.nodes["column"], 0)
        columns = columns.astype(np.intp)
        first = np.where(is_threshold, self.nodes["first"], np.arange(len(columns)))
        successors = np.column_stack([first, first + is_threshold]).ravel()
        return read_only(columns), read_only(self.nodes["cut"].copy()), read_only(successors)

    @lazy
    def stops(self) -> Ints:
        """By record: a leaf's place, or -1 - i for the split whose record is i."""
        splits = -1 - np.arange(len(self.nodes))
        return read_only(np.where(self.nodes["branches"], splits, self.nodes["place"]))

    @lazy
    def listed_steps(self) -> tuple[tuple[int, ...], tuple[float, ...], tuple[int, ...]]:
        """`steps` as Python's own numbers, which are quicker for one row."""
        columns, cuts, successors = self.steps
        return tuple(columns.tolist()), tuple(cuts.tolist()), tuple(successors.tolist())

    @lazy
    def level_keys(self) -> tuple[Ints, Ints]:
        """Every level that a test lists, as rising keys `record << 32 | code`, and its branch."""
        splits = (self.nodes["test"] == layout.LEVELS).nonzero()[0]
        counts = self.nodes["count"][splits]
        entries = self.entries[runs(self.nodes["start"][splits], counts)]
        keys = splits.repeat(counts) << 32 | entries["key"]
        return read_only(keys), read_only(entries["value"].astype(np.intp))

    @lazy
    def listed_levels(self) -> Mapping[int, int]:
        """`level_keys` for one row: the record that each key leads to."""
        keys, branches = self.level_keys
        children = self.nodes["first"][keys >> 32] + branches
        return MappingProxyType(dict(zip(keys.tolist(), children.tolist(), strict=True)))


def records_in_preorder(nodes: Array) -> Ints:
    """For each place in preorder, where its record is."""
    if len(nodes) <= _FEW_NODES:
        return nodes["place"].argsort()
    records = np.empty(len(nodes), np.intp)
    records[nodes["place"]] = np.arange(len(nodes))
    return records


def reads_its_column(kinds: Array) -> Bools:
    """Which of these kinds of record test the one column that they name."""
    reads: Bools = (kinds != layout.LEAF) & (kinds != layout.LINEAR) & (kinds != layout.PREDICATE)
    return reads


def runs(starts: Array, counts: Array) -> Ints:
    """The ranges of `counts[i]` numbers from `starts[i]` on, end to end."""
    before = counts.cumsum() - counts
    numbers: Ints = np.arange(counts.sum()) + (starts - before).repeat(counts)
    return numbers


def records_for(branches: ArrayLike) -> tuple[Array, Ints]:
    """Linked records for nodes that have these numbers of children, and are in preorder.

    The second result says where each node's record is. The tests and weights are left blank.
    """
    counts = np.asarray(branches, np.intp)
    ends = 1 + counts.cumsum()  # The root comes first, and then each node's children in turn.
    # Think of a stack of the nodes that are still to come. Each is taken from the top, and puts
    # its children there, the first on top. The k-th taken from a height is the k-th put there.
    taken_from = ends - counts - np.arange(len(counts))
    put_at = np.ones(len(counts), np.intp)
    put_at[1:] = (taken_from + ends - 1).repeat(counts) - np.arange(1, len(counts))
    narrow = np.min_scalar_type(taken_from.max())  # Small numbers sort in linear time.
    records = np.empty(len(counts), np.intp)
    order = taken_from.astype(narrow).argsort(kind="stable")
    records[order] = put_at.astype(narrow).argsort(kind="stable")

    nodes = np.zeros(len(counts), layout.NODE)
    nodes["place"][records] = np.arange(len(counts))
    nodes["branches"][records] = counts
    nodes["first"][records] = ends - counts
    nodes["missing"] = layout.SHARED
    return nodes, records


def parent_records(nodes: Array) -> Ints:
    """For each record but the root's, where its parent's is."""
    splits = nodes["branches"].nonzero()[0]
    by_first_child = np.zeros(len(nodes), np.intp)
    by_first_child[nodes["first"][splits]] = splits + 1
    splits = by_first_child[by_first_child.nonzero()] - 1
    return splits.repeat(nodes["branches"][splits])


def shares_by_weight(nodes: Array) -> Floats:
    """`Split.shares` for all the records at once: each one's share of its siblings' weight."""
    parents = parent_records(nodes)
    weights = nodes["weight"][1:]
    totals = add_by_bin(parents, weights).take(parents)
    shares = np.ones(len(nodes))
    if totals.all():
        shares[1:] = weights / totals
    else:
        shares[1:] = 1 / nodes["branches"][parents]
        np.divide(weights, totals, out=shares[1:], where=totals != 0)
    return shares
