"""Targets whose leaves hold numbers."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from functree.core.claims import inherits
from functree.core.common import TOLERANCE, Floats, Name, as_tuple, weighted_sum
from functree.core.errors import DataError
from functree.core.protocols import Summary, Target
from functree.core.target_form import built_in, form_of
from functree.core.view import View


def mean(values: Floats, view: View) -> float:
    """The weighted mean. Measured from one of the values, that of equal values is exact."""
    heaviest = values.item(view.weights.argmax())
    return heaviest + weighted_sum(view.weights, values - heaviest) / view.weight


def _with_rows(view: View) -> View:
    if not len(view.rows):
        raise DataError("Fitting a leaf needs rows, and this view has none.")
    return view


def moments(z: Floats, weights: Floats) -> Floats:
    """Give each row w, and then wz and wz^2 for each output of z, `(rows,)` or `(rows, k)`."""
    outputs = z.T.reshape(-1, len(z))
    sums = np.empty((1 + 2 * len(outputs), len(z)))
    sums[0] = weights
    np.multiply(np.multiply(weights, outputs, sums[1::2]), outputs, sums[2::2])
    return sums.T


@built_in("outcomes", "mean", "squared", "alike")
@frozen
class Mean(Target):
    """The regression target: leaves give the weighted mean, and the loss is squared error.

    With several outputs, a leaf gives a tuple of means, and their squared errors are added.

    To change what leaves say, subclass it and override `fit` and `losses`. `fit` may return a
    number, a tuple of numbers, or a model: any function from a view to its predictions. To change
    what criteria see, override `statistics`, keeping the weight as the first of them.

    >>> ft.Mean().summarise(ft.dataset({"x": [1, 2, 3]}, [1.0, 2.0, 6.0]))
    Summary(prediction=3.0, weight=3.0, loss=14.0, counts=())
    """

    statistics_kind: ClassVar[Any] = "moments"

    def outcomes(self, view: View) -> Floats:
        """The numbers to predict: `(rows,)`, or `(rows, outputs)`."""
        return view.y

    def fit(self, view: View) -> Any:
        """The prediction of a leaf that holds these rows."""
        y = self.outcomes(_with_rows(view))
        return mean(y, view) if y.ndim == 1 else tuple(mean(output, view) for output in y.T)

    def losses(self, prediction: Any, view: View) -> Floats:
        """The loss of each row under a leaf's prediction, before weighting."""
        y = self.outcomes(view)
        squares: Floats = (y - (prediction(view) if callable(prediction) else prediction)) ** 2
        return squares if y.ndim == 1 else squares.sum(axis=1)

    def statistics(self, view: View) -> Floats:
        """Give each row (w, wz, wz^2), where z is y less the node's mean; more outputs follow.

        Centring keeps the variance of 1e9 + [0, 1] from drowning in rounding error.
        """
        form = form_of(self)
        summarised = form.leaves == "mean" and form.loss == "squared" and view.schema.target is self
        z = self.outcomes(view) - (view.summary.prediction if summarised else Mean.fit(self, view))
        small = not summarised or view.summary.loss < 1e-200 * view.weight
        if small and 0 < (spread := abs(z).max()) < 1e-100:
            z = z / spread * 1e-100  # The squares would underflow, and no split would show a gain.
        return moments(z, view.weights)

    def is_pure(self, view: View) -> bool:
        """Whether the rows have one outcome, no loss, and nothing else that criteria could see."""
        if view.summary.loss or np.ptp(self.outcomes(view), axis=0).any():
            return False
        return form_of(self).statistics == "moments" or Target.is_pure(self, view)


@frozen
class Median(Mean):
    """The regression target whose leaves give the weighted median, and whose loss is |y - it|.

    Where the weight divides evenly, the median is midway between the two middle values.

    >>> ft.cart(ft.dataset({"x": [1, 1, 1]}, [1.0, 2.0, 60.0]), target=ft.Median()).prediction
    2.0
    """

    def fit(self, view: View) -> Any:
        y = _with_rows(view).y
        return _median(y, view) if y.ndim == 1 else tuple(_median(output, view) for output in y.T)

    def losses(self, prediction: Any, view: View) -> Floats:
        errors: Floats = abs(view.y - prediction)
        return errors if errors.ndim == 1 else errors.sum(axis=1)


def _median(values: Floats, view: View) -> float:
    order = values.argsort()
    below = view.weights[order].cumsum()
    half = below[-1] / 2
    middle = below.searchsorted([half * (1 - TOLERANCE), half * (1 + TOLERANCE)])
    return float(values[order[middle]].mean())


@built_in("deviance")
@frozen
class Poisson(Mean):
    """The target for counts: leaves give the mean m, and the loss is y log(y / m) - y + m.

    >>> ft.targets.Poisson().losses(2.0, ft.dataset({"x": [1, 2]}, [0.0, 2.0]))
    array([2., 0.])
    """

    def losses(self, prediction: Any, view: View) -> Floats:
        y = view.y
        if y.min() < 0:
            raise DataError(f"A Poisson target cannot be negative, but this has {y.min():g}.")
        with np.errstate(divide="ignore", invalid="ignore"):
            losses: Floats = np.where(y > 0, y * np.log(y / prediction), 0) - y + prediction
        return losses


@built_in("outcomes", "mean", "squared", "alike")
@frozen
class Centroid(Mean):
    """The target of a clustering tree: leaves give the means of these columns, in their own units.

    The loss is the squared distance to that centre. A gap adds nothing to it, and a leaf in which
    some column has no value at all answers as its parent.

    >>> data = ft.dataset({"x": [1, 3, 10, 12], "y": [0, 0, 4, 6]}, task="unsupervised")
    >>> [leaf.prediction for leaf in ft.leaves(ft.cart(data, max_leaves=2))]
    [(2.0, 0.0), (11.0, 5.0)]
    """

    task: ClassVar[str] = "unsupervised"
    statistics_kind: ClassVar[Any] = "moments"
    columns: tuple[Name, ...] = field(converter=as_tuple)

    def outcomes(self, view: View) -> Floats:
        if not self.columns:
            raise DataError("There is no continuous column to cluster on; pass a target= part.")
        values: Floats = np.array([view.numbers(name) for name in self.columns]).T
        if (abs(values) > 1e150).any():
            raise DataError("A column to cluster on is infinite, or so large that its square is.")
        return values

    def fit(self, view: View) -> Any:
        centre = self._centre(_with_rows(view))
        return None if np.isnan(centre).any() else tuple(centre)

    def losses(self, prediction: Any, view: View) -> Floats:
        distances: Floats = np.nansum((self.outcomes(view) - prediction) ** 2, axis=1)
        return distances

    def statistics(self, view: View) -> Floats:
        return moments(np.nan_to_num(self.outcomes(view) - self._centre(view)), view.weights)

    def is_pure(self, view: View) -> bool:
        values = self.outcomes(view)
        return not (np.fmin.reduce(values) < np.fmax.reduce(values)).any()

    def _centre(self, view: View) -> list[float]:
        def known_mean(values: Floats) -> float:
            if (known := ~np.isnan(values)).all():
                return mean(values, view)
            return mean(values[known], view.filter(known)) if known.any() else np.nan

        return [known_mean(column) for column in self.outcomes(view).T]


@built_in("sums", "alike")
class Summed(Target):
    """A base for targets whose leaves follow from sums, so that whole trees can grow in the kernel.

    Give `values`, `prediction_of` and `loss_of`. The last two get sums `(..., 1 + k)`: the weight,
    and then each of the k values times its row's weight. A node is pure if its rows' values agree.

    >>> class Rate(ft.targets.Summed):
    ...     def values(self, view):
    ...         return np.column_stack([view.y, view["hours"]])
    ...     def prediction_of(self, sums):
    ...         return sums[..., 1] / sums[..., 2]
    ...     def loss_of(self, sums):
    ...         return sums[..., 1] * (1 - np.log(self.prediction_of(sums)))
    >>> data = ft.dataset({"x": [1, 2], "hours": [2, 6]}, [1.0, 3.0], extras=["hours"])
    >>> Rate().fit(data)
    0.5
    """

    __slots__ = ()
    statistics_kind: ClassVar[Any] = "values"

    def values(self, view: View) -> Floats:
        """`(rows, k)` numbers, before weighting. A row's must not depend on the other rows."""
        raise NotImplementedError

    def prediction_of(self, sums: Floats) -> Floats:
        """The number, or along a last axis the numbers, that each node predicts."""
        raise NotImplementedError

    def loss_of(self, sums: Floats) -> Floats:
        """The total loss of each node as a leaf."""
        raise NotImplementedError

    def statistics(self, view: View) -> Floats:
        values: Floats = np.column_stack([np.ones(len(view)), self.values(view)])
        return values * view.weights[:, None]

    def fit(self, view: View) -> Any:
        said = np.asarray(self.prediction_of(self.statistics(view).sum(axis=0)), float)
        return tuple(said.tolist()) if said.ndim else said.item()

    def is_pure(self, view: View) -> bool:
        return not np.ptp(np.asarray(self.values(view), float), axis=0).any()

    def summarise(self, view: View) -> Summary:
        if not (inherits(self, Target, "losses") or form_of(self).leaves_from_sums):
            return Target.summarise(self, view)  # `loss_of` may not be the sum of these `losses`.
        loss = float(self.loss_of(self.statistics(view).sum(axis=0)))
        return Summary(self.fit(view), view.weight, loss)
