"""Signs that a column of text is not what its owner thinks it is."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from toolz import groupby

from functree.core.common import Bools, Name
from functree.core.errors import DataError, some, warn
from functree.core.store import Column
from functree.reading.cells import family
from functree.reading.dates import is_date
from functree.reading.spelling import fold, skeleton, texts_among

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
_DIGITS_IN_THREE_PARTS = re.compile(r"\d{1,4}\.\d{1,2}\.\d{1,4}")  # A version, or a date.
_FEW_NUMBERS = 15  # So few can be learnt from as levels.
_BARE_MARKERS = {marker.replace(".", "") for marker in _MARKERS | _DASHES}
_SLIGHTLY = "case or spaces, a full stop or unseen characters"


def check_not_measures(name: Name, counts: Counts, declare: str, codes_ok: bool) -> None:
    """Refuse cells of several types, and numbers or dates that a few odd cells turned into text.

    Whole numbers as text may be codes, so they get a warning, unless `codes_ok`. `declare` is the
    option that would keep the cells as levels.
    """
    one_of_each_type = {type(level): level for level in counts}
    samples = {family(level): level for level in one_of_each_type.values()}
    if len(samples) > 1:
        raise DataError(
            f"Column {name!r} mixes {' and '.join(sorted(samples))}, such as "
            f"{some(samples.values())}. Convert it to one type, or pass {declare}."
        )
    texts = texts_among(counts)
    if not any(is_date(text) or _is_number(fold(text)) for text in islice(texts, 1000)):
        return
    folded = {text: fold(text) for text in texts}
    dates = [text for text in folded if is_date(text)]
    numbers = [text for text in folded if _is_number(folded[text])]
    kind = "dates" if len(dates) > max(2, len(numbers)) else "numbers"
    measures = dates if kind == "dates" else numbers
    others = sorted(folded.keys() - measures)
    words = [text for text in others if folded[text] not in _NOT_WORDS and text != name]
    whole = all(folded[text].isdecimal() for text in measures)
    if not measures or (codes_ok and (dates or whole) and not others):
        return

    # Words that are rare, among the levels or the cells, are a total, a unit or a slip. Common
    # ones, as in "2", "4", "more", are levels.
    in_few_levels = not words or len(measures) >= max(10 if whole else 6, 4 * len(words))
    word_cells = sum(counts[word] for word in words)
    in_few_cells = len(measures) > 1 and 40 * word_cells <= sum(counts.values())
    if not (in_few_levels or in_few_cells):
        return

    sample, remedy = _sample_and_remedy(name, kind, measures, [*words, *others])
    message = f"Column {name!r} looks like {kind} as text, with cells such as {sample!r}. {remedy}."
    may_be_codes = not others and all(map(str.isdecimal, measures))
    are_few_beside_a_word = not in_few_levels and len(measures) <= _FEW_NUMBERS
    if kind == "dates" or not (may_be_codes or are_few_beside_a_word):
        raise DataError(f"{message} If the cells really are levels, pass {declare}.")
    warn(f"{message} It is taken as levels; to keep it so, pass {declare}.")


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and not _DIGITS_IN_THREE_PARTS.fullmatch(text)


def _sample_and_remedy(
    name: Name, kind: str, measures: Sequence[str], others: Sequence[str]
) -> tuple[str, str]:
    """The cell that best shows why a column was read as text, and what to do about it."""
    if name in others:
        return str(name), "Remove the rows that repeat the header"
    if totals := [text for text in others if _is_total(text)]:
        return totals[0], "Remove the row of totals"
    if others:
        return others[0], f"If that means missing, read the file with {_null_option(others[0])}"
    most_marked = max(sorted(measures), key=lambda text: len(re.sub(r"[0-9.-]", "", text)))
    if kind == "dates":
        return most_marked, "Parse them"
    marks = "its decimal= and thousands= marks and no spaces"
    return most_marked, f"Convert it, or read the file with {marks}"


def check_classes(name: Name, classes: Sequence[Any]) -> None:
    """Refuse a class that may mean "missing", and classes that may be one typed in two ways."""
    texts = texts_among(classes)
    if _are_tidy(texts):
        return
    if markers := _markers_among(texts):
        raise DataError(
            f"The target {name!r} has the class {some(markers)}. If that means missing, read the "
            f"file with {_null_option(markers[0])}. If it is a class, list all in classes=[...]."
        )
    if twins := _twins_among(texts):
        raise DataError(
            f"The target {name!r} has classes that differ only by {_SLIGHTLY}: {some(twins, 3)}. "
            "Unify them if they are the same. If they are not, list all in classes=[...]."
        )


def warn_of_odd_levels(name: Name, levels: Sequence[Any]) -> None:
    """Warn of levels that may mean "missing", may be one typed in two ways, or may be a header."""
    texts = texts_among(levels)
    if len(texts) > 2 and name in texts and max(map(len, texts)) > 1:
        warn(f"Column {name!r} has its own name as a level; a row may repeat the header.")
    if _are_tidy(texts):
        return
    if markers := _markers_among(texts):
        warn(
            f"In column {name!r}, {some(markers)} is taken as a level. If it means missing, "
            f"read the file with {_null_option(markers[0])}, or replace it with None."
        )
    if twins := _twins_among(texts):
        warn(
            f"Column {name!r} has levels that differ only by {_SLIGHTLY}, and are kept apart: "
            f"{some(twins, 3)}. Unify them if they are the same."
        )


def _are_tidy(texts: Sequence[str]) -> bool:
    """A quick proof, on all the texts at once, that none is a marker or has a twin."""
    joined = "\t".join(texts)
    if not joined.isascii() or not joined.replace("\t", "").isprintable():
        return False
    bare = set(joined.lower().replace(" ", "").replace(".", "").split("\t"))
    one_for_each = joined.count("\t") + 1 == len(bare) == len(texts)
    return not texts or (one_for_each and bare.isdisjoint(_BARE_MARKERS))


def _markers_among(texts: Sequence[str]) -> list[str]:
    spellings = groupby(fold, texts)
    doubtful = _MARKERS if "+" in spellings else _MARKERS | _DASHES
    return [text for key in sorted(doubtful & spellings.keys()) for text in spellings[key]]


def _twins_among(texts: Sequence[str]) -> list[list[str]]:
    return [alike for alike in groupby(skeleton, texts).values() if len(alike) > 1]


def check_no_totals(column: Column, used: Bools) -> None:
    """Refuse a nominal column in which the last row alone says "Total"."""
    last_code = column.values[len(used) - 1 - used[::-1].argmax()]
    last = column.levels[last_code]
    if _is_total(str(last)) and np.count_nonzero(column.values[used] == last_code) == 1:
        name = column.feature.name
        raise DataError(
            f"Column {name!r} ends with {last!r}. If that is a row of totals, remove it. If it is "
            f"a level, pass nominal=[{name!r}]."
        )


def _is_total(text: str) -> bool:
    return fold(text).rstrip(":") in ("total", "totals", "grand total")


def _null_option(marker: str | None) -> str:
    return f"na_values=[{marker!r}] (pandas) or null_values=[{marker!r}] (polars)"
