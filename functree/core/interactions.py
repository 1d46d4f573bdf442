"""Interaction constraints: the columns on any path lie within one group."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

from attrs import frozen

from functree.core.common import Name
from functree.core.errors import ArgumentError, part_name, some
from functree.core.formulas import Formula, input_names
from functree.core.path import Turn
from functree.core.predicate import Predicate, features_of
from functree.core.store import no_column


@frozen
class Interactions:
    """A node is offered only the columns of the groups that hold all those tested above it."""

    groups: tuple[frozenset[Name], ...]

    @classmethod
    def of(cls, interactions: Iterable[Iterable[Name]], features: Sequence[Name]) -> Interactions:
        """Read the option `interactions`, and add the group of the unlisted columns."""
        columns = input_names(tuple(features))
        listed = _read_groups(interactions)
        known = frozenset(columns)
        for name in chain(*listed):
            if name not in known:
                raise no_column(name, columns, "feature, as interactions lists,")
        groups = [frozenset(group) for group in listed]
        groups.append(known.difference(*groups))
        return cls(tuple(group for group in groups if group))

    def allows(self, path: Turn | None, features: Sequence[Name]) -> list[bool]:
        """Which features may be tested at the end of a path."""
        groups = self._holding([turn.predicate for turn in path or ()])
        columns = frozenset[Name]().union(*groups)

        def is_held(formula: Formula) -> bool:
            return any(group.issuperset(input_names((formula,))) for group in groups)

        return [is_held(x) if isinstance(x, Formula) else x in columns for x in features]

    def check(self, path: Turn | None, test: Predicate) -> None:
        """Refuse a winning test that reads columns which no one group allows there."""
        above = [turn.predicate for turn in path or ()]
        if not features_of(test) or not self._holding([test, *above]):
            raise ArgumentError(
                f"The test {part_name(test)} may read columns of several groups. Under "
                "interactions, use tests of one named column, and no surrogates."
            )

    def _holding(self, tests: Iterable[Predicate]) -> list[frozenset[Name]]:
        tested = {name for test in tests for name in input_names(features_of(test))}
        return [group for group in self.groups if group >= tested]


def _read_groups(interactions: Iterable[Iterable[Name]]) -> list[list[Name]]:
    if _is_a_list(interactions):
        groups = list(interactions)
        if all(map(_is_a_list, groups)):
            return [list(group) for group in groups]
    raise ArgumentError(
        'interactions takes lists of columns, such as [["dose", "age"], ["site"]], '
        f"not {some([interactions])}."
    )


def _is_a_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)
