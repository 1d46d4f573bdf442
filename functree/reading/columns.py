"""Turning cells into a continuous, ordinal or nominal column."""

import datetime as dt
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from functree.core.common import Array, Bools, Floats, Name
from functree.core.errors import ArgumentError, DataError, some, warn
from functree.core.schema import Feature, Kind, Unit
from functree.core.store import Column
from functree.reading.cells import (
    Cells,
    Labels,
    Measures,
    as_labels,
    at_fault,
    count_levels,
    families,
    family,
    is_missing,
    is_nan,
    recode,
    sort_levels,
)
from functree.reading.spelling import respaced
from functree.reading.zones import zone_of_cells

UNITS: dict[str, Unit] = {"numbers": None, "dates": "datetime", "time spans": "timedelta"}
_UNITS_OF_DTYPES: dict[str, Unit] = {"M": "datetime", "m": "timedelta"}
EPOCH = dt.datetime(1970, 1, 1)
_EPOCH_IN_UTC = EPOCH.replace(tzinfo=dt.UTC)
_EXACT = 2**53  # float64 holds every integer up to this.
_FINE_UNITS = ("ns", "ps", "fs", "as")


def infer_kind(cells: Cells) -> Kind:
    """Numbers, dates and time spans are continuous; text, booleans and categories are not.

    A column that has only gaps is nominal with no levels, so later rows may hold anything in it.
    """
    if isinstance(cells, Measures):
        first = cells.values[0] if len(cells.values) else np.nan
        first_is_known = first == first and cells.missing is None  # This spares reading the rest.
        return "continuous" if first_is_known or not is_missing(cells).all() else "nominal"
    if cells.declared:
        return "ordinal" if cells.ordered else "nominal"
    if all(isinstance(level, bool) for level in cells.levels):
        return "nominal"
    found = families(cells.levels)
    return "continuous" if len(found) == 1 and found <= UNITS.keys() else "nominal"


def continuous_column(name: Name, cells: Cells) -> Column:
    """Read cells as float64, with NaN for missing."""
    if isinstance(cells, Measures) and cells.missing is None and _is_plain(cells.values):
        # A view, so that locking the column leaves the caller's array writable.
        return Column(_plain_feature(name), np.asarray(cells.values, float).view())
    try:
        with np.errstate(over="raise"):
            if isinstance(cells, Labels):
                return _from_labels(name, cells)
            return _from_measures(name, cells)
    except (OverflowError, FloatingPointError):
        raise DataError(f"Column {name!r} has numbers beyond float64; rescale it.") from None


_plain_feature = lru_cache(maxsize=1024, typed=True)(Feature)


def _is_plain(values: Array) -> bool:
    """Whether they are numbers that cannot overflow float64."""
    return values.dtype.kind in "iuf" and values.dtype.itemsize <= 8


def _from_labels(name: Name, cells: Labels) -> Column:
    found = families(cells.levels) or {"numbers"}
    if len(found) > 1 or not found <= UNITS.keys():
        odd = at_fault(level for level in cells.levels if family(level) != "numbers")
        raise DataError(
            f"Column {name!r} must hold numbers, but has {some(odd, 3)}; convert it first."
        )
    numbers = np.array([_as_number(level) for level in cells.levels], float)
    feature = Feature(name, unit=UNITS[found.pop()], zone=zone_of_cells(name, cells.levels))
    return Column(feature, np.append(numbers, np.nan).take(cells.codes))


def _from_measures(name: Name, cells: Measures) -> Column:
    raw = cells.values
    if raw.dtype.kind == "m" and np.datetime_data(raw.dtype)[0] in ("M", "Y"):
        raise DataError(f"Column {name!r} counts months or years, which vary; make it integers.")
    unit = _UNITS_OF_DTYPES.get(raw.dtype.kind)
    values = _seconds(raw) if unit else raw.astype(float)
    if cells.missing is not None:
        values = np.where(cells.missing, np.nan, values)
    return Column(Feature(name, unit=unit, zone=cells.zone), values)


def _seconds(times: Array) -> Floats:
    # Whole seconds first, so that an instant gives the same float whatever its resolution.
    whole = times.astype(f"{times.dtype.kind}8[s]")
    seconds: Floats = whole.astype(np.int64) + (times - whole) / np.timedelta64(1, "s")
    return seconds


def _as_number(value: Any) -> float:
    if type(value) is dt.datetime:
        value = value - (_EPOCH_IN_UTC if value.tzinfo else EPOCH)
    if type(value) is dt.timedelta:  # The same as below, but many times sooner.
        return value.days * 86400 + value.seconds + value.microseconds / 1e6
    if family(value) == "numbers":
        return float(value)
    if isinstance(value, dt.time):
        value = dt.datetime.combine(EPOCH, value, None) - EPOCH
    value = getattr(value, "start_time", value)  # A pandas Period.
    if isinstance(value, dt.datetime) and value.tzinfo:
        value = value.astimezone(dt.UTC).replace(tzinfo=None)
    scalar = np.datetime64(value) if family(value) == "dates" else np.timedelta64(value)
    return float(_seconds(np.array([scalar]))[0])


def merges_integers(cells: Cells) -> bool:
    """Whether two different integers among some numbers are the same float64."""
    if isinstance(cells, Labels):
        integers = [x for x in cells.levels if isinstance(x, int) and abs(x) < 2**1023]
    elif _has_long_integers(cells.values):
        integers = np.unique(cells.values[~is_missing(cells)]).tolist()
    else:
        return False
    return len(set(map(float, integers))) < len(integers)


def _has_long_integers(values: Array) -> bool:
    if values.dtype.kind not in "iu" or values.dtype.itemsize < 8:
        return False
    return bool(values.min(initial=0) <= -_EXACT or values.max(initial=0) >= _EXACT)


def check_not_merged(column: Column, cells: Cells) -> None:
    """Refuse integers that a continuous column cannot tell apart, and warn of times or decimals.

    Those lose only their last digits, whereas long integers are often codes.
    """
    if isinstance(cells, Measures) and cells.values.dtype.kind == "f":
        return
    name = column.feature.name
    if merges_integers(cells):
        raise DataError(
            f"Column {name!r} has integers that are too close, for their size, for float64 to tell "
            f"apart. Subtract an offset from it. If they are codes, pass nominal=[{name!r}]."
        )
    if isinstance(cells, Labels):
        distinct = len(set(cells.levels))
    elif column.feature.unit and np.datetime_data(cells.values.dtype)[0] in _FINE_UNITS:
        distinct = len(np.unique(cells.values[~is_missing(cells)]))
    else:
        return
    if len(np.unique(column.values[~is_missing(cells)])) < distinct:
        warn(
            f"Column {name!r} has values that are too close for float64 to tell apart, so they "
            "count as equal. Subtract an offset from it, or declare it nominal."
        )


def discrete_column(
    name: Name,
    cells: Cells,
    kind: Kind = "nominal",
    levels: Sequence[Hashable] | None = None,
    used: Bools | None = None,
) -> Column:
    """Read cells as levels: those given, else the column's own, else those in the used rows."""
    labels = as_labels(cells)
    if levels is None and labels.declared:
        return Column(Feature(name, kind, labels.levels), labels.codes)
    if levels is None:
        levels = sort_levels(count_levels(labels, used))
    else:
        levels = _declared_levels(name, levels)
        labels = respaced(labels, levels)
        declared = set(levels)
        if stray := [level for level in count_levels(labels, used) if level not in declared]:
            raise DataError(
                f"Column {name!r} has {some(stray, 3)}, not among those declared: {some(levels)}."
            )
    return Column(Feature(name, kind, levels), recode(labels, levels))


def _declared_levels(name: Name, given: Sequence[Hashable]) -> list[Hashable]:
    if isinstance(given, set | frozenset | Mapping):
        raise ArgumentError(f"Give the levels of {name!r} in order, as a list: {some([given])}.")
    levels = [level for level in given if not is_nan(level)]  # As `unique()` lists a gap.
    levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
    if len(set(levels)) < len(levels):
        raise DataError(f"The levels declared for {name!r} have a repeat: {some(levels)}.")
    return levels
