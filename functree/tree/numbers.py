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
        if abs(float(text) - value) <= margin / 100 and ("e+" not in text or abs(value) >= 1e16):
            return text
    return repr(value)


def _zoned_text(seconds: float, zone: str) -> str:
    try:
        return f"{dt.datetime.fromtimestamp(seconds, ZoneInfo(zone))} {zone}"
    except (KeyError, OSError, OverflowError, ValueError):  # A fixed offset, or too far a year.
        return f"{number_text(seconds, 'datetime')} UTC"
