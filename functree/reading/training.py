"""From a user's table to a view."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from functree.core.arrays import check_weights, index_of, warn_if_misaligned
from functree.core.common import Bools, Floats, Name
from functree.core.errors import ArgumentError, DataError, check_number, some, warn
from functree.core.schema import Kind, Schema
from functree.core.store import Column, Store, no_column
from functree.core.view import View
from functree.reading.assign import assign
from functree.reading.cells import (
    Cells,
    Labels,
    as_labels,
    count_levels,
    is_missing,
    read_cells,
)
from functree.reading.columns import continuous_column, discrete_column, infer_kind
from functree.reading.outcomes import choose_task, read_outcomes
from functree.reading.roles import (
    check_one_role_each,
    name_or_values,
    output_names,
    read_outputs,
    warn_if_leaked,
)
from functree.reading.suspicious import (
    check_not_measures,
    warn_of_lone_levels,
    warn_of_odd_levels,
    warn_of_spaces,
)
from functree.reading.tables import indexes_of, table_columns

Declared = Iterable[Name] | Mapping[Any, Sequence[Hashable] | None]


def read_dataset(
    table: Any,
    target: Any,
    *,
    weights: Any,
    event: Any,
    task: str | None,
    classes: Sequence[Any] | None,
    nominal: Declared,
    ordinal: Declared,
    continuous: Iterable[Name],
    drop: Iterable[Name],
    extras: Iterable[Name],
    max_classes: int | None,
) -> View:
    """Copy a table into a view. `ft.dataset` describes the arguments."""
    if max_classes is not None:
        check_number("max_classes", max_classes, 1, whole=True)
    columns, size = table_columns(table)
    if not size and any("\r" in str(name) for name in columns):
        raise DataError(
            "The table has no rows, and carriage returns in its header. If the file's lines end "
            "with those alone, read it with eol_char='\\r' (polars)."
        )
    if not size:
        raise DataError("The table has no rows.")
    if target is None and task != "unsupervised":
        raise ArgumentError(f"Pass target=, values or one of the columns {some(columns, 12)}.")

    given_apart = [("target", target), ("event", event), ("weights", weights)]
    check_one_role_each(given_apart)
    others = dict(columns)
    outputs = read_outputs(target, others, size)
    events = None if event is None else name_or_values("event", event, others, size)
    chosen = choose_task(outputs, events, task)
    if classes is not None and chosen not in (None, "classification"):
        raise ArgumentError(f'classes cannot go with task="{chosen}".')
    row_weights = _read_weights(weights, others, size)
    indexes = [*indexes_of(table), *((role, index_of(given)) for role, given in given_apart)]
    warn_if_misaligned(indexes)

    needed = [*outputs, events] if events else outputs
    target_names = some(name for name, _ in needed)
    has_weight = row_weights > 0
    unlabelled = has_weight & np.any([is_missing(cells) for _, cells in needed], axis=0)
    used = has_weight & ~unlabelled
    if not used.any():
        raise DataError(f"The target {target_names} is missing in every row that has weight.")

    dropped = _names("drop", drop, columns)
    kept_aside = _names("extras", extras, columns)
    kinds = _kinds({"nominal": nominal, "ordinal": ordinal, "continuous": continuous}, others)
    read = [
        _column(key, read_cells(key, cells), kinds.get(key), used, quiet=key in kept_aside)
        for key, cells in others.items()
        if key not in dropped
    ]
    features = [column.feature for column in read if column.feature.name not in kept_aside]
    if not features:
        raise DataError("The table has no features: no column is left beside the target.")
    continuous = [feature.name for feature in features if feature.kind == "continuous"]
    y = read_outcomes(outputs, events, chosen, row_weights * used, continuous, classes, max_classes)
    schema = Schema(features, y.classes, y.target, outputs=output_names(target, outputs))

    for role, values in given_apart:
        warn_if_leaked(role, values, schema.positions)
    undeclared = {each.name: each.levels for each in schema.discrete if each.name not in kinds}
    warn_of_spaces(undeclared | {name: y.classes for name, _ in outputs if classes is None})
    if unlabelled.any():
        warn(f"{unlabelled.sum()} of {size} rows have no target {target_names}, and are left out.")

    index = next((index for _, index in indexes if index is not None), None)
    store = Store.of(read, assign, y.values, y.events, index)
    rows = np.flatnonzero(used)
    left_out = tuple(np.flatnonzero(unlabelled).tolist())
    return View(store, schema, rows, row_weights[rows], unlabelled=left_out)


def _read_weights(weights: Any, columns: dict[Name, Any], size: int) -> Floats:
    if weights is None:
        return np.ones(size)
    column = continuous_column(*name_or_values("weights", weights, columns, size))
    if column.feature.unit:
        raise DataError("The weights must be numbers, not dates or time spans.")
    return check_weights(column.values, size)


def _names(option: str, names: Declared, columns: Mapping[Name, Any]) -> dict[Name, Any]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise ArgumentError(f"{option} takes a list of names: {option}=[{names!r}].")
    listed = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names)
    for name in listed:
        if name not in columns:
            raise no_column(name, columns, f"feature, named in {option}, called")
    return listed


def _kinds(
    declared: Mapping[Kind, Declared], columns: Mapping[Name, Any]
) -> dict[Name, tuple[Kind, Any]]:
    kinds: dict[Name, tuple[Kind, Any]] = {}
    for kind, names in declared.items():
        for name, levels in _names(kind, names, columns).items():
            if name in kinds:
                raise ArgumentError(f"Column {name!r} is declared {kinds[name][0]} and {kind}.")
            kinds[name] = (kind, levels)
    return kinds


def _column(
    name: Name, cells: Cells, declared: tuple[Kind, Any] | None, used: Bools, quiet: bool
) -> Column:
    """Read a column. Unless it is `declared` or `quiet`, look for signs of a misread file."""
    kind, levels = declared or (infer_kind(cells), None)
    trusted = bool(declared) or quiet
    if kind == "continuous":
        column = continuous_column(name, cells)
        unnamed = isinstance(name, str) and (not name or name.startswith("Unnamed: "))
        if unnamed and not trusted:
            warn(f"Column {name!r} may be row numbers saved with the file; pass drop=[{name!r}].")
        return column
    column = discrete_column(name, cells, kind, levels, used)
    found = column.feature.levels
    has_order = levels is not None or (isinstance(cells, Labels) and cells.declared)
    if kind == "ordinal" and not has_order and any(isinstance(level, str) for level in found):
        raise ArgumentError(f"Give the order of the levels: ordinal={{{name!r}: [{some(found)}]}}.")
    if not trusted:
        _check_levels(column, as_labels(cells), used)
    return column


def _check_levels(column: Column, labels: Labels, used: Bools) -> None:
    name = column.feature.name
    warned = False
    if not labels.declared:
        # Count all the cells: the one that made the column text may be in a row that is left out.
        counts = count_levels(labels)
        warned = check_not_measures(name, counts, f"nominal=[{name!r}]", codes_ok=False)
    warn_of_odd_levels(name, column.feature.levels)
    if column.feature.kind == "nominal" and not warned:
        last = column.levels[column.values[used][-1]]
        warn_of_lone_levels(name, count_levels(labels, used), last)
