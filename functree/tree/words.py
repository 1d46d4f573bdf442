"""Printing names and levels, so that each reads as one thing and stays on its line."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

from functree.core.common import Name
from functree.core.formulas import name_text

# Control characters, all that `str.splitlines` breaks at, and what UTF-8 cannot hold.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_MOST_IN_LIST = 12
_SHOWN_OF_MORE = 8  # Of a list that is longer than that.


def one_line(text: str) -> str:
    """Spell out line breaks and other control characters, as Python does."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def quoted(text: str) -> str:
    """Text as a Python literal in double quotes."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{one_line(escaped)}"'


def label_text(label: object) -> str:
    """A level or a class. It is quoted if it is empty, or has blank ends or a line break."""
    text = str(label)
    return text if text and text == one_line(text).strip() else quoted(text)


def column_text(name: Name) -> str:
    """A column's name, or a formula."""
    return label_text(name_text(name))


def list_text(texts: Iterable[str], count: int, *, full: bool = False) -> str:
    """Join so many texts with commas. Unless `full`, a long list ends in a count of the rest."""
    if full or count <= _MOST_IN_LIST:
        return ", ".join(texts)
    return ", ".join([*islice(texts, _SHOWN_OF_MORE), f"... {count - _SHOWN_OF_MORE:,} more"])


def levels_text(name: Name, levels: Collection[object], *, full: bool = False) -> str:
    """Say that a column has one of these levels. In a set, one with a comma is quoted."""
    if len(levels) == 1:
        return f"{column_text(name)} = {label_text(*levels)}"
    texts = (quoted(text) if ", " in text else label_text(text) for text in map(str, levels))
    return f"{column_text(name)} in {{{list_text(texts, len(levels), full=full)}}}"
