"""What is read from a forest and the data that it was grown on."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.algorithms.ensembles.bags import Bags, KeptBags, checksum, weights_in
from functree.algorithms.ensembles.forests import Forest, mean_value
from functree.core.common import Array, Bools, Floats
from functree.core.counts import refuse_counts
from functree.core.errors import ArgumentError, DataError, PartError, check_choice, warn
from functree.core.schema import Schema
from functree.core.view import View, check_view
from functree.reading.rows import read_rows
from functree.tree.committee import Committee, mean_by_row
from functree.tree.model import Model
from functree.tree.nodes import Leaf
from functree.tree.predict import apply, classes


@frozen(eq=False)
class OutOfBag(Model):
    """A forest in which a tree answers only for the training rows that it was not given."""

    forest: Forest
    schema: Schema
    unseen: Bools  # For each tree, by the row's number in the table.

    @classmethod
    def of(cls, forest: Any, data: View) -> OutOfBag:
        bags = bags_of(forest, data)
        refuse_counts(data)
        unseen = np.ones((len(forest.trees), data.rows[-1] + 1), bool)
        for mask, rows in zip(unseen, bags.seen(data), strict=True):
            mask[rows] = False
        return cls(forest, forest.schema, unseen)

    def answered(self, view: View) -> Bools:
        """Which rows some tree answers for. It warns of any others."""
        answered: Bools = np.logical_or.reduce(self.unseen)[view.rows]
        if not answered.all():
            warn(
                f"{(~answered).sum()} rows were given to every tree, so they have no answer out of "
                "bag. Grow more trees, or draw a smaller share of the rows."
            )
        return answered

    def asked(self, view: View) -> Bools:
        """`(trees, rows)`: which of these rows each tree was not given."""
        return self.unseen.take(view.rows, axis=1)

    def predict(self, view: View) -> Array:
        if self.schema.classes:
            return Model.predict(self, view)
        return mean_value(self.schema, self._committee, view, self.asked(view))

    def predict_proba(self, view: View) -> Floats:
        return self._committee.mean(view, self.asked(view))

    @cached_property
    def _committee(self) -> Committee:
        return Committee.of(self.forest.trees, self.schema.classes)

    def mean_of_leaves(self, view: View, f: Callable[[Leaf], ArrayLike]) -> Floats:
        """As `apply`, over the trees that were not given each row."""
        pairs = zip(self.forest.trees, self.asked(view), strict=True)
        answers = ((apply(tree, view.filter(own), f), own.nonzero()[0]) for tree, own in pairs)
        return mean_by_row(answers, len(view))


def bags_of(forest: Forest, data: View) -> Bags | KeptBags:
    """A forest's bags, once it is sure that they were drawn from this data."""
    if not isinstance(forest, Forest):
        raise PartError(f"forest must be what ft.forest gives, not {type(forest).__name__}.")
    check_view("data", data)
    if forest.bags is None:
        raise ArgumentError(
            "This forest does not know which rows its trees have seen. It was put together by hand "
            "or converted; or its sample made new rows or targets; or it was mapped, as by refit "
            "or reduced_error, with a function that may have seen other rows. To change each tree "
            "on its own rows alone, do that in the learner."
        )
    if checksum(read_rows(data, forest.schema), forest.schema) != forest.bags.checksum:
        raise DataError(
            "data must be the view that the forest was grown on, with the same rows, order and "
            "weights. For other rows, use predict."
        )
    return forest.bags


def out_of_bag(forest: Forest, data: View, *, proba: bool = False) -> Array:
    """Predict each training row from the trees that were not given it, as `predict` would.

    A row that every tree was given gets NaN, or None for a label, with a warning.

    - `forest`, `data`: a forest, and the view that it was grown on.
    - `proba`: give what `predict_proba` would.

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


def in_bag(forest: Forest, data: View) -> Floats:
    """`(trees, rows)`: the weight with which each tree was given each row, or 0 if it was not.

    An honest tree was given both halves of its sample, and a row that is in both gets the sum.

    - `forest`, `data`: a forest, and the view that it was grown on.

    >>> data = ft.dataset({"x": [1, 2, 8, 9]}, [0.0, 0.0, 5.0, 5.0])
    >>> ft.ensemble.in_bag(ft.forest(data, size=3, compiled=False), data).sum(axis=1)
    array([4., 4., 4.])
    """
    bags = bags_of(forest, data)
    weights = np.zeros((len(forest.trees), len(data)))
    for number, by_row in enumerate(weights):
        for given in bags.views(data, number):
            by_row += weights_in(data, given)
    return weights
