"""How a model's mean answer changes with one column."""

from __future__ import annotations

from collections import ChainMap
from typing import Any

import numpy as np
from attrs import evolve

from functree.core.common import Floats, Name
from functree.core.errors import ArgumentError, DataError, some
from functree.core.formulas import input_names
from functree.core.schema import Schema
from functree.core.store import Column, Store, no_column
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.tree.model import AnyModel, check_model
from functree.tree.predict import predict, predict_proba


def partial_dependence(model: AnyModel, rows: Any, name: Name, *, grid: Any) -> Floats:
    """The model's mean answer when one column is set to each of some values (Friedman, 2001).

    Entry j is the weighted mean over the rows of f(the row, with `name` set to `grid[j]`), where f
    is the prediction or the class probabilities. The shape is `(values,)`, `(values, outputs)` or
    `(values, classes)`. If the column depends on others, some of those rows could never occur.

    - `model`: a tree, or any other model.
    - `rows`: any table, or a view, whose weights count.
    - `name`: the column to set. Formulas that read it follow.
    - `grid`: its values, which are numbers, dates or levels. None is a gap.

    >>> data = ft.dataset({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, [0.0, 0.0, 0.0, 8.0])
    >>> ft.evaluation.partial_dependence(ft.cart(data), data, "a", grid=[0, 1])
    array([0., 4.])
    """
    check_model(model, "model")
    view = read_rows(rows, model.schema)
    if not len(view):
        raise DataError("There are no rows to take the mean over.")
    names = input_names(model.schema.names) or tuple(view.store.columns)
    if name not in names:
        raise no_column(name, names, "feature")
    column = _read_grid(grid, name, model.schema)
    means = []
    for value in column.values:
        answers = _answers(model, _with_constant(view, column, value))
        means.append(np.average(answers, axis=0, weights=view.weights))
    return np.array(means)


def _read_grid(grid: Any, name: Name, schema: Schema) -> Column:
    """Read the values as a column of new rows would be read, with the same checks of type."""
    if isinstance(grid, str) or not hasattr(grid, "__len__") or not len(grid):
        raise ArgumentError(f"grid must list the values to try, not {some([grid])}.")
    features = [schema.feature(name)] if schema.features else []
    return read_rows({name: grid}, evolve(schema, features=features)).store.column(name)


def _with_constant(view: View, column: Column, value: float) -> View:
    """The same rows, all with this value in this column."""
    constant = Column(column.feature, np.full(view.rows[-1] + 1, value))
    columns = ChainMap({column.feature.name: constant}, view.store.columns)  # type: ignore[arg-type]
    features = [
        column.feature if feature.name == column.feature.name else feature
        for feature in view.schema.features
    ]
    store = Store(columns, view.store.assign)
    schema = evolve(view.schema, features=features)
    return View(store, schema, view.rows, view.weights, context=view.context)


def _answers(model: AnyModel, view: View) -> Floats:
    if model.schema.classes:
        return predict_proba(model, view)
    predicted = predict(model, view)
    if predicted.dtype.kind not in "biuf":
        raise DataError(f"Only numbers have a mean, but the model predicts {some(predicted, 2)}.")
    return predicted
