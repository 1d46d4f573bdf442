"""Reading new rows for a tree: by name, and with the types that it was grown on."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from attrs import evolve

from functree.core.arrays import warn_if_misaligned
from functree.core.common import Name
from functree.core.errors import DataError, some, warn
from functree.core.formulas import input_names
from functree.core.schema import Feature, Schema
from functree.core.store import Column, Store, no_column
from functree.core.view import View, check_view
from functree.reading.assign import assign
from functree.reading.cells import (
    Cells,
    as_labels,
    at_fault,
    count_levels,
    family,
    is_missing,
    read_cells,
    sort_levels,
)
from functree.reading.columns import UNITS, continuous_column, infer_kind
from functree.reading.suspicious import fold
from functree.reading.tables import has_names, indexes_of, table_columns

# Up to this many features, the type of every one is checked, since a change in any may show that
# the columns are mixed up. Beyond it, that would be slow, so only the tested columns are read.
_NARROW = 30


def read_rows(rows: Any, schema: Schema) -> View:
    """Make a view of any table, and check that it has the schema's features."""
    if isinstance(rows, View) and rows.schema.features == schema.features:
        return rows
    names = input_names(schema.names)
    if isinstance(rows, View):
        for name in names:
            found = rows.store.column(name)
            expected = schema.feature(name)
            if name in schema.positions and found.feature != expected:
                _check_types(expected, found, found.feature.levels)
                _warn_if_all_new(expected, found.feature.levels)
        return rows
    columns, size = table_columns(rows, few=True)
    warn_if_misaligned(indexes_of(rows))
    if not size:
        columns = {name: [] for name in names}
    elif schema.features and not has_names(rows) and not _is_record_array(rows):
        check_width(len(columns), schema)
        columns = dict(zip(names, columns.values(), strict=True))
    on_use = _ColumnsOnUse(columns, schema)
    for name in names:
        if name not in columns:
            raise no_column(name, columns)
        if len(names) <= _NARROW:
            on_use.read(name)
    return View(Store(on_use, assign), schema, np.arange(size), np.ones(size))


def read_labelled(name: str, view: View, schema: Schema) -> View:
    """Check a view with targets against a tree's schema, and put it under the tree's target.

    The result has its classes, or its named outputs, in the tree's order. Any classes that the tree
    never saw come last.
    """
    check_view(name, view)
    if view.schema.task != schema.task:
        raise DataError(f"The tree is for {schema.task}, but {name} is for {view.schema.task}.")
    read_rows(view, schema)
    view = _match_classes(name, view, schema.classes)
    view = _match_outputs(name, view, schema.outputs)
    return view.as_root(schema.target)


def _match_classes(name: str, view: View, ours: tuple[Any, ...]) -> View:
    theirs = view.schema.classes
    if ours == theirs:
        return view
    _check_classes(name, ours, theirs)
    merged = evolve(view.schema, classes=dict.fromkeys((*ours, *theirs)))
    assert view.store.outcomes is not None
    codes = np.array([*(merged.class_codes[label] for label in theirs), -1])
    store = evolve(view.store, outcomes=codes.take(view.store.outcomes))
    return evolve(view, store=store, schema=merged)


def _match_outputs(name: str, view: View, ours: tuple[Name, ...]) -> View:
    theirs = view.schema.outputs
    if ours == theirs or not (ours and theirs):
        return view
    if set(ours) != set(theirs):
        # A frame that was made from an array has the names 0, 1, ..., which say nothing.
        if all(isinstance(output, str) for output in (*ours, *theirs)):
            warn(
                f"The tree's outputs are {some(ours)}, but {name} has {some(theirs)}, so they are "
                "matched by position. Give them the same names, or pass values without names."
            )
        return view
    assert view.store.outcomes is not None
    places = [theirs.index(output) for output in ours]
    store = evolve(view.store, outcomes=view.store.outcomes.take(places, axis=1))
    return evolve(view, store=store, schema=evolve(view.schema, outputs=ours))


def _check_classes(name: str, ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> None:
    """A class that the tree never saw is fine, unless it looks like one of its own, misspelt."""
    new = [label for label in theirs if label not in ours]
    spellings = {fold(label) for label in ours if isinstance(label, str)}
    message = f"The tree's classes are {some(ours)}, but {name} has {some(new)}."
    other_type = not set(map(family, ours)) & set(map(family, theirs))
    all_new = len(ours) > 1 and len(theirs) > 1 and len(new) == len(theirs)
    if other_type or all_new:
        raise DataError(message)
    if any(isinstance(label, str) and fold(label) in spellings for label in new):
        warn(f"{message} Classes that differ only by case or spaces are kept apart.")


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
            _warn_if_all_new(self._schema.feature(name), levels)
        return column

    def __iter__(self) -> Iterator[Name]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def read(self, name: Name) -> tuple[Column, Sequence[Any]]:
        """A column whose type is checked, and the levels that occur in it."""
        if name not in self._read:
            expected = self._schema.feature(name)
            column, levels = _column(expected, read_cells(name, self._cells[name]))
            differs = column.feature is not expected and column.feature != expected
            if differs and name in self._schema.positions:
                _check_types(expected, column, levels)
            self._read[name] = column, levels
        return self._read[name]


def _column(expected: Feature, cells: Cells) -> tuple[Column, Sequence[Any]]:
    if expected.kind == "continuous" and (
        infer_kind(cells) == "continuous" or is_missing(cells).all()
    ):
        return continuous_column(expected.name, cells), ()
    # Known levels keep their codes, for the predicates that read codes. New ones follow.
    labels = as_labels(cells)
    known = expected.codes
    present = sort_levels(count_levels(labels))
    unseen = [level for level in present if level not in known]
    new = {level: code for code, level in enumerate(unseen, len(known))}
    codes = np.array([*(known.get(level, new.get(level, -1)) for level in labels.levels), -1])
    kind = expected.kind if expected.levels else "nominal"
    same = not new and kind == expected.kind
    feature = expected if same else Feature(expected.name, kind, expected.levels + tuple(new))
    return Column(feature, codes.take(labels.codes)), present


@lru_cache(maxsize=256)
def _described(feature: Feature) -> tuple[set[str], set[str]]:
    """The families of a tree's feature and the spellings of its levels, which may be many."""
    spellings = {fold(level) for level in feature.levels if isinstance(level, str)}
    return _families(feature, feature.levels), spellings


def _families(feature: Feature, levels: Sequence[Any]) -> set[str]:
    if feature.kind == "continuous":
        return {name for name, unit in UNITS.items() if unit == feature.unit}
    return set(map(family, levels))


def _warn_if_all_new(expected: Feature, levels: Sequence[Any]) -> None:
    if expected.levels and len(levels) > 1 and not any(x in expected.codes for x in levels):
        warn(
            f"Every level of column {expected.name!r} is new, so every row counts as unknown: "
            f"it has {some(levels, 3)}, and the tree knows {some(expected.levels, 3)}. Code it as "
            "it was for growth, with the same bins or labels."
        )


def _zone_in_words(feature: Feature) -> str:
    return f"the time zone {feature.zone}" if feature.zone else "no time zone"


def _check_types(expected: Feature, found: Column, levels: Sequence[Any]) -> None:
    name = expected.name
    known, spellings = _described(expected)
    if found.feature.kind == "continuous" and np.isnan(found.values).all():
        return  # Gaps have no type.
    if known and (odd := _families(found.feature, levels) - known):
        samples = some(at_fault(level for level in levels if family(level) in odd), 3)
        raise DataError(
            f"Column {name!r} held {' and '.join(sorted(known))} when the tree was grown, but now "
            f"holds {' and '.join(sorted(odd))}{samples and ', such as '}{samples}. Convert it."
        )
    if bool(expected.zone) != bool(found.feature.zone) and found.feature.unit == expected.unit:
        then = _zone_in_words(expected)
        now = _zone_in_words(found.feature)
        warn(
            f"Column {name!r} had {then} when the tree was grown, but now has {now}. Times without "
            "one are taken as UTC, which may shift them by hours. Give both a zone, or neither."
        )
    unseen = [x for x in levels if isinstance(x, str) and x not in expected.codes]
    if near := [level for level in unseen if fold(level) in spellings]:
        warn(
            f"Column {name!r} has {some(near, 3)}, which the tree knows only in another case "
            "or without spaces, and so treats as unknown."
        )
