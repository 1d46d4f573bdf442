"""Making a tree monotone, by moving each node's value into its bounds."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from functree.core.errors import ArgumentError, part_name
from functree.core.protocols import total_loss
from functree.core.target_form import form_of
from functree.core.view import View
from functree.targets.classes import Majority
from functree.targets.numbers import Mean, Summed
from functree.tree.arrays import TreeArrays
from functree.tree.by_node import with_predictions
from functree.tree.monotone import Order, values_of
from functree.tree.nodes import Leaf, Split, Tree, empty_leaf, nodes
from functree.tree.walk import route


def clipped(tree: Tree, root: View) -> Tree:
    """A tree that was fitted to these rows, with every node within the bounds of its constraint."""
    values = values_of(tree)
    within = Order.of(tree.schema).clipped(tree, values)
    if np.array_equal(within, values):
        return tree
    arrays = TreeArrays.of(tree)
    if isinstance(tree.schema.target, Summed):
        if arrays.predictions is None:
            return with_predictions(tree, within)
        return evolve(arrays, predictions=within.reshape(arrays.predictions.shape)).tree()
    leaves = list(arrays.leaves)
    for at, _, rows in route(tree, root):
        if within[at] != values[at] and leaves[at].weight:
            leaves[at] = _moved(leaves[at], rows, within.item(at))
    for at in np.flatnonzero(arrays.weights == 0).tolist():
        leaves[at] = empty_leaf(leaves[arrays.speakers.item(at)], tree.schema)
    return _with_leaves(list(nodes(tree)), leaves)


def check_has_one_number(root: View) -> None:
    """Require a target whose leaves hold a single number to keep in order."""
    target = root.schema.target
    has_one = False
    if isinstance(target, Majority):
        has_one = len(root.schema.classes) <= 2
    elif isinstance(target, Mean) and target.task == "regression":
        has_one = isinstance(target.fit(root), float)
    elif isinstance(target, Summed) and target.task == "regression":
        # The sums of one row have the shape of any others.
        first_row = root.filter(root.rows == root.rows[0])
        with np.errstate(all="ignore"):
            has_one = isinstance(target.fit(first_row), float)
    if not has_one or not form_of(target).statistics:
        raise ArgumentError(
            "monotone constrains one number: a regression of one output, a single raw score, or "
            f"the probability of the second of two classes. The target {part_name(target)} has no "
            "such number here."
        )


def _moved(leaf: Leaf, rows: View, value: float) -> Leaf:
    """The leaf of these rows that has another value."""
    if leaf.schema.classes:
        counts = (leaf.weight * (1 - value), leaf.weight * value)
        return Leaf.from_counts(dict(zip(leaf.schema.classes, counts, strict=True)), leaf.schema)
    return evolve(leaf, prediction=value, loss=total_loss(leaf.schema.target, value, rows))


def _with_leaves(listed: Sequence[Tree], leaves: Sequence[Leaf]) -> Tree:
    """The same tests, with a new leaf for each of the nodes, which are in preorder."""
    built: list[Tree] = []
    for node, leaf in zip(reversed(listed), reversed(leaves), strict=True):
        if isinstance(node, Split):
            children = [built.pop() for _ in node.children]
            built.append(Split(node.predicate, children, leaf, notes=node.notes))
        else:
            built.append(leaf)
    return built.pop()
