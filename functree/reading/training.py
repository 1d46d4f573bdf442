"""From a user's table to a view."""

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from functree.core.arrays import check_aligned, index_of
from functree.core.common import Bools, Ints, Name
from functree.core.errors import ArgumentError, DataError, check_number, some, warn
from functree.core.schema import Feature, Kind, Schema
from functree.core.store import Column, Store, no_column
from functree.core.view import View
from functree.reading.assign import assign
from functree.reading.cells import is_missing, read_cells
from functree.reading.features import declared_column, extra_column, feature_column
from functree.reading.leaks import check_no_copy, columns_given_again
from functree.reading.outcomes import Named, choose_task, read_outcomes
from functree.reading.roles import (
    check_one_role_each,
    name_or_values,
    output_names,
    read_outputs,
)
from functree.reading.tables import index_columns, indexes_of, is_frame, table_columns
from functree.reading.weights import read_counts, read_weights, repeated

Declared = Iterable[Name] | Mapping[Any, Sequence[Hashable] | None]


def read_dataset(
    table: Any,
    target: Any,
    *,
    weights: Any,
    counts: Any,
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
    _check_has_rows(columns, size)
    if target is None and task != "unsupervised":
        raise ArgumentError(f"Pass target=, values or one of the columns {some(columns, 12)}.")

    # The columns that have a role. Those that are given by name leave `others`.
    given = {"target": target, "event": event, "weights": weights, "counts": counts}
    check_one_role_each(given.items())
    others = dict(columns)
    outputs = read_outputs(target, others, size)
    is_by_name = len(others) < len(columns)
    roles = {
        role: name_or_values(role, given[role], others, size)
        for role in ("event", "weights", "counts")
        if given[role] is not None
    }
    events = roles.get("event")
    chosen = choose_task(outputs, events, task)
    if classes is not None and chosen not in (None, "classification"):
        raise ArgumentError(f'classes cannot go with task="{chosen}".')
    indexes = [*indexes_of(table), *((role, index_of(each)) for role, each in given.items())]
    check_aligned(indexes)

    # The rows that are used.
    row_weights = read_weights(roles["weights"]) if "weights" in roles else np.ones(size)
    copies = read_counts(roles["counts"], len(columns)) if "counts" in roles else None
    has_weight = row_weights > 0 if copies is None else (row_weights > 0) & (copies > 0)
    needed = [*outputs, events] if events else outputs
    used = _with_target(has_weight, needed)
    unlabelled = has_weight & ~used

    # The other columns.
    dropped = _names("drop", drop, columns)
    kept_aside = _names("extras", extras, columns)
    kinds = _kinds({"nominal": nominal, "ordinal": ordinal, "continuous": continuous}, others)
    offered = {name: others[name] for name in others.keys() - dropped.keys() - kept_aside.keys()}
    ignored = {*dropped, *(index_columns(table, others) - {*kinds, *kept_aside})}
    ignored.update(columns_given_again("target", target, outputs, offered, kinds))
    for role, values in roles.items():
        ignored.update(columns_given_again(role, given[role], [values], offered, kinds))
    kept = {name: cells for name, cells in others.items() if name not in ignored}
    may_be_copied = outputs if is_frame(table) and not is_by_name else []
    read, features = _read_columns(kept, kinds, kept_aside, may_be_copied, used, copies)

    numeric = [feature.name for feature in features if feature.kind == "continuous"]
    y = read_outcomes(outputs, events, chosen, row_weights * used, numeric, classes, max_classes)
    schema = Schema(features, y.classes, y.target, outputs=output_names(target, outputs))
    if unlabelled.any():
        names = some(name for name, _ in needed)
        warn(f"{unlabelled.sum()} of {size} rows have no target {names}, and are left out.")
    index = next((index for _, index in indexes if index is not None), None)
    store = Store.of(read, assign, y.values, y.events, index)
    if copies is not None:
        store = repeated(store, copies)
        row_weights = row_weights.repeat(copies)
        used = used.repeat(copies)
        unlabelled = unlabelled.repeat(copies)
    rows = np.flatnonzero(used)
    left_out = tuple(np.flatnonzero(unlabelled).tolist())
    return View(store, schema, rows, row_weights[rows], unlabelled=left_out)


def _check_has_rows(names: Iterable[Name], size: int) -> None:
    if not size and any("\r" in str(name) for name in names):
        raise DataError(
            "The table has no rows, and carriage returns in its header. If the file's lines end "
            "with those alone, read it with eol_char='\\r' (polars)."
        )
    if not size:
        raise DataError("The table has no rows.")


def _with_target(has_weight: Bools, parts: Sequence[Named]) -> Bools:
    """The rows that have weight, and every part of the target."""
    used = has_weight
    for _, cells in parts:
        used = used & ~is_missing(cells)
    if not used.any():
        names = some(name for name, _ in parts)
        raise DataError(f"The target {names} is missing in every row that has weight.")
    return used


def _read_columns(
    columns: Mapping[Name, Any],
    kinds: Mapping[Name, tuple[Kind, Any]],
    extras: Container[Name],
    outputs: Sequence[Named],
    used: Bools,
    copies: Ints | None,
) -> tuple[list[Column], list[Feature]]:
    """Every column, and those that are features. No undeclared one may be a copy of an output."""
    read = []
    features = []
    for name, values in columns.items():
        cells = read_cells(name, values)
        column: Column | None = None
        if name in kinds:
            column = declared_column(name, cells, *kinds[name], used)
        elif name not in extras:
            check_no_copy(name, cells, outputs)
            column = feature_column(name, cells, used, copies)
        if column and name not in extras:
            features.append(column.feature)
        read.append(column or extra_column(name, cells, used))
    if not features:
        aside = f", but for the extras {some(columns)}" if columns else ""
        raise DataError(f"The table has no features: no column is left beside the target{aside}.")
    return read, features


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
