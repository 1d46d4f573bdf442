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
from functree.reading.columns import continuous_column, discrete_column, infer_kind
from functree.reading.outcomes import choose_task, read_outcomes
from functree.reading.roles import name_or_values, read_outputs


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
    store, schema = view.store, view.schema
    size = len(store.column(input_names(schema.names)[0]).values) if schema.names else 0
    size = max(size, view.rows[-1] + 1)

    def in_store(values: Array | None, blank: float) -> Any:
        if values is None:
            return None
        if len(view) == size:
            return values.copy()
        spread = np.full((size, *values.shape[1:]), blank, values.dtype)
        spread[view.rows] = values
        return spread

    for name, values in extras.items():
        _, cells = name_or_values(f"extra {name!r}", _values(values), {}, len(view))
        read = continuous_column if infer_kind(cells) == "continuous" else discrete_column
        column = read(name, cells)
        blank = np.nan if column.feature.kind == "continuous" else -1
        added = Column(column.feature, in_store(column.values, blank))
        store = evolve(
            store, columns={**store.columns, name: added}, assigned=store.assigned | {name}
        )
    if target is not None or task is not None or event is not None:
        if target is None and task != "unsupervised":
            target = view.y
        outputs = read_outputs(_values(target), {}, len(view))
        events = None if event is None else name_or_values("event", _values(event), {}, len(view))
        for name, cells in [*outputs, events] if events else outputs:
            if (missing := is_missing(cells)).any():
                raise DataError(
                    f"The new {name} is missing in row {missing.argmax()}; filter first."
                )
        chosen = choose_task(outputs, events, task)
        y = read_outcomes(outputs, events, chosen, view.weights, schema.continuous)
        store = evolve(store, outcomes=in_store(y.values, 0), events=in_store(y.events, False))
        schema = evolve(schema, classes=y.classes, target=y.target)
    return store, schema


def _values(given: Any) -> Any:
    if isinstance(given, str | int | float | np.generic):
        raise ArgumentError(f"assign takes one value for each row, not {given!r}.")
    return given
