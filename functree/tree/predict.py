"""Prediction, by a tree or any other model. `rows` is any table that `dataset` takes, or a view.

A row whose value is unknown at a split goes down every branch in proportion to the training
weight, and the answers of its leaves are averaged. An empty branch answers as its parent.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from functree.core.arrays import label_array
from functree.core.common import TOLERANCE, Array, Floats, Ints
from functree.core.errors import DataError, PartError, call, check_callable, part_name, some
from functree.core.protocols import Target
from functree.core.routing import members
from functree.core.target_form import form_of
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.targets.survival import medians_of_blends
from functree.tree.arrays import TreeArrays, as_numbers
from functree.tree.arrivals import Arrivals
from functree.tree.model import (
    AnyModel,
    Model,
    check_model,
    decided,
    read_once,
    weighted_trees,
)
from functree.tree.nodes import Leaf, Tree
from functree.tree.send import send, send_each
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
    return _answers(arrays, send(arrays, rows), rows)


def predict_each(trees: Sequence[Tree], view: View) -> Iterator[Array]:
    """`predict` for each tree of an ensemble, with the rows read only once."""
    forms = [TreeArrays.of(tree) for tree in trees]
    for arrays, arrivals in zip(forms, send_each(forms, view), strict=True):
        yield _answers(arrays, arrivals, view)


def predict_proba_each(trees: Sequence[Tree], view: View) -> Iterator[Floats]:
    """`predict_proba` for each tree of an ensemble, with the rows read only once."""
    forms = [TreeArrays.of(tree) for tree in trees]
    for tree, arrays, arrivals in zip(trees, forms, send_each(forms, view), strict=True):
        if not arrays.schema.classes:
            _check_classes(tree)
        yield arrivals.average(arrays.proportions)


def _answers(arrays: TreeArrays, arrivals: Arrivals, rows: Any) -> Array:
    """What a tree predicts for rows that have arrived. If it holds models, `rows` is their view."""
    if arrays.schema.classes:
        return arrays.labels.take(_codes(arrays, arrivals))
    if arrays.numbers is not None:
        return arrivals.average(arrays.answers)
    if arrays.holds_models:
        return _from_models(arrays, arrivals, rows)
    return _blended(arrays, arrivals)


def _codes(arrays: TreeArrays, arrivals: Arrivals) -> Ints:
    """A row in one leaf takes that leaf's class. Any other is decided by its mean proportions."""
    if arrivals.are_whole:
        return arrays.codes.take(arrivals.nodes)
    codes = np.array(decided(arrays.schema, arrivals.average(arrays.proportions)))
    whole = arrivals.shares == 1
    codes[arrivals.rows[whole]] = arrays.codes.take(arrivals.nodes[whole])
    return codes


def _from_models(arrays: TreeArrays, arrivals: Arrivals, view: View) -> Floats:
    found = members(arrivals.nodes, len(arrays.nodes))
    answers = []
    for at, places in found.items():
        said = arrays.leaf(at).prediction
        rows = view.rows.take(arrivals.rows[places])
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
        if said.shape != shape or (said < 0).any() or not np.allclose(said.sum(axis=1), 1):
            raise PartError(
                f"{part_name(tree.predict_proba)} must give probabilities of shape {shape} "
                f"whose rows add up to 1, but gave {some(map(float, said.flat), 4)} of shape "
                f"{said.shape}."
            )
        return said
    arrays = TreeArrays.of(tree)
    return send(arrays, rows).average(arrays.proportions)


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
        sent = send_each(forms, read_once(rows, tree.schema))
        total: Any = 0
        for (_, weight), arrays, arrivals in zip(weighted, forms, sent, strict=True):
            total = total + weight * _applied(arrays, arrivals, f)
        return total  # type: ignore[no-any-return]
    arrays = TreeArrays.of(tree)
    return _applied(arrays, send(arrays, rows), f)


def _applied(arrays: TreeArrays, arrivals: Arrivals, f: Callable[[Leaf], ArrayLike]) -> Floats:
    reached, places = np.unique(arrivals.nodes, return_inverse=True)
    said = [call("function", f, arrays.leaf(at)) for at in reached.tolist() or [0]]
    if (values := as_numbers([x.item() if isinstance(x, np.bool_) else x for x in said])) is None:
        raise PartError(
            f"{part_name(f)} must give a number for each leaf, or arrays of one shape, but gave "
            f"{some(said, 3)}."
        )
    return arrivals.add_up(values.take(places, axis=0))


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
    size, owners, found, shares = arrivals = send(arrays, rows)
    if not arrivals.are_whole:
        most = np.maximum.reduceat(shares, arrivals.starts[:-1])
        heaviest = np.flatnonzero(shares * (1 + TOLERANCE) >= most.take(owners))
        found = found[heaviest[owners[heaviest].searchsorted(np.arange(size))]]
    earlier: Ints = arrays.is_leaf.cumsum() - 1
    return earlier.take(found)
