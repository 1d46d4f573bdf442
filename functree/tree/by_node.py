"""Numbers for every node at once: sums over each node's rows, and new predictions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from functree.core.common import Floats
from functree.core.errors import ArgumentError, some
from functree.core.view import View, check_view
from functree.tree.arrays import TreeArrays, as_numbers, as_values
from functree.tree.arrivals import Piece
from functree.tree.monotone import in_order
from functree.tree.nodes import Tree
from functree.tree.send import send_blocks


def node_sums(tree: Tree, view: View, values: ArrayLike) -> Floats:
    """For each node, the sum of weight x value over the rows that reach it: `(nodes, ...)`.

    The nodes are in preorder, as `ft.nodes` lists them. A row that meets an unknown value counts in
    every branch, in the fractions in which `predict` sends it. A node that no row reaches has 0.

    - `tree`: any tree.
    - `view`: the rows and their weights. They need not be those that the tree was grown on.
    - `values`: a number, or an array of numbers, for each row of the view.

    >>> data = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 2.0, 10.0, 12.0])
    >>> tree = ft.cart(data, max_depth=1)
    >>> ft.node_sums(tree, data, data.y), ft.node_sums(tree, data, np.ones(4))
    (array([24.,  2., 22.]), array([4., 2., 2.]))
    """
    arrays = TreeArrays.of(tree)
    if not isinstance(view, View):
        check_view("view", view)
    numbers = np.asarray(values)
    if numbers.dtype.kind not in "biuf" or numbers.shape[:1] != (len(view),):
        raise ArgumentError(
            f"values must have numbers for each of the view's {len(view)} rows, but it has the "
            f"shape {numbers.shape} and holds {some(numbers.flat, 3)}."
        )
    view.store.check_order(view.rows, {"values": values})
    blocks = send_blocks(arrays, view)
    pieces = ((rows.start + each.rows, each.nodes, each.shares) for rows, each in blocks)
    return sums_by_node(arrays, pieces, view.weights, numbers)


def sums_by_node(
    arrays: TreeArrays, pieces: Iterable[Piece], weights: Floats, values: Floats
) -> Floats:
    """`node_sums` for rows that have been sent."""
    by_leaf = np.zeros((len(arrays.nodes), *values.shape[1:]))
    for rows, nodes, shares in pieces:
        masses = weights.take(rows) * shares
        for output in np.ndindex(values.shape[1:]):
            np.add.at(by_leaf[:, *output], nodes, masses * values[:, *output][rows])
    return arrays.add_upwards(by_leaf)


def counts_by_node(arrays: TreeArrays, pieces: Iterable[Piece], view: View) -> Floats:
    """`(nodes, classes)`: the weight by class of a view's rows, which have been sent."""
    width = len(view.schema.classes)
    by_leaf = np.zeros(len(arrays.nodes) * width)
    for rows, nodes, shares in pieces:
        cells = nodes * width + view.class_codes.take(rows)
        np.add.at(by_leaf, cells, view.weights.take(rows) * shares)
    return arrays.add_upwards(by_leaf.reshape(-1, width))


def with_predictions(tree: Tree, predictions: Any) -> Tree:
    """The same tests, with a new prediction for each node.

    Only the predictions change. Weights, losses and class counts stay, and so does `predict_proba`.
    To renew those too, use `refit`. A node of no training weight still answers as its parent.
    A tree that was grown under `monotone=` stays monotone: numbers out of order are clipped.

    - `tree`: any tree.
    - `predictions`: one for each node, in preorder, as `ft.nodes` lists them. They are labels for a
      tree with classes; otherwise numbers, rows of numbers, or whatever its target's leaves hold.
      A node that is given NaN or None takes its parent's prediction.

    >>> data = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 2.0, 10.0, 12.0])
    >>> tree = ft.cart(data, max_depth=1)
    >>> squares = ft.node_sums(tree, data, data.y**2) / ft.node_sums(tree, data, np.ones(4))
    >>> ft.predict(ft.with_predictions(tree, squares), {"x": [1, 4]})
    array([  2., 122.])
    """
    arrays = TreeArrays.of(tree)
    said = _one_for_each_node(predictions, tree.size)
    numbers = None if tree.schema.classes else _numbers(said)
    if numbers is None:
        said = list(said.tolist() if isinstance(said, np.ndarray) else said)
        given = np.array([not _is_blank(each) for each in said])
    else:
        given = np.count_nonzero(np.isnan(numbers.reshape(tree.size, -1)), axis=1) == 0
    if not given[0]:
        raise ArgumentError("The root has no parent, so its prediction cannot be NaN or None.")
    sources = arrays.nearest(given)
    if tree.schema.monotone and not tree.schema.classes:
        numbers = in_order(tree, None if numbers is None else numbers[sources])
        sources = np.arange(tree.size)

    if numbers is not None and arrays.predictions is not None:
        return evolve(arrays, predictions=numbers[sources]).tree()
    if numbers is not None:
        said = as_values(numbers)
    said = [said[at] for at in sources.tolist()]
    if tree.schema.classes:
        said = _own_labels(said, tree.schema.classes)
    leaves = [evolve(leaf, prediction=new) for leaf, new in zip(arrays.leaves, said, strict=True)]
    return evolve(
        arrays, own_leaves=tuple(leaves), counts=None, predictions=None, losses=None
    ).tree()


def _one_for_each_node(predictions: Any, size: int) -> Any:
    if hasattr(predictions, "__array__"):
        predictions = np.asarray(predictions)
        count = len(predictions) if predictions.ndim else None
    else:
        count = len(predictions) if isinstance(predictions, list | tuple | range) else None
    if count != size:
        found = f"it is {some([predictions])}" if count is None else f"it has {count}"
        raise ArgumentError(
            f"predictions must list one for each of the tree's {size} nodes, splits included, "
            f"but {found}."
        )
    return predictions


def _numbers(said: Any) -> Floats | None:
    """The predictions as floats, if they are numbers or rows of numbers."""
    if isinstance(said, np.ndarray) and said.dtype.kind in "biuf":
        numbers: Floats | None = said.astype(float)
    else:
        numbers = as_numbers([said[0] if each is None else each for each in said])
        if numbers is not None:
            numbers[[each is None for each in said]] = np.nan
    if numbers is not None and (numbers.ndim > 2 or not numbers.size):
        raise ArgumentError(
            f"A node predicts a number or a row of numbers, but predictions has the shape "
            f"{numbers.shape}."
        )
    return numbers


def _is_blank(prediction: Any) -> bool:
    return prediction is None or (isinstance(prediction, float) and prediction != prediction)


def _own_labels(said: list[Any], classes: tuple[Any, ...]) -> list[Any]:
    """The tree's own class for each label, which may be an equal value of another type."""
    if stray := [each for each in said if isinstance(each, list | np.ndarray)]:
        raise ArgumentError(f"A tree with classes predicts labels, not {some(stray, 1)}.")
    if stray := [each for each in said if each not in classes]:
        raise ArgumentError(
            f"predictions has {some(stray, 3)}, but the classes are {some(classes)}."
        )
    return [classes[classes.index(each)] for each in said]
