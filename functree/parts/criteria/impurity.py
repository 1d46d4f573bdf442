"""Impurities: how mixed is a node?

An impurity is any function from class proportions `(..., classes)` to `(...)`. During growth it
only ever receives finite proportions in [0, 1]. The built-in ones also take plain counts.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from functree.core.claims import Claim, Declaring, claim_of, declare, is_as_recent
from functree.core.common import Floats, add_last, as_floats, holds
from functree.core.errors import ArgumentError, PartError, call, check_choice, number, part_name

Impurity = Callable[[Any], Any]

_TINY = np.finfo(float).tiny
_LN2 = float(np.log(2))


@frozen
class Measure:
    """An impurity with all that it can declare. Calling it checks what the impurity returns."""

    impurity: Impurity
    formula: Impurity
    task: str
    concave: bool
    ignores_absent: bool
    sealed: bool

    @classmethod
    def of(cls, impurity: Impurity) -> Measure:
        """Complete an impurity. This is the one place that looks for its attributes."""
        return cls(
            impurity,
            formula=_formula_of(impurity),
            task=getattr(impurity, "task", "classification"),
            concave=bool(claim_of(impurity, "concave")),
            ignores_absent=bool(claim_of(impurity, "ignores_absent")),
            sealed=bool(claim_of(impurity, "sealed")),
        )

    def __call__(self, proportions: Floats, task: str) -> Floats:
        if (self.task == "classification") != (task == "classification"):
            raise PartError(
                f"The impurity {part_name(self.impurity)} is for {self.task}, but the task is "
                f"{task}. Pass task= to dataset, or declare the function with "
                f'@ft.impurity(task="{task if task == "classification" else "regression"}").'
            )
        values: Floats = np.asanyarray(call("impurity", self.formula, proportions))
        if values.dtype == object:  # It has left a traced array's type, as `np.asarray` does.
            values = proportions.__array_wrap__(values)
        if values.shape != proportions.shape[:-1]:
            raise PartError(
                f"The impurity {part_name(self.impurity)} must reduce the last axis alone "
                f"(axis=-1), from shape {proportions.shape} to {proportions.shape[:-1]}, but gave "
                f"{values.shape}."
            )
        if not holds(np.isfinite(values)):
            sample = proportions[~np.isfinite(values)][0].tolist()
            name = part_name(self.impurity)
            raise PartError(
                f"The impurity {name} must be finite, but gave NaN or inf for {sample}."
            )
        return values


def _formula_of(impurity: Impurity) -> Impurity:
    """`of_proportions`, unless a subclass has changed `__call__`, which it stands in for."""
    kind = type(impurity)
    if hasattr(kind, "of_proportions") and not is_as_recent(kind, "of_proportions", "__call__"):
        return impurity
    formula: Impurity = claim_of(impurity, "of_proportions") or impurity
    return formula


def impurity(
    *,
    concave: bool = False,
    task: str = "classification",
    ignores_absent: bool = False,
    sealed: bool = False,
) -> Callable[[Impurity], Impurity]:
    """Declare what is true of an impurity, and let it take plain counts as well.

    `concave=True` lets searches take shortcuts that are exact only for concave impurities;
    `check_impurity` tests the claim. With `task="regression"`, the function receives the means of
    the target's statistics, by default (1, z, z^2) with z the centred target; `concave` then also
    promises that it is linear in the last of these, as variance is.

    Two claims only save time. `ignores_absent`: it treats all classes alike, and a share of 0 makes
    no difference, so the classes that a node lacks may be left out. `sealed`: it reads nothing that
    can change, so the engine may trace it once and not at every fit.

    >>> @ft.impurity(concave=True)
    ... def kearns_mansour(p):
    ...     return np.sqrt(p * (1 - p)).sum(axis=-1)
    >>> float(kearns_mansour([1, 4]))
    0.8
    """
    claims = {"concave": concave, "ignores_absent": ignores_absent, "sealed": sealed}
    for name, claim in claims.items():
        check_choice(name, claim, [True, False])
    check_choice("task", task, ["classification", "regression"])

    def decorate(formula: Impurity) -> Impurity:
        # Growth has proportions already, and goes straight to the formula.
        @declare(of_proportions=formula, task=task, **claims)
        @wraps(formula)
        def of_counts(counts: ArrayLike) -> Any:
            return formula(proportions(counts, task))

        return of_counts

    return decorate


def proportions(counts: ArrayLike, task: str = "classification") -> Floats:
    """Divide counts `(..., classes)` by their sum, or sums of (1, y, y^2) by the first."""
    sums = as_floats(counts)
    sums = sums.reshape(sums.shape or 1)
    weights = sums[..., :1] if task == "regression" else sums
    total = weights.sum(axis=-1, keepdims=True)
    if not (holds(np.isfinite(sums)) and holds(weights >= 0) and holds(total > 0)):
        raise ArgumentError("Counts must be finite and not negative, and not all zero.")
    shares: Floats = sums / total
    return shares


def _rounding(p: Floats) -> Any:
    """How much too high a share of over a half was rounded, which the other shares reveal.

    Near purity that is as large as the impurity itself, which falls by one for each unit of it.
    """
    excess = add_last(p - np.rint(p))
    return excess * (abs(excess) < 0.5)


def self_information(p: ArrayLike) -> Any:
    """The surprise of an event, in bits: -log2 p.

    >>> float(ft.self_information(1 / 8))
    3.0
    """
    p = np.asarray(p, float)
    if not ((p >= 0) & (p <= 1)).all():
        raise ArgumentError("A probability must lie between 0 and 1.")
    with np.errstate(divide="ignore"):
        return 0 - np.log2(p)


@impurity(concave=True, ignores_absent=True, sealed=True)
def entropy(p: Floats) -> Any:
    """The mean self-information, in bits: -sum p log2 p, where 0 log 0 is 0.

    >>> print(f"{ft.entropy([8, 9]):.6f}")
    0.997503
    """
    return _rounding(p) / _LN2 - add_last(p * np.log2(np.maximum(p, _TINY)))


@impurity(concave=True, ignores_absent=True, sealed=True)
def gini(p: Floats) -> Any:
    """The chance that two draws differ in class: sum p (1 - p) = 1 - sum p^2.

    >>> print(f"{ft.gini([1, 5]):.6f}")
    0.277778
    """
    # Twice the sum over pairs of classes, for 1 - sum p^2 loses the digits of a rare class.
    if p.shape[-1] < 2:
        return 0 * p[..., 0]
    pairs = p[..., 0] * p[..., 1]
    if p.shape[-1] > 2:
        earlier = p[..., 0] + p[..., 1]
        for k in range(2, p.shape[-1]):
            pairs += earlier * p[..., k]
            earlier += p[..., k]
    return 2 * pairs


@impurity(concave=True, ignores_absent=True, sealed=True)
def classification_error(p: Floats) -> Any:
    """The error of predicting the heaviest class: 1 - max p.

    >>> float(ft.classification_error([1, 3]))
    0.25
    """
    return 1 - np.maximum.reduce(p, axis=-1) + _rounding(p)


@declare(loss_name="squared error")  # That is what it gives, times the weight.
@impurity(concave=True, task="regression", sealed=True)
def variance(moments: Floats) -> Any:
    """E[y^2] - E[y]^2. By itself it takes the sums (n, sum of y, sum of y^2).

    >>> float(ft.variance([2, 1 + 5, 1 + 25]))
    4.0
    """
    mean = moments[..., 1]
    return moments[..., 2] - mean * mean


@frozen
class tsallis(Declaring):
    """Tsallis entropy of order q: (1 - sum p^q) / (q - 1).

    Order 2 is Gini, and order 1 is entropy in nats.

    >>> float(ft.tsallis(2)([1, 3]))
    0.375
    """

    concave: ClassVar[Any] = Claim(True)
    ignores_absent: ClassVar[Any] = Claim(True)
    sealed: ClassVar[Any] = Claim(True)
    q: float = field(validator=number(above=True, below=True))

    def of_proportions(self, p: Floats) -> Any:
        """The impurity of proportions."""
        logs = np.log(np.maximum(p, _TINY))
        # expm1 keeps the digits that 1 - sum p^q loses when q is near 1.
        q_logs = logs if self.q == 1 else np.expm1((self.q - 1) * logs) / (self.q - 1)
        return _rounding(p) - np.add.reduce(p * q_logs, axis=-1)

    def __call__(self, counts: ArrayLike) -> Any:
        return self.of_proportions(proportions(counts))
