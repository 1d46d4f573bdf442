"""A view as the kernel reads it: columns of floats, with levels as their codes and NaN for gaps."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.core.forms import Bins, DrawnCuts, Projections, Searches
from functree.core.order import NEW_VALUE, UNKNOWN, blocks, is_small_part
from functree.core.schema import Feature, Schema
from functree.core.store import Column, Matrix
from functree.core.view import View
from functree.engine.kernels import records
from functree.parts.splitters.axis.binned import edges_of

_SEARCHES: dict[object, int] = {
    None: records.SKIP,
    "cuts": records.CUTS,
    "subsets": records.SUBSETS,
    "multiway": records.MULTIWAY,
    Bins: records.BINNED,
    DrawnCuts: records.DRAWN,
    Projections: records.SKIP,  # The columns are searched only as terms of sums.
}


class Held(NamedTuple):
    """A view's features are the `slots` of a `matrix`, and its rows are that matrix's `rows`."""

    matrix: Matrix
    slots: Ints
    rows: Ints

    @property
    def length(self) -> int:
        """How many rows the matrix has."""
        return int(self.matrix.values.shape[1])

    def by_row(self, own: Array) -> Array:
        """Put values that are given for the view's rows where the matrix has those rows."""
        if len(self.rows) == self.length:
            return own
        spread = np.empty((self.length, *own.shape[1:]), own.dtype)
        spread[self.rows] = own
        return spread


class Binned(NamedTuple):
    """The `codes` of some binned columns, `(rows, columns)`, and their `edges` end to end."""

    codes: Array
    edges: Floats


# What has been worked out from a matrix, for all the trees that grow on it.
_WITH_LEVELS: WeakKeyDictionary[Matrix, tuple[list[Column], Matrix]] = WeakKeyDictionary()
_RANKS: WeakKeyDictionary[Matrix, tuple[Array, Ints]] = WeakKeyDictionary()
_BINNED: WeakKeyDictionary[Matrix, tuple[object, Binned]] = WeakKeyDictionary()


def held_for_growth(view: View) -> Held:
    """Where a view's features are. If it can be, that is a matrix that other views share."""
    store = view.store
    names = view.schema.names
    is_stored = bool(names) and all(name in store.columns for name in names)
    if not is_stored or is_small_part(len(view), store.matrix.values.shape[1]):
        return held_apart(stacked(view, view.schema.features))
    if (slots := store.slots_of(names)) is not None:
        return Held(store.matrix, slots, view.rows)
    columns = [store.column(name) for name in names]
    known, matrix = _WITH_LEVELS.get(store.matrix, (None, None))
    if matrix is None or known != columns:
        values = np.array([column.values for column in columns], float)
        has_levels = np.array([column.feature.kind != "continuous" for column in columns])
        values[has_levels[:, None] & (values < 0)] = np.nan
        matrix = Matrix(values)
        _WITH_LEVELS[store.matrix] = (columns, matrix)
    return Held(matrix, np.arange(len(names)), view.rows)


def held_apart(values: Floats) -> Held:
    """Columns `(features, rows)` that have just the view's rows."""
    return Held(Matrix(values), np.arange(len(values)), np.arange(values.shape[1]))


def stacked(view: View, features: Sequence[Feature]) -> Floats:
    """Some of a view's columns, as `(features, rows)`."""
    values = np.empty((len(features), len(view)))
    for row, feature in zip(values, features, strict=True):
        if feature.kind == "continuous":
            row[:] = view.numbers(feature.name)
        else:
            codes = view.codes(feature.name)
            row[:] = np.where(codes < 0, np.nan, codes)
    return values


def has_unknown(held: Held) -> bool:
    """Whether any of the columns has a gap. The ranking shows that at once, as gaps come last."""
    return bool(np.count_nonzero(held.matrix.ranking[held.slots, -1] & UNKNOWN))


def ranks_of(matrix: Matrix) -> tuple[Array, Ints]:
    """Each cell's rank among its column's values, and each column's rank for an unknown cell."""
    if matrix not in _RANKS:
        ranks = np.empty(matrix.values.shape, np.int32)
        unknown_ranks = np.empty(len(ranks), np.intp)
        for block in blocks(*matrix.values.shape):
            ranking = matrix.ranking[block]
            in_order = (ranking & NEW_VALUE).cumsum(axis=1, dtype=np.int32)
            np.put_along_axis(ranks[block], ranking >> 2, in_order, axis=1)
            is_all_known = (ranking[:, -1] & UNKNOWN) == 0
            unknown_ranks[block] = in_order[:, -1] + is_all_known
        _RANKS[matrix] = (ranks, unknown_ranks)
    return _RANKS[matrix]


def binned_columns(held: Held, schema: Schema, bins: Bins) -> Binned:
    """The bin of each row in each continuous feature. Unknown rows get a last bin."""
    slots = [held.slots.item(schema.positions[name]) for name in schema.continuous]
    key = (bins, schema.continuous, slots)
    known, binned = _BINNED.get(held.matrix, (None, None))
    if binned is None or known != key:
        codes = np.empty((held.length, len(slots)), np.uint16)
        neighbours = [np.empty((2, 0))]
        for at, (name, slot) in enumerate(zip(schema.continuous, slots, strict=True)):
            edges = edges_of(bins, name)
            values = held.matrix.values[slot]
            unknown = len(edges.cuts) + 1
            codes[:, at] = np.where(np.isnan(values), unknown, edges.cuts.searchsorted(values))
            neighbours.append(np.array([edges.lows, edges.highs]))
        binned = Binned(codes, np.hstack(neighbours))
        _BINNED[held.matrix] = (key, binned)
    return binned


def number_columns(count: int, search: int) -> Array:
    """The records of some continuous columns."""
    return np.array([(search, 0, True, True, np.nan, 0, 0, 0)], records.COLUMN).repeat(count)


def columns_of(schema: Schema, form: Searches) -> Array:
    """The record of each feature, under a splitter of this form."""
    columns = number_columns(len(schema.features), _search_of(form.continuous))
    for feature in schema.discrete:
        search = _search_of(getattr(form, feature.kind))
        # A column of no levels has only gaps. It must still not pass for numbers.
        levels = max(len(feature.levels), 1)
        is_ordered = feature.kind == "ordinal"
        columns[schema.positions[feature.name]] = (search, levels, is_ordered, 0, np.nan, 0, 0, 0)
    if isinstance(form.continuous, Bins):
        places = [schema.positions[name] for name in schema.continuous]
        counts = np.array([len(edges_of(form.continuous, x).cuts) for x in schema.continuous], int)
        columns["code_slot"][places] = np.arange(len(places))
        columns["first_edge"][places] = counts.cumsum() - counts
        columns["edges"][places] = counts
    return columns


def _search_of(way: object) -> int:
    return _SEARCHES[way if way is None or isinstance(way, str) else type(way)]
