"""Reading new rows for a tree: by name, and with the types that it was grown on."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from attrs import evolve

from functree.common import Name
from functree.core.formulas import input_names
from functree.core.schema import Feature, Schema
from functree.core.store import Column, Store
from functree.core.view import View, check_view
from functree.errors import DataError, some, warn
from functree.reading.assign import assign
from functree.reading.cells import family, is_missing, read_cells
from functree.reading.columns import UNITS, continuous_column, discrete_column, infer_kind
from functree.reading.suspicious import fold
from functree.reading.tables import has_names, table_columns


def read_rows(rows: Any, schema: Schema) -> View:
    """Make a view of any table, and check that it has the schema's features."""
    if not isinstance(rows, View):
        columns, size = table_columns(rows)
        if not size:
            columns = {name: [] for name in input_names(schema.names)}
        elif schema.features and not has_names(rows) and not _is_record_array(rows):
            check_width(len(columns), schema)
            columns = dict(zip(input_names(schema.names), columns.values(), strict=True))
        store = Store(_ColumnsOnUse(columns, schema), assign)
        rows = View(store, schema, np.arange(size), np.ones(size))
    for name in input_names(schema.names):
        found = rows.store.column(name)
        if name in schema.positions and found.feature != (expected := schema.feature(name)):
            _check_types(expected, found)
    view: View = rows
    return view


def read_labelled(name: str, view: View, schema: Schema) -> View:
    """Check a view with targets against a tree's schema, and put it under the tree's target.

    The result numbers the classes as the tree does. Any that the tree never saw come last.
    """
    check_view(name, view)
    if view.schema.task != schema.task:
        raise DataError(f"The tree is for {schema.task}, but {name} is for {view.schema.task}.")
    read_rows(view, schema)
    ours, theirs = schema.classes, view.schema.classes
    if ours != theirs:
        _check_classes(name, ours, theirs)
        merged = evolve(view.schema, classes=dict.fromkeys((*ours, *theirs)))
        assert view.store.outcomes is not None
        codes = np.array([*(merged.class_codes[label] for label in theirs), -1])
        store = evolve(view.store, outcomes=codes.take(view.store.outcomes))
        view = evolve(view, store=store, schema=merged)
    return view.as_root(schema.target)


def _check_classes(name: str, ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> None:
    """A class that the tree never saw is fine, unless it looks like one of its own, misspelt."""
    new = [label for label in theirs if label not in ours]
    spellings = {fold(label) for label in ours if isinstance(label, str)}
    message = f"The tree's classes are {some(ours)}, but {name} has {some(new)}."
    other_type = not set(map(family, ours)) & set(map(family, theirs))
    if other_type or (len(ours) > 1 and len(new) == len(theirs) > 1):
        raise DataError(message)
    if any(isinstance(label, str) and fold(label) in spellings for label in new):
        warn(f"{message} Classes that differ only by case or spaces are kept apart.")


def check_width(width: int, schema: Schema) -> None:
    """Require that an array has one column for each feature."""
    if width != len(names := input_names(schema.names)):
        raise DataError(
            f"The array has {width} columns, but the tree was grown on {len(names)}: {some(names)}."
        )


def _is_record_array(rows: Any) -> bool:
    return isinstance(rows, np.ndarray) and rows.dtype.names is not None


class _ColumnsOnUse(Mapping[Name, Column]):
    """Columns that are read when first asked for: those that no test needs may hold anything."""

    def __init__(self, cells: Mapping[Name, Any], schema: Schema) -> None:
        self._cells, self._schema = cells, schema
        self._read: dict[Name, Column] = {}

    def __getitem__(self, name: Name) -> Column:
        if name not in self._read:
            self._read[name] = self._column(name)
        return self._read[name]

    def __iter__(self) -> Iterator[Name]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def _column(self, name: Name) -> Column:
        cells = read_cells(name, self._cells[name])
        expected = self._schema.feature(name)
        measures = infer_kind(cells) == "continuous" or is_missing(cells).all()
        if expected.kind == "continuous" and measures:
            return continuous_column(name, cells)
        # Known levels keep their codes, for the predicates that read codes. New ones follow.
        found = discrete_column(name, cells).feature.levels
        levels = list(dict.fromkeys((*expected.levels, *found)))
        return discrete_column(name, cells, expected.kind if expected.levels else "nominal", levels)


def _families(feature: Feature) -> set[str]:
    if feature.kind == "continuous":
        return {name for name, unit in UNITS.items() if unit == feature.unit}
    return set(map(family, feature.levels))


def _check_types(expected: Feature, found: Column) -> None:
    name, levels = expected.name, found.feature.levels
    if found.feature.kind == "continuous" and np.isnan(found.values).all():
        return  # Gaps have no type.
    if (known := _families(expected)) and (odd := _families(found.feature) - known):
        samples = some([level for level in levels if family(level) in odd], 3)
        raise DataError(
            f"Column {name!r} held {' and '.join(sorted(known))} when the tree was grown, but now "
            f"holds {' and '.join(sorted(odd))}{samples and ', such as '}{samples}. Convert it."
        )
    if unseen := [x for x in levels if isinstance(x, str) and x not in expected.codes]:
        spellings = {fold(level) for level in expected.levels if isinstance(level, str)}
        if near := [level for level in unseen if fold(level) in spellings]:
            warn(
                f"Column {name!r} has {some(near, 3)}, which the tree knows only in another case "
                "or without spaces, and so treats as unknown."
            )
