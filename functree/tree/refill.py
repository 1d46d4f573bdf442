"""`refit` on the array form, for the targets whose leaves follow from sums."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import evolve

from functree.core.common import Floats, add_by_bin
from functree.core.target_form import form_of
from functree.core.view import View
from functree.targets.classes import Majority
from functree.targets.numbers import Summed
from functree.tree.arrays import TreeArrays, held_by
from functree.tree.arrivals import Piece
from functree.tree.by_node import counts_by_node, sums_by_node
from functree.tree.nodes import Tree
from functree.tree.send import send_afresh
from functree.tree.structure import shares_by_weight


def can_refill(tree: Tree, view: View) -> bool:
    """Whether the rows are compiled, and sums are all that their target needs."""
    target = view.schema.target
    return bool(
        view.context.engine
        and form_of(target).all_from_sums
        and (isinstance(target, Majority) or target.task == "regression")
        and view.schema.features == tree.schema.features
    )


def refill(tree: Tree, view: View) -> Tree:
    """The same tests, with every node summarised on these rows. No node is built."""
    arrays = TreeArrays.of(tree)
    pieces = send_afresh(arrays, view)
    target = view.schema.target
    if isinstance(target, Majority):
        summaries = counts_by_node(arrays, pieces, view)
        weights = summaries.sum(axis=1)
    elif isinstance(target, Summed):
        by_row = np.column_stack([view.weights, view.statistics])
        sums = sums_by_node(arrays, pieces, np.ones(len(view)), by_row)
        weights = sums[:, 0]
        summaries = sums[:, 1:]
    else:
        summaries = _moments(arrays, view, *_at_leaves(len(arrays.nodes), pieces, view))
        weights = summaries[:, 0]

    nodes = arrays.nodes.copy()
    nodes["weight"] = weights.take(nodes["place"])
    nodes["share"] = shares_by_weight(nodes)
    held: dict[str, Any] = dict.fromkeys(["own_leaves", "counts", "predictions", "losses"])
    held |= held_by(view.schema, summaries.take(arrays.nearest(weights > 0), axis=0))
    return evolve(arrays, nodes=nodes, schema=view.schema, compiled=True, **held).tree()


def _at_leaves(size: int, pieces: Iterable[Piece], view: View) -> tuple[Floats, Floats, Floats]:
    """Each leaf's weight, loss and means `(nodes, outputs)`. A split has zeros.

    A second pass adds the mean residual to the mean, so equal values stay exact.
    """
    outcomes = view.y.reshape(len(view), -1)
    weights, losses = np.zeros((2, size))
    sums, residuals, means = np.zeros((3, outcomes.shape[1], size))
    for rows, nodes, shares in pieces:
        masses = view.weights.take(rows) * shares
        np.add.at(weights, nodes, masses)
        totals = _or_one(weights.take(nodes))
        for output, column in enumerate(outcomes.T):
            y = column[rows]
            np.add.at(sums[output], nodes, masses * y)
            rough = sums[output].take(nodes) / totals
            np.add.at(residuals[output], nodes, masses * (y - rough))
            means[output, nodes] = rough + residuals[output].take(nodes) / totals
        np.add.at(losses, nodes, _losses(view, outcomes[rows], masses, means.T[nodes]))
    return weights, losses, means.T


def _moments(
    arrays: TreeArrays, view: View, own_weights: Floats, own_losses: Floats, own_means: Floats
) -> Floats:
    """Each node's weight, loss and means, from those of the leaves.

    A node's loss is that within its children, plus that of their means about its own. It divides in
    that way for squared error, and for Poisson deviance too.
    """
    size = len(own_weights)
    parents = arrays.parents
    weights = arrays.add_upwards(own_weights)
    totals = _or_one(weights)
    means = np.empty(own_means.shape)
    for output, own in enumerate(own_means.T):
        rough = arrays.add_upwards(own_weights * own) / totals
        # A leaf's residual at a node is its own, plus the steps from there up to the node.
        steps = add_by_bin(parents, weights * (rough - rough.take(parents)), size)
        residuals = arrays.add_upwards(own_weights * (own - rough) + steps)
        means[:, output] = rough + residuals / totals

    filled = np.flatnonzero(weights)
    between = _losses(view, means[filled], weights[filled], means[parents[filled]])
    losses = arrays.add_upwards(own_losses + add_by_bin(parents[filled], between, size))
    return np.column_stack([weights, losses, means])


def _losses(view: View, outcomes: Floats, masses: Floats, means: Floats) -> Floats:
    """The weighted losses of some outcomes, each under its own mean. Both are `(rows, outputs)`."""
    shape = len(masses), *view.y.shape[1:]
    store = evolve(view.store, outcomes=outcomes.reshape(shape))
    rows = View(store, view.schema, np.arange(len(masses)), masses)
    return masses * view.schema.target.losses(means.reshape(shape), rows)


def _or_one(weights: Floats) -> Floats:
    return np.where(weights > 0, weights, 1.0)
