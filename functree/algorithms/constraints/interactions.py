"""Interaction constraints: the columns on any path lie within one group.

A node's state has a 1 for each group that holds all the columns on its path, and a 0 for the rest.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

import numpy as np
from attrs import frozen

from functree.core.common import Bools, Floats, Name
from functree.core.errors import ArgumentError, part_name, some
from functree.core.formulas import input_names
from functree.core.predicate import branch_count, features_of
from functree.core.schema import Schema
from functree.core.store import no_column
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule


@frozen
class Interactions(Rule):
    """Veto a test whose column is in no group that is still open."""

    sealed = ignores_absent = True
    groups: tuple[frozenset[Name], ...]

    @classmethod
    def of(cls, interactions: Iterable[Iterable[Name]], schema: Schema) -> Interactions:
        """Read the option `interactions`, and add the group of the unlisted columns."""
        columns = input_names(schema.names)
        listed = read_groups(interactions)
        for name in chain(*listed):
            if name not in columns:
                raise no_column(name, columns, "feature, as interactions lists,")
        groups = [frozenset(group) for group in listed]
        groups.append(frozenset(columns).difference(*groups))
        return cls(tuple(group for group in groups if group))

    def state(self, root: View) -> Floats:
        """At the root, every group is open."""
        return np.ones(len(self.groups))

    def inherit(self, view: View, winner: Candidate) -> Floats:
        """Below a test, a group stays open only if it holds the test's columns."""
        tested = input_names(features_of(winner.predicate))
        still_open = view.state[-len(self.groups) :] * [each >= set(tested) for each in self.groups]
        if not tested or not still_open.any():
            raise ArgumentError(
                f"The test {part_name(winner.predicate)} may read columns of several groups. Under "
                "interactions, use tests of one named column, and no surrogates."
            )
        return np.tile(still_open, (branch_count(winner.predicate), 1))

    def vetoes(self, table: Table) -> Bools:
        allowed = False
        for at, group in enumerate(self.groups):
            is_open = table.state[at - len(self.groups)] > 0
            allowed = allowed | (np.array([_holds(group, x) for x in table.features]) & is_open)
        vetoed: Bools = np.logical_not(allowed)
        return vetoed


def _holds(group: frozenset[Name], feature: Name) -> bool:
    """Whether a group has a feature's columns. A test of several is judged only if it wins."""
    return feature in group or feature is None or group.issuperset(input_names((feature,)))


def read_groups(interactions: Iterable[Iterable[Name]]) -> list[list[Name]]:
    """Require lists of names."""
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
