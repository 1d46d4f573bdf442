"""A view's features as the kernel reads them. A table is coded once for all its views."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from functree.core.common import Array, Floats, Ints, Name
from functree.core.forms import Bins, DrawnCuts, Pooling, Projections, Searches
from functree.core.order import gather, is_small_part
from functree.core.schema import Feature
from functree.core.store import Column, Matrix, Store
from functree.core.view import View
from functree.engine.coding import Coding
from functree.engine.fields import Fields
from functree.engine.kernels import records
from functree.parts.splitters.axis.binned import edges_of

_SEARCHES: dict[object, int] = {
    None: records.SKIP,
    "cuts": records.CUTS,
    "subsets": records.SUBSETS,
    "multiway": records.MULTIWAY,
    Bins: records.CUTS,
    Pooling: records.POOLED,
    DrawnCuts: records.DRAWN,
    Projections: records.SKIP,  # The columns are searched only as terms of sums.
}
_KIND = Fields(records.COLUMN, "gap", "has_levels", "is_ordered")


class Held(NamedTuple):
    """A view's features have these `records` in a `coding`, and its rows are that one's `rows`."""

    coding: Coding
    records: Array
    rows: Ints

    def by_row(self, own: Array) -> Array:
        """Spread a last axis that has the view's rows to where the coding has those rows."""
        if len(self.rows) == self.coding.length:
            return own
        spread = np.empty((*own.shape[:-1], self.coding.length), own.dtype)
        spread[..., self.rows] = own
        return spread


class _Coded(NamedTuple):
    """A store's columns, and the place of each in their coding."""

    coding: Coding
    places: Mapping[Column, int]


# For the matrix of each table: its coding by rank, and the latest by bins.
_BY_RANK: WeakKeyDictionary[Matrix, tuple[Bins | None, _Coded]] = WeakKeyDictionary()
_BY_BINS: WeakKeyDictionary[Matrix, tuple[Bins | None, _Coded]] = WeakKeyDictionary()


def held_for_growth(view: View, form: Searches) -> Held:
    """A view's features, in the coding that other views share if that is worth making."""
    store = view.store
    features = view.schema.features
    bins = _bins_of(form, features)
    columns: list[Any] = [*map(store.columns.get, view.schema.names)]
    if not columns or None in columns or is_small_part(len(view), store.matrix.values.shape[1]):
        return held_apart(view, features, form)
    kept = _BY_RANK if bins is None else _BY_BINS
    known_bins, coded = kept.get(store.matrix, (None, None))
    if coded is None or known_bins is not bins or not coded.places.keys() >= set(columns):
        coded = _coded(store, bins)
        kept[store.matrix] = (bins, coded)
    places = [*map(coded.places.__getitem__, columns)]
    return Held(coded.coding, _records_at(coded.coding, places, features), view.rows)


def _coded(store: Store, bins: Bins | None) -> _Coded:
    numeric = [x for x in store.columns.values() if x.feature.kind == "continuous"]
    discrete = [x for x in store.columns.values() if x.feature.kind != "continuous"]
    edges = None
    if bins is not None:
        numeric = [x for x in numeric if x.feature.name in bins.edges]
        edges = [bins.edges[x.feature.name] for x in numeric]
    numbers = store.matrix.values
    slots = store.slots_of([x.feature.name for x in numeric])
    if slots is None:
        numbers = np.array([x.values for x in numeric])
        slots = np.arange(len(numeric))
    counts = [len(x.feature.levels) for x in discrete]
    coding = Coding.of(numbers, slots, edges, [x.values for x in discrete], counts)
    return _Coded(coding, {column: at for at, column in enumerate([*numeric, *discrete])})


def held_apart(view: View, features: Sequence[Feature], form: Searches) -> Held:
    """Some features, in a coding that has just the view's rows."""
    numeric = [x.name for x in features if x.kind == "continuous"]
    discrete = [x for x in features if x.kind != "continuous"]
    bins = _bins_of(form, features)
    coding = Coding.of(
        _numbers(view, numeric),
        np.arange(len(numeric)),
        None if bins is None else [bins.edges[name] for name in numeric],
        [view.codes(x.name) for x in discrete],
        [len(x.levels) for x in discrete],
    )
    if not discrete:
        return held_whole(coding)
    place_of = {name: at for at, name in enumerate([*numeric, *(x.name for x in discrete)])}
    places = [place_of[x.name] for x in features]
    return Held(coding, _records_at(coding, places, features), np.arange(len(view)))


def held_whole(coding: Coding) -> Held:
    """All the columns and rows of a coding."""
    return Held(coding, coding.records, np.arange(coding.length))


def _bins_of(form: Searches, features: Sequence[Feature]) -> Bins | None:
    """The bins of a form, which must cover these features."""
    if not isinstance(form.continuous, Bins):
        return None
    for feature in features:
        if feature.kind == "continuous":
            edges_of(form.continuous, feature.name)
    return form.continuous


def _numbers(view: View, names: Sequence[Name]) -> Floats:
    slots = view.store.slots_of(names)
    if slots is None or not names:
        return np.array([view.numbers(name) for name in names]).reshape(len(names), len(view))
    return gather(view.store.matrix.values, slots, view.rows)


def _records_at(coding: Coding, places: Sequence[int], features: Sequence[Feature]) -> Array:
    found = coding.records.take(places)
    found["is_ordered"] = [x.kind != "nominal" for x in features]
    return found


def searched(columns: Array, form: Searches) -> Array:
    """The records of some columns, with the search that a splitter of this form makes of each."""
    of_numbers = _search_of(form.continuous)
    of_ordinal = _search_of(form.ordinal)
    of_nominal = _search_of(form.nominal)
    few = form.nominal.few if isinstance(form.nominal, Pooling) else -1
    searches = []
    for gap, has_levels, is_ordered in _KIND.of_each(columns):
        if not has_levels:
            searches.append(of_numbers)
        elif is_ordered:
            searches.append(of_ordinal)
        else:
            searches.append(records.SUBSETS if gap <= few else of_nominal)
    columns = np.frombuffer(bytearray(columns.tobytes()), records.COLUMN)  # Quicker than `copy`.
    columns["search"] = searches
    return columns


def _search_of(way: object) -> int:
    return _SEARCHES[way if way is None or isinstance(way, str) else type(way)]
