"""Tests that are drawn, and not searched for."""

from __future__ import annotations

import sys
from itertools import count as attempts

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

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

_LARGEST = sys.float_info.max


@frozen
class random_cuts(Splitting):
    """Random tests of each feature, as in extremely randomised trees (Geurts et al., 2006).

    A threshold is uniform between the node's least and greatest values, and an ordinal cut
    between its first and last levels. A nominal feature's levels are divided in two at random.

    - `seed`: the draws depend on it, on the node's path and, in an ensemble, on the tree.
    - `count`: how many tests to draw for each feature. Give it, if only as 1, for speed: the
      kernel can then make the draws. Without it there is one test, drawn from `view.rng` in Python.

    >>> data = ft.dataset({"x": [0, 10]}, ["a", "b"])
    >>> 0 <= ft.cart(data, splitter=ft.ensemble.random_cuts(count=1)).predicate.value < 10
    True
    """

    seed: int = field(default=0, validator=number(whole=True))
    count: int | None = field(default=None, validator=optional(number(1, whole=True)), kw_only=True)

    @property
    def kernel_form(self) -> Searches | None:
        if self.count is None:
            return None
        drawn = DrawnCuts(self.count, self.seed)
        return Searches(continuous=drawn, ordinal=drawn, nominal=drawn)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        if (found := by_engine(view, criterion, self.kernel_form)) is not None:
            return found
        rng = view.rng(self.seed) if self.count is None else None
        key = mix(node_key(view), key_of_seed(self.seed))
        tests = []
        for position, feature in enumerate(view.schema.features):
            values = _distinct(view, feature)
            if len(values) < 2:
                continue
            if rng is not None:
                tests.append(_from_generator(feature, values, rng))
            for draw in range(self.count or 0):
                tests.append(_from_key(feature, values, mix(mix(key, position), draw)))
        return score(view, criterion, tests)

    def __repr__(self) -> str:
        count = "" if self.count is None else f", count={self.count}"
        return f"{type(self).__name__}(seed={self.seed}{count})"


def drawn_cut(low: float, high: float, key: int) -> float:
    """A uniform threshold with low <= it < high."""
    share = uniform(key)
    cut = max(low, -_LARGEST) * (1 - share) + min(high, _LARGEST) * share
    return cut if low <= cut < high else low


def drawn_side(code: int, attempt: int, key: int) -> int:
    """The branch that a level is dealt to."""
    return mix(mix(key, attempt), code) & 1


def _distinct(view: View, feature: Feature) -> Array:
    """The known values, or codes of levels, in rising order."""
    name = feature.name
    values = view.numbers(name) if feature.kind == "continuous" else view.codes(name)
    return np.unique(values[~view.unknown(name)])


def _from_key(feature: Feature, values: Array, key: int) -> Predicate:
    if feature.kind == "nominal":
        for attempt in attempts():
            sides = [0, *(drawn_side(code, attempt, key) for code in values[1:].tolist())]
            if any(sides):
                return _two_groups(feature, values, np.array(sides, bool))
    cut = drawn_cut(values.item(0), values.item(-1), key)
    if feature.kind == "ordinal":
        return _up_to(feature, int(cut))
    return _threshold(feature.name, values, cut)


def _from_generator(feature: Feature, values: Array, rng: np.random.Generator) -> Predicate:
    if feature.kind == "nominal":
        second = np.zeros(len(values), bool)
        while not second.any():
            second[1:] = rng.random(len(values) - 1) < 0.5
        return _two_groups(feature, values, second)
    if feature.kind == "ordinal":
        return _up_to(feature, rng.integers(values[0], values[-1]))
    finite = values[np.isfinite(values)]
    share = rng.random()
    cut = finite[0] * (1 - share) + finite[-1] * share if len(finite) else 0.0
    return _threshold(feature.name, values, float(cut))


def _threshold(name: Name, values: Floats, cut: float) -> Threshold:
    # Rounding, or an infinite value, must not leave a branch empty.
    below = min(max(int(values.searchsorted(cut, "right")), 1), len(values) - 1)
    low, high = values[below - 1 : below + 1].tolist()
    if not low <= cut < high:
        cut = low
    margin = min(cut - low, high - cut) if np.isfinite([low, high]).all() else 0.0
    return Threshold(name, cut, margin=margin)


def _up_to(feature: Feature, last: int) -> Levels:
    return Levels(feature.name, [feature.levels[: last + 1], feature.levels[last + 1 :]])


def _two_groups(feature: Feature, codes: Ints, second: Array) -> Levels:
    groups = [[feature.levels[code] for code in codes[side]] for side in (~second, second)]
    return Levels(feature.name, groups)
