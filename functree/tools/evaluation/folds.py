"""Reading the option `folds`: a number, pairs of rows, or a function that makes such pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Ints
from functree.core.errors import ArgumentError, call, check_number, some
from functree.core.folds import at_places, fold_numbers
from functree.core.view import View, check_view

Folds = int | Iterable[tuple[Any, Any]] | Callable[..., Iterable[tuple[Any, Any]]]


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
    return [[_divide(view, folds, each) for each in seeds] for view in views]


def _divide(view: View, folds: Folds, seed: int) -> Division:
    made = call("folds", partial(folds, seed=seed), view) if callable(folds) else folds
    if isinstance(made, str) or not isinstance(made, Iterable):
        check_number("folds", made, 2, len(view), whole=True)
        return Division(view, int(made), fold_numbers(view, int(made), seed))
    pairs = [_pair(view, each) for each in made]
    if not pairs:
        raise ArgumentError("folds must have one pair (train, held) at least.")
    return Division(view, len(pairs), None, pairs)


def _pair(view: View, given: Any) -> tuple[View, View]:
    """Read a fold that is two views, or two lists of places in the view."""
    sides = list(given) if isinstance(given, Iterable) else []
    if len(sides) != 2:
        raise ArgumentError(f"Each of folds must be a pair (train, held), not {some([given])}.")
    train, held = (x if isinstance(x, View) else at_places(view, x) for x in sides)
    check_view("A fold's train", train)
    check_view("A fold's held", held)
    if not (train.store.matrix is held.store.matrix is view.store.matrix):
        raise ArgumentError("The folds are of another table. Pass a function that makes them.")
    if len(held.without(train)) < len(held):
        raise ArgumentError("A fold holds out rows that it also trains on.")
    return train, held
