"""The model that boosting makes."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen
from attrs.validators import instance_of

from functree.algorithms.ensembles.base import Ensemble
from functree.algorithms.ensembles.losses import Loss
from functree.core.common import Array, Floats, Name, as_floats
from functree.core.errors import ArgumentError, DataError, PartError, number, some
from functree.core.formulas import input_names
from functree.core.schema import Schema
from functree.core.store import no_column
from functree.core.view import View
from functree.tree.arrays import as_numbers
from functree.tree.committee import Committee
from functree.tree.model import read_once


def _constant(start: Any) -> float | tuple[float, ...]:
    numbers = as_numbers([start])
    if numbers is None or numbers.ndim > 2 or not np.isfinite(numbers).all():
        raise ArgumentError(f"start must be a finite number, or one for each score, not {start!r}.")
    return tuple(numbers[0].tolist()) if numbers.ndim == 2 else numbers.item()


def check_loss(loss: object, schema: Schema) -> None:
    """Require a loss that suits the task."""
    if not isinstance(loss, Loss):
        raise PartError(
            f"loss must be an ft.ensemble.Loss, like ft.ensemble.Squared(), not {some([loss])}."
        )
    if loss.task != schema.task:
        name = type(loss).__name__
        raise DataError(f"The loss {name} is for {loss.task}, but the task is {schema.task}.")


def check_offset(name: Name, schema: Schema, score_shape: tuple[int, ...]) -> None:
    """Require that a name, unless it is None, can be the offset of such a model."""
    if name is None:
        return
    if not isinstance(name, Hashable):
        raise ArgumentError("offset takes a column's name. Add yours with view.assign(extras=...).")
    if name in schema.positions:
        raise ArgumentError(
            f"The offset {name!r} is a feature, so the trees would test it too. Pass "
            f"extras=[{name!r}] to dataset. To have it as both, copy the column."
        )
    if schema.classes and score_shape:
        raise ArgumentError("An offset that is added to the score of every class changes nothing.")


def offsets(view: View, name: Name) -> Floats:
    """Each row's offset."""
    if not len(view):
        return np.empty(0)
    for column in input_names((name,)):
        if column not in view.store.columns:
            raise no_column(column, view.store.columns, "offset column")
    values = view.numbers(name)
    if not np.isfinite(values).all():
        odd = values[~np.isfinite(values)]
        raise DataError(
            f"The offset {name!r} must be a finite number in every row, but is {odd[0]} in "
            f"{len(odd)}. Fill in its gaps, and leave out rows of no exposure."
        )
    return values


@frozen(repr=False)
class Boosted(Ensemble):
    """A model whose raw score is start + offset + rate x the sum of its trees. `boost` makes one.

    There is one tree a round, with a number or one for each score in its leaves. So `model[:k]` is
    the model after k rounds.

    - `trees`, `schema`: the trees, and the features and classes of the data.
    - `loss`: its `answer` turns raw scores into predictions.
    - `start`, `rate`: the first constant, and the learning rate.
    - `offset`: the name of an extra column, which every table to predict must have; or None.

    >>> model = ft.boost(ft.dataset({"x": [1, 2]}, [0.0, 8.0]), rate=1, compiled=False)
    >>> [model[:k].raw({"x": [2]}).item() for k in range(4)]
    [4.0, 6.0, 7.0, 7.5]
    """

    adds_up_trees = True
    schema: Schema = field(validator=instance_of(Schema))
    loss: Loss = field(validator=lambda self, _, loss: check_loss(loss, self.schema))
    start: float | tuple[float, ...] = field(converter=_constant)
    rate: float = field(validator=number(above=True, below=True))
    offset: Name = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        check_offset(self.offset, self.schema, np.shape(self.start))
        classes = len(self.schema.classes)
        if classes and np.shape(self.loss.answer(np.array([self.start]))) != (1, classes):
            raise PartError(
                f"The answer of the loss {type(self.loss).__name__} must turn raw scores like "
                f"{self.start} into probabilities of shape (rows, {classes})."
            )
        for at, tree in enumerate(self.trees):
            if tree.schema.task != "regression" or np.size(tree.prediction) != np.size(self.start):
                raise ArgumentError(f"Tree {at} must predict one number for each raw score.")

    @property
    def weights(self) -> tuple[float, ...]:  # type: ignore[override]
        """The rate, for each tree."""
        return (self.rate,) * len(self.trees)

    def before_trees(self, view: View) -> Floats:
        """The raw scores to which the trees are added: the start, plus each row's offset."""
        if self.offset is None:
            return np.full((len(view), *np.shape(self.start)), self.start)
        return as_floats(np.add.outer(offsets(view, self.offset), self.start))

    def raw(self, rows: Any) -> Floats:
        """The raw score of each row of any table: `(rows,)`, or `(rows, scores)`."""
        view = read_once(rows, self.schema)
        return self._committee.added_to(self.before_trees(view), view, self.rate)

    @cached_property
    def _committee(self) -> Committee:
        return Committee.of(self.trees)

    def predict(self, view: View) -> Array:
        if self.schema.classes:
            return Ensemble.predict(self, view)
        return self.loss.answer(self.raw(view))

    def predict_proba(self, view: View) -> Floats:
        return self.loss.answer(self.raw(view))
