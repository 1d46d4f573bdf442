"""The log-rank criterion, for censored times."""

from __future__ import annotations

import numpy as np
from attrs import frozen

from functree.algorithms.survival.dominance import earlier_and_lower
from functree.core.common import Bools, Floats, Ints, add_by_bin
from functree.core.errors import LimitError, PartError
from functree.core.order import BLOCK
from functree.parts.criteria.base import Scorer
from functree.parts.criteria.table import Table
from functree.parts.splitters.axis.sweep import Cuts

_MOST_BRANCHES = 500
_NOISE = 1e-12  # A variance this small, beside the terms that it came from, is rounding error.


@frozen(repr=False)
class logrank(Scorer):
    """The log-rank chi-square of the branches, as R's `survdiff` gives it: (O - E)^2 / V.

    At each time with d events among n at risk, a share s of them in the first branch, E gains d s
    and V gains d s (1 - s) (n - d) / (n - 1). It counts the known rows, and any number of branches.
    A threshold search takes time n log n for each column, and memory n.

    >>> data = ft.dataset({"x": [1, 2, 3, 4], "e": [1, 1, 1, 0]}, [2, 3, 5, 8], event="e")
    >>> ft.score(data, ft.survival.logrank(), [ft.Threshold("x", 2)]).scores
    [2.882...]
    """

    reads_rows = True

    @property
    def task(self) -> str:
        return "survival"

    def scale(self, table: Table) -> float:
        """The node's weight, which is about the most that a split can score."""
        return table.weight

    def score(self, table: Table) -> Floats:
        view = table.view
        if view.schema.task != "survival":
            raise PartError(f"The criterion {self!r} is for survival, not {view.schema.task}.")
        # A row is at risk at the first `ranks[i]` of the times that have an event.
        ranks = np.unique(view.y[view.events]).searchsorted(view.y, "right")
        if not ranks.any():
            return np.zeros(len(table))
        if not isinstance(table, Cuts):
            return _of_any_branches(table, ranks)
        grid = np.zeros((len(table.tested), len(view)))
        for at, rows in enumerate(table.order.positions[table.block]):
            known = rows if table.known is None else rows[table.known[at]]
            arrays = (each.take(known) for each in (ranks, view.events, view.weights))
            if len(known) > 1:
                grid[at, : len(known) - 1] = _of_every_cut(*arrays)
        return grid.take(table.places + table.groups)


def _rates(events: Floats, at_risk: Floats) -> tuple[Floats, Floats]:
    """At each time, d / n and the variance d (n - d) / (n - 1). Less than one event has no tie."""
    others = at_risk - np.minimum(events, 1)
    ties = np.maximum(at_risk - events, 0) / np.where(others > 0, others, 1)
    return events / np.where(at_risk > 0, at_risk, 1), events * ties


def _of_every_cut(ranks: Ints, events: Bools, weights: Floats) -> Floats:
    """The statistic of the cut after each row but the last.

    V is a sum over the pairs of rows that the cut parts, of w w' A(the earlier of their times),
    where A is the running sum of variance / n^2. Moving the cut past a row changes only its pairs.
    """
    total = weights.sum()
    shares = weights / total
    at_risk = add_by_bin(ranks, weights)[::-1].cumsum()[::-1]
    hazards, variances = _rates(add_by_bin(ranks, weights * events), at_risk)
    excess = weights * (events - hazards.cumsum().take(ranks))
    levels = (variances * (total / at_risk) ** 2).cumsum()
    own = levels.take(ranks)

    def pairs_with_earlier(way: slice) -> Floats:
        w, a = shares[way], own[way]
        lower, their_levels = earlier_and_lower(ranks[way], np.array([w, w * a]))
        pairs: Floats = w * (their_levels + a * (w.cumsum() - w - lower))
        return pairs[way]

    earlier, later = map(pairs_with_earlier, [slice(None), slice(None, None, -1)])
    # Each cut is summed from its lighter side, where less cancels.
    from_left = shares.cumsum()[:-1] <= 0.5
    terms = np.array([excess, later - earlier, later + earlier])
    left, right = terms.cumsum(axis=1)[:, :-1], terms[:, ::-1].cumsum(axis=1)[:, -2::-1]
    difference, variance, size = abs(np.where(from_left, left, right))
    real = variance > _NOISE * size
    scores: Floats = real * difference * (difference / np.where(real, variance, 1))
    return scores


def _of_any_branches(table: Table, ranks: Ints) -> Floats:
    """The definition, (O - E)' V^-1 (O - E), added up over a few of the times at once."""
    view, used = table.view, table.weights.any(axis=0)
    if (count := int(used.sum())) > _MOST_BRANCHES:
        raise LimitError(f"The log-rank test compares {_MOST_BRANCHES} branches, not {count}.")
    excess, covariance = np.zeros((len(table), count)), np.zeros((len(table), count, count))
    step = max(1, 4 * BLOCK // max(table.weights.size, len(view) * len(table.tested)))
    for start in range(1, ranks.max() + 1, step):
        times = np.arange(start, min(start + step, ranks.max() + 1))
        at_risk = table.tally((ranks[:, None] >= times) * view.weights[:, None])[:, used]
        events = table.tally((ranks[:, None] == times) * (view.weights * view.events)[:, None])
        events, everyone = events[:, used], at_risk.sum(axis=1, keepdims=True)
        hazards, variances = _rates(events.sum(axis=1, keepdims=True), everyone)
        shares = at_risk / np.where(everyone > 0, everyone, 1)
        excess += (events - hazards * at_risk).sum(axis=2)
        covariance -= np.einsum("cat,cbt->cab", variances * shares, shares)
    # Each row of V adds up to 0, which gives its diagonal without a subtraction.
    diagonal = np.arange(count)
    covariance[:, diagonal, diagonal] = 0
    covariance[:, diagonal, diagonal] = -covariance.sum(axis=2)
    inverse = np.linalg.pinv(covariance, _NOISE, hermitian=True)
    scores: Floats = np.einsum("ca,cab,cb->c", excess, inverse, excess)
    return scores
