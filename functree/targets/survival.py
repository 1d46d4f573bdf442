"""Censored times."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from functree.common import Floats, add_by_bin, as_tuple
from functree.core.protocols import Target
from functree.core.view import View
from functree.targets.numbers import mean, moments


@frozen(repr=False)
class Curve:
    """A survival curve: it is 1 at first, and from `times[i]` on it is `survival[i]`.

    >>> curve = ft.targets.Curve([2, 5], [0.75, 0.25])
    >>> curve.at([1, 2, 9]), curve.median
    (array([1.  , 0.75, 0.25]), 5.0)
    """

    times: tuple[float, ...] = field(converter=as_tuple)
    survival: tuple[float, ...] = field(converter=as_tuple)

    def at(self, times: ArrayLike) -> Floats:
        """The chance of lasting beyond each of these times."""
        return np.array([1.0, *self.survival]).take(np.searchsorted(self.times, times, "right"))

    @property
    def median(self) -> float:
        """The first time at which the curve is a half or less, or infinity if there is none."""
        steps = zip(self.times, self.survival, strict=True)
        return float(next((time for time, left in steps if left <= 0.5), np.inf))

    def __repr__(self) -> str:
        return f"<Curve of {len(self.times)} steps, median {self.median:g}>"


def risk_sets(view: View) -> tuple[Floats, Floats, Floats]:
    """The distinct times, the weight of the events at each, and the weight still at risk."""
    times, places = np.unique(view.y, return_inverse=True)
    at_risk = add_by_bin(places, view.weights)[::-1].cumsum()[::-1]
    return times, add_by_bin(places, view.weights * view.events), at_risk


@frozen
class KaplanMeier(Target):
    """The survival target: a leaf holds the product over times of (1 - events / at risk).

    `predict` gives the curve's median. Criteria see the moments of the node's log-rank scores.

    >>> data = ft.dataset({"x": [1, 1, 1, 1], "e": [1, 0, 1, 1]}, [2, 3, 5, 8], event="e")
    >>> ft.cart(data).prediction.survival
    (0.75, 0.375, 0.0)
    """

    task: ClassVar[str] = "survival"
    statistics_kind: ClassVar[str | None] = "moments"

    def fit(self, view: View) -> Any:
        times, events, at_risk = risk_sets(view)
        survival = ((at_risk - events) / at_risk).clip(min=0).cumprod()
        return Curve(times[events > 0].tolist(), survival[events > 0].tolist())

    def statistics(self, view: View) -> Floats:
        times, events, at_risk = risk_sets(view)
        scores = (events / at_risk).cumsum().take(times.searchsorted(view.y)) - view.events
        return moments(scores - mean(scores, view), view.weights)

    def is_pure(self, view: View) -> bool:
        return not view.events.any() or bool(view.events.all() and not np.ptp(view.y))

    def answer(self, prediction: Any) -> Any:
        return prediction.median

    def blend(self, predictions: Sequence[Any], shares: Sequence[float]) -> Any:
        times = np.unique(np.concatenate([curve.times for curve in predictions]))
        survival = np.average([curve.at(times) for curve in predictions], axis=0, weights=shares)
        return Curve(times.tolist(), survival.tolist())
