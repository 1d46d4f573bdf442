"""Giving a tree of Newton steps the loss's own values instead."""

from __future__ import annotations

import numpy as np

from functree.algorithms.ensembles.losses import Loss, leaf_step
from functree.algorithms.ensembles.quantiles import order_by_leaf
from functree.core.claims import inherits
from functree.core.common import Floats, Ints, read_only
from functree.core.errors import PartError, some
from functree.core.view import View
from functree.tree.arrays import TreeArrays
from functree.tree.arrivals import Arrivals


def has_leaf_values(loss: Loss) -> bool:
    """Whether a loss may replace the Newton steps."""
    return not inherits(loss, Loss, "leaf_value", "leaf_values")


def node_values(
    loss: Loss, tree: TreeArrays, reached: Ints | Arrivals, raw: Floats, view: View
) -> Floats:
    """A value for each node, in preorder.

    A leaf has the loss's value for its rows, and a split the mean of its leaves' by training
    weight. A leaf that no row reaches has NaN, which `with_predictions` reads as its parent's.

    - `reached`: each row's leaf, by its place in preorder, or the arrivals of divided rows.
    - `raw`, `view`: the scores and the rows that the tree was grown on.
    """
    if isinstance(reached, Arrivals) and reached.are_whole:
        reached = reached.nodes
    places = reached.nodes if isinstance(reached, Arrivals) else reached
    is_reached = np.bincount(places, minlength=len(tree.nodes)) > 0
    leaves = is_reached.nonzero()[0]
    numbers = (is_reached.cumsum() - 1).take(places)

    found = None
    if not isinstance(reached, Arrivals) and inherits(loss, Loss, "leaf_value"):
        found = _all_at_once(loss, raw, view, numbers, len(leaves))
    if found is None:
        arrivals = reached if isinstance(reached, Arrivals) else Arrivals.whole(reached)
        found = _one_by_one(loss, tree, arrivals, raw, view)

    values = _means_of_leaves(tree, leaves, found.reshape(len(leaves), -1))
    return values[:, 0] if values.shape[1] == 1 else values


def _all_at_once(loss: Loss, raw: Floats, view: View, leaves: Ints, count: int) -> Floats | None:
    values = loss.leaf_values(raw, view, read_only(leaves))
    if values is None:
        return None
    found = np.asarray(values)
    shape = (count, *raw.shape[1:])
    if found.dtype.kind not in "fiu" or found.shape != shape or not np.isfinite(found).all():
        raise PartError(
            f"The leaf_values of the loss {type(loss).__name__} must be None, or a finite number "
            f"for each leaf and score, shape {shape}, not {some([values])}."
        )
    return found


def _one_by_one(
    loss: Loss, tree: TreeArrays, arrivals: Arrivals, raw: Floats, view: View
) -> Floats:
    sizes = np.bincount(arrivals.nodes)
    order = order_by_leaf(arrivals.nodes, len(sizes))
    ends = sizes.cumsum()
    values = []
    for leaf in sizes.nonzero()[0].tolist():
        own = order[ends[leaf] - sizes[leaf] : ends[leaf]]
        at = arrivals.rows.take(own)
        weights = view.weights.take(at) * arrivals.shares.take(own)
        rows = View(view.store, view.schema, view.rows.take(at), weights, context=view.context)
        value = leaf_step(loss, read_only(raw.take(at, axis=0)), rows)
        values.append(np.ravel(tree.leaf(leaf).prediction if value is None else value))
    return np.array(values, float)


def _means_of_leaves(tree: TreeArrays, leaves: Ints, values: Floats) -> Floats:
    """`(nodes, scores)`: each node's weighted mean of the values of these leaves."""
    weights = tree.weights.take(leaves)[:, None]
    terms = np.zeros((len(tree.nodes), 1 + values.shape[1]))
    terms[leaves, :1] = weights
    terms[leaves, 1:] = weights * values
    sums = tree.add_upwards(terms)
    with np.errstate(invalid="ignore"):
        means = sums[:, 1:] / sums[:, :1]
    means[leaves] = values
    return means
