"""Monotone constraints: a prediction that only rises, or only falls, along some columns.

Each node has bounds on its value. A split on a constrained column divides them midway between its
two branches' values, so that nothing on one side can pass anything on the other. Growth vetoes the
splits that the bounds would undo. Clipping each node's value then makes the tree monotone.

A node's state is (low, high, origin). The sums of `Mean` are measured from the node's own mean,
which is then its origin. For other targets, the origin is 0.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen

from functree.core.common import TOLERANCE, Bools, Floats, Name, lazy
from functree.core.errors import ArgumentError, check_choice, part_name, some
from functree.core.formulas import input_names
from functree.core.predicate import Predicate, branch_count, feature_of, features_of
from functree.core.protocols import summary_under
from functree.core.schema import Feature, Schema
from functree.core.store import no_column
from functree.core.target_form import form_of
from functree.core.view import View
from functree.parts.candidates import Candidate
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.rules import Rule
from functree.targets.classes import Majority
from functree.targets.numbers import Mean, Summed, mean
from functree.tree.arrays import TreeArrays
from functree.tree.by_node import with_predictions
from functree.tree.nodes import Leaf, Split, Tree, nodes
from functree.tree.predicates import IsMissing, Levels, MissingTo, Threshold
from functree.tree.walk import route

Bounds = tuple[float, float]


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
        _check_has_one_number(root)
        if not root.context.keeps_leaves:
            raise ArgumentError(
                "This tree's leaves will get new values, which would not be monotone. Do not grow "
                "an honest forest under monotone; in boost, pass monotone= in place of a learner."
            )
        return np.array([-math.inf, math.inf, _origin(root)])

    def inherit(self, view: View, winner: Candidate) -> list[tuple[float, ...]]:
        """The bounds and the origin of each branch."""
        low, high, origin = view.state[:3].tolist()
        direction = self._direction(winner.predicate)
        values = origins = [origin] * branch_count(winner.predicate)
        if isinstance(view.schema.target, Mean):
            branches = view.partition(winner.predicate)
            values = origins = [_origin(rows) if len(rows) else origin for rows in branches]
        elif direction:
            values = _values_of_branches(winner.table)[0].tolist()
        bounds = _divided((low, high), values, direction)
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

    def clipped(self, tree: Tree, values: Floats) -> Floats:
        """Given a value for each node in preorder, move each into its node's bounds."""
        numbers = values.ravel().tolist()
        bounds = {0: (-math.inf, math.inf)}
        arrays = TreeArrays.of(tree)
        for at, places in reversed(arrays.families()):
            below = [numbers[place] for place in places]
            divided = _divided(bounds[at], below, self._direction(arrays.predicates[at]))
            bounds.update(zip(places, divided, strict=True))
        return np.reshape([_clip(x, bounds[at]) for at, x in enumerate(numbers)], values.shape)

    def enforced(self, tree: Tree, root: View) -> Tree:
        """A tree that was grown on these rows, with every node within its bounds."""
        arrays = TreeArrays.of(tree)
        values = arrays.proportions[:, -1] if tree.schema.classes else arrays.numbers
        assert values is not None
        clipped = self.clipped(tree, values)
        if np.array_equal(clipped, values):
            return tree
        if isinstance(tree.schema.target, Summed):
            return with_predictions(tree, clipped)
        leaves = list(arrays.leaves)
        for at, _, rows in route(tree, root):
            if clipped[at] != values[at]:
                leaves[at] = _moved(leaves[at], rows, clipped.item(at))
        return _with_leaves(list(nodes(tree)), leaves)

    @lazy
    def _inputs(self) -> list[tuple[Name, ...]]:
        """The columns that each constrained feature reads: itself, unless it is a formula."""
        return [input_names((feature.name,)) for feature, _ in self.directions]

    def _direction(self, test: Predicate) -> int:
        """1 if a test's second branch must predict no less than its first, -1 if no more, or 0."""
        match test:
            case MissingTo(inner, is_standard=True):
                return self._direction(inner)
            case IsMissing(is_standard=True):  # It sends all the known values the same way.
                return 0
        name = feature_of(test)
        columns = set(input_names(features_of(test)))
        found = 0
        for (feature, direction), inputs in zip(self.directions, self._inputs, strict=True):
            if name == feature.name and _is_a_cut(test, feature):
                found = direction
            elif not columns or not columns.isdisjoint(inputs):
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
    elif isinstance(target, Mean) and target.task == "regression":
        has_one = isinstance(target.fit(root), float)
    elif isinstance(target, Summed) and target.task == "regression":
        # Boosting asks in every round, and the sums of one row have the shape of any others.
        first_row = root.filter(root.rows == root.rows[0])
        with np.errstate(all="ignore"):
            has_one = isinstance(target.fit(first_row), float)
    if not has_one or not form_of(target).statistics:
        raise ArgumentError(
            "monotone constrains one number: a regression of one output, a single raw score, or "
            f"the probability of the second of two classes. The target {part_name(target)} has no "
            "such number here."
        )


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
