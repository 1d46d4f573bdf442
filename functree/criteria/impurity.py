"""Impurities: how mixed is a node?

An impurity is any function from class proportions `(..., classes)` to `(...)`. During growth it
only ever receives finite proportions in [0, 1]. The built-in ones also take plain counts.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from functree.common import Floats
from functree.errors import ArgumentError, check_choice, number

Impurity = Callable[[Any], Any]

_TINY = np.finfo(float).tiny


def impurity(
    *, concave: bool = False, task: str = "classification"
) -> Callable[[Impurity], Impurity]:
    """Declare what is true of an impurity, and let it take plain counts as well.

    `concave=True` lets searches take shortcuts that are exact only for concave impurities;
    `check_impurity` tests the claim. With `task="regression"`, the function receives the means of
    the target's statistics, by default (1, z, z^2) with z the centred target; `concave` then also
    promises that it is linear in the last of these, as variance is.

    >>> @ft.impurity(concave=True)
    ... def kearns_mansour(p):
    ...     return np.sqrt(p * (1 - p)).sum(axis=-1)
    >>> float(kearns_mansour([1, 4]))
    0.8
    """
    check_choice("concave", concave, [True, False])
    check_choice("task", task, ["classification", "regression"])

    def declare(formula: Impurity) -> Impurity:
        @wraps(formula)
        def of_counts(counts: ArrayLike) -> Any:
            return formula(proportions(counts, task))

        # Growth has proportions already, and goes straight to `formula`.
        of_counts.__dict__.update(formula=formula, concave=concave, task=task)
        return of_counts

    return declare


def proportions(counts: ArrayLike, task: str = "classification") -> Floats:
    """Divide counts `(..., classes)` by their sum, or sums of (1, y, y^2) by the first."""
    sums = np.array(counts, float, ndmin=1)
    weights = sums[..., :1] if task == "regression" else sums
    total = weights.sum(axis=-1, keepdims=True)
    if not (np.isfinite(sums).all() and (weights >= 0).all() and total.all()):
        raise ArgumentError("Counts must be finite and not negative, and not all zero.")
    shares: Floats = sums / total
    return shares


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


@impurity(concave=True)
def entropy(p: Floats) -> Any:
    """The mean self-information, in bits: -sum p log2 p, where 0 log 0 is 0.

    >>> print(f"{ft.entropy([8, 9]):.6f}")
    0.997503
    """
    return 0 - np.add.reduce(p * np.log2(np.maximum(p, _TINY)), axis=-1)


@impurity(concave=True)
def gini(p: Floats) -> Any:
    """The chance that two draws differ in class: sum p (1 - p) = 1 - sum p^2.

    >>> print(f"{ft.gini([1, 5]):.6f}")
    0.277778
    """
    if p.shape[-1] == 2:
        return 2 * p[..., 0] * p[..., 1]
    return 1 - np.einsum("...k,...k", p, p)


@impurity(concave=True)
def classification_error(p: Floats) -> Any:
    """The error of predicting the heaviest class: 1 - max p.

    >>> float(ft.classification_error([1, 3]))
    0.25
    """
    return 1 - np.maximum.reduce(p, axis=-1)


@impurity(concave=True, task="regression")
def variance(moments: Floats) -> Any:
    """E[y^2] - E[y]^2. By itself it takes the sums (n, sum of y, sum of y^2).

    >>> float(ft.variance([2, 1 + 5, 1 + 25]))
    4.0
    """
    mean = moments[..., 1]
    return moments[..., 2] - mean * mean


@frozen
class tsallis:
    """Tsallis entropy of order q: (1 - sum p^q) / (q - 1).

    Order 2 is Gini, and order 1 is entropy in nats.

    >>> float(ft.tsallis(2)([1, 3]))
    0.375
    """

    concave: ClassVar[bool] = True
    q: float = field(validator=number(above=True, below=True))

    def formula(self, p: Floats) -> Any:
        """The impurity of proportions."""
        logs = np.log(np.maximum(p, _TINY))
        # expm1 keeps the digits that 1 - sum p^q loses when q is near 1.
        q_logs = logs if self.q == 1 else np.expm1((self.q - 1) * logs) / (self.q - 1)
        return 0 - np.add.reduce(p * q_logs, axis=-1)

    def __call__(self, counts: ArrayLike) -> Any:
        return self.formula(proportions(counts))
