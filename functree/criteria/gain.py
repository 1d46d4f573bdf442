"""Gain, split information and gain ratio."""

from typing import Any

import numpy as np
from attrs import field, frozen

from functree.common import TOLERANCE, Floats, add_last
from functree.criteria.base import Scorer, Wrapper, scale_of, scores_of
from functree.criteria.impurity import Impurity, entropy, gini, variance
from functree.criteria.table import Table
from functree.errors import PartError, call, check_callable, part_name


def check_impurity_kind(name: str, impurity: object) -> None:
    """Require a callable that is not known to be a criterion."""
    check_callable(name, impurity)
    if isinstance(impurity, Scorer):
        raise PartError(f"{name} is given the criterion {impurity!r}; pass it as criterion=.")


def measure(impurity: Impurity, proportions: Floats, task: str) -> Floats:
    """Call an impurity on proportions, and check what it returns."""
    if (made_for := getattr(impurity, "task", "classification")) != task:
        raise PartError(
            f"The impurity {part_name(impurity)} is for {made_for}, but the task is {task}. Pass "
            f'task= to dataset, or declare the function with @ft.impurity(task="{task}").'
        )
    values = np.asarray(call("impurity", getattr(impurity, "formula", impurity), proportions))
    if values.shape != proportions.shape[:-1]:
        raise PartError(
            f"The impurity {part_name(impurity)} must reduce the last axis alone (axis=-1), from "
            f"shape {proportions.shape} to {proportions.shape[:-1]}, but gave {values.shape}."
        )
    if np.count_nonzero(np.isfinite(values)) < values.size:
        sample = proportions[~np.isfinite(values)][0].tolist()
        raise PartError(
            f"The impurity {part_name(impurity)} must be finite, but gave NaN or inf for {sample}."
        )
    return values


@frozen(repr=False)
class gain(Scorer):
    """The fall in impurity: I(parent) - sum over branches of share x I(branch).

    Where values are missing, it is the gain on the known rows times their share of the weight.

    >>> texture = [[7, 2], [1, 4], [0, 3]]
    >>> round(ft.gain(ft.entropy)(texture), 6)
    0.380592
    """

    impurity: Impurity = field(validator=lambda _, __, f: check_impurity_kind("impurity", f))

    @property
    def task(self) -> str:
        return getattr(self.impurity, "task", "classification")

    @property
    def convex(self) -> bool:
        """Whether the impurity declares that it is concave."""
        return getattr(self.impurity, "concave", False)

    def scale(self, table: Table) -> float:
        """The parent's impurity."""
        # A search asks for it twice, and at a small node it costs as much as all the branches'.
        owner, value = table.__dict__.get("_parent_impurity", (None, 0.0))
        if owner is not self:
            # Three axes, so that a function that reduces the wrong one cannot pass by luck.
            value = self._of_sums(table.parent[None, None], table).item()
            table.__dict__["_parent_impurity"] = (self, value)
        return value  # type: ignore[no-any-return]

    def score(self, table: Table) -> Floats:
        impurities = measure(self.impurity, table.proportions, table.target.task)
        after = add_last(table.weights * impurities) / table.weight
        if table.complete:
            return self.scale(table) - after
        known = add_last(table.sums.swapaxes(1, 2))
        return table.target.weight(known) / table.weight * self._of_sums(known, table) - after

    def _of_sums(self, sums: Floats, table: Table) -> Floats:
        target = table.target
        return measure(self.impurity, sums / target.weight(sums)[..., None], target.task)


def default_criterion(task: str) -> gain:
    """The gain in Gini for classification, and in variance for regression."""
    return gain(gini if task == "classification" else variance)


class _SplitInformation(Scorer):
    def score(self, table: Table) -> Floats:
        weights = table.weights
        if not table.complete:
            weights = np.concatenate([weights, table.missing[:, None]], axis=-1)
        return measure(entropy, weights / table.weight, "classification")


class _GiniIndex(Scorer):
    def score(self, table: Table) -> Floats:
        impurities = measure(gini, table.proportions, table.target.task)
        index: Floats = (table.shares * impurities).sum(axis=-1)
        return index


def split_information(table: Any) -> Any:
    """The entropy of the branches' weights, with the missing weight as one more branch.

    >>> round(ft.split_information([[7, 2], [1, 4], [0, 3]]), 6)
    1.446648
    """
    return _SplitInformation()(table)


def gini_index(table: Any) -> Any:
    """The branches' mean Gini impurity: sum of share x Gini. Lower is better; grow on `gain(gini)`.

    >>> round(ft.gini_index([[7, 2], [1, 4], [0, 3]]), 6)
    0.277124
    """
    return _GiniIndex()(table)


gini_index.__dict__["lower_is_better"] = True


@frozen(repr=False)
class ratio(Wrapper):
    """A criterion divided by the split information, which holds back tests with many branches.

    >>> round(ft.ratio(ft.gain(ft.entropy))([[7, 2], [1, 4], [0, 3]]), 6)
    0.263085
    """

    def score(self, table: Table) -> Floats:
        scores = scores_of(self.criterion, table)
        information = split_information(table)
        # A small divisor must not blow rounding error up into a gain.
        real = (abs(scores) > TOLERANCE * scale_of(self.criterion, table, scores)) & (
            information > 0
        )
        zero = np.where(scores == -np.inf, scores, 0)
        ratios: Floats = np.divide(scores, information, out=zero, where=real)
        return ratios
