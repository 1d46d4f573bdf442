"""Losses for boosting. A raw score is `(rows,)`, or `(rows, k)` for k outputs or k > 2 classes."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from functree.core.claims import Claim, Declaring
from functree.core.common import Floats, add_by_bin, add_last, as_floats, weighted_sum
from functree.core.errors import DataError, PartError, some
from functree.core.view import View

# It stands for a class's share, or a mean count, of 0, so that the raw score is finite.
_RAREST = 1e-15


class NoLosses(PartError):
    """A loss was asked for its `losses`, and has only derivatives."""


class Loss(Declaring):
    """The base of all losses. Give `losses` and `gradients`, and `hessians` unless they are all 1.

    Each gets the raw scores and the view, and answers for each row, before weighting. Where the
    gradients say little about how far to go, as for the absolute error, give `leaf_value` too.

    >>> class Poisson(ft.ensemble.Loss):
    ...     def losses(self, raw, view):
    ...         return np.exp(raw) - view.y * raw
    ...     def gradients(self, raw, view):
    ...         return np.exp(raw) - view.y
    ...     def hessians(self, raw, view):
    ...         return np.exp(raw)
    ...     def answer(self, raw):
    ...         return np.exp(raw)
    >>> counts = ft.dataset({"x": [1, 2, 3]}, [1.0, 2.0, 9.0])
    >>> ft.predict(ft.boost(counts, loss=Poisson(), rounds=0), counts).round(6)
    array([4., 4., 4.])
    """

    __slots__ = ()

    task: ClassVar[str] = "regression"
    """The kind of data that it is for."""

    convex: ClassVar[Any] = Claim(survives=["hessians", "leaf_value", "answer", "start"])
    """The loss is convex in the raw scores, so its gradients can show that a round lowered it."""

    def for_data(self, view: View) -> Loss:
        """The loss to use on this training data, which the model keeps. By default, this one."""
        return self

    def losses(self, raw: Floats, view: View) -> Floats:
        """`(rows,)`: each row's loss."""
        raise NoLosses(f"The loss {type(self).__name__} must define losses(raw, view).")

    def gradients(self, raw: Floats, view: View) -> Floats:
        """The first derivative of each row's loss by each of its raw scores."""
        raise PartError(f"The loss {type(self).__name__} must define gradients(raw, view).")

    def hessians(self, raw: Floats, view: View) -> Floats:
        """The second derivatives. The default of 1 gives plain gradient descent."""
        return np.ones_like(raw)

    def leaf_value(self, raw: Floats, view: View) -> float | Floats | None:
        """The best constant to add to these rows' scores. None leaves a node its Newton step."""
        return None

    def answer(self, raw: Floats) -> Floats:
        """The prediction or, for classes, the probabilities `(rows, classes)`."""
        return raw

    def start(self, view: View) -> float | Floats:
        """The best constant. By default, the `leaf_value` at 0, or else found by bisection."""
        shape = score_shape(view)
        value = leaf_step(self, np.zeros((len(view), *shape)), view)
        if value is not None:
            return value
        best = np.zeros(shape)
        passes = 20 if shape else 1  # Several scores may depend on each other.
        for _ in range(passes):
            before = best.copy()
            for at in np.ndindex(shape):
                best[at] = _level_point(self, view, best, at)
            if np.allclose(best, before, rtol=1e-9):
                break
        return best


def score_shape(view: View) -> tuple[int, ...]:
    """The shape of one row's raw scores, unless a loss's `start` has another."""
    classes = len(view.schema.classes)
    if not classes:
        return view.y.shape[1:]
    return () if classes == 2 else (classes,)


def _level_point(loss: Loss, view: View, constant: Floats, at: tuple[int, ...]) -> float:
    """The value of one raw score at which the total gradient changes its sign."""

    def slope(value: float) -> float:
        raw = np.full((len(view), *constant.shape), constant)
        raw.T[at] = value
        return weighted_sum(view.weights, derivative(loss, "gradients", raw, view).T[at])

    downhill = -np.sign(slope(0))
    if not downhill:
        return 0.0
    near = 0.0
    far = downhill
    while slope(far) * downhill < 0:
        near = far
        far = 2 * far
        if abs(far) > 1e150:
            raise PartError(
                f"The loss {type(loss).__name__} falls for ever along a constant score. Check the "
                "sign of its gradients, or give it a method start(view)."
            )
    for _ in range(60):
        middle = (near + far) / 2
        if slope(middle) * downhill < 0:
            near = middle
        else:
            far = middle
    return float(far)


def derivative(loss: Loss, name: str, raw: Floats, view: View) -> Floats:
    """Call a loss's `gradients` or `hessians`, and check what it returns."""
    return checked(loss, name, getattr(loss, name)(raw, view), raw)


def checked(loss: Loss, name: str, derivatives: Floats, raw: Floats) -> Floats:
    """Require that a loss's `gradients` or `hessians` at these scores can be used."""
    found = np.asarray(derivatives, float)
    subject = f"The {name} of the loss {type(loss).__name__}"
    if found.shape != raw.shape:
        raise PartError(f"{subject} must have the scores' shape, {raw.shape}, not {found.shape}.")
    if not np.isfinite(found).all():
        raise PartError(f"{subject} must be finite. If the scores diverge, lower the rate.")
    if name == "hessians" and found.min() < 0:
        raise PartError(f"{subject} must not be negative. Clip them, or leave them at 1.")
    return found


def leaf_step(loss: Loss, raw: Floats, view: View) -> Floats | None:
    """Call a loss's `leaf_value`, and check what it returns."""
    value = loss.leaf_value(raw, view)
    if value is None:
        return None
    step = np.asarray(value)
    if step.dtype.kind not in "fiu" or step.shape != raw.shape[1:] or not np.isfinite(step).all():
        raise PartError(
            f"The leaf_value of the loss {type(loss).__name__} must be None, or a finite number "
            f"for each of a row's scores, shape {raw.shape[1:]}, not {some([value])}."
        )
    return step.astype(float)


@frozen
class Squared(Loss):
    """Half the squared error, (raw - y)^2 / 2, added over the outputs.

    >>> ft.ensemble.Squared().gradients(np.zeros(2), ft.dataset({"x": [1, 2]}, [1.0, 5.0]))
    array([-1., -5.])
    """

    convex: ClassVar[Any] = True

    def losses(self, raw: Floats, view: View) -> Floats:
        halves: Floats = (raw - view.y) ** 2 / 2
        return halves if halves.ndim == 1 else add_last(halves)

    def gradients(self, raw: Floats, view: View) -> Floats:
        return raw - view.y

    def start(self, view: View) -> float | Floats:
        return np.average(view.y, axis=0, weights=view.weights)


@frozen
class Logistic(Loss):
    """The log loss of two classes, where the raw score is the log odds of the second.

    >>> ft.ensemble.Logistic().answer(np.log([3.0]))
    array([[0.25, 0.75]])
    """

    task: ClassVar[str] = "classification"
    convex: ClassVar[Any] = True

    def losses(self, raw: Floats, view: View) -> Floats:
        return np.logaddexp(0, np.where(view.class_codes, -raw, raw))

    def gradients(self, raw: Floats, view: View) -> Floats:
        return _sigmoid(raw) - view.class_codes

    def hessians(self, raw: Floats, view: View) -> Floats:
        odds = np.exp(-abs(raw))
        return as_floats(odds / (1 + odds) ** 2)

    def answer(self, raw: Floats) -> Floats:
        return np.column_stack([_sigmoid(-raw), _sigmoid(raw)])

    def start(self, view: View) -> float | Floats:
        count = len(view.schema.classes)
        if count != 2:
            raise DataError(f"Logistic needs two classes, not {count}; use Softmax.")
        first, second = _log_shares(view)
        return float(second - first)


@frozen
class Softmax(Loss):
    """The log loss of any number of classes, whose probabilities go as exp(raw).

    >>> ft.ensemble.Softmax().answer(np.log([[1.0, 2.0, 5.0]]))
    array([[0.125, 0.25 , 0.625]])
    """

    task: ClassVar[str] = "classification"
    convex: ClassVar[Any] = True

    def losses(self, raw: Floats, view: View) -> Floats:
        own = raw[np.arange(len(view)), view.class_codes]
        return as_floats(np.logaddexp.reduce(raw, axis=1) - own)

    def gradients(self, raw: Floats, view: View) -> Floats:
        is_own: Floats = view.class_codes[:, None] == np.arange(raw.shape[1])
        return self.answer(raw) - is_own

    def hessians(self, raw: Floats, view: View) -> Floats:
        p = self.answer(raw)
        return p * (1 - p)

    def answer(self, raw: Floats) -> Floats:
        powers = np.exp(raw - raw.max(axis=1, keepdims=True))
        return as_floats(powers / powers.sum(axis=1, keepdims=True))

    def start(self, view: View) -> float | Floats:
        return _log_shares(view)


@frozen
class Poisson(Loss):
    """The loss for counts, exp(raw) - y x raw, where the raw score is the log of the mean.

    >>> counts = ft.dataset({"x": [1, 1, 2, 2]}, [0.0, 2.0, 30.0, 50.0])
    >>> model = ft.boost(counts, loss=ft.ensemble.Poisson(), compiled=False)
    >>> ft.predict(model, {"x": [1, 2]}).round(1)
    array([ 1., 40.])
    """

    convex: ClassVar[Any] = True

    def losses(self, raw: Floats, view: View) -> Floats:
        losses = as_floats(np.exp(raw) - view.y * raw)
        return losses if losses.ndim == 1 else add_last(losses)

    def gradients(self, raw: Floats, view: View) -> Floats:
        return as_floats(np.exp(raw) - view.y)

    def hessians(self, raw: Floats, view: View) -> Floats:
        return as_floats(np.exp(raw))

    def answer(self, raw: Floats) -> Floats:
        return as_floats(np.exp(raw))

    def start(self, view: View) -> float | Floats:
        if view.y.min() < 0:
            raise DataError(f"The Poisson loss is for counts, but the target has {view.y.min():g}.")
        mean = np.average(view.y, axis=0, weights=view.weights)
        return as_floats(np.log(np.where(mean > 0, mean, _RAREST)))


def _sigmoid(raw: Floats) -> Floats:
    return as_floats(1 / (1 + np.exp(-raw.clip(min=-700))))


def _log_shares(view: View) -> Floats:
    weights = add_by_bin(view.class_codes, view.weights, len(view.schema.classes))
    return as_floats(np.log((weights / view.weight).clip(min=_RAREST)))


def default_loss(view: View) -> Loss:
    """Squared error for numbers, and the log loss for classes."""
    if view.schema.classes:
        return Logistic() if len(view.schema.classes) == 2 else Softmax()
    if view.schema.task != "regression":
        raise DataError(f"boost has no built-in loss for {view.schema.task} data; pass loss=.")
    return Squared()
