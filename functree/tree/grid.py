"""Rows as the routers read them: plain numbers, with levels as their codes and NaN for unknown."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Floats, Ints
from functree.core.schema import Feature, Schema
from functree.core.view import View
from functree.tree.predicates import Levels


class Grid(NamedTuple):
    """The cell of row i in a column is `values[starts[column] + offsets[i]]`.

    So a table in either order, or some rows of a larger one, needs no copy. A level that the tree
    never saw is NaN too, and `has_new_levels` says whether there is one.
    """

    values: Floats
    starts: Ints
    offsets: Ints
    has_new_levels: bool = False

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
        starts = np.zeros(len(features), np.intp)
        wanted = [features[column] for column in tested]
        slots = view.store.slots_of([feature.name for feature in wanted])
        if slots is not None and all(feature.kind == "continuous" for feature in wanted):
            matrix = view.store.matrix.values
            starts.put(tested, slots * matrix.shape[1])
            return cls(matrix.ravel(), starts, view.rows)

        values = np.empty((len(wanted), len(view)))
        has_new_levels = False
        for row, feature in zip(values, wanted, strict=True):
            if feature.kind == "continuous":
                row[:] = view.numbers(feature.name)
                continue
            if view.feature(feature.name) == feature:
                codes = view.codes(feature.name)
            else:
                codes = _codes_of(feature, view)
                has_new_levels |= not view.unknown(feature.name)[codes < 0].all()
            row[:] = np.where(codes < 0, np.nan, codes)
        starts.put(tested, np.arange(len(wanted)) * len(view))
        return cls(values.ravel(), starts, np.arange(len(view)), has_new_levels)


def _codes_of(feature: Feature, view: View) -> Ints:
    """A column as the codes of this feature's levels, with -1 for a gap or any other level."""
    found = view.feature(feature.name)
    count = len(feature.levels)
    if found.kind == "continuous" or found.levels[:count] != feature.levels:
        return Levels.each(feature.name, feature.levels)(view)
    codes = view.codes(feature.name)  # Reading a table for a tree puts any new levels last.
    return np.where(codes < count, codes, -1)


def is_matrix(rows: Any) -> bool:
    """Whether a table is a bare array of numbers, which needs no reading."""
    bare = isinstance(rows, np.ndarray) and not np.ma.isMaskedArray(rows)
    return bare and rows.ndim == 2 and rows.dtype.kind in "iuf"


def takes_matrix(schema: Schema) -> bool:
    """Whether all the features are plain columns of numbers."""
    plain = all(f.kind == "continuous" and not f.unit for f in schema.features)
    return plain and all(isinstance(name, str | int) for name in schema.names)
