"""Targets whose leaves hold a class."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import evolve, field, frozen

from functree.core.arrays import index_of
from functree.core.claims import inherits
from functree.core.common import TOLERANCE, Floats, Ints, add_by_bin, add_last
from functree.core.errors import ArgumentError, some
from functree.core.protocols import Summary, Target, total_loss
from functree.core.target_form import built_in, form_of
from functree.core.view import View

CostMatrix = tuple[tuple[float, ...], ...]


@built_in("total", "heaviest", "counts", "adjusted", "errors", "costs", "alike")
@frozen
class Majority(Target):
    """The classification target: leaves give the heaviest class, and the loss is 0 or 1.

    Subclass it and override `decide` and `cost` to change what leaves say.

    >>> ft.Majority().summarise(ft.datasets.weather())
    Summary(prediction='yes', weight=14.0, loss=5.0, counts=(9.0, 5.0))
    """

    task: ClassVar[str] = "classification"
    statistics_kind: ClassVar[Any] = "classes"

    redecides: ClassVar[bool] = False
    """Whether `predict` asks `decide` about a leaf's proportions, instead of taking its label."""

    def decide(self, proportions: Floats) -> Ints:
        """Choose a class for proportions `(..., classes)`; ties go to the first."""
        heaviest = np.maximum.reduce(proportions, axis=-1, keepdims=True)
        chosen: Ints = (proportions >= heaviest * (1 - TOLERANCE)).argmax(axis=-1)
        return chosen

    def cost(self, predicted: int, classes: int) -> Sequence[float]:
        """The loss of predicting one class, for each true class."""
        return [float(true != predicted) for true in range(classes)]

    def losses(self, prediction: Any, view: View) -> Floats:
        """The loss of each row under a leaf's prediction, before weighting."""
        schema = view.schema
        costs = self.cost(schema.class_codes[prediction], len(schema.classes))
        return np.array(costs).take(view.class_codes)

    def fit(self, view: View) -> Any:
        """The class of a leaf that holds these rows."""
        return self._counted(view).prediction

    def summarise(self, view: View) -> Summary:
        """Reduce the rows to what a node keeps."""
        if not inherits(self, Majority, "fit"):
            return Target.summarise(self, view)
        summary = self._counted(view)
        if form_of(self).loss:  # Then it follows from the counts.
            return summary
        return summary._replace(loss=total_loss(self, summary.prediction, view))

    def _counted(self, view: View) -> Summary:
        classes = view.schema.classes
        return self.from_counts(add_by_bin(view.class_codes, view.weights, len(classes)), classes)

    def from_counts(self, counts: Floats, classes: Sequence[Any]) -> Summary:
        """Summarise rows of which only the weight by class is known. The loss is by `cost`."""
        weights = tuple(counts.tolist())
        weight = math.fsum(weights)
        form = form_of(self)
        if form.leaves == "heaviest" and form.loss == "errors":
            # The same as below, but without NumPy's cost for each call.
            enough = max(weights) * (1 - TOLERANCE)
            code = [each >= enough for each in weights].index(True)
            loss = math.fsum(weights[:code] + weights[code + 1 :])
        else:
            code = int(self.decide(counts / (weight or 1)))
            loss = math.fsum(map(float.__mul__, weights, self.cost(code, len(weights))))
        return Summary(classes[code], weight, loss, weights)

    def statistics(self, view: View) -> Floats:
        """Give each row its weight, in the place of its class."""
        classes = np.arange(len(view.schema.classes))[:, None]
        by_class: Floats = (view.class_codes == classes) * view.weights
        return by_class.T

    def weight(self, sums: Floats) -> Floats:
        """Read the weight from sums of statistics."""
        return add_last(sums)

    def is_pure(self, view: View) -> bool:
        """Whether the rows are of one class."""
        counts = view.summary.counts
        return counts.count(0) >= len(counts) - 1


@frozen
class LabelledCosts:
    """The costs in a data frame, until it is known in which order the classes come."""

    numbers: CostMatrix
    rows: tuple[Any, ...]
    columns: tuple[Any, ...]

    def in_order(self, classes: Sequence[Any]) -> CostMatrix:
        """The matrix with a row and a column for each class, in this order."""
        unnamed = tuple(range(len(self.numbers)))
        # A frame that names only its rows, or only its columns, has both in the one order.
        rows = self.columns if self.rows == unnamed else self.rows
        columns = rows if self.columns == unnamed else self.columns
        if set(classes) <= set(rows) & set(columns):
            places = [columns.index(label) for label in classes]
            return tuple(tuple(self.numbers[rows.index(x)][at] for at in places) for x in classes)
        if rows != unnamed:
            raise ArgumentError(
                f"The costs have rows {some(rows)} and columns {some(columns)}, but the classes "
                f"are {some(classes)}. Label both with the classes, or pass a plain matrix in "
                "that order."
            )
        return self.numbers


def cost_matrix(costs: Any) -> CostMatrix | LabelledCosts:
    """Check a matrix of costs, and make it a value."""
    if isinstance(costs, LabelledCosts):
        return costs
    try:
        matrix = np.array(costs, float, ndmin=2)
    except (TypeError, ValueError):
        matrix = np.full((1, 1), np.nan)
    square = matrix.shape == (len(matrix), len(matrix))
    if not (square and np.isfinite(matrix).all() and matrix.min() >= 0 and matrix.any()):
        raise ArgumentError(f"Costs must be a square matrix of numbers from 0 up, not {costs!r}.")
    numbers = tuple(map(tuple, matrix.tolist()))
    if not hasattr(costs, "columns"):
        return numbers
    columns = tuple(getattr(costs, "column_names", costs.columns))  # Arrow's `columns` are cells.
    return LabelledCosts(
        numbers, columns if (rows := index_of(costs)) is None else tuple(rows), columns
    )


@frozen
class Costs(Majority):
    """The target whose leaves give the class of least expected cost, and whose loss is that cost.

    `matrix[i][j]` is the cost of predicting class j for a row of class i, in the order of
    `schema.classes`. A data frame is read by its labels instead. Pruners read the loss, so they
    weigh costs too.

    >>> ft.cart(ft.datasets.weather(), target=ft.Costs([[0, 1], [5, 0]]), max_depth=0)
    Leaf(prediction='no', weight=14.0, loss=9.0, counts=(9.0, 5.0))
    """

    matrix: CostMatrix | LabelledCosts = field(converter=cost_matrix)

    def for_classes(self, classes: Sequence[Any]) -> Costs:
        """The same costs as a plain matrix, in the order of these classes."""
        if isinstance(self.matrix, LabelledCosts):
            return evolve(self, matrix=self.matrix.in_order(classes))
        return self

    def decide(self, proportions: Floats) -> Ints:
        expected = proportions @ self.array(proportions.shape[-1])
        least = expected.min(axis=-1, keepdims=True)
        chosen: Ints = (expected <= least * (1 + TOLERANCE)).argmax(axis=-1)
        return chosen

    def cost(self, predicted: int, classes: int) -> Sequence[float]:
        return self.array(classes)[:, predicted].tolist()  # type: ignore[no-any-return]

    def array(self, classes: int) -> Floats:
        """The matrix, if it fits this many classes."""
        matrix = self.matrix.numbers if isinstance(self.matrix, LabelledCosts) else self.matrix
        if classes != len(matrix):
            raise ArgumentError(f"The costs are for {len(matrix)} classes, not {classes}.")
        return np.array(matrix)
