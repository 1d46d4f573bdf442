"""One level, typed in several ways."""

import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from attrs import evolve, frozen
from toolz import groupby

from functree.core.store import Column
from functree.reading.cells import Labels


def squeeze(text: str) -> str:
    """Remove the spaces around a text, leave single ones within it, and code accents in one way."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """Remove the differences of case and of spacing."""
    return squeeze(unicodedata.normalize("NFKC", text)).casefold()


def skeleton(text: str) -> str:
    """As `fold`, and without any space, invisible character or final full stop."""
    visible = "".join(filter(str.isprintable, fold(text))).replace(" ", "")
    return visible.removesuffix(".") or visible


def texts_among(levels: Iterable[Any]) -> list[str]:
    """The levels that are text."""
    return [level for level in levels if isinstance(level, str)]


def renamed(labels: Labels, names: Mapping[Any, Hashable]) -> Labels:
    """Give some levels new names. Those that then have the same name become one."""
    if not names:
        return labels
    levels = [names.get(level, level) for level in labels.levels]
    codes = {level: code for code, level in enumerate(dict.fromkeys(levels))}
    lookup = np.array([*map(codes.get, levels), -1], np.intp)
    return evolve(labels, levels=list(codes), codes=lookup.take(labels.codes))


def without_spaces(labels: Labels) -> Labels:
    """Strip the levels, and join those that differ only in spacing or the coding of accents."""
    texts = texts_among(labels.levels)
    if all(text == squeeze(text) for text in texts):
        return labels
    names: dict[str, str] = {}
    for squeezed, alike in groupby(squeeze, texts).items():
        stripped = {text.strip() for text in alike}
        names |= dict.fromkeys(alike, stripped.pop() if len(stripped) == 1 else squeezed)
    return renamed(labels, names)


@frozen(eq=False)
class Spellings:
    """Some known levels, to be found by a text that has other spaces or is in another case."""

    by_squeezed: Mapping[str, list[str]]
    by_folded: Mapping[str, list[str]]

    @classmethod
    def of(cls, levels: Iterable[Any]) -> "Spellings":
        """Index the levels that are text."""
        texts = texts_among(levels)
        return cls(groupby(squeeze, texts), groupby(fold, texts))

    def but_for_spaces(self, level: Any) -> list[str]:
        """The known levels that differ from this one at most in their spacing."""
        return self.by_squeezed.get(squeeze(level), []) if isinstance(level, str) else []

    def but_for_case(self, level: Any) -> list[str]:
        """The same, or if there are none, those that also differ in case."""
        if not isinstance(level, str):
            return []
        return self.but_for_spaces(level) or self.by_folded.get(fold(level), [])


def respaced(labels: Labels, known: Iterable[Any]) -> Labels:
    """Give a level the spacing of the known one that it otherwise equals, if there is just one."""
    known = set(known)
    if known.issuperset(labels.levels):
        return labels
    spellings = Spellings.of(known)
    fits = {level: spellings.but_for_spaces(level) for level in labels.levels}
    return renamed(labels, {level: found[0] for level, found in fits.items() if len(found) == 1})


def with_spellings(column: Column, typed: Labels) -> Column:
    """Note how the table typed each level that it did not always type as the column has it."""
    feature = column.feature
    texts = texts_among(typed.levels)
    stray = {squeeze(text) for text in texts if text not in feature.codes}
    if not stray:
        return column
    changed = stray.intersection(map(squeeze, texts_among(feature.levels)))
    spellings = sorted(text for text in texts if squeeze(text) in changed)
    return Column(evolve(feature, spellings=spellings), column.values)
