"""The built-in tests. `core.predicate` says what a predicate is."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from functree.core.claims import Claim, Declaring, overrides
from functree.core.common import Floats, Ints, Name, lazy
from functree.core.errors import ArgumentError, DataError, check_callable, check_number, some
from functree.core.predicate import Predicate, branch_count, describe, features_of
from functree.core.schema import Schema
from functree.core.view import View
from functree.reading.cells import Measures, as_labels
from functree.tree.numbers import number_text
from functree.tree.words import column_text, levels_text


def _a_cut(value: float) -> float:
    if not isinstance(value, float) or value != value:
        check_number("A threshold", value, -math.inf)
    return float(value)


def _side(values: Floats, cut: float) -> Ints:
    side = (values > cut).astype(np.intp)
    side[np.isnan(values)] = -1
    return side


class BuiltInTest(Declaring):
    """The base of the built-in tests."""

    __slots__ = ()

    exact_cut: Any = Claim()
    """For a `Threshold`: the highest value that takes the first branch."""

    @property
    def is_standard(self) -> bool:
        """Whether it tests and reads as its built-in class does, so that records and rules can
        stand in for it."""
        kind: Any = type(self)
        return not overrides(kind, _built_in_base(kind))


@lru_cache(maxsize=256)
def _built_in_base(kind: Any) -> type:
    bases: tuple[type, ...] = kind.__mro__
    return next(base for base in bases if base.__module__.startswith("functree."))


@frozen
class Threshold(BuiltInTest):
    """x <= value takes the first branch, and x > value the second.

    - `feature`: the name of a column, or a formula.
    - `value`: the cut.
    - `margin`: the distance to the nearest training value. It only tells printing how far it may
      round, and is ignored by `==`.

    >>> ft.Threshold("humidity", 80)(ft.datasets.weather())[:4]
    array([1, 1, 1, 1])
    """

    branches: ClassVar[int] = 2
    feature: Name
    value: float = field(converter=_a_cut)
    margin: float = field(default=0.0, converter=float, eq=False, repr=False, kw_only=True)

    def __call__(self, view: View) -> Ints:
        return _side(view.numbers(self.feature), self.value)

    @property
    def exact_cut(self) -> float | None:
        """The highest value that takes the first branch."""
        return self.value

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch."""
        feature = schema.feature(self.feature)
        value = number_text(self.value, feature.unit, self.margin, feature.zone)
        return f"{column_text(self.feature)} {('<=', '>')[branch]} {value}"


def _cuts(values: Iterable[float]) -> tuple[float, ...]:
    cuts = tuple(map(_a_cut, values))
    if not cuts or any(low >= high for low, high in pairwise(cuts)):
        raise ArgumentError(f"Intervals needs cuts that increase, not ({some(cuts)}).")
    return cuts


@frozen
class Intervals(BuiltInTest):
    """Branch b holds cuts[b - 1] < x <= cuts[b].

    - `feature`: the name of a column, or a formula.
    - `cuts`: rising numbers. There is one more branch than there are cuts.
    - `margin`: the distance to the nearest training value. It only tells printing how far it may
      round, and is ignored by `==`.

    >>> ft.Intervals("humidity", [70, 90])(ft.datasets.weather())[:5]
    array([1, 1, 1, 2, 1])
    """

    feature: Name
    cuts: tuple[float, ...] = field(converter=_cuts)
    margin: float = field(default=0.0, converter=float, eq=False, repr=False, kw_only=True)

    @property
    def branches(self) -> int:
        """One more than there are cuts."""
        return len(self.cuts) + 1

    def __call__(self, view: View) -> Ints:
        values = view.numbers(self.feature)
        return np.where(np.isnan(values), -1, np.searchsorted(self.cuts, values))

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch."""
        feature = schema.feature(self.feature)
        name = column_text(self.feature)
        cuts = [number_text(cut, feature.unit, self.margin, feature.zone) for cut in self.cuts]
        if branch == len(cuts):
            return f"{name} > {cuts[-1]}"
        at_most = f"{name} <= {cuts[branch]}"
        return f"{cuts[branch - 1]} < {at_most}" if branch else at_most


def _groups(groups: Iterable[Iterable[Hashable]]) -> tuple[tuple[Hashable, ...], ...]:
    groups = list(groups)
    if any(isinstance(group, str) or not isinstance(group, Iterable) for group in groups):
        raise ArgumentError("Levels takes a list of levels for each branch; see Levels.each.")
    return tuple(map(tuple, groups))


@frozen(slots=False, getstate_setstate=True)
class Levels(BuiltInTest):
    """Branch b holds the levels in groups[b]. A level that is in no group is unknown.

    - `feature`: the name of a column.
    - `groups`: a list of levels for each branch.

    >>> weather = ft.datasets.weather()
    >>> ft.Levels("outlook", [["sunny", "rainy"], ["overcast"]])(weather)[:4]
    array([0, 0, 1, 0])
    >>> ft.Levels.each("outlook", ["sunny", "rainy"])(weather)[:4]
    array([ 0,  0, -1,  1])
    """

    feature: Name
    groups: tuple[tuple[Hashable, ...], ...] = field(converter=_groups)

    def __attrs_post_init__(self) -> None:
        if len(self._branch_of) < sum(map(len, self.groups)):
            raise ArgumentError(
                f"A level of {self.feature!r} is listed twice: {some(self.groups)}."
            )

    @classmethod
    def each(cls, feature: Name, levels: Iterable[Hashable]) -> Levels:
        """One branch for each level."""
        return cls(feature, [(level,) for level in levels])

    @property
    def branches(self) -> int:
        """One for each group."""
        return len(self.groups)

    @lazy
    def _branch_of(self) -> dict[Hashable, int]:
        return {level: branch for branch, group in enumerate(self.groups) for level in group}

    def __call__(self, view: View) -> Ints:
        feature = view.feature(self.feature)
        branch_of = self._branch_of
        if feature.kind == "continuous":
            labels = as_labels(Measures(view.numbers(self.feature)))
            levels = labels.levels
            codes = labels.codes
            if levels and any(isinstance(level, str) for level in branch_of):
                raise DataError(f"Column {self.feature!r} has numbers, not {some(branch_of, 3)}.")
        else:
            levels = feature.levels
            codes = view.codes(self.feature)
        if len(codes) < len(levels):  # Deep in a tree, rows are fewer than levels.
            found = [
                branch_of.get(levels[code], -1) if code >= 0 else -1 for code in codes.tolist()
            ]
            return np.array(found, np.intp)
        return np.array([*(branch_of.get(level, -1) for level in levels), -1]).take(codes)

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch."""
        return levels_text(self.feature, self.groups[branch], full=True)


@frozen
class IsMissing(BuiltInTest):
    """A known value takes the first branch, and a missing one the second.

    - `feature`: the name of a column, or a formula.

    >>> ft.IsMissing("colour")(ft.datasets.watermelon_2a())[:3]
    array([1, 0, 0])
    """

    branches: ClassVar[int] = 2
    feature: Name

    def __call__(self, view: View) -> Ints:
        return view.unknown(self.feature).astype(np.intp)

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch."""
        return f"{column_text(self.feature)} is {('known', 'missing')[branch]}"


@frozen
class MissingTo(BuiltInTest):
    """Another predicate, whose unknown rows all take one branch instead of a share of each.

    - `predicate`: the test of the known rows.
    - `branch`: the branch of the others.

    >>> green = ft.Levels("colour", [["green"], ["dark", "pale"]])
    >>> ft.MissingTo(green, 0)(ft.datasets.watermelon_2a())[:3]
    array([0, 1, 1])
    """

    predicate: Predicate = field(
        validator=lambda _, __, test: check_callable("MissingTo: predicate", test)
    )
    branch: int = field()

    @branch.validator
    def _check(self, _: object, branch: int) -> None:
        check_number("MissingTo: branch", branch, 0, self.branches - 1, whole=True)

    @property
    def branches(self) -> int:
        """As many as the inner predicate has."""
        return branch_count(self.predicate)

    @property
    def feature(self) -> Name:
        """The inner predicate's feature, if it has just one."""
        return self.predicate.feature  # type: ignore[attr-defined,no-any-return]

    @property
    def features(self) -> tuple[Name, ...]:
        """The columns that the inner predicate reads."""
        return features_of(self.predicate)

    def __call__(self, view: View) -> Ints:
        branches = view.branches(self.predicate, self.branches)
        return np.where(branches < 0, self.branch, branches)

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch."""
        condition = describe(self.predicate, branch, schema)
        return f"{condition} or missing" if branch == self.branch else condition


def _terms(
    terms: Mapping[Any, float] | Iterable[tuple[Name, float]],
) -> tuple[tuple[Name, float], ...]:
    pairs = [(name, float(weight)) for name, weight in dict(terms).items() if weight != 0]
    if not pairs or not all(math.isfinite(weight) for _, weight in pairs):
        raise ArgumentError(f"Linear needs finite coefficients, not all zero, not {some(pairs)}.")
    return tuple(pairs)


@frozen
class Linear(BuiltInTest):
    """w . x <= value takes the first branch. A row that lacks one of the inputs is unknown.

    - `terms`: pairs columns with coefficients, in the columns' own units. Zero terms are left out.
    - `value`: the cut.
    - `margin`: the distance to the nearest training value. It only tells printing how far it may
      round, and is ignored by `==`.

    >>> line = ft.Linear({"density": -0.8, "sugar": -0.044, "id": 0}, -0.313)
    >>> data = ft.datasets.watermelon_3a()
    >>> line.describe(0, data.schema)
    '-0.8 * density - 0.044 * sugar <= -0.313'
    >>> data["id"][line(data) == 1]
    array([10, 11, 12, 15], dtype=object)
    """

    branches: ClassVar[int] = 2
    terms: tuple[tuple[Name, float], ...] = field(converter=_terms)
    value: float = field(converter=_a_cut)
    margin: float = field(default=0.0, converter=float, eq=False, repr=False, kw_only=True)

    @property
    def features(self) -> tuple[Name, ...]:
        """The columns that have a term."""
        return tuple(name for name, _ in self.terms)

    def project(self, view: View) -> Floats:
        """w . x for each row."""
        # Term by term, in a fixed order: `X @ w` rounds one way alone and another in a batch.
        total = np.zeros(len(view))
        with np.errstate(invalid="ignore", over="ignore"):
            for name, weight in self.terms:
                total += weight * view.numbers(name)
        return total

    def __call__(self, view: View) -> Ints:
        return _side(self.project(view), self.value)

    def describe(self, branch: int, schema: Schema) -> str:
        """The condition of one branch, with coefficients rounded as far as the margin allows."""
        room = self.margin / abs(self.value) if self.margin and self.value else self.margin
        text = ""
        for name, weight in self.terms:
            size = number_text(abs(weight), None, abs(weight) * room)
            if text:
                text += " - " if weight < 0 else " + "
            elif weight < 0:
                text = "-"
            text += column_text(name) if size == "1" else f"{size} * {column_text(name)}"
        return f"{text} {('<=', '>')[branch]} {number_text(self.value, None, self.margin)}"
