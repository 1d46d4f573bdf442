"""The conditions of a rule. Each says how much of a row it lets through, and a rule multiplies."""

from collections.abc import Hashable, Iterator
from operator import attrgetter

import numpy as np
from attrs import evolve, field, frozen

from functree.common import Floats, Name
from functree.core.formulas import name_text
from functree.core.predicate import Predicate, describe
from functree.core.schema import Schema, Unit
from functree.core.view import View
from functree.tree.nodes import Split
from functree.tree.numbers import number_text
from functree.tree.predicates import Intervals, IsMissing, Levels, MissingTo, Threshold, set_text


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
        ours, theirs = dict(self.levels), dict(other.levels)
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
        return 0.0 if level in self.seen else self.others

    def __str__(self) -> str:
        name = name_text(self.feature)
        whole = [str(level) for level, share in self.levels if share == 1]
        crossed = self.lower and self.upper and self.lower.value >= self.upper.value
        if self.missing and (crossed or not (self.levels or self.others)):
            return f"{name} is missing"
        tests = [self._range(name)] if self.lower or self.upper else []
        if len(whole) == 1:
            tests.append(f"{name} = {whole[0]}")
        elif self.seen or not self.others:
            tests.append(f"{name} in {set_text(whole)}")
        return (" and ".join(tests) or f"{name} is known") + " or missing" * (self.missing == 1)

    def _range(self, name: str) -> str:
        low, high = (
            number_text(cut.value, self.unit, cut.margin) if cut else ""
            for cut in (self.lower, self.upper)
        )
        return f"{low} < " * bool(low) + f"{name} <= {high}" if high else f"{name} > {low}"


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


Condition = OnColumn | OnBranch


def conditions_of(split: Split, schema: Schema) -> Iterator[tuple[Hashable, Condition]]:
    """The condition of each branch, with a key: those of equal keys can be merged by `&`."""
    test, shares = split.predicate, split.shares
    while isinstance(test, MissingTo) and test.reads_as_usual:
        shares = [float(branch == test.branch) for branch in range(len(shares))]
        test = test.predicate
    if isinstance(test, Threshold | Intervals | Levels | IsMissing) and test.reads_as_usual:
        for condition in _on_column(test, shares):
            # Cuts with a tolerance are ordered among themselves, but not among the exact ones.
            key = (condition.feature, test.tests_as_usual)
            yield key, evolve(condition, unit=schema.feature(condition.feature).unit)
    else:
        for branch, share in enumerate(shares):
            text = describe(split.predicate, branch, schema)
            yield object(), OnBranch(split.predicate, branch, len(shares), share, text)


def _on_column(test: Predicate, shares: list[float]) -> list[OnColumn]:
    if isinstance(test, IsMissing):
        return [OnColumn(test.feature, missing=0.0), OnColumn(test.feature, others=0.0)]
    if isinstance(test, Levels):
        seen = frozenset(level for group in test.groups for level in group)
        return [
            OnColumn(test.feature, None, None, tuple((x, 1.0) for x in group), seen, share, share)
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
