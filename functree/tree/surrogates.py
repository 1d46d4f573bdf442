"""A test that asks other columns about the rows that it cannot place."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from functree.core.common import Ints, Name
from functree.core.errors import ArgumentError, PartError, check_callable, number, part_name, some
from functree.core.predicate import Predicate, branch_count, describe, features_of
from functree.core.schema import Schema
from functree.core.view import View
from functree.tree.predicates import BuiltInTest


def check_binary(predicate: Predicate) -> None:
    """Require a test with two branches."""
    check_callable("A test with surrogates, and each surrogate,", predicate)
    if (count := branch_count(predicate)) != 2:
        columns = some(features_of(predicate)) or part_name(predicate)
        raise PartError(
            f"Surrogates need tests with two branches, but the test of {columns} has {count}. "
            "Grow with a binary splitter, such as ft.binary, or with missing=ft.missing.heaviest."
        )


@frozen
class Surrogate(BuiltInTest):
    """A test that stands in for another. `==` ignores its two measures, which describe the search.

    - `predicate`: its own test, which has two branches.
    - `agreement`: of the training weight that the other test could place, the share that this one
      sends the same way.
    - `adjusted`: (agreement - m) / (1 - m), where m is the share of the heavier branch.
    - `flipped`: whether its two branches change places.

    >>> dry = ft.missing.Surrogate(ft.Threshold("humidity", 80), 0.9, 0.75, flipped=True)
    >>> dry(ft.datasets.weather())[3:6], dry.describe(0, ft.datasets.weather().schema)
    (array([0, 1, 1]), 'humidity > 80')
    """

    branches: ClassVar[int] = 2
    predicate: Predicate = field(validator=lambda _, __, test: check_binary(test))
    agreement: float = field(validator=number(0, 1), eq=False)
    adjusted: float = field(validator=number(0, 1), eq=False)
    flipped: bool = field(default=False, kw_only=True)

    @flipped.validator
    def _check(self, _: object, flipped: object) -> None:
        if not isinstance(flipped, bool):
            raise ArgumentError(f"flipped must be True or False, not {some([flipped])}.")

    @property
    def features(self) -> tuple[Name, ...]:
        """The columns that its test reads."""
        return features_of(self.predicate)

    def __call__(self, view: View) -> Ints:
        branches = view.branches(self.predicate, 2)
        return np.where(branches < 0, -1, branches ^ self.flipped)

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition on which it sends a row down one branch."""
        return describe(self.predicate, branch ^ self.flipped, schema)


def _ranked(surrogates: Iterable[Surrogate]) -> tuple[Surrogate, ...]:
    listed = tuple(surrogates) if isinstance(surrogates, Iterable) else (surrogates,)
    if odd := [each for each in listed if not isinstance(each, Surrogate)]:
        raise ArgumentError(f"surrogates must list ft.missing.Surrogate values, not {some(odd)}.")
    return listed


@frozen
class WithSurrogates(BuiltInTest):
    """A row follows `primary`, or else the first surrogate that knows it, or else `majority`.

    So no row is unknown, and none is divided. `ft.missing.surrogates` makes these.

    - `primary`: a test with two branches.
    - `surrogates`: `Surrogate` values, with the best first.
    - `majority`: the branch of a row that none of them can place.

    >>> z = ft.missing.Surrogate(ft.Threshold("z", 0), 0.9, 0.8)
    >>> test = ft.missing.WithSurrogates(ft.Threshold("x", 5), [z], majority=1)
    >>> test(ft.dataset({"x": [9, None, None], "z": [-1, -1, None]}, [0, 1, 1]))
    array([1, 0, 1])
    """

    branches: ClassVar[int] = 2
    primary: Predicate = field(validator=lambda _, __, test: check_binary(test))
    surrogates: tuple[Surrogate, ...] = field(converter=_ranked)
    majority: int = field(validator=number(0, 1, whole=True))

    @property
    def features(self) -> tuple[Name, ...]:
        """The columns that it may read, the primary test's first."""
        tests: tuple[Predicate, ...] = (self.primary, *self.surrogates)
        return tuple(dict.fromkeys(name for test in tests for name in features_of(test)))

    def __call__(self, view: View) -> Ints:
        branches = view.branches(self.primary, 2)
        for surrogate in self.surrogates:
            if not (unknown := branches < 0).any():
                return branches
            branches = np.where(unknown, surrogate(view), branches)
        return np.where(branches < 0, self.majority, branches)

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch."""
        condition = describe(self.primary, branch, schema)
        if self.surrogates:
            return f"{condition} or by surrogate"
        return f"{condition} or missing" if branch == self.majority else condition
