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
_FEW_ROWS = 256  # Up to here, listing every pair of rows is the quicker way to sum over them.
_NOISE = 1e-12  # A variance this small, beside the terms that it came from, is rounding error.


@frozen(repr=False)
class logrank(Scorer):
    """The log-rank chi-square of the branches, as R's `survdiff` gives it: (O - E)^2 / V.

    At each time with d events among n at risk, a share s of them in the first branch, E gains d s
    and V gains d s (1 - s) (n - d) / (n - 1). It counts the rows whose value is known, and takes
    any number of branches. A threshold search takes time n log n for each column, and memory n.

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
        rows = table.order.positions[table.block]
        weights = view.weights.take(rows)
        if table.known is not None:
            weights *= table.known
        grid = _of_every_cut(ranks.take(rows), view.events.take(rows), weights)
        return grid.take(table.places)


def _rates(events: Floats, at_risk: Floats) -> tuple[Floats, Floats]:
    """At each time, d / n and the variance d (n - d) / (n - 1). Less than one event has no tie."""
    others = at_risk - np.minimum(events, 1)
    ties = np.maximum(at_risk - events, 0) / _or_one(others)
    return events / _or_one(at_risk), events * ties


def _of_every_cut(ranks: Ints, events: Bools, weights: Floats) -> Floats:
    """The statistic of the cut after each row but the last, given `(columns, rows)` in order.

    V is a sum over the pairs of rows that the cut parts, of w w' A(the earlier of their times),
    where A is the running sum of variance / n^2. Moving the cut past a row changes only its pairs.
    """
    columns = len(ranks)
    times = ranks.max() + 1
    cells = ranks + times * np.arange(columns)[:, None]

    def by_time(values: Floats) -> Floats:
        return add_by_bin(cells.ravel(), values.ravel(), columns * times).reshape(columns, times)

    at_risk = by_time(weights)[:, ::-1].cumsum(axis=1)[:, ::-1]
    hazards, variances = _rates(by_time(weights * events), at_risk)
    excess = weights * (events - hazards.cumsum(axis=1).take(cells))  # Each row's O - E.

    total = at_risk[:, :1]
    shares = weights / _or_one(total)
    levels = (variances * (total / _or_one(at_risk)) ** 2).cumsum(axis=1)
    earlier, later = _pair_sums(ranks, shares, levels.take(cells))

    # Each cut is summed from its lighter side, where less cancels.
    terms = np.array([excess, later - earlier, later + earlier])
    from_left = terms[..., :-1].cumsum(axis=2)
    from_right = terms[..., :0:-1].cumsum(axis=2)[..., ::-1]
    left_is_lighter = shares[:, :-1].cumsum(axis=1) <= 0.5
    difference, variance, size = abs(np.where(left_is_lighter, from_left, from_right))
    scores: Floats = difference * (
        difference / np.where(variance > _NOISE * size, variance, np.inf)
    )
    return scores


def _pair_sums(ranks: Ints, shares: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """For each row, the sum of w w' min(A, A') over the earlier rows, and over the later ones."""
    size = ranks.shape[1]
    earlier = np.empty(shares.shape)
    later = np.empty(shares.shape)
    if size <= _FEW_ROWS:
        is_earlier = np.tri(size, k=-1)
        pairs = np.empty((size, size))
        for column, (w, a) in enumerate(zip(shares, levels, strict=True)):
            np.minimum(a[:, None], a, out=pairs)
            pairs *= is_earlier
            earlier[column] = np.einsum("ij,j->i", pairs, w)
            later[column] = np.einsum("ij,i->j", pairs, w)
    else:
        for column, (r, w, a) in enumerate(zip(ranks, shares, levels, strict=True)):
            earlier[column] = _over_earlier_rows(r, w, a)
            later[column] = _over_earlier_rows(r[::-1], w[::-1], a[::-1])[::-1]
    return shares * earlier, shares * later


def _over_earlier_rows(ranks: Ints, w: Floats, a: Floats) -> Floats:
    """The sum of w' min(A, A') in time n log n: the lesser A is that of the lower rank."""
    lower_weight, lower_sum = earlier_and_lower(ranks, np.array([w, w * a]))
    other_weight = w.cumsum() - w - lower_weight
    sums: Floats = lower_sum + a * other_weight
    return sums


def _of_any_branches(table: Table, ranks: Ints) -> Floats:
    """The definition, (O - E)' V^-1 (O - E), added up over a few of the times at once."""
    view = table.view
    used = table.weights.any(axis=0)
    count = int(used.sum())
    if count > _MOST_BRANCHES:
        raise LimitError(f"The log-rank test compares {_MOST_BRANCHES} branches, not {count}.")
    excess = np.zeros((len(table), count))
    covariance = np.zeros((len(table), count, count))
    weights = view.weights[:, None]
    event_weights = weights * view.events[:, None]
    step = max(1, 4 * BLOCK // max(table.weights.size, len(view) * len(table.tested)))
    for start in range(1, ranks.max() + 1, step):
        times = np.arange(start, min(start + step, ranks.max() + 1))
        at_risk = table.tally((ranks[:, None] >= times) * weights)[:, used]
        events = table.tally((ranks[:, None] == times) * event_weights)[:, used]
        everyone = at_risk.sum(axis=1, keepdims=True)
        hazards, variances = _rates(events.sum(axis=1, keepdims=True), everyone)
        shares = at_risk / _or_one(everyone)
        excess += (events - hazards * at_risk).sum(axis=2)
        covariance -= np.einsum("cat,cbt->cab", variances * shares, shares)
    # Each row of V adds up to 0, which gives its diagonal without a subtraction.
    diagonal = np.arange(count)
    covariance[:, diagonal, diagonal] = 0
    covariance[:, diagonal, diagonal] = -covariance.sum(axis=2)
    inverse = np.linalg.pinv(covariance, _NOISE, hermitian=True)
    scores: Floats = np.einsum("ca,cab,cb->c", excess, inverse, excess)
    return scores


def _or_one(divisors: Floats) -> Floats:
    """Put 1 for each 0, where what is divided is 0 as well."""
    return np.where(divisors > 0, divisors, 1.0)
