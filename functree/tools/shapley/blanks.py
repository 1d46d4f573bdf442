"""Copies of rows in which some columns are blank."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from functree.core.common import Name
from functree.core.formulas import input_names
from functree.core.predicate import Predicate, features_of
from functree.core.store import Column, Store
from functree.core.view import View
from functree.tree.predicates import IsMissing, MissingTo


def columns_read(part: Predicate) -> tuple[Name, ...]:
    """The columns that a test or a leaf's model says it reads, with formulas as their inputs."""
    return input_names(features_of(part))


def places_gaps(test: Predicate) -> bool:
    """Whether a test takes a gap for a value, which an absent column need not have."""
    return isinstance(test, MissingTo | IsMissing)


def every_subset(view: View, names: Sequence[Name]) -> View:
    """Each row once for each subset of the columns, with the others blank.

    Bit j of a copy's number in `rows` says whether it has `names[j]`.
    """
    size = len(view) << len(names)
    store = Store(_Copies(view, names), view.store.assign)
    return View(store, view.schema, np.arange(size), np.ones(size))


class _Copies(Mapping[Name, Column]):
    """Columns that are copied when first asked for, since a part may ask for any."""

    def __init__(self, view: View, names: Sequence[Name]) -> None:
        self._view = view
        self._names = names
        self._made: dict[Name, Column] = {}

    def __getitem__(self, name: Name) -> Column:
        if name not in self._made:
            column = self._view.store.columns[name]
            values = column.values.take(self._view.rows).repeat(1 << len(self._names))
            if name in self._names:
                bit = 1 << self._names.index(name)
                lacking = (np.arange(len(values)) & bit) == 0
                values[lacking] = np.nan if column.feature.kind == "continuous" else -1
            self._made[name] = Column(column.feature, values)
        return self._made[name]

    def __iter__(self) -> Iterator[Name]:
        return iter(self._view.store.columns)

    def __len__(self) -> int:
        return len(self._view.store.columns)


def in_blocks(view: View, size: int) -> Iterator[View]:
    """The rows, so many at a time but one at least. No rows are one block."""
    size = max(size, 1)
    for start in range(0, len(view) or 1, size):
        rows = view.rows[start : start + size]
        yield View(view.store, view.schema, rows, np.ones(len(rows)))
