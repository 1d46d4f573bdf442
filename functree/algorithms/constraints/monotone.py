"""Monotone constraints: a prediction that only rises, or only falls, along some columns.

Each node has bounds on its value, as `tree.monotone` explains. Growth hands them down, and vetoes
the splits that they would undo. Clipping each node's value then makes the tree monotone.

A node's state is (low, high, origin). The sums of `Mean` are measured from the node's own mean,
which is then its origin. For other targets, the origin is 0.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import TOLERANCE, Bools, Floats, lazy
from functree.core.errors import ArgumentError, check_choice, some
from functree.core.predicate import branch_count
from functree.core.schema import Feature, Schema
from functree.core.store import no_column
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule
from functree.targets.numbers import Mean, Summed, mean
from functree.tree.clipping import check_has_one_number
from functree.tree.monotone import Order, divided


@frozen(slots=False)
class Monotone(Rule):
    """Veto a test whose branches are in the wrong order, or lie beyond the same bound."""

    sealed = True
    directions: tuple[tuple[Feature, int], ...]

    @classmethod
    def of(cls, monotone: Mapping[Any, int], schema: Schema) -> Monotone | None:
        """Read the option `monotone`. It gives None if no column is constrained."""
        if not isinstance(monotone, Mapping):
            raise ArgumentError(
                f'monotone takes a dict, such as {{"dose": 1, "age": -1}}, not {some([monotone])}.'
            )
        directions = []
        for name, direction in monotone.items():
            if name not in schema.positions:
                raise no_column(name, schema.names, "feature, as monotone names,")
            check_choice(f"monotone[{name!r}]", direction, [1, -1, 0])
            if direction and schema.feature(name).kind == "nominal":
                raise ArgumentError(f"{name!r} has no order to be monotone in; declare it ordinal.")
            if direction:
                directions.append((schema.feature(name), int(direction)))
        return cls(tuple(directions)) if directions else None

    def state(self, root: View) -> Floats:
        """At the root, there are no bounds."""
        check_has_one_number(root)
        if not root.context.keeps_leaves:
            raise ArgumentError(
                "This tree's leaves will get new values, which would not be monotone. In boost, "
                "pass monotone= in place of a learner."
            )
        return np.array([-math.inf, math.inf, _origin(root)])

    def inherit(self, view: View, winner: Candidate) -> list[tuple[float, ...]]:
        """The bounds and the origin of each branch."""
        low, high, origin = view.state[:3].tolist()
        direction = self.order.direction(winner.predicate)
        values = origins = [origin] * branch_count(winner.predicate)
        if isinstance(view.schema.target, Mean):
            branches = view.partition(winner.predicate)
            values = origins = [_origin(rows) if len(rows) else origin for rows in branches]
        elif direction:
            values = _values_of_branches(winner.table)[0].tolist()
        bounds = divided((low, high), values, direction)
        return [(*pair, each) for pair, each in zip(bounds, origins, strict=True)]

    def vetoes(self, table: Table) -> Bools:
        values = _values_of_branches(table)
        slack = _slack(table, values)
        low = table.state[0] - table.state[2]
        high = table.state[1] - table.state[2]
        within = np.minimum(np.maximum(values, low), high)
        vetoed: Bools = (_range(within) <= slack) & (_range(values) > slack)
        rise = values[:, 1] - values[:, 0]
        for feature, direction in self.directions:
            vetoed = vetoed | ((table.features == feature.name) & (direction * rise < -slack))
        return vetoed

    @lazy
    def order(self) -> Order:
        """What the constraint asks of a finished tree."""
        return Order(self.directions)


def _range(values: Floats) -> Floats:
    spread: Floats = values.max(axis=-1) - values.min(axis=-1)
    return spread


def _origin(view: View) -> float:
    """What a node's sums are measured from."""
    target = view.schema.target
    return mean(target.outcomes(view), view) if isinstance(target, Mean) else 0.0


def _values_of_branches(table: Table) -> Floats:
    """`(candidates, branches)`: the number to keep in order, as measured from the origin."""
    if isinstance(table.target, Summed):
        return table.target.prediction_of(table.sums)
    return table.proportions[..., 1]


def _slack(table: Table, values: Floats) -> Any:
    """How far apart rounding may put two values that are equal."""
    if isinstance(table.target, Mean):
        return TOLERANCE * np.sqrt(table.parent[2] / table.parent[0])
    return TOLERANCE * abs(values).max(axis=-1)
