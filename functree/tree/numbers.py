"""Printing a threshold briefly, without changing which training rows it separates."""

import datetime as dt

from functree.core.schema import Unit
from functree.reading.columns import EPOCH


def number_text(value: float, unit: Unit = None, margin: float = 0.0) -> str:
    """Show six digits, or as many more as keep the error within a hundredth of the margin."""
    if unit and abs(value) < 6e10:  # Beyond that lie years that `datetime` cannot hold.
        span = dt.timedelta(seconds=value)
        if unit == "timedelta" and 0 < margin < 1e-6:  # Finer than `timedelta` can show.
            return f"{number_text(value, None, margin)} s"
        if unit == "timedelta":
            return "-" * (value < 0) + str(abs(span))
        return str(EPOCH + span).removesuffix(" 00:00:00")
    for digits in range(6, 17):
        text = f"{value:.{digits}g}"
        if abs(float(text) - value) <= margin / 100 and ("e+" not in text or abs(value) >= 1e16):
            return text
    return repr(value)
