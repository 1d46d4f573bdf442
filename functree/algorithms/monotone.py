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
from attrs import evolve, frozen

from functree.core.common import TOLERANCE, Bools, Floats, lazy
from functree.core.errors import ArgumentError, check_choice, some
from functree.core.forms import Bounds
from functree.core.schema import Feature, Schema
from functree.core.store import no_column
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule
from functree.targets.numbers import Mean, Summed, mean
from functree.tree.clipping import check_has_one_number
from functree.tree.monotone import Order, divided, has_order


@frozen(slots=False)
class Monotone(Rule):
    """Veto a test whose branches are in the wrong order, or lie beyond the same bound."""

    sealed = True
    directions: tuple[tuple[Feature, int], ...]

    @classmethod
    def of(cls, monotone: Mapping[Any, int] | None, schema: Schema) -> Monotone | None:
        """Read the option `monotone`. It gives None if no column is constrained."""
        if monotone is None:
            return None
        if not isinstance(monotone, Mapping):
            raise ArgumentError(
                f'monotone takes a dict, such as {{"dose": 1, "age": -1}}, not {some([monotone])}.'
            )
        directions = []
        for name, direction in monotone.items():
            if name not in schema.positions:
                raise no_column(name, schema.names, "feature, as monotone names,")
            check_choice(f"monotone[{name!r}]", direction, [1, -1, 0])
            if direction and not has_order(schema.feature(name)):
                raise ArgumentError(f"{name!r} has no order to be monotone in; declare it ordinal.")
            if direction:
                directions.append((schema.feature(name), int(direction)))
        return cls(tuple(directions)) if directions else None

    def for_growth(self, root: View, stop: Rule) -> tuple[View, dict[str, Any]]:
        """The root, marked with the constraint, and the options of `grow` that keep to it."""
        check_has_one_number(root)
        marks = tuple((feature.name, direction) for feature, direction in self.directions)
        root = evolve(root, schema=evolve(root.schema, monotone=marks))
        state = [-math.inf, math.inf, _origin(root)]
        return root, {"stop": stop | self, "inherit": HandBoundsDown(self.order), "state": state}

    def vetoes(self, table: Table) -> Bools:
        values = _values_of_branches(table)
        slack = _slack(table, values)
        low = table.state[0] - table.state[2]
        high = table.state[1] - table.state[2]
        within = np.minimum(np.maximum(values, low), high)
        vetoed: Bools = (_range(within) <= slack) & (_range(values) > slack)
        rise = values[:, 1] - values[:, 0]
        is_out_of_order: Bools = table.look_up(self.order.signs) * rise < -slack
        return vetoed | is_out_of_order

    @lazy
    def order(self) -> Order:
        """What the constraint asks of a finished tree."""
        return Order(self.directions)


@frozen
class HandBoundsDown:
    """The `inherit` of a monotone tree, which gives each branch its bounds and its origin."""

    order: Order

    @property
    def kernel_form(self) -> Bounds:
        return Bounds(self.order.signs)

    def __call__(self, view: View, winner: Candidate) -> list[tuple[float, ...]]:
        low, high, origin = view.state.tolist()
        direction = self.order.direction(winner.predicate)
        branches = view.partition(winner.predicate)
        origins = [_origin(rows) if len(rows) else origin for rows in branches]
        values = list(map(_value, branches)) if direction else origins
        bounds = divided((low, high), values, direction)
        return [(*pair, each) for pair, each in zip(bounds, origins, strict=True)]


def _value(view: View) -> float:
    """The number to keep in order."""
    target = view.schema.target
    if isinstance(target, Mean):
        return _origin(view)
    return view.summary.counts[-1] / view.weight if view.schema.classes else float(target.fit(view))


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
