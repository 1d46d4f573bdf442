"""Prediction, by a tree or any other model. `rows` is any table that `dataset` takes, or a view.

A row whose value is unknown at a split goes down every branch in proportion to the training
weight, and the answers of its leaves are averaged. An empty branch answers as its parent.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from functree.core.arrays import label_array
from functree.core.common import TOLERANCE, Array, Floats, Ints, add_last, holds
from functree.core.errors import DataError, PartError, call, check_callable, part_name, some
from functree.core.protocols import Target
from functree.core.routing import members
from functree.core.target_form import form_of
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.targets.survival import medians_of_blends
from functree.tree.arrays import TreeArrays, as_numbers
from functree.tree.arrivals import Arrivals, Block
from functree.tree.model import (
    AnyModel,
    Model,
    check_model,
    decided,
    read_once,
    weighted_trees,
)
from functree.tree.nodes import Leaf, Tree
from functree.tree.send import grids_for, send_blocks, send_grid
from functree.tree.structure import runs


def predict(tree: AnyModel, rows: Any) -> Array:
    """The label or the value of each row; `(rows, outputs)` if there are several.

    - `tree`: a tree, or any other model.
    - `rows`: any table that `dataset` takes, or a view.

    >>> tree = ft.id3(ft.datasets.weather())
    >>> ft.predict(tree, [{"outlook": "rainy", "temperature": 70, "humidity": 80, "windy": True}])
    array(['no'], dtype=object)
    """
    check_model(tree)
    if isinstance(tree, Model):
        view = read_once(rows, tree.schema)
        said = np.asarray(call("model's", tree.predict, view))
        if said.shape[:1] != (len(view),):
            raise PartError(f"{part_name(tree.predict)} must give one prediction for each row.")
        return said
    arrays = TreeArrays.of(tree)
    if arrays.holds_models:
        rows = read_rows(rows, arrays.schema)
    return answers_of(arrays, send_blocks(arrays, rows), rows)


def answers_of(arrays: TreeArrays, blocks: Iterable[Block], rows: Any) -> Array:
    """What a tree predicts for rows that were sent. If it holds models, `rows` is their view."""
    if arrays.schema.classes:
        return arrays.labels.take(_joined([_codes(arrays, each) for _, each in blocks]))
    if arrays.numbers is not None:
        return _joined([each.average(arrays.answers) for _, each in blocks])
    if arrays.holds_models:
        return _joined([_from_models(arrays, each, rows, block) for block, each in blocks])
    return _joined([_blended(arrays, each) for _, each in blocks])


def proportions_of(arrays: TreeArrays, blocks: Iterable[Block]) -> Floats:
    """A tree's class proportions for rows that were sent."""
    return _joined([each.average(arrays.proportions) for _, each in blocks])


def _joined(by_block: list[Array]) -> Array:
    return by_block[0] if len(by_block) == 1 else np.concatenate(by_block)


def _codes(arrays: TreeArrays, arrivals: Arrivals) -> Ints:
    """A row in one leaf takes that leaf's class. Any other is decided by its mean proportions."""
    if arrivals.are_whole:
        return arrays.codes.take(arrivals.nodes)
    codes = np.array(decided(arrays.schema, arrivals.average(arrays.proportions)))
    whole = arrivals.shares == 1
    codes[arrivals.rows[whole]] = arrays.codes.take(arrivals.nodes[whole])
    return codes


def _from_models(arrays: TreeArrays, arrivals: Arrivals, view: View, block: slice) -> Floats:
    found = members(arrivals.nodes, len(arrays.nodes))
    answers = []
    for at, places in found.items():
        said = arrays.leaf(at).prediction
        rows = view.rows[block].take(arrivals.rows[places])
        part = View(view.store, view.schema, rows, arrivals.shares[places])
        values = call("leaf's model", said, part) if callable(said) else [said] * len(part)
        if np.shape(values)[:1] != (len(part),):
            raise PartError(f"The leaf's model {said!r} must give one prediction for each row.")
        answers.append(np.asarray(values, float))
    if not answers:
        return np.empty(0)
    return arrivals.add_up(np.concatenate(answers)[np.concatenate([*found.values()]).argsort()])


def _blended(arrays: TreeArrays, arrivals: Arrivals) -> Array:
    """Values that are not numbers: the target makes one of those that a divided row reaches."""
    target = arrays.schema.target
    starts = arrivals.starts
    answers = arrays.answers.take(arrivals.nodes[starts[:-1]], axis=0)
    counts = np.diff(starts)
    divided = np.flatnonzero(counts > 1)
    if form_of(target).answers == "medians" and len(divided):
        entries = runs(starts[divided], counts[divided])
        reached, which = np.unique(arrivals.nodes[entries], return_inverse=True)
        said = [arrays.leaf(at).prediction for at in reached.tolist()]
        rows = np.arange(len(divided)).repeat(counts[divided])
        shares = arrivals.shares[entries]
        answers[divided] = medians_of_blends(said, rows, which, shares, len(divided))
        return answers
    for row in divided.tolist():
        own = slice(starts[row], starts[row + 1])
        said = [arrays.leaf(at).prediction for at in arrivals.nodes[own].tolist()]
        answers[row] = blend(target, said, arrivals.shares[own])
    return answers


def blend(target: Target, said: Sequence[Any], weights: Sequence[float] | Floats) -> Any:
    """The answer for a row that reaches leaves with these values, in proportion to the weights."""
    shares = np.divide(weights, np.sum(weights)).tolist()
    return target.answer(call("target's", target.blend, list(said), shares))


def predict_proba(tree: AnyModel, rows: Any) -> Floats:
    """The class proportions of each row's leaf, `(rows, classes)`, in the order of `classes`.

    - `tree`: a tree, or any other model, with classes.
    - `rows`: any table that `dataset` takes, or a view.

    >>> tree = ft.cart(ft.dataset({"c": list("aaabb")}, [0, 0, 0, 1, 1]))
    >>> ft.predict_proba(tree, {"c": ["a", "z"]})
    array([[1. , 0. ],
           [0.6, 0.4]])
    """
    _check_classes(tree)
    if isinstance(tree, Model):
        view = read_once(rows, tree.schema)
        said = np.asarray(call("model's", tree.predict_proba, view), float)
        shape = len(view), len(tree.schema.classes)
        if said.shape != shape or not _are_probabilities(said):
            raise PartError(
                f"{part_name(tree.predict_proba)} must give probabilities of shape {shape} "
                f"whose rows add up to 1, but gave {some(map(float, said.flat), 4)} of shape "
                f"{said.shape}."
            )
        return said
    arrays = TreeArrays.of(tree)
    return proportions_of(arrays, send_blocks(arrays, rows))


def _are_probabilities(said: Floats) -> bool:
    return holds(said >= 0) and holds(abs(add_last(said) - 1) <= 1e-5)


def apply(tree: AnyModel, rows: Any, f: Callable[[Leaf], ArrayLike]) -> Floats:
    """`f(leaf)`, a number or an array, for each row's leaf, averaged over the row's fractions.

    For an empty leaf, `f` gets the leaf of its nearest ancestor that is not empty. Over a model's
    trees the results are added by their `weights`, so a forest gives their mean.

    - `tree`: a tree, or a model that is made of trees.
    - `rows`: any table that `dataset` takes, or a view.
    - `f`: a function of a `Leaf`.

    >>> tree = ft.cart(ft.dataset({"x": [1, 2, 3, 4]}, list("abbb")))
    >>> ft.apply(tree, {"x": [1, 4, None]}, lambda leaf: leaf.weight)
    array([1. , 3. , 2.5])
    """
    check_callable("f", f)
    check_model(tree)
    if isinstance(tree, Model):
        weighted = weighted_trees(tree)
        forms = [TreeArrays.of(each) for each, _ in weighted]
        view = read_once(rows, tree.schema)
        total: Any = 0
        for (_, weight), arrays, grid in zip(weighted, forms, grids_for(forms, view), strict=True):
            total = total + weight * _applied(arrays, send_grid(arrays, grid, view), f)
        return total  # type: ignore[no-any-return]
    arrays = TreeArrays.of(tree)
    return _applied(arrays, send_blocks(arrays, rows), f)


def _applied(arrays: TreeArrays, blocks: Iterable[Block], f: Callable[[Leaf], ArrayLike]) -> Floats:
    """`f` is called once for each leaf that some row reaches."""
    is_new = np.ones(len(arrays.nodes), bool)
    by_node = None
    results = []
    for _, arrivals in blocks:
        new = np.unique(arrivals.nodes[is_new.take(arrivals.nodes)])
        is_new[new] = False
        if len(new) or by_node is None:
            said = [call("function", f, arrays.leaf(at)) for at in new.tolist() or [0]]
            values = as_numbers([x.item() if isinstance(x, np.bool_) else x for x in said])
            if values is None or (by_node is not None and values.shape[1:] != by_node.shape[1:]):
                raise PartError(
                    f"{part_name(f)} must give a number for each leaf, or arrays of one shape, but "
                    f"gave {some(said, 3)}."
                )
            if by_node is None:
                by_node = np.empty((len(is_new), *values.shape[1:]))
            by_node[new] = values
        results.append(arrivals.average(by_node))
    return _joined(results)


def classes(tree: AnyModel) -> Array:
    """The labels of `tree`, or of any model: in declared order, or else sorted.

    >>> ft.classes(ft.id3(ft.datasets.weather()))
    array(['yes', 'no'], dtype=object)
    """
    _check_classes(tree)
    return label_array(tree.schema.classes)


def _check_classes(tree: AnyModel) -> None:
    check_model(tree)
    if not tree.schema.classes:
        task = tree.schema.task
        raise DataError(f"This {task} tree has no classes and no probabilities; use predict.")


def leaf_index(tree: Tree, rows: Any) -> Ints:
    """The place in `leaves(tree)` of the leaf that each row, or the most of it, reaches.

    `route` gives all the fractions of a row that meets an unknown value.

    - `tree`: a single tree.
    - `rows`: any table that `dataset` takes, or a view.

    >>> data = ft.datasets.weather()
    >>> ft.leaf_index(ft.cart(data, max_depth=1), data)[:4]
    array([0, 0, 1, 0])
    """
    arrays = TreeArrays.of(tree)
    found = _joined([_heaviest(each) for _, each in send_blocks(arrays, rows)])
    earlier: Ints = arrays.is_leaf.cumsum() - 1
    return earlier.take(found)


def _heaviest(arrivals: Arrivals) -> Ints:
    """The first of the nodes that the most of each row reaches."""
    size, owners, nodes, shares = arrivals
    if arrivals.are_whole:
        return nodes
    most = np.maximum.reduceat(shares, arrivals.starts[:-1])
    heaviest = np.flatnonzero(shares * (1 + TOLERANCE) >= most.take(owners))
    return nodes[heaviest[owners[heaviest].searchsorted(np.arange(size))]]
