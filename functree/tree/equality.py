"""`==` and `hash` of trees. One that is made of arrays is read as arrays, and builds no nodes."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from attrs import evolve, frozen

from functree.core.common import Floats
from functree.core.schema import Schema
from functree.tree.arrays import TreeArrays
from functree.tree.columns import Columns, contents_of, leaf_columns, split_columns
from functree.tree.nodes import Leaf, Tree, nodes, predicate_of


class Comparison:
    """Exact comparisons. Every node has a schema, which may be wide, so each pair is read once."""

    def __init__(self) -> None:
        self._alike: set[tuple[int, int]] = set()

    def trees(self, a: Tree, b: Tree) -> bool:
        """Whether they have the same shape, tests and leaves."""
        if a is b:
            return True
        if a.size != b.size:
            return False
        x = _arrays_in(a)
        y = _arrays_in(b)
        if x is None or y is None:
            return all(map(self._nodes, nodes(a), nodes(b)))
        return self._same_leaves(x, y) and _same_splits(x, y)

    def _nodes(self, a: Tree, b: Tree) -> bool:
        tests = [(len(node.children), predicate_of(node)) for node in (a, b)]
        return tests[0] == tests[1] and self._leaves(a.leaf, b.leaf)

    def _same_leaves(self, x: TreeArrays, y: TreeArrays) -> bool:
        if x.own_leaves is not None or y.own_leaves is not None:
            return all(map(self._leaves, x.leaves, y.leaves))
        if not self._schemas(x.schema, y.schema):
            return False
        if x.counts is not None and y.counts is not None:
            return np.array_equal(x.class_weights(), y.class_weights())
        return _same_columns(leaf_columns(x), leaf_columns(y))

    def _leaves(self, a: Leaf, b: Leaf) -> bool:
        if type(a) is not Leaf or type(b) is not Leaf:
            return a == b
        return contents_of(a) == contents_of(b) and self._schemas(a.schema, b.schema)

    def _schemas(self, a: Schema, b: Schema) -> bool:
        if a is b or (id(a), id(b)) in self._alike:
            return True
        features = id(a.features), id(b.features)  # Schemas that differ may still share these.
        if features not in self._alike and a.features != b.features:
            return False
        self._alike.add(features)
        if a != evolve(b, features=a.features):
            return False
        self._alike.add((id(a), id(b)))
        return True


def _arrays_in(tree: Tree) -> TreeArrays | None:
    """The array form, if the tree has one already. To make it would cost more than it saves."""
    return getattr(tree, "_arrays", None)


def _same_splits(x: TreeArrays, y: TreeArrays) -> bool:
    a = split_columns(x)
    b = split_columns(y)
    del a["margin"], b["margin"]
    if _same_columns(a, b):
        return True
    # One test can have several records: an ordinal cut is a list of levels too.
    return np.array_equal(a["branches"], b["branches"]) and x.predicates == y.predicates


def _same_columns(a: Columns, b: Columns) -> bool:
    return a.keys() == b.keys() and all(
        np.array_equal(values, b[name]) if isinstance(values, np.ndarray) else values == b[name]
        for name, values in a.items()
    )


def hash_of(tree: Tree) -> int:
    """A hash of the root, and of how the training weight is divided beneath it."""
    if not tree.schema.features:  # It is written by hand, so its weights may all be alike.
        return hash(tuple((node.leaf, predicate_of(node)) for node in nodes(tree)))
    arrays = _arrays_in(tree)
    if arrays is None:
        weights = _weights_of(node.leaf for node in nodes(tree))
    elif arrays.own_leaves is not None:
        weights = _weights_of(arrays.own_leaves)
    else:
        weights = arrays.weights if arrays.counts is None else arrays.class_weights()
    return hash((predicate_of(tree), tree.prediction, (weights + 0.0).tobytes()))  # -0.0 is 0.0.


def _weights_of(leaves: Iterable[Leaf]) -> Floats:
    return np.fromiter(chain.from_iterable(leaf.counts or [leaf.weight] for leaf in leaves), float)


@frozen(eq=False)
class Together:
    """An ensemble's trees as `==` and `hash` see them. One comparison serves them all."""

    trees: Sequence[Tree]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Together) or len(self.trees) != len(other.trees):
            return False
        return all(map(Comparison().trees, self.trees, other.trees))

    def __hash__(self) -> int:
        return hash(tuple(map(hash_of, self.trees)))
