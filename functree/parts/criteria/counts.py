"""A table of plain counts, for checking a criterion by hand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.core.common import (
    TOLERANCE,
    Floats,
    Name,
    as_floats,
    holds,
    lazy,
    possibly,
    read_only,
)
from functree.core.errors import ArgumentError, check_choice, check_number
from functree.core.protocols import Target
from functree.core.view import NO_STATE, View
from functree.parts.criteria.table import Table
from functree.targets.classes import Majority
from functree.targets.numbers import Mean


@frozen(eq=False, repr=False)
class Sums(Table):
    """A table that is a plain value: sums, with no rows behind them."""

    sums: Floats
    parent: Floats
    missing: Floats
    weight: float
    target: Target
    complete: bool
    depth: int

    fractional = True
    classes_present = slice(None)
    state = NO_STATE

    def __len__(self) -> int:
        return len(self.sums)

    @property
    def view(self) -> View:  # type: ignore[override]
        """Plain sums have no rows."""
        raise ArgumentError("This criterion reads the rows, so plain counts are not enough for it.")

    @property
    def tested(self) -> Sequence[Name]:  # type: ignore[override]
        return [None] * len(self)

    @property
    def classes(self) -> Sequence[Any]:
        return range(len(self.parent)) if self.target.task == "classification" else ()

    @lazy
    def thresholds(self) -> Floats:
        return self.neighbours[0]


@frozen(eq=False, init=False, repr=False)
class Counts(Sums):
    """A table from plain numbers, `(branches, classes)` or `(candidates, branches, classes)`.

    `unknown` is the weight by class of the rows whose value is missing. For regression, each
    branch gives (n, sum of y, sum of y^2). There are no rows behind it, so there is no `view`.

    >>> colour = ft.Counts([[2, 2], [4, 2], [0, 4]], unknown=[2, 1])
    >>> ft.gain(ft.entropy)(colour).round(6)
    array([0.251966])
    """

    left_out: Floats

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
        target = Mean() if task == "regression" else Majority()
        parent = read_only(sums[0].sum(axis=0) + left_out)
        missing = read_only(np.full(len(sums), target.weight(left_out)))
        weight = target.weight(parent).item()
        complete = not left_out.any()
        self.__attrs_init__(sums, parent, missing, weight, target, complete, depth, left_out)

    def __repr__(self) -> str:
        options = "" if self.complete else f", unknown={self.left_out.tolist()}"
        options += "" if self.task == "classification" else f", task={self.task!r}"
        options += f", depth={self.depth}" if self.depth else ""
        return f"Counts({self.sums.tolist()}{options})"

    @property
    def counts(self) -> Floats:
        """The same as `sums`."""
        return self.sums

    @property
    def task(self) -> str:
        """How the numbers are read."""
        return self.target.task

    @property
    def level(self) -> int:
        """The same as `depth`."""
        return self.depth


def plain_counts(counts: ArrayLike, task: str) -> Floats:
    """Check the counts of one candidate or of several, and give them three dimensions."""
    try:
        sums = as_floats(counts).copy()
    except (TypeError, ValueError):
        sums = np.empty(0)
    if sums.ndim not in (2, 3) or not sums.size or not holds(np.isfinite(sums)):
        raise ArgumentError("Counts must be finite numbers, a list of them for each branch.")
    weights = _weights(sums, task)
    if not (holds(weights >= 0) and holds(weights.sum(axis=(-2, -1)) > 0)):
        raise ArgumentError("Counts must not be negative, nor all zero.")
    return read_only(sums.reshape(-1, *sums.shape[-2:]))


def of_one_node(sums: Floats) -> bool:
    """Whether the branches of every candidate add up to the same."""
    if len(sums) == 1:
        return True
    spread = np.ptp(sums.sum(axis=1), axis=0)
    return not possibly(spread > TOLERANCE * abs(sums).sum(axis=1).max(axis=0))


def _weights(sums: Floats, task: str) -> Floats:
    return sums[..., :1] if task == "regression" else sums
