"""Reading new rows for a tree: by name, and with the types that it was grown on."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from functree.core.arrays import check_aligned
from functree.core.common import Name
from functree.core.errors import DataError, some
from functree.core.formulas import input_names
from functree.core.schema import Schema
from functree.core.store import Column, Store, no_column
from functree.core.view import View, check_view
from functree.reading import converted
from functree.reading.assign import assign
from functree.reading.cells import Labels, families, read_cells
from functree.reading.matching import check_types, matched, respellings, warn_if_all_new
from functree.reading.spelling import respaced, skeleton, texts_among
from functree.reading.tables import has_names, indexes_of, is_one_row, table_columns

# Up to this many features, the type of every one is checked, since a change in any may show that
# the columns are mixed up. Beyond it, that would be slow, so only the tested columns are read.
_NARROW = 30


def read_rows(rows: Any, schema: Schema) -> View:
    """Make a view of any table, and check that it has the schema's features."""
    if isinstance(rows, View):
        features = rows.schema.features
        was_respaced = schema.has_source and any(feature.spellings for feature in features)
        is_ready = features == schema.features and not was_respaced
        return rows if is_ready else _read_view(rows, schema)
    names = input_names(schema.names)
    if is_one_row(rows):
        rows = [rows]
    columns, size = table_columns(rows, few=True)
    check_aligned(indexes_of(rows))
    if not size:
        columns = {name: [] for name in names}
    elif schema.features and not has_names(rows) and not _is_record_array(rows):
        columns = _by_position(columns, schema)
    if schema.has_source and size:
        converted.check_table(rows, columns, schema)
    on_use = _ColumnsOnUse(columns, schema)
    for name in names:
        if name not in columns:
            raise no_column(name, columns)
        if len(names) <= _NARROW:
            on_use.read(name)
    return View(Store(on_use, assign), schema, np.arange(size), np.ones(size))


def _read_view(view: View, schema: Schema) -> View:
    """Check a view that was read apart from the tree's, and spell its levels as the tree does."""
    if schema.has_source:
        converted.check_view(view, schema)
    respelt = {}
    for name in input_names(schema.names):
        found = view.store.column(name)
        expected = schema.feature(name)
        was_respaced = "exact" in expected.source and found.feature.spellings
        if name not in schema.positions or (found.feature == expected and not was_respaced):
            continue
        levels: Sequence[Any] = found.feature.levels
        if was_respaced:
            found, levels = matched(expected, converted.as_typed(found))
            respelt[name] = found
        elif respellings(expected, levels):
            found, levels = matched(expected, Labels(levels, found.values))
            respelt[name] = found
        check_types(expected, found, levels)
        warn_if_all_new(expected, levels)
    if not respelt:
        return view
    columns = {**view.store.columns, **respelt}
    store = evolve(view.store, columns=columns, assigned=view.store.assigned.union(respelt))
    return evolve(view, store=store).select(view.schema.names)


def _by_position(columns: Mapping[Name, Any], schema: Schema) -> Mapping[Name, Any]:
    """Name the columns of an array. It may still have the identifiers that `dataset` set aside."""
    names = input_names(schema.names)
    if len(columns) > len(names) and all(name in columns for name in names):
        surplus = columns.keys() - set(names)
        if all(isinstance(columns[name][0], str) for name in surplus):
            return columns
    check_width(len(columns), schema)
    return dict(zip(names, columns.values(), strict=True))


def read_labelled(name: str, view: View, schema: Schema) -> View:
    """Check a view with targets against a tree's schema, and put it under the tree's target.

    The result has its classes, or its named outputs, in the tree's order. Any classes that the tree
    never saw come last.
    """
    check_view(name, view)
    if view.schema.task != schema.task:
        raise DataError(f"The tree is for {schema.task}, but {name} is for {view.schema.task}.")
    view = read_rows(view, schema)
    view = _match_classes(name, view, schema.classes)
    view = _match_outputs(name, view, schema.outputs)
    return view.as_root(schema.target)


def _match_classes(name: str, view: View, ours: tuple[Any, ...]) -> View:
    theirs = view.schema.classes
    if ours == theirs:
        return view
    assert view.store.outcomes is not None
    labels = respaced(Labels(theirs, view.store.outcomes), ours)
    _check_classes(name, ours, labels.levels)
    merged = evolve(view.schema, classes=dict.fromkeys((*ours, *labels.levels)))
    codes = np.array([*(merged.class_codes[label] for label in labels.levels), -1])
    store = evolve(view.store, outcomes=codes.take(labels.codes))
    return evolve(view, store=store, schema=merged)


def _match_outputs(name: str, view: View, ours: tuple[Name, ...]) -> View:
    theirs = view.schema.outputs
    if ours == theirs or not (ours and theirs):
        return view
    if set(ours) != set(theirs):
        # A frame that was made from an array has the names 0, 1, ..., which say nothing.
        if all(isinstance(output, str) for output in (*ours, *theirs)):
            raise DataError(
                f"The tree's outputs are {some(ours)}, but {name} has {some(theirs)}. Give them "
                "the same names, or pass values without names to match them by position."
            )
        return view
    assert view.store.outcomes is not None
    places = [theirs.index(output) for output in ours]
    store = evolve(view.store, outcomes=view.store.outcomes.take(places, axis=1))
    return evolve(view, store=store, schema=evolve(view.schema, outputs=ours))


def _check_classes(name: str, ours: Sequence[Any], theirs: Sequence[Any]) -> None:
    """A class that the tree never saw is fine, unless it looks like one of its own, misspelt."""
    new = [label for label in theirs if label not in ours]
    message = f"The tree's classes are {some(ours)}, but {name} has {some(new)}."
    other_type = not families(ours) & families(theirs)
    all_new = len(ours) > 1 and len(theirs) > 1 and len(new) == len(theirs)
    absent = {skeleton(label) for label in texts_among(ours) if label not in theirs}
    if not absent.isdisjoint(map(skeleton, texts_among(new))):
        raise DataError(f"{message} They differ only by case, spaces or a full stop; unify them.")
    if other_type or all_new:
        raise DataError(message)


def check_width(width: int, schema: Schema) -> None:
    """Require that an array has one column for each feature."""
    names = input_names(schema.names)
    if width != len(names):
        raise DataError(
            f"The array has {width} columns, but the tree was grown on {len(names)}: {some(names)}."
        )


def _is_record_array(rows: Any) -> bool:
    return isinstance(rows, np.ndarray) and rows.dtype.names is not None


class _ColumnsOnUse(Mapping[Name, Column]):
    """Columns that are read when first asked for: those that no test needs may hold anything."""

    def __init__(self, cells: Mapping[Name, Any], schema: Schema) -> None:
        self._cells = cells
        self._schema = schema
        self._read: dict[Name, tuple[Column, Sequence[Any]]] = {}
        self._asked: set[Name] = set()

    def __getitem__(self, name: Name) -> Column:
        column, levels = self.read(name)
        if name not in self._asked:
            self._asked.add(name)
            warn_if_all_new(self._schema.feature(name), levels)
        return column

    def __iter__(self) -> Iterator[Name]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def read(self, name: Name) -> tuple[Column, Sequence[Any]]:
        """A column whose type is checked, and the levels that occur in it if any is new."""
        if name not in self._read:
            expected = self._schema.feature(name)
            column, levels = matched(expected, read_cells(name, self._cells[name]))
            differs = column.feature is not expected and column.feature != expected
            if differs and name in self._schema.positions:
                check_types(expected, column, levels)
            self._read[name] = column, levels
        return self._read[name]
