"""Signs that a column of text is not what its owner thinks it is."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from toolz import groupby

from functree.common import Ints, Name
from functree.errors import DataError, some, warn
from functree.reading.cells import family

# Often meant as "missing". The last are also ordinary levels, so they count only beside numbers.
_MARKERS = {"", "?", "??", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n"}
_DASHES = {"-", "--", "\u2013", "\u2014", "."}
_GAPS = _MARKERS | _DASHES | {"*", "none", "nil", "missing", "unknown"}
_SPREADSHEET_ERRORS = {"#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
_SIGN, _MONEY = "[-+\u2212]?", "[$\u20ac\u00a3\u00a5]?"
_DIGITS = r"(\d[\d.,'\u2019_ ]*|[.,]\d+)(e[-+]?\d+)?"
_NUMBER = re.compile(rf"\(?{_SIGN}{_MONEY} ?{_SIGN}({_DIGITS}|inf) ?[%-]?{_MONEY}\)?")
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}([ t].*)?")


def fold(text: str) -> str:
    """Remove the differences that a reader would not notice."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def _spelling(text: str) -> str:
    """As `fold`, and without invisible characters or a final full stop."""
    visible = fold("".join(filter(str.isprintable, fold(text))))
    return visible.removesuffix(".") or visible


def check_not_numbers(name: Name, levels: Sequence[Any], declare: str, codes_ok: bool) -> None:
    """Refuse numbers that arrived as text, and cells of several types."""
    texts = {level: fold(level) for level in levels if isinstance(level, str)}
    if len(families := set(map(family, levels))) > 1:
        samples = some({family(level): level for level in levels}.values())
        raise DataError(
            f"Column {name!r} mixes {' and '.join(sorted(families))}, such as {samples}. "
            f"Convert it to one type, or pass {declare}."
        )
    numbers = [t for t, f in texts.items() if _NUMBER.fullmatch(f) and not _DATE.fullmatch(f)]
    others = sorted(texts.keys() - numbers)
    words = [t for t in others if texts[t] not in _GAPS | _SPREADSHEET_ERRORS and t != name]
    # A few words among many numbers are a total, a unit or a slip; among few, as in 2, 4, more,
    # they are levels.
    many = 10 if all(texts[text].isdecimal() for text in numbers) else 6
    if not numbers or (words and len(numbers) < max(many, 4 * len(words))):
        return
    if not others and all(text.isdecimal() for text in numbers):
        if not codes_ok:
            warn(
                f"Column {name!r} holds numbers as text, such as {numbers[0]!r}, and is taken as "
                f"nominal. Convert it to numbers, or pass {declare}."
            )
        return
    if name in others:
        sample, remedy = str(name), "Remove the rows that repeat the header"
    elif others:
        sample = (words or others)[0]
        remedy = f"If that means missing, read the file with {_null_option(sample)}"
    else:
        sample = max(numbers, key=lambda text: len(re.sub(r"[0-9.-]", "", text)))
        remedy = "Convert it, or read the file with its decimal= and thousands= marks and no spaces"
    raise DataError(
        f"Column {name!r} looks like numbers but is text, with cells such as {sample!r}. "
        f"{remedy}. If the cells really are levels, pass {declare}."
    )


def warn_of_odd_levels(name: Name, levels: Sequence[Any]) -> None:
    """Warn of levels that may mean "missing", or may be one level typed in two ways."""
    spellings = groupby(fold, [level for level in levels if isinstance(level, str)])
    doubtful = _MARKERS if "+" in spellings else _MARKERS | _DASHES
    if markers := [text for key in sorted(doubtful & spellings.keys()) for text in spellings[key]]:
        warn(
            f"In column {name!r}, {some(markers)} is taken as a level. If it means missing, "
            f"read the file with {_null_option(markers[0])}, or replace it with None."
        )
    alike = groupby(_spelling, [level for level in levels if isinstance(level, str)])
    if twins := [texts for texts in alike.values() if len(texts) > 1]:
        warn(
            f"Column {name!r} has levels that differ only by case or spaces, a full stop or unseen "
            f"characters, and are kept apart: {some(twins, 3)}. Unify them if they are the same."
        )
    elif padded := [t for (t,) in spellings.values() if t.strip() not in (t, "")]:
        warn(f"Column {name!r} has levels with spaces around them, such as {some(padded, 3)}.")
    if len(spellings) > 2 and name in levels and max(map(len, spellings)) > 1:
        warn(f"Column {name!r} has its own name as a level; a row may repeat the header.")


def warn_if_not_categories(name: Name, levels: Sequence[Any], cells: int) -> None:
    """Warn of an identifier, or of dates left as text."""
    if len(levels) > 2 and all(isinstance(x, str) and _DATE.fullmatch(fold(x)) for x in levels):
        warn(
            f"Column {name!r} looks like dates as text, such as {levels[0]!r}, and is taken as "
            f"nominal. Parse the dates, or pass nominal=[{name!r}]."
        )
    elif len(levels) >= max(10, 0.9 * cells):
        warn(
            f"Column {name!r} has {len(levels)} levels in {cells} rows, like an identifier, and a "
            f"tree can learn it by heart. Pass drop=[{name!r}], or nominal=[{name!r}] to keep it."
        )


def warn_of_total_row(name: Name, levels: Sequence[Any], codes: Ints) -> None:
    """Warn if the last row alone says "Total"."""
    last = levels[codes[-1]] if codes[-1] >= 0 else None
    totals = isinstance(last, str) and fold(last).rstrip(":") in ("total", "totals", "grand total")
    if totals and (codes == codes[-1]).sum() == 1:
        warn(f"Column {name!r} ends with {last!r}. If that is a row of totals, remove it.")


def _null_option(marker: str) -> str:
    return f"na_values=[{marker!r}] (pandas) or null_values=[{marker!r}] (polars)"
