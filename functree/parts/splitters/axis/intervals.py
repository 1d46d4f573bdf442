"""Splitters that cut a continuous feature into several intervals at once."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from attrs import field, frozen

from functree.core.common import TOLERANCE, Floats, Ints, Name
from functree.core.errors import number
from functree.core.view import View
from functree.parts.candidates import Candidate, Candidates, score
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import entropy
from functree.parts.selectors import best
from functree.parts.splitters.axis.thresholds import threshold_between, thresholds
from functree.tree.predicates import Intervals, Threshold


def mdl_intervals(view: View, criterion: Criterion) -> Candidates:
    """Cut by entropy, again and again, while each cut pays for itself (Fayyad and Irani, 1993).

    A cut of N rows with k classes and entropy H is kept if
    N x gain > log2(N - 1) + log2(3^k - 2) - (k H - k1 H1 - k2 H2).

    >>> data = ft.dataset({"x": range(60)}, [0] * 20 + [1] * 20 + [2] * 20)
    >>> ft.mdl_intervals(data, ft.gain(ft.entropy))[0].predicate
    Intervals(feature='x', cuts=(19.5, 39.5))
    """
    return _intervals(view, criterion, _mdl_cuts)


@frozen
class quantile_intervals:
    """Cut into `bins` intervals of about equal weight, or fewer where values repeat.

    >>> data = ft.dataset({"x": range(8)}, [0, 1] * 4)
    >>> ft.quantile_intervals(4)(data, ft.gain(ft.gini))[0].predicate
    Intervals(feature='x', cuts=(1.5, 3.5, 5.5))
    """

    bins: int = field(default=4, validator=number(2, whole=True))

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        return _intervals(view, criterion, self._cuts)

    def _cuts(self, known: View, name: Name) -> list[Threshold]:
        values, gaps = quantile_gaps(known[name], known.weights, self.bins)
        return [threshold_between(name, *values[at : at + 2].tolist()) for at in gaps]


def quantile_gaps(values: Floats, weights: Floats, bins: int) -> tuple[Floats, Ints]:
    """The distinct values, and the places of those at which a bin of about equal weight ends."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        return distinct, np.empty(0, np.intp)
    below = np.bincount(codes, weights).cumsum()
    quantiles = np.arange(1, bins) / bins * below[-1] * (1 - TOLERANCE)
    return distinct, np.unique(below.searchsorted(quantiles).clip(max=len(distinct) - 2))


def _intervals(
    view: View, criterion: Criterion, find: Callable[[View, Name], list[Threshold]]
) -> Candidates:
    tests = []
    for name in view.schema.continuous:
        if cuts := find(view.select([name]).filter(~view.unknown(name)), name):
            margin = min(cut.margin for cut in cuts)
            tests.append(Intervals(name, sorted(cut.value for cut in cuts), margin=margin))
    return score(view, criterion, tests)


def _mdl_cuts(known: View, _: Name) -> list[Threshold]:
    cuts = []
    pending = [known]
    while pending:
        part = pending.pop()
        winner = None if part.is_pure else best(thresholds(part, gain(entropy)))
        if winner and _pays(winner):
            assert isinstance(winner.predicate, Threshold)
            cuts.append(winner.predicate)
            pending += part.partition(winner.predicate)
    return cuts


def _pays(cut: Candidate) -> bool:
    weight = cut.view.weight
    whole = cut.table.parent
    bits = [np.count_nonzero(counts) * entropy(counts) for counts in (whole, *cut.table.sums[0])]
    cost = math.log2(3 ** int(np.count_nonzero(whole)) - 2) - (bits[0] - bits[1] - bits[2])
    return weight > 1 and bool(weight * cut.score > math.log2(weight - 1) + cost)
