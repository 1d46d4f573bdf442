"""Losses that outliers move little (Friedman, 2001).

Their gradients tell which way to go, but not how far. So the gradients choose a tree's tests, and
each leaf then takes the value that minimises the loss of its rows. They fit alike at any scale.
"""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import evolve, field, frozen
from attrs.validators import optional

from functree.algorithms.ensembles.losses import Derivatives, Loss
from functree.algorithms.ensembles.quantiles import SortedByLeaf, quantile
from functree.core.common import Bools, Floats, Ints, add_by_bin, as_floats
from functree.core.errors import DataError, number
from functree.core.view import View


@frozen
class Absolute(Loss):
    """The absolute error, |y - raw|. The model estimates the median of y.

    >>> data = ft.dataset({"x": [1, 1, 1, 2, 2, 2]}, [1.0, 1.0, 900.0, 5.0, 5.0, 5.0])
    >>> model = ft.boost(data, loss=ft.ensemble.Absolute(), compiled=False)
    >>> ft.predict(model, {"x": [1, 2]}).round(2)
    array([1., 5.])
    """

    convex: ClassVar[Any] = True

    def losses(self, raw: Floats, view: View) -> Floats:
        return abs(raw - view.y)

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        return np.sign(raw - view.y), 1.0

    def leaf_values(self, raw: Floats, view: View, leaves: Ints) -> Floats:
        return _residuals(self, raw, view, leaves).quantiles(0.5)


@frozen
class Quantile(Loss):
    """The pinball loss: level x (y - raw) where y is the higher, else (1 - level) x (raw - y).

    Where raw equals y, as it often does with ratings or counts, any gradient from -level to
    1 - level is valid. Such rows take the one that best cancels the other rows of the same score,
    so that a score that is already their quantile does not draw splits to itself.

    - `level`: the quantile of y that the model estimates, between 0 and 1.

    >>> data = ft.dataset({"x": [1] * 9}, np.arange(1.0, 10))
    >>> ft.predict(ft.boost(data, loss=ft.ensemble.Quantile(0.8), compiled=False), {"x": [1]})
    array([8.])
    """

    convex: ClassVar[Any] = True
    level: float = field(validator=number(0, 1, above=True, below=True))

    def losses(self, raw: Floats, view: View) -> Floats:
        excess = raw - view.y
        return as_floats(np.maximum((1 - self.level) * excess, -self.level * excess))

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        gradients = as_floats((raw > view.y) - self.level)
        is_tied = raw == view.y
        if is_tied.any():
            balancing = _balancing(gradients, is_tied, raw, view.weights)
            gradients[is_tied] = balancing.clip(-self.level, 1 - self.level)
        return gradients, 1.0

    def leaf_values(self, raw: Floats, view: View, leaves: Ints) -> Floats:
        return _residuals(self, raw, view, leaves).quantiles(self.level)


@frozen
class Huber(Loss):
    """Half the squared error of residuals up to delta, and delta x (|residual| - delta / 2) beyond.

    - `delta`: in the units of y. By default each round takes twice the median size of the residuals
      that are not 0. For normal noise, that is Huber's usual 1.35 standard deviations. To measure
      a model, the residuals are taken from the median of y, so that delta is the same for all.

    >>> data = ft.dataset({"x": range(5)}, [0.0, 10.0, 20.0, 30.0, 9000.0])
    >>> ft.ensemble.Huber().for_round(np.array([1.0, 11, 21, 29, 40]), data)
    Huber(delta=2.0)
    """

    convex: ClassVar[Any] = True
    delta: float | None = field(default=None, validator=optional(number(above=True, below=True)))

    def for_round(self, raw: Floats, view: View) -> Huber:
        if self.delta is not None:
            return self
        return evolve(self, delta=_usual_delta(view.y - raw, view.weights))

    def losses(self, raw: Floats, view: View) -> Floats:
        distances = abs(raw - view.y)
        within = np.minimum(distances, self._delta(view))
        return as_floats(within * (distances - within / 2))

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        delta = self._delta(view)
        return (raw - view.y).clip(-delta, delta), 1.0

    def leaf_values(self, raw: Floats, view: View, leaves: Ints) -> Floats:
        return _huber_centres(_residuals(self, raw, view, leaves), self._delta(view))

    def _delta(self, view: View) -> float:
        if self.delta is not None:
            return self.delta
        y = _one_output(self, view)
        return _usual_delta(y - quantile(y, view.weights, 0.5), view.weights)


def _one_output(loss: Loss, view: View) -> Floats:
    if view.y.ndim != 1:
        name = type(loss).__name__
        raise DataError(f"The loss {name} takes one output; boost each output by itself.")
    return view.y


def _residuals(loss: Loss, raw: Floats, view: View, leaves: Ints) -> SortedByLeaf:
    return SortedByLeaf.of(_one_output(loss, view) - raw, view.weights, leaves)


def _balancing(gradients: Floats, is_tied: Bools, raw: Floats, weights: Floats) -> Floats:
    """For each tied row, the gradient at which those of all rows with its score add up to 0."""
    scores, own = np.unique(raw[is_tied], return_inverse=True)
    is_other = np.isin(raw, scores) & ~is_tied
    others = scores.searchsorted(raw[is_other])
    pulls = add_by_bin(others, weights[is_other] * gradients[is_other], len(scores))
    return as_floats(-pulls / add_by_bin(own, weights[is_tied])).take(own)


def _usual_delta(residuals: Floats, weights: Floats) -> float:
    sizes = abs(residuals)
    if sizes.max() == 0:
        return 1.0
    if sizes.min() == 0:
        weights = weights[sizes > 0]
        sizes = sizes[sizes > 0]
    return 2 * quantile(sizes, weights, 0.5)


def _huber_centres(residuals: SortedByLeaf, delta: float) -> Floats:
    """Each leaf's c at which the slope, the sum of weight x clip(c - residual, ±delta), is 0.

    That slope rises in straight pieces, so Newton's method ends exactly, and in a few steps. The
    answer is within delta of the median. A step beyond the known bounds gives way to bisection.
    """
    medians = residuals.quantiles(0.5)
    offsets = residuals.values - residuals.for_rows(medians)
    centres = np.zeros(len(medians))
    low = centres - delta
    high = centres + delta
    noise = 1e-12 * residuals.sums(np.minimum(abs(offsets), delta))
    for _ in range(100):
        distances = residuals.for_rows(centres)
        distances -= offsets
        pulls = distances.clip(-delta, delta)
        slopes = residuals.sums(pulls)
        is_open = abs(slopes) > noise
        if not is_open.any():
            break
        low = np.where(slopes < 0, centres, low)
        high = np.where(slopes > 0, centres, high)
        with np.errstate(all="ignore"):
            newton = centres - slopes / residuals.sums(pulls == distances)
        moved = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
        centres = np.where(is_open, moved, centres)
    return medians + centres
