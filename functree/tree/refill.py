"""`refit` on the array form, for the targets whose leaves follow from sums."""

from typing import Any

import numpy as np
from attrs import evolve

from functree.core.common import Floats, Ints, add_by_bin
from functree.core.target_form import form_of
from functree.core.view import View
from functree.targets.classes import Majority
from functree.targets.numbers import Summed
from functree.tree.arrays import TreeArrays, held_by
from functree.tree.arrivals import Arrivals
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
    arrivals = send_afresh(arrays, view)
    target = view.schema.target
    weights = sums_by_node(arrays, arrivals, view.weights, np.ones(len(view)))
    if isinstance(target, Majority):
        summaries = counts_by_node(arrays, arrivals, view)
    elif isinstance(target, Summed):
        summaries = sums_by_node(arrays, arrivals, np.ones(len(view)), view.statistics)
    else:
        means = _means(arrays, arrivals, view, weights)
        losses = _losses(arrays, arrivals, view, weights, means)
        summaries = np.column_stack([weights, losses, means])

    nodes = arrays.nodes.copy()
    nodes["weight"] = weights.take(nodes["place"])
    nodes["share"] = shares_by_weight(nodes)
    held: dict[str, Any] = dict.fromkeys(["own_leaves", "counts", "predictions", "losses"])
    held |= held_by(view.schema, summaries.take(arrays.nearest(weights > 0), axis=0))
    return evolve(arrays, nodes=nodes, schema=view.schema, compiled=True, **held).tree()


def _means(arrays: TreeArrays, arrivals: Arrivals, view: View, weights: Floats) -> Floats:
    """Each node's mean. A second pass adds the mean residual, so equal values stay exact."""
    size = len(weights)
    masses = view.weights.take(arrivals.rows) * arrivals.shares
    totals = np.where(weights > 0, weights, 1.0)
    outcomes = view.y.reshape(len(view), -1)
    means = np.empty((size, outcomes.shape[1]))
    for output, column in enumerate(outcomes.T):
        y = column.take(arrivals.rows)
        rough = arrays.add_upwards(add_by_bin(arrivals.nodes, masses * y, size)) / totals
        # A row's residual at a node is that at its leaf, plus the steps from there up to the node.
        at_leaves = add_by_bin(arrivals.nodes, masses * (y - rough.take(arrivals.nodes)), size)
        steps = weights * (rough - rough.take(arrays.parents))
        residuals = arrays.add_upwards(at_leaves + add_by_bin(arrays.parents, steps, size))
        means[:, output] = rough + residuals / totals
    return means.reshape(size, *view.y.shape[1:])


def _losses(
    arrays: TreeArrays, arrivals: Arrivals, view: View, weights: Floats, means: Floats
) -> Floats:
    """Each node's loss: that within its children, plus that of their means about its own.

    The loss divides in that way for squared error, and for Poisson deviance too.
    """

    def add_losses(nodes: Ints, outcomes: Floats, masses: Floats) -> Floats:
        rows = View(
            evolve(view.store, outcomes=outcomes), view.schema, np.arange(len(nodes)), masses
        )
        losses = view.schema.target.losses(means.take(nodes, axis=0), rows)
        return add_by_bin(nodes, masses * losses, len(weights))

    masses = view.weights.take(arrivals.rows) * arrivals.shares
    within = add_losses(arrivals.nodes, view.y.take(arrivals.rows, axis=0), masses)
    filled = np.flatnonzero(weights)
    between = add_losses(arrays.parents[filled], means[filled], weights[filled])
    return arrays.add_upwards(within + between)
