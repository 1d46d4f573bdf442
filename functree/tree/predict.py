"""Prediction. `rows` is any table that `dataset` takes, or a view.

A row whose value is unknown at a split goes down every branch in proportion to the training
weight, and the answers of its leaves are averaged. An empty branch answers as its parent.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from functree.common import TOLERANCE, Array, Floats, Ints
from functree.core.view import View
from functree.errors import DataError, PartError, call
from functree.reading.rows import check_width, read_rows
from functree.targets.numbers import Majority
from functree.tree.flat import Flat
from functree.tree.nodes import Leaf, Tree, check_tree
from functree.tree.walk import route

# What a node says of some rows: one answer for each, or a single one for them all.
Answer = Callable[[Flat, int, View], Floats]


def predict(tree: Tree, rows: Any) -> Array:
    """The label or the value of each row.

    >>> tree = ft.id3(ft.datasets.weather())
    >>> ft.predict(tree, [{"outlook": "rainy", "temperature": 70, "humidity": 80, "windy": True}])
    array(['no'], dtype=object)
    """
    flat = Flat.of(tree)
    if flat.predictions is None:
        return _average(flat, read_rows(rows, flat.schema), _values)[1]
    found, rest = _descend(flat, rows)
    predictions = flat.predictions.take(found, axis=0)
    if rest is None:
        return predictions
    target = flat.schema.target
    if isinstance(target, Majority):
        sole, mixed = _average(flat, rest, _proportions)
        mixed = flat.labels.take(target.decide(mixed))
    else:
        sole, mixed = _average(flat, rest, _values)
    mixed[sole >= 0] = flat.predictions[sole[sole >= 0]]
    predictions[found < 0] = mixed
    return predictions


def predict_proba(tree: Tree, rows: Any) -> Floats:
    """The class proportions of each row's leaf, `(rows, classes)`, in the order of `classes`.

    >>> tree = ft.cart(ft.dataset({"c": list("aaabb")}, [0, 0, 0, 1, 1]))
    >>> ft.predict_proba(tree, {"c": ["a", "z"]})
    array([[1. , 0. ],
           [0.6, 0.4]])
    """
    flat = Flat.of(tree)
    classes(tree)
    found, rest = _descend(flat, rows)
    proportions = flat.proportions.take(found, axis=0)
    if rest is not None:
        proportions[found < 0] = _average(flat, rest, _proportions)[1]
    return proportions


def classes(tree: Tree) -> Array:
    """The labels, in declared order, else sorted.

    >>> ft.classes(ft.id3(ft.datasets.weather()))
    array(['yes', 'no'], dtype=object)
    """
    check_tree(tree)
    if not tree.schema.classes:
        raise DataError("A regression tree has no classes and no probabilities; use predict.")
    return Flat.of(tree).labels.copy()


def leaf_index(tree: Tree, rows: Any) -> Ints:
    """The place in `leaves(tree)` of the leaf that each row, or the most of it, reaches.

    `route` gives all the fractions of a row that meets an unknown value.

    >>> data = ft.datasets.weather()
    >>> ft.leaf_index(ft.cart(data, max_depth=1), data)[:4]
    array([0, 0, 1, 0])
    """
    flat = Flat.of(tree)
    found, rest = _descend(flat, rows)
    if rest is not None:
        heaviest, most = np.zeros(len(rest), np.intp), np.zeros(len(rest))
        for at, places, part in _arrivals(flat, rest):
            more = part.weights > most[places] * (1 + TOLERANCE)
            heaviest[places[more]], most[places[more]] = at, part.weights[more]
        found[found < 0] = heaviest
    earlier: Ints = np.cumsum([isinstance(node, Leaf) for node in flat.nodes]) - 1
    return earlier.take(found)


def _descend(flat: Flat, rows: Any) -> tuple[Ints, View | None]:
    """Find by the arrays the leaf of each row that they can. The rest get -1, and make a view."""
    view = None
    if (
        type(rows) is np.ndarray
        and rows.ndim == 2
        and rows.dtype.kind in "iuf"
        and flat.takes_matrix
    ):
        if rows.shape[1] != len(flat.schema.features):
            check_width(rows.shape[1], flat.schema)
        matrix = np.asarray(rows, float)
    else:
        view = read_rows(rows, flat.schema)
        if flat.thresholds is None:
            return np.full(len(view), -1), view if len(view) else None
        matrix = np.array([view.numbers(name) for name in flat.thresholds.names]).T
    assert flat.thresholds is not None
    found = flat.thresholds.descend(matrix)
    if -1 not in found:
        return found, None
    return found, (view or read_rows(rows, flat.schema)).filter(found < 0)


def _arrivals(flat: Flat, view: View) -> Iterator[tuple[int, Ints, View]]:
    """Each leaf that rows reach, their places in the view, and how much of each arrives."""
    whole = View(view.store, view.schema, view.rows, np.ones(len(view)))
    for at, node, part in route(flat.nodes[0], whole):
        if isinstance(node, Leaf):
            yield at, view.rows.searchsorted(part.rows), part


def _average(flat: Flat, view: View, answer: Answer) -> tuple[Ints, Floats]:
    """Average each row's answers. Also give its leaf, if it reaches just one, or else -1."""
    sole, total = np.full(len(view), -1), np.empty(0)
    for at, places, part in _arrivals(flat, view):
        weighted = (answer(flat, at, part).T * part.weights).T
        if not len(total):
            total = np.zeros((len(view), *weighted.shape[1:]))
        total[places] += weighted
        sole[places[part.weights == 1]] = at
    return sole, total


def _proportions(flat: Flat, at: int, _: View) -> Floats:
    return flat.proportions[at : at + 1]


def _values(flat: Flat, at: int, view: View) -> Floats:
    said = flat.speakers[at].prediction
    if not callable(said):
        return np.array([said], float)
    values = np.asarray(call("leaf's model", said, view), float)
    if values.shape[:1] != (len(view),):
        raise PartError(f"The leaf's model {said!r} must give one prediction for each row.")
    return values
