"""Monotone constraints: a prediction that only rises, or only falls, along some columns.

Each node has bounds on its value. A split on a constrained column divides them midway between its
two branches' values, so that nothing on one side can pass anything on the other. Growth vetoes the
splits that the bounds would undo. Clipping each node's value then makes the tree monotone.

A node's state is (low, high, mean). It has the mean because regression's sums are centred on it.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen

from functree.core.common import TOLERANCE, Bools, Floats, weighted_sum
from functree.core.errors import ArgumentError, check_choice, part_name, some
from functree.core.formulas import input_names
from functree.core.predicate import Predicate, branch_count, feature_of, features_of
from functree.core.protocols import summary_under
from functree.core.schema import Feature, Schema
from functree.core.store import no_column
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule
from functree.parts.targets.classes import Majority
from functree.parts.targets.numbers import Mean, Summed, mean
from functree.tree.by_node import with_predictions
from functree.tree.nodes import Leaf, Split, Tree, nodes, placed
from functree.tree.predicates import IsMissing, Levels, MissingTo, Threshold
from functree.tree.walk import route

Bounds = tuple[float, float]


@frozen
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
        _check_has_one_number(root)
        if not root.context.keeps_leaves:
            raise ArgumentError(
                "This tree's leaves will get new values, which would not be monotone. Do not grow "
                "an honest forest under monotone; in boost, pass monotone= in place of a learner."
            )
        return np.array([-math.inf, math.inf, _value_of_rows(root)])

    def inherit(self, view: View, winner: Candidate) -> Floats:
        """The bounds and the mean of each branch."""
        low, high, own = view.state[:3].tolist()
        direction = self._direction(winner.predicate)
        values = [own] * branch_count(winner.predicate)
        if direction or isinstance(view.schema.target, Mean):
            branches = view.partition(winner.predicate)
            values = [_value_of_rows(rows) if len(rows) else own for rows in branches]
        return np.column_stack([_divided((low, high), values, direction), values])

    def vetoes(self, table: Table) -> Bools:
        values, origin, slack = _values_of_branches(table)
        low, high = table.state[0] - origin, table.state[1] - origin
        within = np.minimum(np.maximum(values, low), high)
        vetoed: Bools = (_range(within) <= slack) & (_range(values) > slack)
        rise = values[:, 1] - values[:, 0]
        for feature, direction in self.directions:
            vetoed = vetoed | ((table.features == feature.name) & (direction * rise < -slack))
        return vetoed

    def clipped(self, tree: Tree, values: Floats) -> Floats:
        """Given a value for each node in preorder, move each into its node's bounds."""
        numbers = values.ravel().tolist()
        bounds = {0: (-math.inf, math.inf)}
        for at, node in enumerate(nodes(tree)):
            if isinstance(node, Split):
                places = [place for place, _ in placed(at, node)]
                below = [numbers[place] for place in places]
                divided = _divided(bounds[at], below, self._direction(node.predicate))
                bounds.update(zip(places, divided, strict=True))
        return np.reshape([_clip(x, bounds[at]) for at, x in enumerate(numbers)], values.shape)

    def enforced(self, tree: Tree, root: View) -> Tree:
        """A tree that was grown on these rows, with every node within its bounds."""
        listed = list(nodes(tree))
        values = np.array([_value_of_leaf(node.leaf) for node in listed])
        clipped = self.clipped(tree, values)
        if np.array_equal(clipped, values, equal_nan=True):
            return tree
        if isinstance(tree.schema.target, Summed):
            return with_predictions(tree, clipped)
        leaves = [node.leaf for node in listed]
        for at, _, rows in route(tree, root):
            if clipped[at] != values[at]:
                leaves[at] = _moved(leaves[at], rows, clipped.item(at))
        return _with_leaves(listed, leaves)

    def _direction(self, test: Predicate) -> int:
        """1 if a test's second branch must predict no less than its first, -1 if no more, or 0."""
        match test:
            case MissingTo(inner, is_standard=True):
                return self._direction(inner)
            case IsMissing(is_standard=True):  # It sends all the known values the same way.
                return 0
        columns = input_names(features_of(test))
        found = 0
        for feature, direction in self.directions:
            if feature_of(test) == feature.name and _is_a_cut(test, feature):
                found = direction
            elif not columns or not set(columns).isdisjoint(input_names((feature.name,))):
                raise ArgumentError(
                    f"The test {part_name(test)} may read {feature.name!r}, and is no threshold on "
                    "it, so the tree would not be monotone. Use binary splits on one named column, "
                    "and no surrogates."
                )
        return found


def _is_a_cut(test: Predicate, feature: Feature) -> bool:
    """Whether low values take the first of two branches, and high values the second."""
    match test:
        case Levels(_, (lower, higher), is_standard=True):
            return feature.kind == "ordinal" and lower + higher == feature.levels
        case Threshold(is_standard=True):
            return feature.kind == "continuous"
    return False


def _divided(bounds: Bounds, values: Sequence[float], direction: int) -> list[Bounds]:
    """The bounds of each branch of a split, given the branches' values."""
    if not direction:
        return [bounds] * len(values)
    low, high = bounds
    middle = (_clip(values[0], bounds) + _clip(values[1], bounds)) / 2
    return [(low, middle), (middle, high)][::direction]


def _clip(value: float, bounds: Bounds) -> float:
    low, high = bounds
    return min(max(value, low), high)


def _range(values: Floats) -> Floats:
    spread: Floats = values.max(axis=-1) - values.min(axis=-1)
    return spread


def _check_has_one_number(root: View) -> None:
    target = root.schema.target
    has_one = False
    if isinstance(target, Majority):
        has_one = len(root.schema.classes) <= 2
    elif isinstance(target, Mean | Summed) and target.task == "regression":
        has_one = isinstance(root.summary.prediction, float)
    if not has_one or not target.statistics_kind:
        raise ArgumentError(
            "monotone constrains one number: a regression of one output, a single raw score, or "
            f"the probability of the second of two classes. The target {part_name(target)} has no "
            "such number here."
        )


def _value_of_rows(view: View) -> float:
    """The number that growth keeps in order."""
    target = view.schema.target
    if isinstance(target, Mean):
        return mean(target.outcomes(view), view)
    if isinstance(target, Summed):
        return float(target.fit(view))
    return weighted_sum(view.weights, view.class_codes.astype(float)) / view.weight


def _values_of_branches(table: Table) -> tuple[Floats, Any, Any]:
    """That number for each branch, as measured from an origin; the origin; and a tolerance."""
    target = table.target
    if isinstance(target, Mean):
        deviation = np.sqrt(table.parent[2] / table.parent[0])
        return table.proportions[..., 1], table.state[2], TOLERANCE * deviation
    if isinstance(target, Summed):
        values = target.prediction_of(table.sums)
    else:
        values = table.proportions[..., 1]
    return values, 0.0, TOLERANCE * abs(values).max(axis=-1)


def _value_of_leaf(leaf: Leaf) -> float:
    if leaf.schema.classes:
        return sum(leaf.counts[1:]) / leaf.weight if leaf.weight else math.nan
    return float(leaf.prediction)


def _moved(leaf: Leaf, rows: View, value: float) -> Leaf:
    """The leaf of these rows that has another value."""
    if leaf.schema.classes:
        counts = (leaf.weight * (1 - value), leaf.weight * value)
        return Leaf.from_counts(dict(zip(leaf.schema.classes, counts, strict=True)), leaf.schema)
    return evolve(leaf, prediction=value, loss=summary_under(leaf.schema.target, value, rows).loss)


def _with_leaves(listed: Sequence[Tree], leaves: Sequence[Leaf]) -> Tree:
    """The same tests, with a new leaf for each of the nodes, which are in preorder."""
    built: list[Tree] = []
    for node, leaf in zip(reversed(listed), reversed(leaves), strict=True):
        if isinstance(node, Split):
            children = [built.pop() for _ in node.children]
            built.append(Split(node.predicate, children, leaf, notes=node.notes))
        else:
            built.append(leaf)
    return built.pop()
