"""How J48 chooses among the features, and where it then puts a threshold."""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np
from attrs import evolve, field, frozen

from functree.algorithms.j48.tolerance import EPSILON, TolerantThreshold, first_best, information
from functree.core.common import Name, as_tuple, lazy
from functree.core.errors import a_part, one_of
from functree.core.view import View, check_view
from functree.parts.candidates import Candidate, Candidates
from functree.parts.selectors import Selector, branch_weights, choose
from functree.tree.predicates import Threshold


def many_valued(view: View) -> tuple[Name, ...]:
    """The features with at least 0.3 levels for each row of the input, unless all are such.

    >>> ft.weka.many_valued(ft.datasets.tan_customers().select(["id", "gender"]))
    ('id',)
    """
    check_view("view", view)
    enough = 0.3 * (len(view) + len(view.unlabelled))
    names = tuple(f.name for f in view.schema.discrete if enough - len(f.levels) < EPSILON)
    return names if len(names) < len(view.schema.features) else ()


@frozen
class first_best_ratio:
    """Weka's `best_ratio`: a gain may be 0.001 below the mean, and the ratio must be positive.

    The features in `ignored` do not count towards the mean, though they can win. With
    `count_idle`, a nominal feature that offers no test counts as a gain of 0, as under -M 0.

    >>> found = ft.multiway(ft.datasets.watermelon_2(), ft.gain(ft.entropy))
    >>> ft.weka.first_best_ratio()(found).predicate.feature
    'texture'
    """

    ignored: tuple[Name, ...] = field(default=(), converter=as_tuple)
    count_idle: bool = field(default=False, validator=one_of(True, False), kw_only=True)

    def __call__(self, candidates: Candidates) -> Candidate | None:
        scored = list(zip(candidates.features, candidates.scores, strict=True))
        if self.count_idle:
            names = {f.name for f in candidates.view.schema.discrete if len(f.levels) > 1}
            scored += [(name, 0.0) for name in names.difference(candidates.features)]
        if not (gains := [gain for feature, gain in scored if feature not in self.ignored]):
            return None
        enough = sum(gains) / len(gains) - 0.001
        eligible = [candidates[at] for at, gain in enumerate(candidates.scores) if gain >= enough]
        winner = first_best(_ratios(eligible)) if eligible else None
        return None if winner is None else eligible[winner]


def _ratios(found: list[Candidate]) -> list[float]:
    all_bits = information(branch_weights(found)).tolist()
    weight = found[0].view.weight
    pairs = zip(found, all_bits, strict=True)
    return [each.score / (bits / weight) if bits >= EPSILON else 0.0 for each, bits in pairs]


@frozen(slots=False)
class snap_to_data:
    """After a selector, lower the winner's threshold to the nearest value in the whole of `view`.

    >>> data = ft.datasets.tan_loan().select(["annual_income"])
    >>> ft.grow(data, select=ft.weka.snap_to_data(ft.best, data)).predicate.value
    95.0
    """

    select: Selector = field(validator=a_part)
    view: View = field(validator=lambda _, __, view: check_view("view", view))

    def __call__(self, candidates: Candidates) -> Candidate | None:
        winner = choose(self.select, candidates)
        test = winner and winner.predicate
        if not (winner and isinstance(test, Threshold) and test.feature in self._values):
            return winner
        values, first_rows = self._values[test.feature]
        end = 1
        if math.isfinite(test.value):
            end = bisect_left(values, EPSILON, key=lambda value: value - test.value)
        # Weka scans the rows in order, and moves only to a value over `EPSILON` higher. So the
        # outcome depends only on the highest values that follow each other more closely.
        start = end - 1
        while start > 0 and not values[start] - values[start - 1] > EPSILON:
            start -= 1
        scanned = [values[at] for at in sorted(range(start, end), key=first_rows.__getitem__)]
        value = scanned[first_best(scanned, -math.inf) or 0]
        return evolve(winner, predicate=TolerantThreshold(test.feature, value))

    @lazy
    def _values(self) -> dict[Name, tuple[list[float], list[int]]]:
        """Each continuous feature's distinct known values, and the first row with each."""
        view = self.view
        rows = np.union1d(view.rows, np.array(view.unlabelled, np.intp))
        whole = View(view.store, view.schema, rows, np.ones(len(rows)))
        found = {}
        for name in view.schema.continuous:
            values, first_rows = np.unique(whole[name], return_index=True)
            known = ~np.isnan(values)
            found[name] = (values[known].tolist(), first_rows[known].tolist())
        return found
