"""The conditions of a rule.

Each gives the share of a row that it lets through. The rule's share is the product of these.
"""

from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter

import numpy as np
from attrs import evolve, field, frozen

from functree.core.common import Floats, Name
from functree.core.predicate import Predicate
from functree.core.schema import Unit
from functree.core.view import View
from functree.tools.show.branches import Way
from functree.tree.nodes import Split
from functree.tree.numbers import number_text
from functree.tree.predicates import Intervals, IsMissing, Levels, MissingTo, Threshold
from functree.tree.surrogates import WithSurrogates
from functree.tree.words import column_text, levels_text


@frozen
class OnColumn:
    """All that a path asks of one column.

    A value must be above the threshold `lower` and not above `upper`, where there are such.
    `levels` pairs each level that passes with its share, which is below 1 if some split on the
    path never saw it. Any other level in `seen` fails. A known value outside `seen` has the share
    `others`, and a missing one the share `missing`.
    """

    feature: Name
    lower: Threshold | None = None
    upper: Threshold | None = None
    levels: tuple[tuple[Hashable, float], ...] = ()
    seen: frozenset[Hashable] = field(default=frozenset(), repr=False)
    others: float = 1.0
    missing: float = 1.0
    unit: Unit = field(default=None, repr=False)
    zone: str | None = field(default=None, repr=False, kw_only=True)
    full: bool = field(default=False, repr=False, eq=False)

    def __call__(self, view: View) -> Floats:
        shares = np.full(len(view), self.others)
        if self.seen:
            passing = dict(self.levels)
            groups = [*((level,) for level in passing), self.seen.difference(passing)]
            places = Levels(self.feature, groups)(view)
            shares = np.array([*passing.values(), 0, self.others]).take(places)
        if self.lower:
            shares *= self.lower(view) == 1
        if self.upper:
            shares *= self.upper(view) == 0
        return np.where(view.unknown(self.feature), self.missing, shares)

    def __and__(self, other: "OnColumn") -> "OnColumn":
        ours = dict(self.levels)
        theirs = dict(other.levels)
        shares = {
            level: ours.get(level, self._rest(level)) * theirs.get(level, other._rest(level))
            for level in ours | theirs
        }
        value = attrgetter("value")
        return evolve(
            self,
            lower=max(filter(None, [self.lower, other.lower]), key=value, default=None),
            upper=min(filter(None, [self.upper, other.upper]), key=value, default=None),
            levels=tuple((level, share) for level, share in shares.items() if share),
            seen=self.seen if self.seen >= other.seen else self.seen | other.seen,
            others=self.others * other.others,
            missing=self.missing * other.missing,
        )

    def _rest(self, level: Hashable) -> float:
        """The share of a level that is not in `levels`."""
        return 0.0 if level in self.seen else self.others

    def __str__(self) -> str:
        name = column_text(self.feature)
        whole = [level for level, share in self.levels if share == 1]
        crossed = self.lower and self.upper and self.lower.value >= self.upper.value
        if self.missing and (crossed or not (self.levels or self.others)):
            return f"{name} is missing"
        tests = [self._range(name)] if self.lower or self.upper else []
        if self.seen or not self.others:
            tests.append(levels_text(self.feature, whole, full=self.full))
        text = " and ".join(tests) or f"{name} is known"
        return f"{text} or missing" if self.missing == 1 else text

    def _range(self, name: str) -> str:
        low, high = (
            number_text(cut.value, self.unit, cut.margin, self.zone) if cut else ""
            for cut in (self.lower, self.upper)
        )
        if low and high:
            return f"{low} < {name} <= {high}"
        return f"{name} <= {high}" if high else f"{name} > {low}"


@frozen
class OnBranch:
    """One of the `branches` of a test that does not merge: an oblique one, or a user's own.

    A row that the test finds unknown has the share `unknown`.
    """

    predicate: Predicate
    branch: int
    branches: int
    unknown: float
    text: str = field(eq=False, repr=False)

    def __call__(self, view: View) -> Floats:
        taken = view.branches(self.predicate, self.branches)
        return np.where(taken < 0, self.unknown, taken == self.branch)

    def __str__(self) -> str:
        return self.text


@frozen
class BySurrogates:
    """A condition of tests that have surrogates. Such a test never divides a row into fractions.

    `turns` holds each test with the branch that is taken. `known` is the same condition for a row
    that the primary tests can place, merged into one for printing.
    """

    known: OnColumn | OnBranch
    turns: tuple[tuple[WithSurrogates, int], ...]

    def __call__(self, view: View) -> Floats:
        passed = [view.branches(test, 2) == branch for test, branch in self.turns]
        return np.asarray(np.all(passed, axis=0), float)

    def __str__(self) -> str:
        if not all(test.surrogates or test.majority == branch for test, branch in self.turns):
            return str(self.known)
        asks_others = any(test.surrogates for test, _ in self.turns)
        return f"{self.known} or {'by surrogate' if asks_others else 'missing'}"


Condition = OnColumn | OnBranch | BySurrogates


def merged(old: Condition | None, new: Condition) -> Condition:
    """Two conditions as one. They must have the same key from `conditions_of`."""
    match old, new:
        case OnColumn() as first, OnColumn() as second:
            return first & second
        case BySurrogates(OnColumn() as first, above), BySurrogates(OnColumn() as second, below):
            return BySurrogates(first & second, above + below)
    return new


def conditions_of(split: Split, way: Way) -> Iterator[tuple[Hashable, Condition]]:
    """The condition of each branch, with a key: those of equal keys can be `merged`."""
    test = split.predicate
    if isinstance(test, WithSurrogates) and test.is_standard:
        for branch, (key, known) in enumerate(_conditions(test.primary, [0.0, 0.0], way)):
            yield (key, WithSurrogates), BySurrogates(known, ((test, branch),))
    else:
        yield from _conditions(test, split.shares, way)


def _conditions(
    whole: Predicate, shares: Sequence[float], way: Way
) -> Iterator[tuple[Hashable, OnColumn | OnBranch]]:
    test = whole
    while isinstance(test, MissingTo) and test.is_standard:
        shares = [float(branch == test.branch) for branch in range(len(shares))]
        test = test.predicate
    if isinstance(test, Threshold | Intervals | Levels | IsMissing) and test.is_standard:
        feature = way.schema.feature(test.feature)
        for condition in _on_column(test, shares):
            # Cuts with a tolerance are ordered among themselves, but not among the exact ones.
            has_tolerance = isinstance(test, Threshold) and test.exact_cut != test.value
            key = (test.feature, has_tolerance)
            yield key, evolve(condition, unit=feature.unit, zone=feature.zone, full=way.full)
    else:
        for branch, share in enumerate(shares):
            text = way.condition(whole, branch)
            yield object(), OnBranch(whole, branch, len(shares), share, text)


def _on_column(test: Predicate, shares: Sequence[float]) -> list[OnColumn]:
    if isinstance(test, IsMissing):
        return [OnColumn(test.feature, missing=0.0), OnColumn(test.feature, others=0.0)]
    if isinstance(test, Levels):
        seen = frozenset(level for group in test.groups for level in group)
        return [
            OnColumn(
                test.feature,
                levels=tuple((level, 1.0) for level in group),
                seen=seen,
                others=share,
                missing=share,
            )
            for group, share in zip(test.groups, shares, strict=True)
        ]
    if isinstance(test, Intervals):
        cuts = [Threshold(test.feature, cut, margin=test.margin) for cut in test.cuts]
    else:
        assert isinstance(test, Threshold)
        cuts = [test]
    return [
        OnColumn(test.feature, lower, upper, missing=share)
        for lower, upper, share in zip([None, *cuts], [*cuts, None], shares, strict=True)
    ]
