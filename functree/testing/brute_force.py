"""Every test of the built-in kinds, listed with none of the search code."""

from collections.abc import Callable, Collection, Iterator
from itertools import combinations

import numpy as np

import functree as ft
from functree.core.predicate import Predicate
from functree.core.schema import Kind

# Beyond this, there are too many subsets of a column's levels to try.
_MOST_LEVELS = 8


def _thresholds(view: ft.View) -> Iterator[Predicate]:
    for name in view.schema.continuous:
        for value in np.unique(view[name][~view.unknown(name)]).tolist():
            yield ft.Threshold(name, value)


def _multiway(view: ft.View) -> Iterator[Predicate]:
    return (ft.Levels.each(feature.name, feature.levels) for feature in view.schema.discrete)


def _ordinal_cuts(view: ft.View) -> Iterator[Predicate]:
    for feature in view.schema.discrete:
        if feature.kind == "ordinal":
            for at in range(1, len(feature.levels)):
                yield ft.Levels(feature.name, [feature.levels[:at], feature.levels[at:]])


def _subsets(view: ft.View) -> Iterator[Predicate]:
    for feature in view.schema.discrete:
        levels = feature.levels
        if feature.kind == "nominal" and len(levels) <= _MOST_LEVELS:
            for size in range(1, len(levels) // 2 + 1):
                for group in combinations(levels, size):
                    yield ft.Levels(feature.name, [group, [x for x in levels if x not in group]])


# Each kind of test: the kind of column that it reads, and how to list it.
KINDS: dict[str, tuple[Kind, Callable[[ft.View], Iterator[Predicate]]]] = {
    "thresholds": ("continuous", _thresholds),
    "multiway": ("nominal", _multiway),
    "ordinal_cuts": ("ordinal", _ordinal_cuts),
    "subsets": ("nominal", _subsets),
}


def every_test(view: ft.View, kinds: Collection[str]) -> list[Predicate]:
    """All the tests of a view that are of these kinds."""
    return [test for kind in kinds for test in KINDS[kind][1](view)]
