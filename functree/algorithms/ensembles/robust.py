"""Losses that outliers move little (Friedman, 2001).

Their gradients tell which way to go, but not how far. So the gradients choose a tree's tests, and
each leaf then takes the value that minimises the loss of its rows. They fit alike at any scale.
"""

from __future__ import annotations

import numpy as np
from attrs import evolve, field, frozen
from attrs.validators import optional

from functree.algorithms.ensembles.losses import Loss
from functree.core.common import TOLERANCE, Floats, as_floats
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

    def losses(self, raw: Floats, view: View) -> Floats:
        return abs(raw - view.y)

    def gradients(self, raw: Floats, view: View) -> Floats:
        return as_floats(np.sign(raw - view.y))

    def leaf_value(self, raw: Floats, view: View) -> float:
        return _quantile(_one_output(self, view) - raw, view.weights, 0.5)


@frozen
class Quantile(Loss):
    """The pinball loss: level x (y - raw) where y is the higher, else (1 - level) x (raw - y).

    - `level`: the quantile of y that the model estimates, between 0 and 1.

    >>> data = ft.dataset({"x": [1] * 9}, np.arange(1.0, 10))
    >>> ft.predict(ft.boost(data, loss=ft.ensemble.Quantile(0.8), compiled=False), {"x": [1]})
    array([8.])
    """

    level: float = field(validator=number(0, 1, above=True, below=True))

    def losses(self, raw: Floats, view: View) -> Floats:
        excess = raw - view.y
        return as_floats(np.maximum((1 - self.level) * excess, -self.level * excess))

    def gradients(self, raw: Floats, view: View) -> Floats:
        return as_floats((1 - self.level) * (raw > view.y) - self.level * (raw < view.y))

    def leaf_value(self, raw: Floats, view: View) -> float:
        return _quantile(_one_output(self, view) - raw, view.weights, self.level)


@frozen
class Huber(Loss):
    """Half the squared error of residuals up to delta, and delta x (|residual| - delta / 2) beyond.

    - `delta`: in the units of y. By default it is fixed once, at twice the median distance of y
      from its median, over the rows that differ from it. For normal noise, that is Huber's usual
      1.35 standard deviations. The model's `loss` holds the value.

    >>> data = ft.dataset({"x": range(5)}, [0.0, 10.0, 20.0, 30.0, 9000.0])
    >>> model = ft.boost(data, loss=ft.ensemble.Huber(), rounds=0)
    >>> model.loss, round(model.start, 6)
    (Huber(delta=30.0), 22.5)
    """

    delta: float | None = field(default=None, validator=optional(number(above=True, below=True)))

    def for_data(self, view: View) -> Huber:
        return self if self.delta is not None else evolve(self, delta=self._delta(view))

    def losses(self, raw: Floats, view: View) -> Floats:
        distances = abs(raw - view.y)
        within = np.minimum(distances, self._delta(view))
        return as_floats(within * (distances - within / 2))

    def gradients(self, raw: Floats, view: View) -> Floats:
        delta = self._delta(view)
        return as_floats(np.clip(raw - view.y, -delta, delta))

    def leaf_value(self, raw: Floats, view: View) -> float:
        return _huber_centre(_one_output(self, view) - raw, view.weights, self._delta(view))

    def _delta(self, view: View) -> float:
        if self.delta is not None:
            return self.delta
        y = _one_output(self, view)
        distances = abs(y - _quantile(y, view.weights, 0.5))
        differ = distances > 0
        if not differ.any():
            return 1.0
        return 2 * _quantile(distances[differ], view.weights[differ], 0.5)


def _one_output(loss: Loss, view: View) -> Floats:
    if view.y.ndim != 1:
        name = type(loss).__name__
        raise DataError(f"The loss {name} takes one output; boost each output by itself.")
    return view.y


def _quantile(values: Floats, weights: Floats, level: float) -> float:
    """The weighted quantile. Where the weight divides exactly, it is midway between two values."""
    order = values.argsort()
    below = weights[order].cumsum()
    wanted = level * below[-1] * np.array([1 - TOLERANCE, 1 + TOLERANCE])
    low, high = values[order[below[:-1].searchsorted(wanted)]]
    return float((low + high) / 2)


def _huber_centre(values: Floats, weights: Floats, delta: float) -> float:
    """The c at which the slope of the loss, the sum of weight x clip(c - value, ±delta), is 0.

    That slope rises in straight pieces, which meet at delta to each side of each value.
    """
    median = _quantile(values, weights, 0.5)
    # The answer is within delta of the median, so values that are further off all pull alike.
    offsets = np.clip(values - median, -2 * delta, 2 * delta)
    reach = min(delta, np.ptp(offsets))  # A far larger delta would drown the offsets in rounding.
    knots = np.concatenate([offsets - reach, offsets + reach])
    order = knots.argsort()
    knots = knots[order]
    curvatures = np.concatenate([weights, -weights])[order].cumsum()
    rises = np.concatenate([[0], np.cumsum(curvatures[:-1] * np.diff(knots))])
    # Where the slope is 0 along a whole piece, take its middle.
    low, high = np.interp(rises[-1] / 2 * np.array([1 - TOLERANCE, 1 + TOLERANCE]), rises, knots)
    return median + float(low + high) / 2
