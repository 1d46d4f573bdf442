"""How Weka compares numbers, and the target and the threshold that follow from it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Floats, Ints
from functree.core.protocols import Summary
from functree.core.target_form import form_of
from functree.core.view import View
from functree.targets.classes import Majority
from functree.tree.predicates import Threshold

EPSILON = 1e-6


def first_best(scores: Iterable[float], record: float = 0.0) -> int | None:
    """Scan in order. A score takes over only if it beats the record by more than `EPSILON`."""
    winner = None
    for at, score in enumerate(scores):
        if score - record > EPSILON:
            winner = at
            record = score
    return winner


def information(weights: Floats) -> Floats:
    """Weight x entropy along the last axis, in which a weight below `EPSILON` counts as none."""
    bits: Floats = _x_log_x(weights.sum(axis=-1)) - _x_log_x(weights).sum(axis=-1)
    return bits


def _x_log_x(x: Floats) -> Floats:
    return x * np.log2(np.where(x < EPSILON, 1, x))


@frozen
class FirstBestClass(Majority):
    """`Majority` with Weka's tolerance: on ties of classes, on empty leaves, and on tiny shares.

    >>> ft.weka.FirstBestClass().from_counts(np.array([1, 1 + 1e-7]), ["a", "b"]).prediction
    'a'
    """

    redecides = True  # Weka labels a leaf by weight, but predicts by probability.

    def decide(self, proportions: Floats) -> Ints:
        rows = proportions.reshape(-1, proportions.shape[-1]).tolist()
        return np.array([first_best(row) or 0 for row in rows], np.intp).reshape(
            proportions.shape[:-1]
        )

    def from_counts(self, counts: Floats, classes: Sequence[Any]) -> Summary:
        weights = tuple(counts.tolist())
        code = first_best(weights) or 0
        weight = math.fsum(weights)
        if weight < EPSILON:
            return Summary(classes[code], 0.0, 0.0, (0.0,) * len(weights))
        loss = weight - weights[code]
        if form_of(self).loss != "errors":
            loss = float(counts @ self.cost(code, len(weights)))
        return Summary(classes[code], weight, loss, weights)

    def shares(self, known: Floats) -> Floats:
        shares = super().shares(known * (known.sum() >= EPSILON))
        return np.where(shares > EPSILON, shares, 0)


@frozen
class TolerantThreshold(Threshold):
    """A `Threshold` whose first branch also takes values less than `EPSILON` above it.

    >>> ft.weka.TolerantThreshold("x", 1)(ft.dataset({"x": [1 + 1e-7, 1.1]}, [0, 1]))
    array([0, 1])
    """

    def __call__(self, view: View) -> Ints:
        values = view.numbers(self.feature)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.where(np.isnan(values), -1, values - self.value >= EPSILON)

    @property
    def exact_cut(self) -> float | None:
        near = self.value + EPSILON
        below = math.nextafter(near, -math.inf)
        for cut in near, below, math.nextafter(below, -math.inf):
            if cut - self.value < EPSILON <= math.nextafter(cut, math.inf) - self.value:
                return cut
        return None
