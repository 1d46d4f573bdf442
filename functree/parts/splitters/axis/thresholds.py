"""Three searches for each continuous feature's best threshold. All find the same best score."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from attrs import evolve, frozen

from functree.core.claims import declare
from functree.core.common import Bools, Floats, Name
from functree.core.forms import Searches
from functree.core.view import View
from functree.parts.candidates import Candidates, by_engine, score
from functree.parts.criteria.base import Criterion, Wrapper, as_scorer, scores_of
from functree.parts.criteria.table import Table
from functree.parts.selectors import best
from functree.parts.splitters.axis.sweep import Cuts, margin_between, midpoint, sweep
from functree.tree.predicates import Threshold

_EVERY_CUT = Searches(continuous="cuts")


def threshold_between(feature: Name, low: float, high: float) -> Threshold:
    """The test that cuts a feature midway between two neighbouring values."""
    return Threshold(feature, midpoint(low, high), margin=margin_between(low, high))


@declare(kernel_form=_EVERY_CUT)
def thresholds(view: View, criterion: Criterion) -> Candidates:
    """Sweep each sorted column once, and give its best midpoint: time n for each column.

    >>> [x.predicate.value for x in ft.thresholds(ft.datasets.watermelon_3a(), ft.gain(ft.entropy))]
    [0.3815, 0.126]
    """
    if (found := by_engine(view, criterion, _EVERY_CUT)) is not None:
        return found
    names = view.schema.continuous
    return sweep(view, criterion, lambda j, low, high: threshold_between(names[j], low, high))


def brute_thresholds(view: View, criterion: Criterion) -> Candidates:
    """Partition the rows afresh at every midpoint: time n^2, and an oracle for the others.

    >>> ft.brute_thresholds(ft.datasets.tan_loan(), ft.gain(ft.gini))[0].predicate.value
    97.5
    """
    winners = []
    for name in view.schema.continuous:
        values = np.unique(view[name][~view.unknown(name)]).tolist()
        found = score(view, criterion, [threshold_between(name, *gap) for gap in pairwise(values)])
        if winner := best(found):
            winners.append(evolve(winner, tried=len(found)))
    return Candidates.of(view, winners)


def boundary_thresholds(view: View, criterion: Criterion) -> Candidates:
    """Sweep, but score only the cuts at which the class changes (Fayyad and Irani, 1992).

    Along a run of one class a convex criterion peaks at an end. Where an end is vetoed, as by a
    minimum leaf size, the whole run is scored. A criterion that does not declare `convex` is
    scored everywhere.

    >>> found = ft.boundary_thresholds(ft.datasets.tan_loan(), ft.gain(ft.gini))
    >>> found[0].predicate.value, found[0].tried
    (97.5, 4)
    """
    convex = as_scorer(criterion).convex
    return thresholds(view, _at_boundaries(criterion) if convex else criterion)


@frozen(repr=False)
class _at_boundaries(Wrapper):
    reads_rows = True

    def score(self, table: Table) -> Floats:
        assert isinstance(table, Cuts)
        scores = np.full(len(table), -np.inf)

        def fill(chosen: Bools) -> None:
            if chosen.any():
                part = evolve(table, kept=table.places[chosen])
                scores[chosen] = scores_of(self.criterion, part)

        ends = _run_ends(table)
        fill(ends)
        # The first and last cuts of a column are ends, so every other cut lies between two ends.
        vetoed = np.append(scores[ends] == -np.inf, False)
        run = ends.cumsum() - 1
        fill(~ends & (vetoed[run] | vetoed[run + 1]))
        return scores


def _run_ends(table: Cuts) -> Bools:
    """Which cuts have unlike rows between the cut before them and the cut after them."""
    view = table.view
    kinds = (view.statistics.T / view.weights).take(table.order.positions[table.block], axis=1)
    changes = (kinds[..., 1:] != kinds[..., :-1]).any(axis=0).cumsum()
    places = table.places
    groups = table.groups
    ends = np.ones(len(places), bool)
    inside = groups[:-2] == groups[2:]
    ends[1:-1] = ~inside | (changes[places[2:] - 1] > changes[places[:-2]])
    return ends
