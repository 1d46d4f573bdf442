"""The splitter, the stop rule and the surrogates that follow rpart's own rules."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from functree.core.common import Floats, Ints
from functree.core.errors import DataError, number, one_of
from functree.core.order import blocks
from functree.core.view import View
from functree.parts.candidates import Candidates
from functree.parts.criteria.base import Criterion
from functree.parts.routing import surrogates as general
from functree.parts.splitters.levels import splitters
from functree.parts.splitters.levels.groupings import Divisions, Prefixes
from functree.parts.splitters.levels.present import Present, present_levels
from functree.parts.stop_rules.rules import Rule


@frozen
class min_risk(Rule):
    """Split only a node whose loss exceeds `risk`. It saves growing what would surely be pruned.

    >>> ft.depth(ft.cart(ft.datasets.weather(), stop=ft.rpart_parts.min_risk(5)))
    0
    """

    risk: float = field(validator=number())

    def before(self, view: View) -> bool:
        return view.summary.loss <= self.risk


@frozen
class subsets:
    """`ft.subsets`, searched in rpart's order, so that the same one of tied divisions wins.

    The levels are sorted by their mean, or their share of the first class, and the shortest of the
    best prefixes wins. With `every`, which is for three classes or more, all divisions are tried in
    the order of a Gray code. Past 16 levels that would take too long, and `ft.subsets` searches.

    >>> data = ft.dataset({"c": list("abc")}, [3.0, 2.0, 1.0])
    >>> for splitter in ft.subsets(), ft.rpart_parts.subsets():
    ...     print(splitter(data, ft.gain(ft.variance))[0].predicate.groups)
    (('a',), ('b', 'c'))
    (('a', 'b'), ('c',))
    """

    every: bool = field(default=False, validator=one_of(True, False), kw_only=True)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        check_task("rpart's subsets", view)
        found = []
        usual = splitters.subsets()
        for present in present_levels(view, "nominal"):
            if not self.every:
                found.append(splitters.best_of(_Shortest(present, _rising(present)), criterion))
            elif present.count > usual.max_levels:
                names = [feature.name for feature in present.features]
                found.append(usual(view.select(names), criterion))
            else:
                places = range(len(present.features))
                for block in blocks(len(places), view.statistics.shape[1] << present.count):
                    found.append(splitters.best_of(_Gray(present.take(places[block])), criterion))
        return Candidates.join(view, [each.admissible() for each in found])


def _rising(present: Present) -> Ints:
    sums = present.sums
    means = sums[0] / sums.sum(axis=0) if present.view.schema.classes else sums[1] / sums[0]
    return splitters.rounded(means).argsort(kind="stable")[:, None]


class _Shortest(Prefixes):
    def earliest(self, feature: int, tied: Ints) -> int:
        return int(tied[0])


class _Gray(Divisions):
    def earliest(self, feature: int, tied: Ints) -> int:
        count = self.present.count
        # Each group of levels is a number, with a bit for each level.
        first = 2 * tied + 1
        second = first ^ ((1 << count) - 1)
        # Step i sets apart the levels in i xor (i >> 1), and never the last level.
        has_last_level = first >> (count - 1)
        apart = np.where(has_last_level, second, first)
        steps = np.bitwise_xor.reduce([apart >> shift for shift in range(count)])
        return int(tied[steps.argmin()])


@frozen
class surrogates(general.surrogates):
    """`ft.missing.surrogates`, which keeps up to `count` of them, with three more rules.

    A cut needs two rows on each side. A nominal surrogate is dropped unless two rows or more
    disagree with it, so a perfect copy is never used. A level that ties in every way goes to the
    branch of higher mean target, or mean class position.

    >>> data = ft.dataset({"x": [1, 2, 3, 4], "copy": list("aabb")}, [0, 0, 1, 1])
    >>> parts = ft.missing.surrogates(), ft.rpart_parts.surrogates()
    >>> [len(ft.cart(data, missing=part).predicate.surrogates) for part in parts]
    [1, 0]
    """

    _fewest_on_a_side: ClassVar[int] = 2
    _fewest_disagreeing: ClassVar[int] = 2

    def _on_a_full_tie(self, view: View, weights: Floats) -> int:
        check_task("rpart's surrogates", view)
        outcomes = view.class_codes if view.schema.classes else view.y
        first, second = (weights * outcomes).sum(axis=1)
        return int(second * weights[0].sum() >= first * weights[1].sum())


def check_task(name: str, view: View) -> None:
    """Require classes, or one number to predict."""
    task = view.schema.task
    if task != "classification" and (task != "regression" or view.y.ndim > 1):
        found = "there are several outputs" if task == "regression" else f"the task is {task}"
        raise DataError(
            f"For {name}, the target must be classes or one number, but {found}. "
            "Use ft.cart(data, missing=ft.missing.surrogates())."
        )
