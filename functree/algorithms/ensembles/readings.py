"""What is read from a forest and the data that it was grown on."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import frozen

from functree.algorithms.ensembles.bags import Bags, checksum
from functree.algorithms.ensembles.forests import Ballot, Forest, mean_proba, mean_value
from functree.core.common import Array, Bools, Floats, Ints
from functree.core.errors import ArgumentError, DataError, PartError, check_choice, warn
from functree.core.schema import Schema
from functree.core.view import View, check_view
from functree.reading.rows import read_rows
from functree.tree.flat import Flat
from functree.tree.model import Model
from functree.tree.predict import classes


@frozen(eq=False)
class OutOfBag(Model):
    """A forest in which a tree answers only for the training rows that it was not given."""

    forest: Forest
    schema: Schema
    unseen: tuple[Bools, ...]  # For each tree, by the row's number in the table.

    @classmethod
    def of(cls, forest: Any, data: View) -> OutOfBag:
        bags = _bags_of(forest, data)
        unseen = np.ones((len(forest.trees), data.rows[-1] + 1), bool)
        for number, mask in enumerate(unseen):
            mask[bags.sample(data, number).rows] = False
        return cls(forest, forest.schema, tuple(unseen))

    def answered(self, view: View) -> Bools:
        """Which rows some tree answers for. It warns of any others."""
        answered: Bools = np.logical_or.reduce(self.unseen)[view.rows]
        if not answered.all():
            warn(
                f"{(~answered).sum()} rows were given to every tree, so they have no answer out of "
                "bag. Grow more trees, or draw a smaller share of the rows."
            )
        return answered

    def ballots(self, view: View) -> list[Ballot]:
        masks = (unseen[view.rows] for unseen in self.unseen)
        pairs = zip(self.forest.trees, masks, strict=True)
        return [(tree, view.filter(mask), np.flatnonzero(mask)) for tree, mask in pairs]

    def predict(self, view: View) -> Array:
        if self.schema.classes:
            return Model.predict(self, view)
        return mean_value(self.schema, self.ballots(view), len(view))

    def predict_proba(self, view: View) -> Floats:
        return mean_proba(self.schema, self.ballots(view), len(view))


def _bags_of(forest: Forest, data: View) -> Bags:
    """A forest's bags, once it is sure that they were drawn from this data."""
    if not isinstance(forest, Forest):
        raise PartError(f"forest must be what ft.forest gives, not {type(forest).__name__}.")
    check_view("data", data)
    if forest.bags is None:
        raise ArgumentError(
            "This forest does not know which rows its trees were given: it was put together by "
            "hand, converted, or refitted to other rows."
        )
    if checksum(read_rows(data, forest.schema), forest.schema) != forest.bags.checksum:
        raise DataError(
            "data must be the view that the forest was grown on, with the same rows, order and "
            "weights. For other rows, use predict."
        )
    return forest.bags


def out_of_bag(forest: Forest, data: View, *, proba: bool = False) -> Array:
    """Predict each training row from the trees that were not given it, as `predict` would.

    `proba` gives what `predict_proba` would. A row that every tree was given gets NaN, or None for
    a label, with a warning.

    >>> data = ft.datasets.tan_customers()
    >>> predicted = ft.out_of_bag(ft.forest(data, size=25, compiled=False), data)
    >>> predicted.shape, bool(np.mean(predicted != data.y) < 0.5)
    ((20,), True)
    """
    check_choice("proba", proba, [True, False])
    model = OutOfBag.of(forest, data)
    answered = model.answered(data)
    if proba:
        classes(forest)  # Refuses a forest that has none.
        return model.predict_proba(data)
    predicted = model.predict(data)
    if answered.all() or not forest.schema.classes:
        return predicted
    return np.where(answered, predicted, np.array(None))


def row_weights(forest: Forest, data: View, rows: Any = None) -> Floats:
    """`(rows, training rows)`: the weight that a forest gives each training row, for each query.

    It is the training row's share of the query's leaf, averaged over the trees (Meinshausen, 2006).
    So each query's weights add up to 1, and a forest of means predicts `weights @ data.y`. Without
    `rows`, the queries are the training rows themselves, out of bag.

    >>> data = ft.dataset({"x": [1, 2, 8, 9]}, [0.0, 0.0, 5.0, 5.0])
    >>> model = ft.forest(data, size=3, share=1, compiled=False)
    >>> ft.ensemble.row_weights(model, data, {"x": [0, None]})
    array([[0.5 , 0.5 , 0.  , 0.  ],
           [0.25, 0.25, 0.25, 0.25]])
    """
    bags = _bags_of(forest, data)
    view = data if rows is None else read_rows(rows, forest.schema)
    ballots: list[Ballot] = [(tree, view, slice(None)) for tree in forest.trees]
    if rows is None:
        (model := OutOfBag.of(forest, data)).answered(data)
        ballots = model.ballots(data)
    weights = np.zeros((len(view), len(data)))
    for number, (tree, asked, places) in enumerate(ballots):
        _, filling = bags.halves(data, number)
        queries, members, shares = _neighbours(Flat.of(tree), asked, filling)
        cells = np.arange(len(view))[places][queries], data.rows.searchsorted(filling.rows)[members]
        np.add.at(weights, cells, shares)
    totals = weights.sum(axis=1, keepdims=True)
    weights /= np.where(totals, totals, np.nan)
    return weights


def _neighbours(flat: Flat, asked: View, filling: View) -> tuple[Ints, Ints, Floats]:
    """Each pair of a query and a training row that meet in a leaf, and the row's share of it."""
    _, members, homes, fractions = flat.arrivals(filling)
    order = homes.argsort(kind="stable")
    members, homes, masses = (
        members[order],
        homes[order],
        (filling.weights[members] * fractions)[order],
    )
    _, queries, first, shares = flat.arrivals(asked)
    first, last = first.copy(), first + 1
    # An empty leaf answers as an ancestor, whose rows lie in a run of the nodes in preorder.
    for at in np.flatnonzero(~np.isin(first, homes)):
        first[at] = flat.speakers[first[at]]
        last[at] = first[at] + flat.listed[first[at]].size
    starts = homes.searchsorted(first)
    counts = homes.searchsorted(last) - starts
    owners = np.arange(len(queries)).repeat(counts)
    found = np.arange(counts.sum()) + (starts - counts.cumsum() + counts)[owners]
    totals = np.bincount(owners, masses[found], len(queries))
    return queries[owners], members[found], shares[owners] * masses[found] / totals[owners]
