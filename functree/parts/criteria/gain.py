"""Gain, split information and gain ratio."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import field, frozen

from functree.core.claims import declare, overrides
from functree.core.common import TOLERANCE, Floats, add_last, lazy
from functree.core.errors import PartError, check_callable
from functree.core.protocols import Target
from functree.core.target_form import form_of
from functree.parts.criteria.base import Criterion, Scorer, Wrapper, largest, scores_of
from functree.parts.criteria.impurity import Impurity, Measure, entropy, gini, variance
from functree.parts.criteria.table import Table
from functree.targets.numbers import Mean


def check_impurity_kind(name: str, impurity: object) -> None:
    """Require a callable that is not known to be a criterion."""
    check_callable(name, impurity)
    if isinstance(impurity, Scorer):
        raise PartError(f"{name} is given the criterion {impurity!r}; pass it as criterion=.")


@frozen(slots=False, repr=False, getstate_setstate=True)
class gain(Scorer):
    """The fall in impurity: I(parent) - sum over branches of share x I(branch).

    Where values are missing, it is the gain on the known rows times their share of the weight.
    With several outputs, their impurities are added.

    >>> texture = [[7, 2], [1, 4], [0, 3]]
    >>> round(ft.gain(ft.entropy)(texture), 6)
    0.380592
    """

    impurity: Impurity = field(validator=lambda _, __, f: check_impurity_kind("impurity", f))

    @lazy
    def _measure(self) -> Measure:
        return Measure.of(self.impurity)

    @property
    def task(self) -> str:
        return self._measure.task

    @property
    def convex(self) -> bool:
        """Whether the impurity declares that it is concave."""
        return self._measure.concave

    @property
    def ignores_absent(self) -> bool:
        return self._measure.ignores_absent

    @property
    def sealed(self) -> bool:
        return self._measure.sealed

    def scale(self, table: Table) -> float:
        """The parent's impurity."""
        return self._of_parent(table)

    def _of_parent(self, table: Table) -> float:
        # Three axes, so that a function that reduces the wrong one cannot pass by luck.
        return table.once(self, lambda: self._of_sums(table.parent[None, None], table).item())

    def score(self, table: Table) -> Floats:
        impurities = self._of(table.proportions, table)
        after = add_last(table.weights * impurities) / table.weight
        if table.complete:
            return self._of_parent(table) - after
        known = add_last(table.sums.swapaxes(1, 2))
        return table.target.weight(known) / table.weight * self._of_sums(known, table) - after

    def _score_counts(self, sums: Floats) -> Floats:
        """All the candidates at once, each against its own total."""
        if overrides(type(self), gain) or self.task != "classification":
            return super()._score_counts(sums)
        totals = sums.sum(axis=1, keepdims=True)
        weights = add_last(sums)
        filled = np.where(weights[..., None] > 0, sums, totals)  # An empty branch has no shares.
        before = self._measure(totals / add_last(totals)[..., None], self.task)
        after = self._measure(filled / add_last(filled)[..., None], self.task)
        return before[:, 0] - add_last(weights * after) / add_last(weights)

    def _of_sums(self, sums: Floats, table: Table) -> Floats:
        return self._of(sums / table.target.weight(sums)[..., None], table)

    def _of(self, proportions: Floats, table: Table) -> Floats:
        target = table.target
        count = proportions.shape[-1]
        kind = form_of(target).statistics if count > 3 else None
        if kind == "moments":  # Each output has its own impurity.
            outputs = [[0, at, at + 1] for at in range(1, count, 2)]
            return add_last(self._measure(proportions[..., outputs], target.task))
        if kind == "classes" and self._measure.ignores_absent:
            proportions = proportions[..., table.classes_present]
        return self._measure(proportions, target.task)


_GINI_GAIN = gain(gini)
_VARIANCE_GAIN = gain(variance)


def default_criterion(target: Target) -> Criterion:
    """The target's own, or else the gain in Gini for classes and in variance for numbers."""
    if (own := target.default_criterion) is not None:
        return own  # type: ignore[no-any-return]
    if target.task == "classification":
        return _GINI_GAIN
    if form_of(target).statistics == "moments" or isinstance(target, Mean):
        return _VARIANCE_GAIN
    raise PartError(
        f"The target {type(target).__name__} has statistics of its own, so pass a criterion= or "
        "an impurity= that reads them."
    )


class _SplitInformation(Scorer):
    def score(self, table: Table) -> Floats:
        weights = table.weights
        if not table.complete:
            weights = np.concatenate([weights, table.missing[:, None]], axis=-1)
        return Measure.of(entropy)(weights / table.weight, "classification")


class _GiniIndex(Scorer):
    def score(self, table: Table) -> Floats:
        impurities = Measure.of(gini)(table.proportions, table.target.task)
        index: Floats = (table.shares * impurities).sum(axis=-1)
        return index


def split_information(table: Any) -> Any:
    """The entropy of the branches' weights, with the missing weight as one more branch.

    >>> round(ft.split_information([[7, 2], [1, 4], [0, 3]]), 6)
    1.446648
    """
    return _SplitInformation()(table)


@declare(lower_is_better=True)
def gini_index(table: Any) -> Any:
    """The branches' mean Gini impurity: sum of share x Gini. Lower is better; grow on `gain(gini)`.

    >>> round(ft.gini_index([[7, 2], [1, 4], [0, 3]]), 6)
    0.277124
    """
    return _GiniIndex()(table)


@frozen(repr=False)
class ratio(Wrapper):
    """A criterion divided by the split information, which holds back tests with many branches.

    >>> round(ft.ratio(ft.gain(ft.entropy))([[7, 2], [1, 4], [0, 3]]), 6)
    0.263085
    """

    @property
    def ignores_absent(self) -> Any:
        return self._inner.ignores_absent

    @property
    def sealed(self) -> Any:
        return self._inner.sealed

    def score(self, table: Table) -> Floats:
        scores = scores_of(self.criterion, table)
        information = split_information(table)
        scale = largest(scores) if (declared := self.scale(table)) is None else abs(declared)
        # A small divisor must not blow rounding error up into a gain.
        real = (abs(scores) > TOLERANCE * scale) & (information > 0)
        ratios = np.where(real, scores, 0) / np.where(real, information, 1)
        return np.where(scores == -np.inf, scores, ratios)
