"""Naming the time zone of a column, in a way that means the same on any machine.

A name is that of an IANA zone, such as "Europe/Paris", or a fixed offset, such as "UTC+05:30".
"""

import datetime as dt
import re
from collections.abc import Sequence
from typing import Any

from toolz import groupby

from functree.core.common import Name
from functree.core.errors import DataError

# dateutil tells a zone's name only as the path of its file, which ends with the name.
_ZONE_FILE = re.compile(r"tzfile\('(?:.*zoneinfo[^/]*/(?:posix/)?)?(?P<name>[A-Z][\w/+-]*)'\)")


def zone_of_cells(name: Name, cells: Sequence[Any]) -> str | None:
    """The zone of any dates among these cells. If they are in several zones, it is UTC."""
    zoned = [cell for cell in cells if isinstance(cell, dt.datetime) and cell.tzinfo]
    if not zoned:
        return None
    if len(zoned) < len(cells):
        raise DataError(
            f"Column {name!r} mixes times with and without a time zone, so their order is unknown. "
            "Give them all a zone, or none."
        )
    names = set()
    for times in groupby(lambda time: id(time.tzinfo), zoned).values():  # Some cannot be hashed.
        if zone := _name_of(times[0].tzinfo):
            names.add(zone)
        else:
            names.update(str(dt.timezone(time.utcoffset())) for time in times)
    return names.pop() if len(names) == 1 else "UTC"


def zone_of_series(series: Any) -> str | None:
    """The zone of a narwhals series of dates."""
    zone: str | None = series.dtype.time_zone
    if pandas_zone := getattr(getattr(series.to_native(), "dtype", None), "tz", None):
        return _name_of(pandas_zone) or "UTC"
    if zone and zone.startswith(("+", "-")):  # Arrow's way to write an offset.
        return _name_of(dt.datetime.strptime(zone, "%z").tzinfo)
    return zone


def _name_of(zone: Any) -> str | None:
    """The name of a `tzinfo`, or None if it has none and its offset varies."""
    name: str | None = getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo, pytz.
    if name:
        return name
    if found := _ZONE_FILE.fullmatch(repr(zone)):
        return found["name"]
    offset = zone.utcoffset(None)
    return None if offset is None else str(dt.timezone(offset))
