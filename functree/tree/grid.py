"""Rows as the routers read them: plain numbers, with levels as their codes and NaN for unknown."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Floats, Ints
from functree.core.schema import Feature, Schema
from functree.core.view import View
from functree.reading.plain import PlainColumns
from functree.tree.layout import NEW_LEVEL
from functree.tree.predicates import Levels

_NEW_LEVEL = np.int64(NEW_LEVEL).view(float)


class Grid(NamedTuple):
    """The cell of row i in a column is `values[starts[column] + offsets[i]]`.

    So a table in either order, or some rows of a larger one, needs no copy. A level that the tree
    never saw is the NaN `layout.NEW_LEVEL`. No tested column has more than `most_levels` levels.
    """

    values: Floats
    starts: Ints
    offsets: Ints
    most_levels: int = 0

    @classmethod
    def of_matrix(cls, matrix: Any) -> "Grid":
        """An array with one column for each feature."""
        size, width = matrix.shape
        matrix = np.asarray(matrix, float)
        if matrix.flags.f_contiguous and size > 1:
            return cls(matrix.ravel("F"), np.arange(width) * size, np.arange(size))
        return cls(matrix.ravel(), np.arange(width), np.arange(0, size * width, width))

    @classmethod
    def of_view(cls, view: View, features: Sequence[Feature], tested: Sequence[int]) -> "Grid":
        """The tested columns of a view, with levels coded as in these features."""
        wanted = [features[column] for column in tested]
        most_levels = max([len(feature.levels) for feature in wanted], default=0)
        columns = view.store.columns
        if type(columns) is PlainColumns and columns.schema.features == features:
            values, starts, offsets, _ = cls.of_matrix(columns.cells)
            return cls(values, starts, offsets.take(view.rows), most_levels)

        starts = np.zeros(len(features), np.intp)
        if all(feature.kind == "continuous" for feature in wanted):
            slots = view.store.slots_of([feature.name for feature in wanted])
            if slots is not None:
                matrix = view.store.matrix.values
                starts.put(tested, slots * matrix.shape[1])
                return cls(matrix.ravel(), starts, view.rows)

        values = np.empty((len(wanted), len(view)))
        for row, feature in zip(values, wanted, strict=True):
            is_number = feature.kind == "continuous"
            row[:] = view.numbers(feature.name) if is_number else _codes_of(feature, view)
        starts.put(tested, np.arange(len(wanted)) * len(view))
        return cls(values.ravel(), starts, np.arange(len(view)), most_levels)

    def of_rows(self, places: Ints | slice) -> "Grid":
        """The grid of the rows at these places."""
        return self._replace(offsets=self.offsets[places])


def _codes_of(feature: Feature, view: View) -> Floats:
    """A column as the codes of this feature's levels."""
    found = view.feature(feature.name)
    count = len(feature.levels)
    if found is feature or (found.kind != "continuous" and found.levels[:count] == feature.levels):
        # Reading a table for a tree puts any new levels last. A gap's code, -1, takes the NaN.
        cells = np.arange(len(found.levels) + 1.0)
        cells[count:] = _NEW_LEVEL
        cells[-1] = np.nan
        return cells.take(view.codes(feature.name))
    codes = Levels.each(feature.name, feature.levels)(view)
    return np.where(codes >= 0, codes, np.where(view.unknown(feature.name), np.nan, _NEW_LEVEL))


def is_matrix(rows: Any) -> bool:
    """Whether a table is a bare array of numbers, which needs no reading."""
    bare = isinstance(rows, np.ndarray) and not np.ma.isMaskedArray(rows)
    return bare and rows.ndim == 2 and rows.dtype.kind in "iuf"


def takes_matrix(schema: Schema) -> bool:
    """Whether all the features are plain columns of numbers."""
    plain = all(f.kind == "continuous" and not f.unit for f in schema.features)
    return plain and all(isinstance(name, str | int) for name in schema.names)
