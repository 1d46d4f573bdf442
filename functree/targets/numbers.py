"""Targets: what is counted at a node, and what a leaf says."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from attrs import frozen

from functree.common import TOLERANCE, Floats, Ints, add_by_bin, add_last, weighted_sum
from functree.errors import call

if TYPE_CHECKING:
    from functree.core.view import View


class Summary(NamedTuple):
    """What a node keeps of its rows. `loss` is their total loss; `counts` is weight by class."""

    prediction: Any
    weight: float
    loss: float
    counts: tuple[float, ...] = ()


@frozen
class Mean:
    """The regression target: leaves give the weighted mean, and the loss is squared error.

    To change what leaves say, subclass it and override `fit` and `losses`. `fit` may return a
    number, a tuple of numbers, or a model: any function from a view to its predictions. To change
    what criteria see, override `statistics`, keeping the weight as the first of them.

    >>> ft.Mean().summarise(ft.dataset({"x": [1, 2, 3]}, [1.0, 2.0, 6.0]))
    Summary(prediction=3.0, weight=3.0, loss=14.0, counts=())
    """

    task: ClassVar[str] = "regression"

    def fit(self, view: "View") -> Any:
        """The prediction of a leaf that holds these rows."""
        y = view.y
        # Measured from one of the values, the mean of equal values is exactly that value.
        heaviest = y.item(view.weights.argmax())
        return heaviest + weighted_sum(view.weights, y - heaviest) / view.weight

    def losses(self, prediction: Any, view: "View") -> Floats:
        """The loss of each row under a leaf's prediction, before weighting."""
        residuals: Floats = view.y - (prediction(view) if callable(prediction) else prediction)
        return residuals * residuals

    def summarise(self, view: "View") -> Summary:
        """Reduce the rows to what a node keeps."""
        if len(view.rows) == 1 and type(self) is Mean:  # As are half the nodes of a full tree.
            return Summary(view.y.item(0), view.weight, 0.0)
        prediction = call("target's", self.fit, view)
        losses = call("target's", self.losses, prediction, view)
        return Summary(prediction, view.weight, weighted_sum(view.weights, losses))

    def statistics(self, view: "View") -> Floats:
        """Give each row (w, wz, wz^2), where z is y less the node's mean.

        Centring keeps the variance of 1e9 + [0, 1] from drowning in rounding error.
        """
        y = view.y
        z = y - (view.summary.prediction if type(self) is Mean else Mean.fit(self, view))
        if view.summary.loss < 1e-200 * view.weight and 0 < (spread := abs(z).max()) < 1e-100:
            z = z / spread * 1e-100  # The squares would underflow, and no split would show a gain.
        moments = np.empty((3, len(y)))
        moments[0] = view.weights
        np.multiply(np.multiply(view.weights, z, moments[1]), z, moments[2])
        return moments.T

    def weight(self, sums: Floats) -> Floats:
        """Read the weight from sums of statistics."""
        return sums[..., 0]

    def shares(self, known: Floats) -> Floats:
        """Divide an unknown row among branches, given the known weight in each."""
        return _in_proportion(known)


@frozen
class Majority:
    """The classification target: leaves give the heaviest class, and the loss is 0 or 1.

    Subclass it and override `decide` and `cost` to change what leaves say.

    >>> ft.Majority().summarise(ft.datasets.weather())
    Summary(prediction='yes', weight=14.0, loss=5.0, counts=(9.0, 5.0))
    """

    task: ClassVar[str] = "classification"
    redecides: ClassVar[bool] = False
    """Whether `predict` asks `decide` about a leaf's proportions, instead of taking its label."""

    def decide(self, proportions: Floats) -> Ints:
        """Choose a class for proportions `(..., classes)`; ties go to the first."""
        heaviest = np.maximum.reduce(proportions, axis=-1, keepdims=True)
        chosen: Ints = (proportions >= heaviest * (1 - TOLERANCE)).argmax(axis=-1)
        return chosen

    def cost(self, predicted: int, classes: int) -> Sequence[float]:
        """The loss of predicting one class, for each true class."""
        return [float(true != predicted) for true in range(classes)]

    def losses(self, prediction: Any, view: "View") -> Floats:
        """The loss of each row under a leaf's prediction, before weighting."""
        schema = view.schema
        costs = self.cost(schema.class_codes[prediction], len(schema.classes))
        return np.array(costs).take(view.class_codes)

    def summarise(self, view: "View") -> Summary:
        """Reduce the rows to what a node keeps."""
        classes = view.schema.classes
        return self.from_counts(add_by_bin(view.class_codes, view.weights, len(classes)), classes)

    def from_counts(self, counts: Floats, classes: Sequence[Any]) -> Summary:
        """Summarise rows of which only the weight by class is known."""
        weights = tuple(counts.tolist())
        weight = math.fsum(weights)
        if type(self) is Majority:  # The same as below, but without NumPy's cost for each call.
            enough = max(weights) * (1 - TOLERANCE)
            code = [each >= enough for each in weights].index(True)
            loss = math.fsum(weights[:code] + weights[code + 1 :])
        else:
            code = int(self.decide(counts / (weight or 1)))
            loss = math.fsum(map(float.__mul__, weights, self.cost(code, len(weights))))
        return Summary(classes[code], weight, loss, weights)

    def statistics(self, view: "View") -> Floats:
        """Give each row its weight, in the place of its class."""
        classes = np.arange(len(view.schema.classes))[:, None]
        by_class: Floats = (view.class_codes == classes) * view.weights
        return by_class.T

    def weight(self, sums: Floats) -> Floats:
        """Read the weight from sums of statistics."""
        return add_last(sums)

    def shares(self, known: Floats) -> Floats:
        """Divide an unknown row among branches, given the known weight in each."""
        return _in_proportion(known)


def _in_proportion(known: Floats) -> Floats:
    total = known.sum()
    return known / total if total > 0 else np.full(len(known), 1 / len(known))


Target = Majority | Mean
