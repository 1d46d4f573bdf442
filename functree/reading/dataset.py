"""`dataset`: from a user's table to a view."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from functree.common import Bools, Name
from functree.core.schema import Kind, Schema
from functree.core.store import Column, Store, no_column
from functree.core.view import View
from functree.errors import ArgumentError, DataError, check_choice, check_number, some, warn
from functree.reading.cells import (
    Cells,
    as_labels,
    check_weights,
    is_missing,
    read_cells,
    sort_levels,
)
from functree.reading.columns import continuous_column, discrete_column, infer_kind
from functree.reading.outcomes import infer_task, read_classes, read_numbers
from functree.reading.suspicious import (
    check_not_numbers,
    warn_if_not_categories,
    warn_of_odd_levels,
    warn_of_total_row,
)
from functree.reading.tables import table_columns, warn_if_misaligned
from functree.targets.numbers import Majority, Mean

Declared = Iterable[Name] | Mapping[Any, Sequence[Hashable] | None]


def dataset(
    table: Any,
    target: Any = None,
    *,
    weights: Any = None,
    task: Literal["classification", "regression"] | None = None,
    classes: Sequence[Any] | None = None,
    nominal: Declared = (),
    ordinal: Declared = (),
    continuous: Iterable[Name] = (),
    drop: Iterable[Name] = (),
    extras: Iterable[Name] = (),
    max_classes: int | None = None,
) -> View:
    """Copy a table into a view.

    `table` is a pandas, polars or pyarrow table, a dict of columns, a list of rows, or an array,
    whose columns are named 0, 1, ... `target` and `weights` are each a column's name or values.
    Rows of weight 0 are left out, and so, with a warning, are rows without a target.

    Numbers and dates are continuous; text, booleans and categoricals are nominal; an ordered
    categorical is ordinal. `nominal`, `ordinal` and `continuous` overrule that, by a list of names
    or a mapping from names to levels. Levels and `classes` are in declared order, else sorted.
    `drop` ignores columns. `extras` keeps them, for parts to read, but not as features.

    Without `task`, a float target means regression, and any other classification.

    >>> table = {"size": ["S", "L", "M"], "price": [3.5, None, 9], "sold": [True, False, True]}
    >>> data = ft.dataset(table, target="sold", ordinal={"size": ["S", "M", "L"]})
    >>> data
    <View of 3 rows, weight 3, classification: 'size', 'price'>
    >>> data["price"], data.codes("size")
    (array([3.5, nan, 9. ]), array([0, 2, 1]))
    """
    check_choice("task", task, [None, "classification", "regression"])
    if max_classes is not None:
        check_number("max_classes", max_classes, 1, whole=True)
    if classes is not None and task == "regression":
        raise ArgumentError('classes cannot go with task="regression".')
    columns, size = table_columns(table)
    if not size:
        raise DataError("The table has no rows.")
    if target is None:
        raise ArgumentError(f"Pass target=, values or one of the columns {some(columns, 12)}.")

    others = dict(columns)
    name, outcomes = _name_or_values("target", target, others, size)
    row_weights = np.ones(size)
    if weights is not None:
        if isinstance(weights, str) and weights == name and name in columns:
            raise ArgumentError(f"Column {name!r} cannot be both the target and the weights.")
        given = continuous_column(*_name_or_values("weights", weights, others, size))
        if given.feature.unit:
            raise DataError("The weights must be numbers, not dates or time spans.")
        row_weights = check_weights(given.values, size)
    warn_if_misaligned([*columns.items(), ("target", target), ("weights", weights)])
    unlabelled = is_missing(outcomes) & (row_weights > 0)
    used = ~unlabelled & (row_weights > 0)
    if not used.any():
        raise DataError(f"The target {name!r} is missing in every row that has weight.")

    chosen = task or ("classification" if classes is not None else infer_task(name, outcomes))
    if chosen == "regression":
        y, labels = read_numbers(name, outcomes, used, row_weights.sum()), ()
    else:
        y, labels = read_classes(name, outcomes, used, classes, max_classes, task is not None)

    dropped, kept_aside = _names("drop", drop, columns), _names("extras", extras, columns)
    kinds = _kinds({"nominal": nominal, "ordinal": ordinal, "continuous": continuous}, others)
    read = [
        _column(key, read_cells(key, cells), kinds.get(key), used, quiet=key in kept_aside)
        for key, cells in others.items()
        if key not in dropped
    ]
    features = [column.feature for column in read if column.feature.name not in kept_aside]
    if not features:
        raise DataError("The table has no features: no column is left beside the target.")
    if unlabelled.any():
        warn(f"{unlabelled.sum()} of {size} rows have no target {name!r}, and are left out.")
    schema = Schema(features, labels, Majority() if labels else Mean())
    rows = used.nonzero()[0]
    left_out = tuple(unlabelled.nonzero()[0].tolist())
    return View(Store.of(read, y), schema, rows, row_weights[rows], unlabelled=left_out)


def _name_or_values(
    role: str, given: Any, columns: dict[Name, Any], size: int
) -> tuple[Name, Cells]:
    """Read the target or the weights; if they are a column, take it out of `columns`."""
    is_name = isinstance(given, str) or not isinstance(given, Iterable)
    if is_name or (isinstance(given, tuple) and any(given == key for key in columns)):
        if given not in columns:
            raise no_column(given, columns, f"{role} column")
        return given, read_cells(given, columns.pop(given))
    if len(getattr(given, "shape", ())) > 1:
        raise DataError(f"The {role} must be one column, not of shape {given.shape}.")
    cells = read_cells(role, given)
    if (length := len(is_missing(cells))) != size:
        raise DataError(f"There are {length} values of the {role}, but {size} rows.")
    # A series that was cut from the table, and is still in it, would be learnt from itself.
    if role == "target" and isinstance(name := getattr(given, "name", 0), str) and name in columns:
        warn(f"The target is named {name!r}, and so is a feature. Did you mean target={name!r}?")
    return role, cells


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
    kind, levels = declared or (infer_kind(cells), None)
    typed = getattr(cells, "declared", False)
    if kind == "continuous":
        column = continuous_column(name, cells)
        unnamed = isinstance(name, str) and (not name or name.startswith("Unnamed: "))
        if unnamed and not (declared or quiet):
            warn(f"Column {name!r} may be row numbers saved with the file; pass drop=[{name!r}].")
        return column
    column = discrete_column(name, cells, kind, levels, used)
    found = column.feature.levels
    if (
        kind == "ordinal"
        and levels is None
        and not typed
        and any(isinstance(x, str) for x in found)
    ):
        raise ArgumentError(f"Give the order of the levels: ordinal={{{name!r}: [{some(found)}]}}.")
    if not (declared or quiet):
        if not typed:
            # All its cells: the one that made the column text may be in a row that is left out.
            written = sort_levels(as_labels(cells).levels)
            check_not_numbers(name, written, f"nominal=[{name!r}]", codes_ok=False)
            warn_if_not_categories(name, found, int((column.values[used] >= 0).sum()))
        warn_of_odd_levels(name, found)
        warn_of_total_row(name, found, column.values[used])
    return column
