"""Tables that need no reading, since their cells are already what a model tests.

Reading takes some time for each column, and for a single row that is most of a prediction.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Array, Floats, Name, lazy
from functree.core.schema import Schema
from functree.core.store import Column, Store
from functree.core.view import View
from functree.reading.assign import assign
from functree.reading.rows import read_rows

_FLOATS = (float, np.float64)
_EXACT = 2**53  # float64 holds every whole number up to this.


def cells_of_row(table: Any, schema: Schema) -> Floats | None:
    """One row, as a dict or a list of one, in the form of `PlainColumns.cells`.

    It is None for any other table, and unless every cell is a gap, a number or exactly a level.
    """
    row = table[0] if type(table) is list and len(table) == 1 else table
    if type(row) is not dict or not schema.features:
        return None
    cells = []
    for feature in schema.features:
        cell = row.get(feature.name, row)  # A dict is no plain cell, so it marks an absent one.
        kind = type(cell)
        if cell is None or (kind in _FLOATS and math.isnan(cell)):
            cells.append(math.nan)
        elif feature.kind == "continuous":
            is_number = kind in _FLOATS or (kind is int and abs(cell) <= _EXACT)
            if feature.unit or not is_number:
                return None
            cells.append(cell)
        else:
            code = feature.codes.get(cell) if kind in (str, bool, int, float) else None
            if code is None or type(feature.levels[code]) is not kind:  # True equals 1.
                return None
            if "only category" in feature.source:
                return None
            cells.append(code)
    return np.array([cells], float)


@frozen(slots=False, eq=False)
class PlainColumns(Mapping[Name, Column]):
    """The columns of a table, which is read only if one is asked for. Routing needs none.

    `cells` is `(rows, features)`: numbers, levels as their codes in the schema, and NaN for a gap.
    """

    table: Any
    schema: Schema
    cells: Array

    def view(self) -> View:
        """All the rows, as `read_rows` would give them."""
        size = len(self.cells)
        return View(Store(self, assign), self.schema, np.arange(size), np.ones(size))

    @lazy
    def _read(self) -> Mapping[Name, Column]:
        return read_rows(self.table, self.schema).store.columns

    def __getitem__(self, name: Name) -> Column:
        return self._read[name]

    def __iter__(self) -> Iterator[Name]:
        return iter(self._read)

    def __len__(self) -> int:
        return len(self._read)
