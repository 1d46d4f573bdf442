"""Dates and times that a table holds as text.

The patterns only decide whether a text is a date, since the parser would also find one in "5" or
"May". The parser then says which date it is.
"""

import datetime as dt
import re
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from functree.core.common import Name
from functree.core.errors import DataError
from functree.core.schema import Unit
from functree.reading.cells import Labels

_WEEKDAY = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_MONTH_NAME = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_MONTH = r"(0?[1-9]|1[0-2])"
_DAY = r"(0?[1-9]|[12]\d|3[01])(st|nd|rd|th)?"
_TIME = r"([ ,t]+(at )?\d\d?(:\d\d| ?[ap]m).*)?"


def _pattern(*forms: str) -> re.Pattern[str]:
    return re.compile(rf"{_WEEKDAY}({'|'.join(forms)}){_TIME}", re.IGNORECASE | re.ASCII)


_DATE = _pattern(
    rf"\d{{4}}[-/.]{_MONTH}[-/.]{_DAY}",  # 2021-03-04
    rf"\d{{4}}[-/ ]{_MONTH_NAME}[-/ ]{_DAY}",  # 2021-Mar-04
    rf"{_DAY}[-/.]{_DAY}[-/.]\d{{4}}",  # 4/3/2021
    rf"{_DAY}[-/. ]*(of )?{_MONTH_NAME}[-/, ]*\d{{4}}",  # 4 March 2021
    rf"{_MONTH_NAME}[-/ ]*{_DAY}[-/, ]+\d{{4}}",  # Mar 4, 2021
    rf"{_MONTH_NAME} +{_DAY} \d\d:\d\d.* \d{{4}}",  # Mar 4 12:00:00 2021
)
_WITH_SHORT_YEAR = _pattern(
    rf"({_DAY}[-/]{_MONTH}|{_MONTH}[-/]{_DAY})[-/]\d\d",  # 4/3/21
    r"[0-3]\d\.[01]\d\.\d\d",  # 04.03.21, but not the version 1.2.10
    rf"{_DAY}[-/ ]{_MONTH_NAME}[-/ ]\d\d",  # 4-Mar-21
)
_WHOLE_MONTH = _pattern(
    r"(1[89]|20)\d\d-(0[1-9]|1[0-2])",  # 2021-03
    rf"{_MONTH_NAME}[-/, ]+\d{{4}}",  # March 2021
    rf"\d{{4}}[-/ ]{_MONTH_NAME}",  # 2021 Mar
)
_QUARTER = re.compile(r"(?P<year>[12]\d{3})[- ]?Q(?P<quarter>[1-4])", re.IGNORECASE | re.ASCII)
# A time of day, or a duration. Without seconds, over 24 hours is more likely a ratio, as 50:50 is.
_CLOCK = re.compile(
    r"(?P<hours>[01]?\d|2[0-4]|\d{2,3}(?=:..:)):(?P<minutes>[0-5]\d)"
    r"(:(?P<seconds>[0-5]\d(\.\d+)?))? ?(?P<half>[ap]m)?",
    re.IGNORECASE | re.ASCII,
)
_DAY_AND_MONTH = re.compile(rf"{_WEEKDAY}(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]", re.IGNORECASE)
_FIRST_OF_A_MONTH = dt.datetime(1970, 1, 1)


def is_date(level: Any) -> bool:
    """Whether a level is text that names a day."""
    if not isinstance(level, str):
        return False
    return bool(_DATE.fullmatch(level.strip()) or _WITH_SHORT_YEAR.fullmatch(level.strip()))


def holds_times(labels: Labels) -> bool:
    """Whether the cells that are not blank are all dates, or all times of a clock."""
    first = next((level for level in labels.levels if not _is_blank(level)), None)
    unit = _unit_of(first)
    return unit is not None and all(_unit_of(x) == unit or _is_blank(x) for x in labels.levels)


def has_times(labels: Labels) -> bool:
    """Whether any cell is a date or a time, or all are blank."""
    return any(map(_unit_of, labels.levels)) or all(map(_is_blank, labels.levels))


def read_times(name: Name, labels: Labels) -> Labels:
    """Turn text into dates or time spans, and blank text into gaps. Refuse what is ambiguous."""
    is_written = np.array([not _is_blank(level) for level in labels.levels], bool)
    texts = [str(level).strip() for level in compress(labels.levels, is_written)]
    unit = next(filter(None, map(_unit_of, texts)), None)
    for text in texts:
        if _unit_of(text) != unit:
            raise _refusal(name, text, "is no date" if unit == "datetime" else "is no time")
    times = _dates(name, texts) if unit == "datetime" else _spans(name, texts)
    codes = np.where(is_written, is_written.cumsum() - 1, -1)
    return Labels(times, np.append(codes, -1).take(labels.codes))


def _is_blank(level: Any) -> bool:
    return isinstance(level, str) and not level.strip()


def _unit_of(level: Any) -> Unit:
    if not isinstance(level, str):
        return None
    text = level.strip()
    if is_date(text) or _WHOLE_MONTH.fullmatch(text) or _QUARTER.fullmatch(text):
        return "datetime"
    return "timedelta" if _CLOCK.fullmatch(text) else None


def _spans(name: Name, texts: Sequence[str]) -> list[dt.timedelta]:
    clocks = list(filter(None, map(_CLOCK.fullmatch, texts)))
    without_seconds = [clock.string for clock in clocks if clock["seconds"] is None]
    if 0 < len(without_seconds) < len(clocks):
        raise _refusal(name, without_seconds[0], "may be hours and minutes, or minutes and seconds")
    return list(map(_span, clocks))


def _span(clock: re.Match[str]) -> dt.timedelta:
    hours = int(clock["hours"])
    if clock["half"]:
        hours = hours % 12 + (12 if clock["half"].lower() == "pm" else 0)
    seconds = float(clock["seconds"] or 0)
    return dt.timedelta(hours=hours, minutes=int(clock["minutes"]), seconds=seconds)


def _dates(name: Name, texts: Sequence[str]) -> list[dt.datetime]:
    day_first = _has_day_first(name, texts)
    return [_parse(name, text, day_first) for text in texts]


def _has_day_first(name: Name, texts: Sequence[str]) -> bool:
    """Whether dates such as 4/3/2021 start with the day. Only a number over 12 can tell."""
    if short := next(filter(_WITH_SHORT_YEAR.fullmatch, texts), None):
        raise _refusal(name, short, "does not say in which century it is")
    found = [match for match in map(_DAY_AND_MONTH.match, texts) if match]
    day_first = any(int(match["a"]) > 12 for match in found)
    month_first = any(int(match["b"]) > 12 for match in found)
    swappable = [match.string for match in found if int(match["a"]) != int(match["b"])]
    if swappable and day_first == month_first:
        raise _refusal(name, swappable[0], "may have the day or the month first")
    return day_first


def _parse(name: Name, text: str, day_first: bool) -> dt.datetime:
    try:
        return dt.datetime.fromisoformat(text)  # The same as below, in a hundredth of the time.
    except ValueError:
        from dateutil.parser import parse

    if found := _QUARTER.fullmatch(text):
        return dt.datetime(int(found["year"]), 3 * int(found["quarter"]) - 2, 1)
    day_first = day_first and bool(_DAY_AND_MONTH.match(text))
    try:
        date: dt.datetime = parse(
            text, default=_FIRST_OF_A_MONTH, dayfirst=day_first, tzinfos=_offset
        )
    except (ValueError, OverflowError) as error:
        raise _refusal(name, text, f"cannot be read ({error})") from None
    return date


def _offset(abbreviation: str | None, seconds: int | None) -> dt.tzinfo | None:
    """A time's own offset. The parser would look an abbreviation up in this machine's zone."""
    if abbreviation and seconds is None:
        raise ValueError(f"{abbreviation} may stand for several time zones")
    return None if seconds is None else dt.timezone(dt.timedelta(seconds=seconds))


def _refusal(name: Name, cell: Any, fault: str) -> DataError:
    return DataError(
        f"Column {name!r} holds dates or times as text, but {cell!r} {fault}. Write them as in "
        "2021-03-24 or 14:05:00, or parse them with their format, as by pandas.to_datetime(cells, "
        f"format=...). To learn from them as levels, pass nominal=[{name!r}] to dataset."
    )
