"""`dataset`: from a user's table to a view."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from functree.core.arrays import check_weights, index_of, warn_if_misaligned
from functree.core.common import Bools, Name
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
from functree.reading.roles import check_one_role_each, name_or_values, read_outputs, warn_if_leaked
from functree.reading.suspicious import (
    check_not_measures,
    warn_of_lone_levels,
    warn_of_odd_levels,
    warn_of_spaces,
)
from functree.reading.tables import indexes_of, table_columns

Declared = Iterable[Name] | Mapping[Any, Sequence[Hashable] | None]


def dataset(
    table: Any,
    target: Any = None,
    *,
    weights: Any = None,
    event: Any = None,
    task: Literal["classification", "regression", "survival", "unsupervised"] | None = None,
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

    Without `task`, a float target means regression, and any other classification. A list of
    columns, or values of shape `(rows, k)`, are several numeric outputs. With `event`, a column or
    values that are 1, or 0 where censored, the target is a survival time. For no target at all,
    pass `task="unsupervised"`.

    >>> table = {"size": ["S", "L", "M"], "price": [3.5, None, 9], "sold": [True, False, True]}
    >>> data = ft.dataset(table, target="sold", ordinal={"size": ["S", "M", "L"]})
    >>> data
    <View of 3 rows, weight 3, classification: 'size', 'price'>
    >>> data["price"], data.codes("size")
    (array([3.5, nan, 9. ]), array([0, 2, 1]))
    """
    if max_classes is not None:
        check_number("max_classes", max_classes, 1, whole=True)
    columns, size = table_columns(table)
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
    row_weights = np.ones(size)
    if weights is not None:
        given = continuous_column(*name_or_values("weights", weights, others, size))
        if given.feature.unit:
            raise DataError("The weights must be numbers, not dates or time spans.")
        row_weights = check_weights(given.values, size)
    indexes = [*indexes_of(table), *((role, index_of(given)) for role, given in given_apart)]
    warn_if_misaligned(indexes)
    needed = [*outputs, events] if events else outputs
    names = some(name for name, _ in needed)
    unlabelled = np.any([is_missing(cells) for _, cells in needed], axis=0) & (row_weights > 0)
    used = ~unlabelled & (row_weights > 0)
    if not used.any():
        raise DataError(f"The target {names} is missing in every row that has weight.")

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
    continuous = [feature.name for feature in features if feature.kind == "continuous"]
    y = read_outcomes(outputs, events, chosen, row_weights * used, continuous, classes, max_classes)
    schema = Schema(features, y.classes, y.target)
    for role, values in given_apart:
        warn_if_leaked(role, values, schema.positions)
    undeclared = {f.name: f.levels for f in schema.discrete if f.name not in kinds}
    warn_of_spaces(undeclared | {name: y.classes for name, _ in outputs if classes is None})
    if unlabelled.any():
        warn(f"{unlabelled.sum()} of {size} rows have no target {names}, and are left out.")
    index = next((index for _, index in indexes if index is not None), None)
    store, rows = Store.of(read, assign, y.values, y.events, index), used.nonzero()[0]
    left_out = tuple(unlabelled.nonzero()[0].tolist())
    return View(store, schema, rows, row_weights[rows], unlabelled=left_out)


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
    typed = isinstance(cells, Labels) and cells.declared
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
        labels = as_labels(cells)
        # All its cells: the one that made the column text may be in a row that is left out.
        written, declare = count_levels(labels), f"nominal=[{name!r}]"
        told = not typed and check_not_measures(name, written, declare, codes_ok=False)
        warn_of_odd_levels(name, found)
        if kind == "nominal" and not told:
            last = column.levels[column.values[used][-1]]
            warn_of_lone_levels(name, count_levels(labels, used), last)
    return column
