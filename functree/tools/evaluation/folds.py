"""The folds of each view, for each repeat."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Integral

import numpy as np
from attrs import frozen

from functree.core.common import Ints, Name
from functree.core.errors import ArgumentError, check_number
from functree.core.folds import Folds, FoldSplitter, fold_numbers, read_folds
from functree.core.view import View


@frozen(eq=False)
class Division:
    """One repeat's folds of a view: the fold of each row, or else the pairs that were given."""

    view: View
    count: int
    fold_of_row: Ints | None
    given: Sequence[tuple[View, View]] = ()

    def pair(self, fold: int) -> tuple[View, View]:
        """The rows that a fold trains on, and those that it holds out."""
        if self.fold_of_row is None:
            return self.given[fold]
        is_held = self.fold_of_row == fold
        return self.view.filter(~is_held), self.view.filter(is_held)


def divisions(views: Sequence[View], folds: Folds, repeats: int, seed: int) -> list[list[Division]]:
    """For each view, a division for each repeat."""
    check_number("repeats", repeats, 1, whole=True)
    check_number("seed", seed, whole=True)
    if isinstance(folds, Iterable) and not isinstance(folds, str):
        folds = list(folds)
        if repeats > 1 or len(views) > 1:
            raise ArgumentError(
                "A list of folds serves one view, once. Pass a function (view, seed=) -> folds."
            )
    # Neighbouring seeds must not share repeats, or two runs would not be independent.
    seeds = [seed, *np.random.SeedSequence(seed).generate_state(repeats - 1).tolist()]
    divided = [[_divide(view, folds, each) for each in seeds] for view in views]
    if repeats > 1 and isinstance(folds, FoldSplitter) and _are_same(*divided[0][:2]):
        raise ArgumentError(
            f"{type(folds).__name__} gives the same folds in every repeat. Let it shuffle, with no "
            "random_state, or leave repeats at 1."
        )
    return divided


def _divide(view: View, folds: Folds, seed: int) -> Division:
    if isinstance(folds, Integral):  # The pairs are made one at a time, and only where needed.
        check_number("folds", folds, 2, len(view), whole=True)
        return Division(view, int(folds), fold_numbers(view, int(folds), seed))
    pairs = read_folds(view, folds, seed)
    return Division(view, len(pairs), None, pairs)


def _are_same(first: Division, second: Division) -> bool:
    pairs = zip(first.given, second.given, strict=False)
    return all(np.array_equal(one.rows, other.rows) for (_, one), (_, other) in pairs)


def groups_of(folds: Folds) -> Name:
    """The column whose groups these folds are known to keep whole, or None."""
    return folds.keywords.get("groups") if isinstance(folds, partial) else None
