"""The branches of a test in words, as they read beneath the tests above them."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from attrs import evolve, field, frozen

from functree.core.common import Name
from functree.core.errors import one_of
from functree.core.predicate import Predicate, describe
from functree.core.schema import Schema
from functree.tree.predicates import Levels, MissingTo
from functree.tree.surrogates import Surrogate, WithSurrogates
from functree.tree.words import levels_text, one_line


class _Sieve(NamedTuple):
    """Which levels of a column can reach a node.

    `tested` holds the levels that some test above it lists, and `passing` those of them that every
    such test sends this way. A level that no test lists is unknown to them, and so gets through.
    """

    tested: frozenset[Hashable] = frozenset()
    passing: frozenset[Hashable] = frozenset()

    def keep(self, levels: Iterable[Hashable]) -> list[Hashable]:
        return [level for level in levels if level in self.passing or level not in self.tested]


@frozen
class Way:
    """What the tests above a node have settled, so that its own test can be worded briefly.

    Long lists of levels are shortened, unless `full`.
    """

    schema: Schema
    full: bool = field(validator=one_of(True, False))
    _sieves: Mapping[Name, _Sieve] = field(factory=dict)

    def onwards(self, test: Predicate, branches: Iterable[int]) -> Iterator["Way"]:
        """The way down each of some branches of the node's test."""
        test = innermost(test)
        if not (isinstance(test, Levels) and test.is_standard):
            yield from (self for _ in branches)
            return
        above = self._sieves.get(test.feature, _Sieve())
        listed = frozenset(level for group in test.groups for level in group)
        tested = above.tested | listed
        unlisted = above.passing - listed
        for branch in branches:
            sieve = _Sieve(tested, unlisted.union(above.keep(test.groups[branch])))
            yield evolve(self, sieves={**self._sieves, test.feature: sieve})

    def condition(self, test: Predicate, branch: int) -> str:
        """One branch's condition, without the levels that cannot get here, or any surrogates."""
        match test:
            case Levels(feature, groups, is_standard=True):
                possible = self._sieves.get(feature, _Sieve()).keep(groups[branch])
                return levels_text(feature, possible or groups[branch], full=self.full)
            case MissingTo(inner, taken, is_standard=True) | WithSurrogates(
                inner, (), taken, is_standard=True
            ):
                text = self.condition(inner, branch)
                return f"{text} or missing" if branch == taken else text
            case WithSurrogates(primary, is_standard=True):
                return self.condition(primary, branch)
            case Surrogate(inner, flipped=flipped, is_standard=True):
                return self.condition(inner, branch ^ flipped)
        return one_line(describe(test, branch, self.schema))

    def surrogates(self, test: Predicate, branch: int) -> str:
        """The surrogates that send an unknown row down a branch, or "" if the test has none."""
        if not (isinstance(test, WithSurrogates) and test.is_standard and test.surrogates):
            return ""
        shown = test.surrogates if self.full else test.surrogates[:1]
        steps = [f"{self.condition(x, branch)} (agrees {percent(x.agreement)})" for x in shown]
        if more := len(test.surrogates) - len(shown):
            steps.append(f"{more} more")
        if branch == test.majority:
            steps.append("here")
        return f"if unknown: {', else '.join(steps)}"


def innermost(test: Predicate) -> Predicate:
    """A test without the wrappers that place its unknown rows."""
    while isinstance(test, MissingTo | WithSurrogates) and test.is_standard:
        test = test.predicate if isinstance(test, MissingTo) else test.primary
    return test


def percent(share: float) -> str:
    """A share in three digits, or more if those would make a part look like the whole."""
    texts = (f"{100 * share:.{digits}g}" for digits in range(3, 13))
    return next((text for text in texts if text != "100"), "100") + "%"
