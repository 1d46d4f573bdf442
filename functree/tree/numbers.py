"""Printing a threshold briefly, without changing which training rows it separates."""

import datetime as dt
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np

from functree.core.schema import Unit


def number_text(
    value: float, unit: Unit = None, margin: float = 0.0, zone: str | None = None
) -> str:
    """Show six digits, or as many more as keep the error within a hundredth of the margin."""
    if unit == "timedelta" and abs(value) < dt.timedelta.max.total_seconds():
        if 0 < margin < 1e-6:  # Finer than `timedelta` can show.
            return f"{number_text(value, None, margin)} s"
        span = dt.timedelta(seconds=abs(value))
        return f"-{span}" if value < 0 else str(span)
    if zone:
        return _zoned_text(value, zone)
    if unit == "datetime" and abs(value) < 2**62:
        # NumPy's calendar goes on where that of `datetime` ends, at the year 9999.
        seconds, micro = divmod(round(Fraction(value) * 10**6), 10**6)
        text = str(np.datetime64(seconds, "s")).replace("T", " ")
        return f"{text}.{micro:06}" if micro else text.removesuffix(" 00:00:00")
    for digits in range(6, 17):
        text = f"{value:.{digits}g}"
        close_enough = abs(float(text) - value) <= margin / 100
        needless_exponent = "e+" in text and abs(value) < 1e16
        if close_enough and not needless_exponent:
            return text
    return repr(value)


def _zoned_text(seconds: float, zone: str) -> str:
    try:
        moment = dt.datetime.fromtimestamp(seconds, time_zone(zone))
    except (KeyError, OSError, OverflowError, ValueError):  # An unknown zone, or too far a year.
        return f"{number_text(seconds, 'datetime')} UTC"
    return str(moment) if _is_offset(zone) else f"{moment} {zone}"


def time_zone(zone: str) -> dt.tzinfo:
    """Read a `Feature.zone`: an IANA name such as "Europe/Paris", or an offset, "UTC+05:30"."""
    if _is_offset(zone):
        return dt.datetime.strptime(zone, "UTC%z").tzinfo or dt.UTC
    return ZoneInfo(zone)


def _is_offset(zone: str) -> bool:
    return zone.startswith(("UTC+", "UTC-"))
