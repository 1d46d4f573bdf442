"""Tests that are drawn, and not searched for."""

from __future__ import annotations

import math
from itertools import count as attempts

import numpy as np
from attrs import field, frozen

from functree.core.common import Array, Floats, Ints, Name
from functree.core.errors import number
from functree.core.forms import DrawnCuts, Searches, Splitting
from functree.core.hashing import key_of_seed, mix, uniform
from functree.core.predicate import Predicate
from functree.core.schema import Feature
from functree.core.view import View, node_key
from functree.parts.candidates import Candidates, by_engine, score
from functree.parts.criteria.base import Criterion
from functree.tree.predicates import Levels, Threshold


@frozen
class random_cuts(Splitting):
    """Random tests of each feature, as in extremely randomised trees (Geurts et al., 2006).

    A threshold is uniform between the node's least and greatest finite values, and an ordinal cut
    between its first and last levels. A nominal feature's levels are divided in two at random.

    - `seed`: the draws depend on it, on the node's path and, in an ensemble, on the tree.
    - `count`: how many tests to draw for each feature.

    >>> data = ft.dataset({"x": [0, 10]}, ["a", "b"])
    >>> 0 <= ft.cart(data, splitter=ft.ensemble.random_cuts()).predicate.value < 10
    True
    """

    seed: int = field(default=0, validator=number(whole=True))
    count: int = field(default=1, validator=number(1, whole=True), kw_only=True)

    @property
    def kernel_form(self) -> Searches:
        drawn = DrawnCuts(self.count, self.seed)
        return Searches(continuous=drawn, ordinal=drawn, nominal=drawn)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        if (found := by_engine(view, criterion, self.kernel_form)) is not None:
            return found
        key = mix(node_key(view), key_of_seed(self.seed))
        tests = []
        for position, feature in enumerate(view.schema.features):
            values = _distinct(view, feature)
            if len(values) < 2:
                continue
            for draw in range(self.count):
                tests.append(_drawn_test(feature, values, mix(mix(key, position), draw)))
        return score(view, criterion, tests)


def drawn_cut(low: float, high: float, key: int) -> float:
    """A uniform threshold with low <= it < high."""
    share = uniform(key)
    cut = low * (1 - share) + high * share
    return cut if low <= cut < high else low


def drawn_side(code: int, attempt: int, key: int) -> int:
    """The branch that a level is dealt to."""
    return mix(mix(key, attempt), code) & 1


def _distinct(view: View, feature: Feature) -> Array:
    """The known values, or codes of levels, in rising order."""
    name = feature.name
    values = view.numbers(name) if feature.kind == "continuous" else view.codes(name)
    return np.unique(values[~view.unknown(name)])


def _drawn_test(feature: Feature, values: Array, key: int) -> Predicate:
    if feature.kind == "nominal":
        for attempt in attempts():
            sides = [0, *(drawn_side(code, attempt, key) for code in values[1:].tolist())]
            if any(sides):
                return _two_groups(feature, values, np.array(sides, bool))
    if feature.kind == "ordinal":
        return _up_to(feature, int(drawn_cut(values.item(0), values.item(-1), key)))
    return _threshold(feature.name, values, key)


def _threshold(name: Name, values: Floats, key: int) -> Threshold:
    finite = values[np.isfinite(values)]
    cut = drawn_cut(finite.item(0), finite.item(-1), key) if len(finite) else -math.inf
    if cut == values[-1]:  # The only other value is -inf.
        cut = -math.inf
    below = int(values.searchsorted(cut, "right"))
    low, high = values[below - 1 : below + 1].tolist()
    margin = min(cut - low, high - cut) if np.isfinite([low, high]).all() else 0.0
    return Threshold(name, cut, margin=margin)


def _up_to(feature: Feature, last: int) -> Levels:
    return Levels(feature.name, [feature.levels[: last + 1], feature.levels[last + 1 :]])


def _two_groups(feature: Feature, codes: Ints, second: Array) -> Levels:
    groups = [[feature.levels[code] for code in codes[side]] for side in (~second, second)]
    return Levels(feature.name, groups)
