"""What makes a finished tree monotone. Its schema names the columns, so that editors can keep it.

Each node has bounds on its value. A split on a constrained column divides them midway between its
two branches' values, so that nothing on one side can pass anything on the other. Splits are within
their bounds too, so cutting any of them leaves the tree monotone.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen

from functree.core.common import TOLERANCE, Floats, Name, lazy
from functree.core.errors import ArgumentError, part_name
from functree.core.formulas import Formula, input_names
from functree.core.predicate import Predicate, feature_of, features_of
from functree.core.schema import Feature, Schema
from functree.tree.arrays import TreeArrays
from functree.tree.layout import ASKED, IS_MISSING, LEVELS, THRESHOLD
from functree.tree.nodes import Tree
from functree.tree.predicates import IsMissing, Levels, MissingTo, Threshold

Bounds = tuple[float, float]

_UNBOUNDED = (-math.inf, math.inf)
_OF_ONE_COLUMN = (THRESHOLD, LEVELS, IS_MISSING)


@frozen(slots=False)
class Order:
    """The features along which a tree's value only rises (1) or only falls (-1)."""

    directions: tuple[tuple[Feature, int], ...]

    @classmethod
    def of(cls, schema: Schema) -> Order:
        """The order that a tree with this schema keeps."""
        return cls(tuple((schema.feature(name), sign) for name, sign in schema.monotone))

    def clipped(self, tree: Tree, values: Floats) -> Floats:
        """Given a value for each node in preorder, move each into its node's bounds."""
        numbers = values.ravel().tolist()
        bounds = [_UNBOUNDED] * len(numbers)
        for at, below, sign in self.splits(TreeArrays.of(tree)):
            if sign:
                first, second = below
                both = numbers[first], numbers[second]
                bounds[first], bounds[second] = divided(bounds[at], both, sign)
            else:
                for place in below:
                    bounds[place] = bounds[at]
        return np.array(list(map(_clip, numbers, bounds))).reshape(values.shape)

    def splits(self, arrays: TreeArrays) -> Iterator[tuple[int, list[int], int]]:
        """Each split's place, its children's and its `direction`, from the top down."""
        nodes = arrays.nodes
        places = nodes["place"].tolist()
        fields = ("place", "test", "column", "missing", "first", "branches")
        records = zip(*[nodes[field].tolist() for field in fields], strict=True)
        of_column: dict[int, int | None] = {}
        for at, test, column, missing, first, branches in records:
            if not branches:
                continue
            # Most tests need not be built as predicates for their records to tell all.
            is_plain = test in _OF_ONE_COLUMN and missing != ASKED
            if is_plain and column not in of_column:
                of_column[column] = self._of_column(arrays.features[column])
            sign = of_column[column] if is_plain else None
            if sign is None or (sign and test == LEVELS):
                sign = self.direction(arrays.predicates[at])
            yield at, places[first : first + branches], 0 if test == IS_MISSING else sign

    @lazy
    def signs(self) -> dict[Name, int]:
        """For each constrained feature, the `direction` of the tests that growth makes of it."""
        return {x.name: -sign if _starts_with_true(x) else sign for x, sign in self.directions}

    def _of_column(self, feature: Feature) -> int | None:
        """The direction of a threshold on a feature, or None if it takes more to tell."""
        if self._has_formulas or isinstance(feature.name, Formula):
            return None
        return self.signs.get(feature.name, 0)

    @lazy
    def _has_formulas(self) -> bool:
        return any(isinstance(name, Formula) for name in self.signs)

    @lazy
    def _inputs(self) -> list[tuple[Name, ...]]:
        """The columns that each constrained feature reads: itself, unless it is a formula."""
        return [input_names((feature.name,)) for feature, _ in self.directions]

    def direction(self, test: Predicate) -> int:
        """1 if a test's second branch must predict no less than its first, -1 if no more, or 0."""
        match test:
            case MissingTo(inner, is_standard=True):
                return self.direction(inner)
            case IsMissing(is_standard=True):  # It sends all the known values the same way.
                return 0
        name = feature_of(test)
        columns = set(input_names(features_of(test)))
        found = 0
        for (feature, direction), inputs in zip(self.directions, self._inputs, strict=True):
            if name == feature.name and (way := _way_of_cut(test, feature)):
                found = way * direction
            elif not columns or not columns.isdisjoint(inputs):
                raise ArgumentError(
                    f"The test {part_name(test)} may read {feature.name!r}, and is no threshold on "
                    "it, so the tree would not be monotone. Use binary splits on one named column, "
                    "and no surrogates."
                )
        return found


def has_order(feature: Feature) -> bool:
    """Whether a feature's values run from low to high. False is below True."""
    return feature.kind != "nominal" or all(isinstance(x, bool) for x in feature.levels)


def _starts_with_true(feature: Feature) -> bool:
    return feature.kind == "nominal" and feature.levels[:1] == (True,)


def _way_of_cut(test: Predicate, feature: Feature) -> int:
    """1 if low values take the first of two branches, -1 if high ones do, and 0 for no such cut."""
    match test:
        case Levels(_, (lower, higher), is_standard=True) if feature.kind == "ordinal":
            return int(lower + higher == feature.levels)
        case Levels(_, ((first,), (second,)), is_standard=True) if has_order(feature):
            return int(second is True) - int(first is True)
        case Threshold(is_standard=True):
            return int(feature.kind == "continuous")
    return 0


def divided(bounds: Bounds, values: Sequence[float], direction: int) -> list[Bounds]:
    """The bounds of each branch of a split, given the branches' values."""
    if not direction:
        return [bounds] * len(values)
    low, high = bounds
    middle = (_clip(values[0], bounds) + _clip(values[1], bounds)) / 2
    return [(low, middle), (middle, high)][::direction]


def _clip(value: float, bounds: Bounds) -> float:
    low, high = bounds
    if value < low:
        return low
    return high if value > high else value


def values_of(tree: Tree) -> Floats:
    """The number that is kept in order, for each node in preorder."""
    arrays = TreeArrays.of(tree)
    return _one_each(tree, arrays.proportions[:, -1] if tree.schema.classes else arrays.numbers)


def in_order(tree: Tree, numbers: Floats | None) -> Floats:
    """New numbers for a tree's nodes, clipped if they would break its constraint."""
    values = _one_each(tree, numbers)
    if not is_in_order(tree, values):
        values = Order.of(tree.schema).clipped(tree, values)
    assert numbers is not None
    return values.reshape(numbers.shape)


def _one_each(tree: Tree, values: Floats | None) -> Floats:
    if values is None or values.size != tree.size:
        raise ArgumentError("This tree was grown under monotone=, so each node needs one number.")
    return values.ravel()


def is_in_order(tree: Tree, values: Floats) -> bool:
    """Whether, at each constrained split, no node of the lower side is above one of the higher."""
    order = Order.of(tree.schema)
    arrays = TreeArrays.of(tree)
    slack = TOLERANCE * np.ptp(values) + np.spacing(abs(values).max())
    lowest = values.tolist()  # These two become the least and the most in each subtree.
    highest = values.tolist()
    for at, places, direction in reversed([*order.splits(arrays)]):
        if direction:
            lower, higher = places[::direction]
            if highest[lower] > lowest[higher] + slack:
                return False
        lowest[at] = min(lowest[place] for place in (at, *places))
        highest[at] = max(highest[place] for place in (at, *places))
    return True
