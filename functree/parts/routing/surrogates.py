"""Surrogate splits (Breiman and others, 1984): the tests that best mimic the winning one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
from attrs import field, frozen

from functree.core.common import TOLERANCE, Array, Bools, Floats, Ints, Name
from functree.core.errors import number
from functree.core.order import Order, blocks
from functree.core.predicate import Predicate, features_of
from functree.core.schema import Feature
from functree.core.view import View
from functree.parts.splitters.axis.sweep import lowest_best
from functree.parts.splitters.axis.thresholds import threshold_between
from functree.parts.splitters.levels.present import present_levels
from functree.tree.predicates import Levels
from functree.tree.surrogates import Surrogate, WithSurrogates, check_binary


class _Mimic(NamedTuple):
    """A column's best test, and the weight that it agrees on. `make` builds it, if it is kept."""

    column: Name
    agreeing: float
    make: Callable[[], Predicate]
    flipped: bool = False


@frozen
class surrogates:
    """An unknown row goes whole where the first of `count` other tests that knows it sends it.

    Each other column offers the test that sends most weight the same way as the winner does. A gap
    in that column counts as a disagreement. Tests that beat sending every row down the heavier
    branch are ranked by agreement, the earliest column first on a tie. A row that none of them
    knows takes the heavier branch, or the first on a tie.

    The winner may be any test with two branches. The result is a `WithSurrogates`.

    >>> table = {"x": [1, 2, 3, 4, 5, None], "z": [9, 8, 3, 2, 1, 7]}
    >>> tree = ft.cart(ft.dataset(table, list("aabbbb")), missing=ft.missing.surrogates(1))
    >>> tree.predicate.primary, tree.predicate.majority
    (Threshold(feature='z', value=7.5), 0)
    >>> tree.predicate.surrogates
    (Surrogate(predicate=Threshold(feature='x', value=2.5), agreement=0.83..., flipped=True),)
    """

    count: int = field(default=5, validator=number(whole=True))

    # Limits in rows, which only rpart has: on each side of a cut, and against a grouping.
    _fewest_on_a_side: ClassVar[int] = 0
    _fewest_disagreeing: ClassVar[int] = 0

    def __call__(self, view: View, predicate: Predicate) -> WithSurrogates:
        check_binary(predicate)
        branches = view.branches(predicate, 2)
        sent = branches == np.arange(2)[:, None]  # (2, rows): which rows go to each branch.
        totals = (sent * view.weights).sum(axis=1)
        heavier = float(totals.max())
        lighter = float(totals.min())
        total = float(totals.sum())
        noise = TOLERANCE * total
        # An input of an oblique test can stand in when another of its inputs is missing.
        own = features_of(predicate)
        mimics = self._mimics(view, sent) if self.count else ()
        useful = [x for x in mimics if x.agreeing > heavier + noise and (x.column,) != own]
        useful.sort(key=lambda mimic: view.schema.positions[mimic.column])
        kept: list[Surrogate] = []
        while useful and len(kept) < self.count:
            enough = max(mimic.agreeing for mimic in useful) - noise
            earliest = next(at for at, mimic in enumerate(useful) if mimic.agreeing >= enough)
            best = useful.pop(earliest)
            agreement = min(best.agreeing / total, 1.0)  # Rounding error can take it past 1.
            adjusted = min((best.agreeing - heavier) / lighter, 1.0)
            kept.append(Surrogate(best.make(), agreement, adjusted, flipped=best.flipped))
        majority = 1 if totals[1] > totals[0] + noise else 0
        return WithSurrogates(predicate, kept, majority)

    def _mimics(self, view: View, sent: Bools) -> Iterator[_Mimic]:
        amounts = np.concatenate([sent * view.weights, sent])  # The weights, then the rows.
        yield from _thresholds(view, amounts, self._fewest_on_a_side)
        yield from _ordinal_cuts(view, amounts, self._fewest_on_a_side)
        yield from self._groupings(view, amounts)

    def _groupings(self, view: View, amounts: Floats) -> Iterator[_Mimic]:
        """Each level goes where more of its weight went, or else where more of the column's did."""
        for present in present_levels(view, "nominal"):
            first, second, first_rows, second_rows = present.by_level(amounts)
            lean = second - first
            size = second + first
            overall = _sign(lean.sum(axis=1), size.sum(axis=1))
            if not overall.all():
                overall[overall == 0] = 1 if self._on_a_full_tie(view, amounts[:2]) else -1
            leans = _sign(lean, size)
            to_second = np.where(leans == 0, overall[:, None], leans) > 0
            agreeing = np.where(to_second, second, first).sum(axis=1).tolist()
            disagreeing = np.where(to_second, first_rows, second_rows).sum(axis=1)
            sides = np.where(size > 0, to_second, -1)
            for at in np.flatnonzero(disagreeing >= self._fewest_disagreeing).tolist():
                feature = present.features[at]
                make = partial(_grouping, feature, present.codes[at], sides[at])
                yield _Mimic(feature.name, agreeing[at], make)

    def _on_a_full_tie(self, view: View, weights: Floats) -> int:
        """The branch of a level whose weight divides evenly, as that of its whole column does."""
        return 0


def _sign(differences: Floats, sizes: Floats) -> Floats:
    return np.where(abs(differences) > TOLERANCE * sizes, np.sign(differences), 0.0)


def _thresholds(view: View, amounts: Floats, fewest: int) -> Iterator[_Mimic]:
    if not view.schema.continuous or len(view) < 2:
        return
    order = view.order
    signed = amounts[0] - amounts[1]
    for block in blocks(len(order.names), len(view)):
        leads = signed.take(order.positions[block])
        between = np.array(True)
        if not all(order.plain[block]):
            values = order.values(block)
            leads *= ~np.isnan(values)
            between = values[:, :-1] < values[:, 1:]
        allowed = between & _has_rows(leads != 0, fewest)
        cuts = _cuts(leads, abs(leads).sum(axis=1), allowed)
        for column, (agreeing, rank, flipped) in enumerate(cuts, block.start):
            make = partial(_threshold, order, column, rank)
            yield _Mimic(order.names[column], agreeing, make, flipped)


def _ordinal_cuts(view: View, amounts: Floats, fewest: int) -> Iterator[_Mimic]:
    for present in present_levels(view, "ordinal"):
        first, second, first_rows, second_rows = present.by_level(amounts)
        allowed = _has_rows(first_rows + second_rows, fewest)
        cuts = _cuts(first - second, (first + second).sum(axis=1), allowed)
        for feature, codes, cut in zip(present.features, present.codes, cuts, strict=True):
            agreeing, rank, flipped = cut
            make = partial(_ordinal_cut, feature, *codes[rank : rank + 2].tolist())
            yield _Mimic(feature.name, agreeing, make, flipped)


def _has_rows(rows: Array, fewest: int) -> Bools:
    """Given the rows at each rank, which cuts have enough on both sides."""
    below = rows.cumsum(axis=1)
    enough: Bools = (below[:, :-1] >= fewest) & (below[:, :-1] <= below[:, -1:] - fewest)
    return enough


def _cuts(leads: Floats, known: Floats, allowed: Bools) -> Iterator[tuple[float, int, bool]]:
    """Each column's best cut: the weight that it agrees on, its rank, and whether it is flipped.

    `leads`, `(columns, ranks)`, is the first branch's weight less the second's.
    A cut agrees on half the `known` weight, plus half of its lead below less its lead above.
    """
    below = leads.cumsum(axis=1)
    excess = below[:, :-1] - below[:, -1:] / 2
    agreeing = (known[:, None] / 2 + abs(excess)) * allowed
    ranks = lowest_best(agreeing, float(known.max()))
    columns = np.arange(len(ranks))
    flipped = excess[columns, ranks] < 0
    return zip(agreeing[columns, ranks].tolist(), ranks.tolist(), flipped.tolist(), strict=True)


def _threshold(order: Order, column: int, rank: int) -> Predicate:
    low = order.value(column, rank)
    high = order.value(column, rank + 1)
    return threshold_between(order.names[column], low, high)


def _ordinal_cut(feature: Feature, low: int, high: int) -> Predicate:
    cut = (low + high) // 2 + 1
    return Levels(feature.name, [feature.levels[:cut], feature.levels[cut:]])


def _grouping(feature: Feature, codes: Ints, sides: Ints) -> Predicate:
    groups = (codes[sides == branch].tolist() for branch in range(2))
    return Levels(feature.name, [[feature.levels[code] for code in group] for group in groups])
