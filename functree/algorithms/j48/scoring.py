"""How J48 scores a test."""

from __future__ import annotations

import math

import numpy as np
from attrs import evolve, field, frozen

from functree.algorithms.j48.tolerance import EPSILON, first_best, information
from functree.core.common import Floats, Ints
from functree.core.errors import PartError, a_part
from functree.core.view import View
from functree.parts.candidates import Candidates, Splitter, propose
from functree.parts.criteria.base import Criterion, Scorer
from functree.parts.criteria.table import Table
from functree.parts.splitters.axis.sweep import sweep
from functree.parts.splitters.axis.thresholds import threshold_between


@frozen(repr=False)
class information_gain(Scorer):
    """`gain(entropy)` in Weka's arithmetic, where a gain of under `EPSILON` bits in all is none.

    >>> round(ft.weka.information_gain()([[7, 2], [1, 4], [0, 3]]), 6)
    0.380592
    """

    sealed = ignores_absent = True

    def scale(self, table: Table) -> float:
        """Weka's tolerances are absolute."""
        return 1.0

    def score(self, table: Table) -> Floats:
        if table.target.task != "classification":
            raise PartError(
                f"The criterion {self!r} is for classification, not {table.target.task}."
            )
        # Deep in a tree most classes are absent, and their logarithms would be most of the work.
        present = table.classes_present
        sums = table.sums.T[present].T
        known = table.parent[present] if table.complete else sums.sum(axis=1)
        gains = (information(known) - information(sums).sum(axis=-1)) / table.weight
        return np.where(abs(gains * known.sum(axis=-1)) < EPSILON, 0, gains)


def thresholds(view: View, criterion: Criterion) -> Candidates:
    """Like `ft.thresholds`, but a higher cut wins only if it beats a lower by over `EPSILON`.

    >>> ft.weka.thresholds(ft.datasets.tan_loan(), ft.gain(ft.gini))[0].predicate.value
    97.5
    """
    names = view.schema.continuous
    return sweep(view, criterion, lambda j, *gap: threshold_between(names[j], *gap), pick=_scan)


def _scan(scores: Floats, _: float) -> Ints:
    ranks: Ints = scores.argmax(axis=1)
    # The scan can differ from the highest score only if an earlier one comes close to it.
    close = (scores >= scores.max(axis=1, keepdims=True) - 2 * EPSILON).argmax(axis=1) < ranks
    for column in close.nonzero()[0]:
        winner = first_best(scores[column].tolist())
        ranks[column] = ranks[column] if winner is None else winner
    return ranks


@frozen
class mdl_corrected:
    """Quinlan's charge for choosing a threshold (1996): log2(cuts tried) / weight, off the gain.

    A candidate that is left without a gain is dropped.

    >>> data = ft.datasets.watermelon_3a()
    >>> ft.weka.mdl_corrected(ft.thresholds)(data, ft.gain(ft.entropy)).scores
    [0.027..., 0.113...]
    """

    splitter: Splitter = field(validator=a_part)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        found = propose(self.splitter, view, criterion)
        charges = [math.log2(tried) / view.weight for tried in found.tried]
        gains = [score - charge for score, charge in zip(found.scores, charges, strict=True)]
        return evolve(found, scores=[x if x >= EPSILON else -math.inf for x in gains]).admissible()
