"""What each node of a tree would lose, as a leaf, on held-out rows."""

from collections.abc import Iterator

import numpy as np

from functree.core.common import Floats, Ints, add_by_bin
from functree.core.target_form import form_of
from functree.core.view import View
from functree.reading.rows import read_labelled
from functree.targets.classes import Majority
from functree.tree.arrays import TreeArrays
from functree.tree.nodes import Tree
from functree.tree.send import send_blocks
from functree.tree.walk import route


def held_out_losses(tree: Tree, view: View, unit: float = 1.0) -> Floats:
    """`(2, nodes)`: the weighted sums of each node's losses, in this unit, and of their squares."""
    view = read_labelled("the validation view", view, tree.schema)
    sums = np.zeros((2, tree.size))
    if _has_plain_loss(tree):
        for places, weights, losses in _visits(TreeArrays.of(tree), view):
            losses = losses / unit
            sums[0] += add_by_bin(places, weights * losses, tree.size)
            sums[1] += add_by_bin(places, weights * losses * losses, tree.size)
        return sums
    for at, node, rows in route(tree, view):
        losses = tree.schema.target.losses(node.prediction, rows) / unit
        weighted = rows.weights * losses
        sums[0, at] = weighted.sum()
        sums[1, at] = np.einsum("i,i", weighted, losses)
    return sums


def _has_plain_loss(tree: Tree) -> bool:
    """Whether the target counts errors, or squares the errors of its leaves' numbers."""
    target = tree.schema.target
    form = form_of(target)
    if not (tree.schema.features and form.leaves_from_sums):
        return False
    if isinstance(target, Majority):
        return form.leaves == "heaviest" and form.loss == "errors" and not target.redecides
    is_squared = target.task == "regression" and form.loss == "squared"
    return is_squared and TreeArrays.of(tree).numbers is not None


def _visits(arrays: TreeArrays, view: View) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Each visit of a row to a node: the node's place, the weight that arrives, and the loss."""
    for block, visits in send_blocks(arrays, view, inner=True):
        rows = block.start + visits.rows
        if arrays.schema.classes:
            losses = 1.0 * (arrays.codes[visits.nodes] != view.class_codes[rows])
        else:
            assert arrays.numbers is not None
            errors = view.y[rows] - arrays.numbers[visits.nodes]
            losses = (errors**2).reshape(len(errors), -1).sum(axis=1)
        yield visits.nodes, visits.shares * view.weights[rows], losses
