"""A view's columns as one matrix of numbers, with levels as their codes and NaN for unknown."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from functree.core.common import Floats, Ints
from functree.core.order import is_small_part
from functree.core.schema import Feature
from functree.core.store import Column, Matrix
from functree.core.view import View
from functree.tree.predicates import Levels

# The last matrix with levels in it that was made for a store, so that it too is sorted only once.
_MIXED: WeakKeyDictionary[Matrix, tuple[list[Column], Matrix]] = WeakKeyDictionary()


def matrix_of(view: View) -> tuple[Matrix, Ints, Ints]:
    """A matrix that holds the features, their slots in it, and the view's rows in it."""
    store, names, features = view.store, view.schema.names, view.schema.features
    stored = all(name in store.columns for name in names)
    if not stored or is_small_part(len(view), store.matrix.values.shape[1]):
        return Matrix(stacked(view, features)), np.arange(len(names)), np.arange(len(view))
    if (slots := store.slots_of(names)) is not None:
        return store.matrix, slots, view.rows
    columns = [store.column(name) for name in names]
    known, matrix = _MIXED.get(store.matrix, (None, None))
    if matrix is None or known != columns:
        values = np.array([column.values for column in columns], float)
        discrete = np.array([column.feature.kind != "continuous" for column in columns])
        values[discrete[:, None] & (values < 0)] = np.nan
        _MIXED[store.matrix] = columns, (matrix := Matrix(values))
    return matrix, np.arange(len(names)), view.rows


def stacked(view: View, features: Sequence[Feature]) -> Floats:
    """`(features, rows)`, with levels coded as in these features, which may be a tree's."""
    values = np.empty((len(features), len(view)))
    for row, feature in zip(values, features, strict=True):
        if feature.kind == "continuous":
            row[:] = view.numbers(feature.name)
            continue
        if view.feature(feature.name) == feature:
            codes = view.codes(feature.name)
        else:
            codes = Levels.each(feature.name, feature.levels)(view)
        row[:] = np.where(codes < 0, np.nan, codes)
    return values
