"""The medians of many mixtures of survival curves, found without building the mixtures."""

from collections.abc import Sequence
from itertools import chain
from typing import Protocol

import numpy as np
from attrs import frozen

from functree.core.common import TOLERANCE, Floats, Ints, add_by_bin

# A product that should be exactly a half may be rounded to either side of it.
AT_MOST_HALF = 0.5 + TOLERANCE
BELOW_HALF = 0.5 - TOLERANCE


class StepCurve(Protocol):
    """What is read of a `Curve` here."""

    @property
    def times(self) -> Sequence[float]: ...
    @property
    def survival(self) -> Sequence[float]: ...
    @property
    def end(self) -> float: ...


def mixture_medians(
    curves: Sequence[StepCurve], rows: Ints, which: Ints, shares: Floats, size: int
) -> Floats:
    """The median of each of `size` rows' mean curve, as `Curve.median` defines it.

    Entry i says that row `rows[i]` has the share `shares[i]` of the curve `curves[which[i]]`. A row
    with no entry gets NaN. A mean of curves never rises, so the time at which it reaches a half is
    found by bisection, for all rows together. That takes time entries x log(times).
    """
    steps = _Steps.of(curves)
    totals = add_by_bin(rows, shares, size)
    by_curve = which.argsort(kind="stable")  # Neighbouring look-ups then share the cache.
    rows = rows[by_curve]
    which = which[by_curve]
    shares = shares[by_curve] / totals[rows]

    def heights(ranks: Ints) -> Floats:
        """Each row's mean curve, at the time of the given rank."""
        return add_by_bin(rows, shares * steps.heights_at(which, ranks[rows]), size)

    def first_rank_at_or_below(level: float, low: Ints, high: Ints) -> Ints:
        while (unsettled := low < high).any():
            middle = (low + high) // 2
            reached = heights(middle) <= level
            high = np.where(unsettled & reached, middle, high)
            low = np.where(unsettled & ~reached, middle + 1, low)
        return low

    never = np.full(size, len(steps.times))
    arrives = first_rank_at_or_below(AT_MOST_HALF, np.zeros(size, np.intp), never)
    rests = heights(arrives) > BELOW_HALF
    leaves = first_rank_at_or_below(BELOW_HALF, arrives, np.where(rests, never, arrives))

    ends = np.zeros(size)
    np.maximum.at(ends, rows, np.array([curve.end for curve in curves], float)[which])
    times = np.append(steps.times, np.inf)
    medians = (times[arrives] + np.minimum(times[leaves], ends)) / 2
    return np.where(totals > 0, medians, np.nan)


@frozen(eq=False)
class _Steps:
    """The steps of many curves in one sorted array, so that one search reads them all.

    `times` are the distinct times of all the steps. A step's key is its curve's number x `stride`,
    plus the rank of its time. Each curve starts with a step of height 1, at the rank -1.
    """

    times: Floats
    stride: int
    keys: Ints
    heights: Floats

    @classmethod
    def of(cls, curves: Sequence[StepCurve]) -> "_Steps":
        counts = np.array([len(curve.times) for curve in curves], np.intp)
        moments = np.fromiter(chain.from_iterable(curve.times for curve in curves), float)
        heights = np.fromiter(chain.from_iterable(curve.survival for curve in curves), float)
        times, ranks = np.unique(moments, return_inverse=True)
        stride = len(times) + 2
        offsets = stride * np.arange(len(curves))
        starts = counts.cumsum() - counts
        keys = np.insert(offsets.repeat(counts) + ranks, starts, offsets - 1)
        return cls(times, stride, keys, np.insert(heights, starts, 1.0))

    def heights_at(self, curves: Ints, ranks: Ints) -> Floats:
        """The height of each of these curves, at the time of its own rank."""
        last_steps = self.keys.searchsorted(self.stride * curves + ranks, "right") - 1
        return self.heights.take(last_steps)
