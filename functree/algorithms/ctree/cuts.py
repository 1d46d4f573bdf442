"""The binary splits that partykit tries, in the order in which it tries them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from functree.core.common import TOLERANCE, Bools, Floats
from functree.core.order import BLOCK
from functree.core.predicate import feature_of
from functree.core.view import View
from functree.parts.candidates import Candidate, Candidates
from functree.parts.criteria.base import Criterion
from functree.parts.selectors import best
from functree.parts.splitters.axis.sweep import sweep
from functree.parts.splitters.levels.groupings import Groupings
from functree.parts.splitters.levels.present import Present, present_levels
from functree.parts.splitters.levels.splitters import best_of, ordinal_cuts, subsets
from functree.tree.predicates import Levels, Threshold

_MOST_LEVELS = 30  # partykit tries no more.
_MOST_LEVELS_IF_SORTING_WILL_DO = 20


def cuts(view: View, criterion: Criterion) -> Candidates:
    """Each feature's best binary split, if its score is positive.

    Numbers and ordinal levels are cut just after the largest value on the left, not at a midpoint.
    Every division of a nominal feature's k levels is tried, so the time grows as 2^k. Past 20
    levels, or 30 with three classes or more, they are sorted instead, as `ft.subsets` does.
    Like any splitter, it takes the node's `view` and the `criterion`.

    >>> ft.inference.cuts(ft.datasets.tan_loan(), ft.gain(ft.gini))[-1].predicate
    Threshold(feature='annual_income', value=95.0)
    """
    names = view.schema.continuous
    found = [
        *sweep(view, criterion, lambda j, low, _: Threshold(names[j], low)),
        *(_at_last_left(view, each) for each in ordinal_cuts(view, criterion)),
    ]
    sorting_will_do = np.count_nonzero(view.summary.counts) <= 2
    most_levels = _MOST_LEVELS_IF_SORTING_WILL_DO if sorting_will_do else _MOST_LEVELS
    for present in present_levels(view, "nominal"):
        if present.count > most_levels:
            found += subsets()(view.select([each.name for each in present.features]), criterion)
            continue
        for at in range(len(present.features)):
            by_block = Candidates.of(view, _divisions(present.take([at]), criterion))
            if winner := best(by_block):
                found.append(evolve(winner, tried=winner.compared))
    return Candidates.of(view, [x for x in found if x.score > TOLERANCE * (x.scale or 0)])


def _at_last_left(view: View, candidate: Candidate) -> Candidate:
    """Send right the ordinal levels that lie between the two sides."""
    name = feature_of(candidate.predicate)
    levels = view.feature(name).levels
    goes_left = view.branches(candidate.predicate, 2) == 0
    cut = view.codes(name)[goes_left].max() + 1
    return evolve(candidate, predicate=Levels(name, [levels[:cut], levels[cut:]]))


def _divisions(present: Present, criterion: Criterion) -> Iterator[Candidate]:
    """The best division in each block, so that memory does not grow with their number."""
    block_size = max(BLOCK // len(present.sums), 1)
    bits = min(present.count - 1, block_size.bit_length())
    for start in range(0, 1 << (present.count - 1), 1 << bits):
        yield from best_of(_Block(present, start, bits), criterion).admissible()


@frozen(slots=False, eq=False, repr=False)
class _Block(Groupings):
    """2^bits divisions from number `start` on. Bit j of the number sends level j + 1 right."""

    start: int
    bits: int

    @property
    def each(self) -> int:
        return (1 << self.bits) - (self.start == 0)  # Number 0 divides nothing.

    def combine(self, by_level: Floats) -> Floats:
        # Each level doubles the list of subsets. A subset's complement is as far from the end.
        varying = np.zeros((*by_level.shape[:2], 1))
        for level in range(1, self.bits + 1):
            varying = np.concatenate([varying, varying + by_level[..., level, None]], axis=2)
        right = self._right(self.start)
        left = ~self._right(self.start + (1 << self.bits) - 1)
        fixed = np.array([by_level[..., side].sum(axis=2, keepdims=True) for side in (left, right)])
        sums: Floats = fixed + np.array([varying[..., ::-1], varying])
        return sums[..., -self.each :]

    def first_group(self, feature: int, division: int) -> Bools:
        return ~self._right(max(self.start, 1) + division)

    def _right(self, number: int) -> Bools:
        """Which levels a division sends right. The first level always goes left."""
        bits = (number << 1) >> np.arange(self.present.count)
        goes_right: Bools = bits % 2 == 1
        return goes_right
