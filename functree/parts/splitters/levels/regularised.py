"""Dividing many levels with restraint, so that a column of noise does not win by its size."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from attrs import evolve, field, frozen

from functree.core.common import TOLERANCE, Bools, Floats, Ints, add_by_bin
from functree.core.errors import number
from functree.core.forms import Pooling, Searches, Splitting
from functree.core.protocols import Target
from functree.core.target_form import form_of
from functree.core.view import View
from functree.parts.candidates import Candidates, by_engine
from functree.parts.criteria.base import Criterion
from functree.parts.splitters.levels.groupings import Groupings
from functree.parts.splitters.levels.present import Present, present_levels
from functree.parts.splitters.levels.splitters import (
    best_divisions,
    best_of,
    largest_of,
    rounded,
    without_noise,
)
from functree.targets.numbers import Summed


@frozen(kw_only=True)
class regularised_subsets(Splitting):
    """Divide each nominal feature's levels in two, with restraint where there are many.

    The best division of k levels gains about k times what one split does, even on pure noise. So
    for a feature of more than `few` levels:

    1. The levels that weigh less than `min_weight` at the node are pooled as one level, unless
       they all do.
    2. The levels are sorted by (S - w x mean) / (w + `smoothing`), where w is a level's weight and
       S its sum of a class, of the outcome or of the gradient. Each prefix is tried. Several
       classes or outputs give an order each, for the ten largest.
    3. The best score is lowered by `penalty` x (k - 1) x scale / weight, where k counts the pool
       once, the scale is the criterion's, and the weight is the node's.

    Any other is searched as `subsets` does. It is the default in `boost`, and with a penalty
    of 1.5 in `forest`.

    >>> data = ft.dataset({"code": list("abcdefghij") * 6}, [0.0, 1.0] * 30)
    >>> plain = ft.subsets()(data, ft.gain(ft.variance))[0]
    >>> wary = ft.ensemble.regularised_subsets()(data, ft.gain(ft.variance))[0]
    >>> wary.predicate == plain.predicate, plain.score, round(wary.score, 4)
    (True, 0.25, 0.2375)
    """

    few: int = field(default=8, validator=number(2, 22, whole=True))
    min_weight: float = field(default=5, validator=number(below=True))
    smoothing: float = field(default=10, validator=number(below=True))
    penalty: float = field(default=1 / 3, validator=number(below=True))

    @property
    def kernel_form(self) -> Searches:
        pooling = Pooling(self.few, self.min_weight, self.smoothing, self.penalty)
        return Searches(nominal=pooling, max_levels=self.few)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        if not view.schema.discrete:
            return Candidates(view)
        if (compiled := by_engine(view, criterion, self.kernel_form)) is not None:
            return compiled
        lots = (self._search(present, criterion) for present in present_levels(view, "nominal"))
        return Candidates.join(view, [found.admissible() for lot in lots for found in lot])

    def _search(self, present: Present, criterion: Criterion) -> Iterator[Candidates]:
        counts = [len(feature.levels) for feature in present.features]
        if few := [at for at, count in enumerate(counts) if count <= self.few]:
            yield from best_divisions(present.take(few), self.few, criterion)
        for at in [at for at, count in enumerate(counts) if count > self.few]:
            table = self._prefixes(present.take([at]))
            found = best_of(table, criterion)
            cost = self.penalty * table.prefixes * found.scale / present.view.weight
            yield evolve(found, scores=[found.scores[0] - cost])

    def _prefixes(self, present: Present) -> PooledPrefixes:
        target = present.view.schema.target
        by_level = present.sums[:, 0]
        is_frequent = target.weight(by_level.T) >= self.min_weight * (1 - TOLERANCE)
        is_frequent |= not is_frequent.any()
        groups = np.where(is_frequent, is_frequent.cumsum() - 1, is_frequent.sum())
        by_group = np.array([add_by_bin(groups, sums) for sums in by_level])
        weights = target.weight(by_group.T)

        statistics = sorting_statistics(target, len(by_level))
        if len(statistics) > 1:
            sizes = abs(by_level[statistics]).sum(axis=1)
            statistics = [statistics[at] for at in largest_of(sizes)]
        sums = without_noise(by_group, target)[statistics]
        expected = sums.sum(axis=1, keepdims=True) / weights.sum() * weights
        excess = sums - expected
        excess[abs(excess) <= TOLERANCE * abs(expected)] = 0  # Rounding must not decide an order.
        keys = rounded(excess / (weights + self.smoothing))
        ranks = keys.argsort(kind="stable").argsort()
        return PooledPrefixes(present, ranks[:, groups], len(weights) - 1)


def sorting_statistics(target: Target, count: int) -> list[int]:
    """Which of a target's statistics say how a level's outcomes differ from the others'."""
    kind = form_of(target).statistics
    if kind == "classes":
        return [count - 1] if count <= 2 else list(range(count))
    if kind == "moments":
        return list(range(1, count, 2))
    if isinstance(target, Summed):  # Its first values, one for each number that a leaf predicts.
        with np.errstate(all="ignore"):
            count = min(count, 1 + np.size(target.prediction_of(np.ones(count))))
    return list(range(1, count)) or [0]


@frozen(slots=False, eq=False, repr=False)
class PooledPrefixes(Groupings):
    """The `prefixes` of some orders of one feature's levels, which have these `ranks` in each."""

    ranks: Ints
    prefixes: int

    @property
    def each(self) -> int:
        return len(self.ranks) * self.prefixes

    def combine(self, by_level: Floats) -> Floats:
        ranked = np.array([[add_by_bin(x, sums) for x in self.ranks] for (sums,) in by_level])
        before = ranked[..., :-1].cumsum(axis=2)
        after = ranked[..., :0:-1].cumsum(axis=2)[..., ::-1]
        return np.array([before, after])[:, :, None]

    def first_group(self, feature: int, division: int) -> Bools:
        order, last = divmod(division, self.prefixes)
        inside: Bools = self.ranks[order] <= last
        return inside
