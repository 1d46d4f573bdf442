"""A table of plain counts, for checking a criterion by hand."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.common import TOLERANCE, Floats, Name, lazy, read_only
from functree.core.view import View
from functree.criteria.table import Table
from functree.errors import ArgumentError, check_choice, check_number
from functree.targets.numbers import Majority, Mean, Target


@frozen(slots=False, eq=False, init=False, repr=False)
class Counts(Table):
    """A table from plain numbers, `(branches, classes)` or `(candidates, branches, classes)`.

    `unknown` is the weight by class of the rows whose value is missing. For regression, each
    branch gives (n, sum of y, sum of y^2). There are no rows behind it, so there is no `view`.

    >>> colour = ft.Counts([[2, 2], [4, 2], [0, 4]], unknown=[2, 1])
    >>> ft.gain(ft.entropy)(colour).round(6)
    array([0.251966])
    """

    counts: Floats
    left_out: Floats
    task: str
    level: int

    def __init__(
        self,
        counts: ArrayLike,
        *,
        unknown: ArrayLike | None = None,
        task: str = "classification",
        depth: int = 0,
    ) -> None:
        check_number("depth", depth, whole=True)
        check_choice("task", task, ["classification", "regression"])
        sums = plain_counts(counts, task)
        if not of_one_node(sums):
            raise ArgumentError("The candidates of one table must all add up to the same counts.")
        left_out = np.zeros(sums.shape[-1]) if unknown is None else np.array(unknown, float)
        if left_out.shape != sums.shape[-1:] or not _weights(left_out, task).min() >= 0:
            raise ArgumentError(f"unknown must be {sums.shape[-1]} counts, as each branch is.")
        self.__attrs_init__(sums, left_out, task, depth)

    def __repr__(self) -> str:
        options = f", unknown={self.left_out.tolist()}" * (not self.complete)
        options += f", task={self.task!r}" * (self.task != "classification")
        return (
            f"Counts({self.counts.tolist()}{options}{f', depth={self.level}' * bool(self.level)})"
        )

    @property
    def view(self) -> View:  # type: ignore[override]
        """Plain counts have no rows."""
        raise ArgumentError("This criterion reads the rows, so plain counts are not enough for it.")

    @property
    def tested(self) -> Sequence[Name]:  # type: ignore[override]
        return [None] * len(self.counts)

    @property
    def target(self) -> Target:
        return Mean() if self.task == "regression" else Majority()

    @lazy
    def sums(self) -> Floats:
        return self.counts

    @lazy
    def parent(self) -> Floats:
        return read_only(self.counts[0].sum(axis=0) + self.left_out)

    @property
    def weight(self) -> float:
        return float(self.target.weight(self.parent))

    @lazy
    def missing(self) -> Floats:
        return read_only(np.full(len(self), self.target.weight(self.left_out)))

    @property
    def complete(self) -> bool:
        return not self.left_out.any()

    @property
    def depth(self) -> int:
        return self.level


def plain_counts(counts: ArrayLike, task: str) -> Floats:
    """Check the counts of one candidate or of several, and give them three dimensions."""
    try:
        sums = np.array(counts, float)
    except (TypeError, ValueError):
        sums = np.empty(0)
    if sums.ndim not in (2, 3) or not sums.size or not np.isfinite(sums).all():
        raise ArgumentError("Counts must be finite numbers, a list of them for each branch.")
    weights = _weights(sums, task)
    if weights.min() < 0 or not weights.sum(axis=(-2, -1)).all():
        raise ArgumentError("Counts must not be negative, nor all zero.")
    return read_only(sums.reshape(-1, *sums.shape[-2:]))


def of_one_node(sums: Floats) -> bool:
    """Whether the branches of every candidate add up to the same."""
    spread = np.ptp(sums.sum(axis=1), axis=0)
    return bool((spread <= TOLERANCE * abs(sums).sum(axis=1).max(axis=0)).all())


def _weights(sums: Floats, task: str) -> Floats:
    return sums[..., :1] if task == "regression" else sums
