"""Signs that a column of text is not what its owner thinks it is."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from toolz import groupby

from functree.core.common import Name
from functree.core.errors import DataError, some, warn
from functree.reading.cells import family

Counts = Mapping[Any, int]  # The number of cells of each level.
# These often mean "missing".
_MARKERS = {"", "?", "??", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n"}
_DASHES = {"-", "--", "\u2013", "\u2014", "."}
# The words among these are also ordinary levels, so they count as gaps only beside numbers.
_GAPS = _MARKERS | _DASHES | {"*", "none", "nil", "missing", "unknown"}
_SPREADSHEET_ERRORS = {"#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
_NOT_WORDS = _GAPS | _SPREADSHEET_ERRORS
_SIGN = "[-+\u2212]?"
_MONEY = "[$\u20ac\u00a3\u00a5]?"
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


def check_not_measures(name: Name, counts: Counts, declare: str, codes_ok: bool) -> bool:
    """Refuse cells of several types, and refuse or warn of numbers and dates held as text.

    It returns whether it warned. `declare` is the option that would keep the cells as levels.
    With `codes_ok`, a column of nothing but whole numbers or dates passes.
    """
    samples = {family(level): level for level in counts}
    if len(samples) > 1:
        raise DataError(
            f"Column {name!r} mixes {' and '.join(sorted(samples))}, such as "
            f"{some(samples.values())}. Convert it to one type, or pass {declare}."
        )
    folded = {level: fold(level) for level in counts if isinstance(level, str)}
    dates = [text for text in folded if _DATE.fullmatch(folded[text])]
    numbers = [text for text in folded if _is_number(folded[text])]
    kind = "dates" if len(dates) > max(2, len(numbers)) else "numbers"
    measures = dates if kind == "dates" else numbers
    others = sorted(folded.keys() - measures)
    words = [text for text in others if folded[text] not in _NOT_WORDS and text != name]
    whole = all(folded[text].isdecimal() for text in measures)
    if not measures or (codes_ok and (dates or whole) and not others):
        return False

    # Words that are rare, among the levels or the cells, are a total, a unit or a slip. Common
    # ones, as in "2", "4", "more", are levels.
    in_few_levels = not words or len(measures) >= max(10 if whole else 6, 4 * len(words))
    word_cells = sum(counts[word] for word in words)
    in_few_cells = len(measures) > 1 and 40 * word_cells <= sum(counts.values())
    if not (in_few_levels or in_few_cells):
        return False

    sample, remedy = _sample_and_remedy(name, kind, measures, [*words, *others])
    message = f"Column {name!r} looks like {kind} as text, with cells such as {sample!r}. {remedy}."
    if kind == "numbers" and in_few_levels and (others or not whole):
        raise DataError(f"{message} If the cells really are levels, pass {declare}.")
    warn(f"{message} It is taken as levels; to keep it so, pass {declare}.")
    return True


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and not _DATE.fullmatch(text)


def _sample_and_remedy(
    name: Name, kind: str, measures: Sequence[str], others: Sequence[str]
) -> tuple[str, str]:
    """The cell that best shows why a column was read as text, and what to do about it."""
    if name in others:
        return str(name), "Remove the rows that repeat the header"
    if others:
        return others[0], f"If that means missing, read the file with {_null_option(others[0])}"
    most_marked = max(sorted(measures), key=lambda text: len(re.sub(r"[0-9.-]", "", text)))
    if kind == "dates":
        return most_marked, "Parse them"
    marks = "its decimal= and thousands= marks and no spaces"
    return most_marked, f"Convert it, or read the file with {marks}"


def warn_of_odd_levels(name: Name, levels: Sequence[Any]) -> None:
    """Warn of levels that may mean "missing", or may be one level typed in two ways."""
    texts = [level for level in levels if isinstance(level, str)]
    spellings = groupby(fold, texts)
    doubtful = _MARKERS if "+" in spellings else _MARKERS | _DASHES
    if markers := [text for key in sorted(doubtful & spellings.keys()) for text in spellings[key]]:
        warn(
            f"In column {name!r}, {some(markers)} is taken as a level. If it means missing, "
            f"read the file with {_null_option(markers[0])}, or replace it with None."
        )
    if twins := [alike for alike in groupby(_spelling, texts).values() if len(alike) > 1]:
        warn(
            f"Column {name!r} has levels that differ only by case or spaces, a full stop or unseen "
            f"characters, and are kept apart: {some(twins, 3)}. Unify them if they are the same."
        )
    if len(spellings) > 2 and name in levels and max(map(len, spellings)) > 1:
        warn(f"Column {name!r} has its own name as a level; a row may repeat the header.")


def warn_of_spaces(columns: Mapping[Name, Sequence[Any]]) -> None:
    """Warn, once for a whole table, of levels with spaces around them and no twin without."""
    padded = {
        name: text
        for name, levels in columns.items()
        for text, *twins in groupby(fold, [x for x in levels if isinstance(x, str)]).values()
        if not twins and text.strip() not in (text, "")
    }
    if padded:
        warn(
            f"Levels of {some(padded)} have spaces around them, as in {some(padded.values(), 3)}. "
            "Strip them, or read the file with skipinitialspace=True (pandas)."
        )


def warn_of_lone_levels(name: Name, counts: Counts, last: Any) -> None:
    """Warn if many rows have a level of their own, or the last row alone says "Total"."""
    lone = sum(count == 1 for count in counts.values())
    cells = sum(counts.values())
    if len(counts) >= 10 and lone >= 0.4 * cells:
        warn(
            f"Column {name!r} has {len(counts)} levels in {cells} rows, like an identifier, and a "
            f"tree can learn it by heart. Pass drop=[{name!r}], or nominal=[{name!r}] to keep it."
        )
    if counts.get(last) == 1 and fold(str(last)).rstrip(":") in ("total", "totals", "grand total"):
        warn(f"Column {name!r} ends with {last!r}. If that is a row of totals, remove it.")


def _null_option(marker: str | None) -> str:
    return f"na_values=[{marker!r}] (pandas) or null_values=[{marker!r}] (polars)"
