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
    count_levels,
    family,
    is_missing,
    recode,
    sort_levels,
)

UNITS: dict[str, Unit] = {"numbers": None, "dates": "datetime", "time spans": "timedelta"}
EPOCH = dt.datetime(1970, 1, 1)


def infer_kind(cells: Cells) -> Kind:
    """Numbers, dates and time spans are continuous; text, booleans and categories are not.

    Nor is a column of gaps, whatever its dtype: without levels, it promises nothing of later rows.
    """
    if isinstance(cells, Measures):
        first = cells.values[0] if len(cells.values) else np.nan
        known = first == first and cells.missing is None
        return "continuous" if known or not is_missing(cells).all() else "nominal"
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
            return _continuous_column(name, cells)
    except (OverflowError, FloatingPointError):
        raise DataError(f"Column {name!r} has numbers beyond float64; rescale it.") from None


_plain_feature = lru_cache(maxsize=1024, typed=True)(Feature)


def _continuous_column(name: Name, cells: Cells) -> Column:
    if isinstance(cells, Labels):
        families = set(map(family, cells.levels)) or {"numbers"}
        if len(families) > 1 or not families <= UNITS.keys():
            odd = [level for level in cells.levels if family(level) != "numbers"]
            raise DataError(
                f"Column {name!r} must hold numbers, but has {some(odd, 3)}; convert it first."
            )
        levels = np.array([*map(_as_number, cells.levels), np.nan])
        _warn_if_merged(name, len(cells.levels), levels[:-1])
        feature = Feature(name, unit=UNITS[families.pop()], zone=_zone_of(name, cells.levels))
        return Column(feature, levels.take(cells.codes))
    raw = cells.values
    if raw.dtype.kind == "m" and np.datetime_data(raw.dtype)[0] in ("M", "Y"):
        raise DataError(f"Column {name!r} counts months or years, which vary; make it integers.")
    unit = UNITS[{"M": "dates", "m": "time spans"}.get(raw.dtype.kind, "numbers")]
    # A view, so that locking the column leaves the caller's array writable.
    values = _seconds(raw) if unit else np.asarray(raw, float).view()
    if unit or (raw.dtype.kind in "iu" and abs(values).max(initial=0) >= 2**53):
        _warn_if_merged(name, len(np.unique(raw)), values)
    if cells.missing is not None:
        values = np.where(cells.missing, np.nan, values)
    return Column(Feature(name, unit=unit, zone=cells.zone), values)


def _zone_of(name: Name, values: Sequence[Any]) -> str | None:
    zones = [str(x.tzinfo) for x in values if isinstance(x, dt.datetime) and x.tzinfo]
    if 0 < len(zones) < len(values):
        warn(
            f"Column {name!r} mixes times with and without a time zone, and the latter are taken "
            "as UTC. Give them all a zone."
        )
    return "UTC" if len(set(zones)) > 1 else next(iter(zones), None)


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
        levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
        declared = set(levels)
        if len(declared) < len(levels):
            raise DataError(f"The levels declared for {name!r} have a repeat: {some(levels)}.")
        if stray := [level for level in present if level not in declared]:
            raise DataError(
                f"Column {name!r} has {some(stray, 3)}, not among those declared: {some(levels)}."
            )
    return Column(Feature(name, kind, levels), recode(labels, levels)[1])
