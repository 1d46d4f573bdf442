"""Tests that are drawn, and not searched for."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from functree.core.errors import number
from functree.core.predicate import Predicate
from functree.core.schema import Feature
from functree.core.view import View
from functree.parts.candidates import Candidates, score
from functree.parts.criteria.base import Criterion
from functree.tree.predicates import Levels, Threshold


@frozen
class random_cuts:
    """One random test for each feature, as in extremely randomised trees (Geurts et al., 2006).

    A threshold is uniform between the node's least and greatest finite values, and an ordinal cut
    between its first and last levels. A nominal feature's levels are divided in two at random.
    The draws depend on the seed, the node's path and, in a forest, the tree.

    >>> data = ft.dataset({"x": [0, 10]}, ["a", "b"])
    >>> 0 <= ft.cart(data, splitter=ft.ensemble.random_cuts(seed=1)).predicate.value < 10
    True
    """

    seed: int = field(default=0, validator=number(whole=True))

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        rng = view.rng(self.seed)
        tests = [_drawn(view, feature, rng) for feature in view.schema.features]
        return score(view, criterion, [test for test in tests if test is not None])


def _drawn(view: View, feature: Feature, rng: np.random.Generator) -> Predicate | None:
    name, levels, known = feature.name, feature.levels, ~view.unknown(feature.name)
    values = np.unique(
        (view.numbers(name) if feature.kind == "continuous" else view.codes(name))[known]
    )
    if len(values) < 2:
        return None
    if feature.kind == "continuous":
        finite, share = values[np.isfinite(values)], rng.random()
        cut = finite[0] * (1 - share) + finite[-1] * share if len(finite) else 0.0
        # Rounding, or an infinite value, must not leave a branch empty.
        below = min(max(int(values.searchsorted(cut, "right")), 1), len(values) - 1)
        low, high = values[below - 1 : below + 1].tolist()
        cut = float(cut) if low <= cut < high else low
        return Threshold(
            name, cut, margin=min(cut - low, high - cut) if np.isfinite([low, high]).all() else 0.0
        )
    if feature.kind == "ordinal":
        end = rng.integers(values[0], values[-1]) + 1
        return Levels(name, [levels[:end], levels[end:]])
    second = np.zeros(len(values), bool)
    while not second.any():
        second[1:] = rng.random(len(values) - 1) < 0.5
    return Levels(name, [[levels[code] for code in values[side]] for side in (~second, second)])
