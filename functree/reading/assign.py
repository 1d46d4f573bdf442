"""`View.assign`: new outcomes or extra columns, on the same rows and the same sort."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve

from functree.core.common import Array, Name
from functree.core.errors import ArgumentError, DataError, some
from functree.core.formulas import input_names
from functree.core.schema import Schema
from functree.core.store import Column, Store
from functree.core.view import View
from functree.reading.cells import is_missing
from functree.reading.features import extra_column
from functree.reading.outcomes import choose_task, read_outcomes
from functree.reading.roles import name_or_values, output_names, read_outputs


def assign(
    view: View, target: Any, task: str | None, extras: Mapping[Name, Any], event: Any
) -> tuple[Store, Schema]:
    """Read values for a view's rows, and put them in a store that shares all else with its own."""
    if not isinstance(extras, Mapping):
        raise ArgumentError("extras takes a dict from names to values, one for each row.")
    if not len(view):
        raise DataError("This view has no rows to assign values to.")
    if features := [name for name in input_names(view.schema.names) if name in extras]:
        raise ArgumentError(f"{some(features)} is a feature, so it cannot be assigned as an extra.")
    store = view.store
    for name, values in extras.items():
        columns = {**store.columns, name: _extra(view, name, values)}
        store = evolve(store, columns=columns, assigned=store.assigned | {name})
    if target is None and task is None and event is None:
        return store, view.schema

    keeps_target = target is None and task != "unsupervised"
    outputs = read_outputs(view.y if keeps_target else _values(target), {}, len(view))
    events = None if event is None else name_or_values("event", _values(event), {}, len(view))
    for name, cells in [*outputs, events] if events else outputs:
        missing = is_missing(cells)
        if missing.any():
            raise DataError(f"The new {name} is missing in row {missing.argmax()}; filter first.")
    chosen = choose_task(outputs, events, task)
    y = read_outcomes(outputs, events, chosen, view.weights, view.schema.continuous)
    names = view.schema.outputs if keeps_target else output_names(target, outputs)
    store = evolve(
        store,
        outcomes=None if y.values is None else _spread(view, y.values, 0),
        events=None if y.events is None else _spread(view, y.events, False),
    )
    return store, evolve(view.schema, classes=y.classes, target=y.target, outputs=names)


def _extra(view: View, name: Name, values: Any) -> Column:
    _, cells = name_or_values(f"extra {name!r}", _values(values), {}, len(view))
    column = extra_column(name, cells)
    blank = np.nan if column.feature.kind == "continuous" else -1
    return Column(column.feature, _spread(view, column.values, blank))


def _spread(view: View, values: Array, blank: float) -> Array:
    """Copy values for a view's rows into an array for the whole table's, `blank` in the others."""
    size = view.rows[-1] + 1
    if view.schema.names:
        first_column = view.store.column(input_names(view.schema.names)[0])
        size = max(size, len(first_column.values))
    if len(view) == size:
        return values.copy()
    spread = np.full((size, *values.shape[1:]), blank, values.dtype)
    spread[view.rows] = values
    return spread


def _values(given: Any) -> Any:
    if isinstance(given, str | int | float | np.generic):
        raise ArgumentError(f"assign takes one value for each row, not {given!r}.")
    return given
