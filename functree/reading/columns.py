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
    family,
    is_missing,
    is_nan,
    recode,
    sort_levels,
)
from functree.reading.zones import zone_of_cells

UNITS: dict[str, Unit] = {"numbers": None, "dates": "datetime", "time spans": "timedelta"}
_UNITS_OF_DTYPES: dict[str, Unit] = {"M": "datetime", "m": "timedelta"}
EPOCH = dt.datetime(1970, 1, 1)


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
    families = set(map(family, cells.levels))
    return "continuous" if len(families) == 1 and families <= UNITS.keys() else "nominal"


def continuous_column(name: Name, cells: Cells) -> Column:
    """Read cells as float64, with NaN for missing."""
    if isinstance(cells, Measures) and cells.values.dtype == float and cells.missing is None:
        return Column(_plain_feature(name), cells.values.view())  # There is nothing to check.
    try:
        with np.errstate(over="raise"):
            if isinstance(cells, Labels):
                return _from_labels(name, cells)
            return _from_measures(name, cells)
    except (OverflowError, FloatingPointError):
        raise DataError(f"Column {name!r} has numbers beyond float64; rescale it.") from None


_plain_feature = lru_cache(maxsize=1024, typed=True)(Feature)


def _from_labels(name: Name, cells: Labels) -> Column:
    families = set(map(family, cells.levels)) or {"numbers"}
    if len(families) > 1 or not families <= UNITS.keys():
        odd = at_fault(level for level in cells.levels if family(level) != "numbers")
        raise DataError(
            f"Column {name!r} must hold numbers, but has {some(odd, 3)}; convert it first."
        )
    numbers = np.array([_as_number(level) for level in cells.levels], float)
    _warn_if_merged(name, len(cells.levels), numbers)
    feature = Feature(name, unit=UNITS[families.pop()], zone=zone_of_cells(name, cells.levels))
    return Column(feature, np.append(numbers, np.nan).take(cells.codes))


def _from_measures(name: Name, cells: Measures) -> Column:
    raw = cells.values
    if raw.dtype.kind == "m" and np.datetime_data(raw.dtype)[0] in ("M", "Y"):
        raise DataError(f"Column {name!r} counts months or years, which vary; make it integers.")
    unit = _UNITS_OF_DTYPES.get(raw.dtype.kind)
    # A view, so that locking the column leaves the caller's array writable.
    values = _seconds(raw) if unit else np.asarray(raw, float).view()
    has_huge_integers = raw.dtype.kind in "iu" and abs(values).max(initial=0) >= 2**53
    if unit or has_huge_integers:
        _warn_if_merged(name, len(np.unique(raw)), values)
    if cells.missing is not None:
        values = np.where(cells.missing, np.nan, values)
    return Column(Feature(name, unit=unit, zone=cells.zone), values)


def _seconds(times: Array) -> Floats:
    # Whole seconds first, so that an instant gives the same float whatever its resolution.
    whole = times.astype(f"{times.dtype.kind}8[s]")
    seconds: Floats = whole.astype(np.int64) + (times - whole) / np.timedelta64(1, "s")
    return seconds


def _as_number(value: Any) -> float:
    if family(value) == "numbers":
        return float(value)
    if isinstance(value, dt.time):
        value = dt.datetime.combine(EPOCH, value, None) - EPOCH
    value = getattr(value, "start_time", value)  # A pandas Period.
    if isinstance(value, dt.datetime) and value.tzinfo:
        value = value.astimezone(dt.UTC).replace(tzinfo=None)
    scalar = np.datetime64(value) if family(value) == "dates" else np.timedelta64(value)
    return float(_seconds(np.array([scalar]))[0])


def _warn_if_merged(name: Name, distinct: int, values: Floats) -> None:
    if len(np.unique(values)) < distinct:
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
    present = list(count_levels(labels, used))
    if levels is None:
        levels = labels.levels if labels.declared else sort_levels(present)
    elif isinstance(levels, set | frozenset | Mapping):
        raise ArgumentError(f"Give the levels of {name!r} in order, as a list: {some([levels])}.")
    else:
        levels = [level for level in levels if not is_nan(level)]  # As `unique()` lists a gap.
        levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
        declared = set(levels)
        if len(declared) < len(levels):
            raise DataError(f"The levels declared for {name!r} have a repeat: {some(levels)}.")
        if stray := [level for level in present if level not in declared]:
            raise DataError(
                f"Column {name!r} has {some(stray, 3)}, not among those declared: {some(levels)}."
            )
    return Column(Feature(name, kind, levels), recode(labels, levels))
