"""Losses for boosting. A raw score is `(rows,)`, or `(rows, k)` for k outputs or k > 2 classes."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from functree.core.claims import Claim, Declaring, inherits
from functree.core.common import Floats, Ints, add_by_bin, add_last, as_floats, weighted_sum
from functree.core.errors import DataError, PartError, number, some
from functree.core.view import View

# These stand for a class's share of 0 and a mean of 0, so that the raw score is finite.
_RAREST = 1e-15
_LEAST_MEAN = 1e-30

# A sum of gradients that is this small a share of their sizes is 0 but for rounding.
_LEVEL = 1e-13

# The gradients, and the hessians or one number for them all.
Derivatives = tuple[Floats, Floats | float]


class NoLosses(PartError):
    """A loss was asked for its `losses`, and has only derivatives."""


class Loss(Declaring):
    """The base of all losses. Give `losses` and `gradients`, and `hessians` unless they are all 1.

    Each gets the raw scores and the view, and answers for each row, before weighting. Where the
    gradients say little about how far to go, as for the absolute error, give `leaf_value` too.
    For speed, you may give `derivatives` and `leaf_values` in place of those three.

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

    convex: ClassVar[Any] = Claim()
    """The loss is convex in the raw scores, so its gradients can show that a round lowered it."""

    def for_data(self, view: View) -> Loss:
        """The loss to use on this training data, which the model keeps. By default, this one."""
        return self

    def for_round(self, raw: Floats, view: View) -> Loss:
        """The loss that one round lowers, from these training scores. By default, this one."""
        return self

    def losses(self, raw: Floats, view: View) -> Floats:
        """`(rows,)`: each row's loss."""
        raise NoLosses(f"The loss {type(self).__name__} must define losses(raw, view).")

    def gradients(self, raw: Floats, view: View) -> Floats:
        """The first derivative of each row's loss by each of its raw scores."""
        both = self.derivatives(raw, view)
        if both is None:
            raise PartError(f"The loss {type(self).__name__} must define gradients(raw, view).")
        return both[0]

    def hessians(self, raw: Floats, view: View) -> Floats:
        """The second derivatives. The default of 1 gives plain gradient descent."""
        both = self.derivatives(raw, view)
        hessians = 1.0 if both is None else both[1]
        return np.full(np.shape(raw), hessians) if isinstance(hessians, float | int) else hessians

    def derivatives(self, raw: Floats, view: View) -> Derivatives | None:
        """`(gradients, hessians)` from one computation. The hessians may be a single number.

        `gradients` and `hessians` read this, unless a class defines them.
        """
        return None

    def leaf_value(self, raw: Floats, view: View) -> float | Floats | None:
        """The best constant to add to these rows' scores. None leaves a leaf its Newton step."""
        values = self.leaf_values(raw, view, np.zeros(len(view), np.intp))
        return None if values is None else values[0]

    def leaf_values(self, raw: Floats, view: View, leaves: Ints) -> Floats | None:
        """The `leaf_value` of all leaves at once. `leaves` numbers each row's, from 0 with no gap.

        `leaf_value` reads this, unless a class defines it.
        """
        return None

    def answer(self, raw: Floats) -> Floats:
        """The prediction or, for classes, the probabilities `(rows, classes)`."""
        return raw

    def start(self, view: View) -> float | Floats:
        """The best constant. By default, the `leaf_value` at 0, or else found by bisection."""
        return best_constant(self, view, np.zeros(len(view)), np.zeros(score_shape(view)))


def score_shape(view: View) -> tuple[int, ...]:
    """The shape of one row's raw scores, unless a loss's `start` has another."""
    classes = len(view.schema.classes)
    if not classes:
        return view.y.shape[1:]
    return () if classes == 2 else (classes,)


def best_constant(loss: Loss, view: View, offsets: Floats, guess: Floats) -> Floats:
    """The constant to add to each row's offset that gives the least loss, sought from a guess."""
    raw = np.add.outer(offsets, guess)
    value = leaf_step(loss, raw, view)
    if value is not None:
        return guess + value
    best = np.array(guess, float)
    passes = 20 if best.shape else 1  # Several scores may depend on each other.
    for _ in range(passes):
        before = best.copy()
        for at in np.ndindex(best.shape):
            best[at] += _level_point(loss, view, np.add.outer(offsets, best), at)
        if np.allclose(best, before, rtol=1e-9):
            break
    return best


def _level_point(loss: Loss, view: View, raw: Floats, at: tuple[int, ...]) -> float:
    """What to add to one raw score of every row, for the total gradient to change its sign."""

    def slope(step: float) -> float:
        moved = raw.copy()
        moved.T[at] += step
        gradients = derivative(loss, "gradients", moved, view).T[at]
        total = weighted_sum(view.weights, gradients)
        # Under a loss that no constant changes, such as Cox's, the sign would be that of noise.
        return total if abs(total) > _LEVEL * weighted_sum(view.weights, abs(gradients)) else 0.0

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


def derivatives_of(loss: Loss, raw: Floats, view: View) -> Derivatives:
    """A loss's gradients and hessians, unchecked, with as little work as its methods allow."""
    is_joint = inherits(loss, Loss, "gradients", "hessians")
    both = loss.derivatives(raw, view) if is_joint else None
    if both is None:
        is_constant = inherits(loss, Loss, "hessians", "derivatives")
        return loss.gradients(raw, view), 1.0 if is_constant else loss.hessians(raw, view)
    if not isinstance(both, tuple) or len(both) != 2:
        name = type(loss).__name__
        raise PartError(f"The derivatives of the loss {name} must be a pair (gradients, hessians).")
    return both


def derivative(loss: Loss, name: str, raw: Floats, view: View) -> Floats:
    """Call a loss's `gradients` or `hessians`, and check what it returns."""
    return checked(loss, name, getattr(loss, name)(raw, view), raw)


def checked(loss: Loss, name: str, derivatives: Floats | float, raw: Floats) -> Floats:
    """Require that a loss's `gradients` or `hessians` at these scores can be used."""
    found = np.asarray(derivatives, float)
    subject = f"The {name} of the loss {type(loss).__name__}"
    if found.shape != raw.shape and (found.ndim or name == "gradients"):
        raise PartError(f"{subject} must have the scores' shape, {raw.shape}, not {found.shape}.")
    if not np.isfinite(found).all():
        raise PartError(f"{subject} must be finite. If the scores diverge, lower the rate.")
    if name == "hessians" and found.min() < 0:
        raise PartError(f"{subject} must not be negative. Clip them, or leave them at 1.")
    return found


def has_anothers_losses(loss: Loss, raw: Floats, view: View) -> bool:
    """Whether a loss inherits `losses` from a class whose gradients it has changed."""
    maker = next(base for base in type(loss).__mro__ if "losses" in vars(base))
    methods = vars(maker)
    if maker is type(loss):
        return False
    if "gradients" in methods:
        inherited = methods["gradients"].__get__(loss)(raw, view)
    elif "derivatives" in methods:
        inherited = methods["derivatives"].__get__(loss)(raw, view)[0]
    else:
        return False
    return not np.array_equal(inherited, loss.gradients(raw, view))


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
        return _over_outputs((raw - view.y) ** 2 / 2)

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        return raw - view.y, 1.0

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
        against = raw * (1 - 2 * view.class_codes)  # The log odds of the other class.
        return as_floats(np.maximum(against, 0) + np.log1p(np.exp(-abs(raw))))

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        odds = _odds_against(raw)
        p = np.reciprocal(1 + odds)
        odds *= p  # This is now 1 - p, with all its digits.
        hessians = np.multiply(odds, p, out=odds)
        return np.subtract(p, view.class_codes, out=p), hessians

    def answer(self, raw: Floats) -> Floats:
        odds = _odds_against(raw)
        total = 1 + odds
        return np.column_stack([odds / total, 1 / total])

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
        by_class = _below_highest(raw)
        own = by_class[view.class_codes, np.arange(len(view))]
        return as_floats(np.log(np.exp(by_class).sum(axis=0)) - own)

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        p = self.answer(raw)
        is_own = np.arange(raw.shape[1])[:, None] == view.class_codes
        hessians = 1 - p
        hessians *= p
        return p - is_own.T, hessians

    def answer(self, raw: Floats) -> Floats:
        powers = _below_highest(raw)
        np.exp(powers, out=powers)
        powers /= powers.sum(axis=0)
        return as_floats(powers.T)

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
        return _over_outputs(np.exp(raw) - view.y * raw)

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        mean = np.exp(raw)
        return mean - view.y, mean

    def answer(self, raw: Floats) -> Floats:
        return as_floats(np.exp(raw))

    def start(self, view: View) -> float | Floats:
        if view.y.min() < 0:
            raise DataError(f"The Poisson loss is for counts, but the target has {view.y.min():g}.")
        return _log_mean(view)


@frozen
class Tweedie(Loss):
    """The loss for amounts whose variance goes as mean^power. The raw score is the log of the mean.

    With p for the power, it is mean^(2 - p) / (2 - p) - y x mean^(1 - p) / (1 - p).

    - `power`: from 1 to 2. Between them, it suits amounts that are often exactly 0, such as
      insurance claims. 1 is the Poisson loss, and 2 the gamma loss, y / mean + log(mean).

    >>> claims = ft.dataset({"x": [1, 1, 2, 2]}, [0.0, 20.0, 0.0, 800.0])
    >>> model = ft.boost(claims, loss=ft.ensemble.Tweedie(), compiled=False)
    >>> ft.predict(model, {"x": [1, 2]}).round()
    array([ 10., 400.])
    """

    convex: ClassVar[Any] = True
    power: float = field(default=1.5, validator=number(1, 2))

    def losses(self, raw: Floats, view: View) -> Floats:
        rising = _integral_of_exp(2 - self.power, raw)
        falling = _integral_of_exp(1 - self.power, raw)
        return _over_outputs(rising - view.y * falling)

    def derivatives(self, raw: Floats, view: View) -> Derivatives:
        rising = np.exp((2 - self.power) * raw)
        falling = view.y * np.exp((1 - self.power) * raw)
        return rising - falling, (2 - self.power) * rising + (self.power - 1) * falling

    def answer(self, raw: Floats) -> Floats:
        return as_floats(np.exp(raw))

    def start(self, view: View) -> float | Floats:
        least = view.y.min()
        if least < 0:
            raise DataError(f"The Tweedie loss is for amounts, but the target has {least:g}.")
        if least == 0 and self.power == 2:
            raise DataError("The gamma loss allows no 0 in the target. Use a power below 2.")
        return _log_mean(view)


def _over_outputs(losses: Floats) -> Floats:
    return losses if losses.ndim == 1 else add_last(losses)


def _odds_against(raw: Floats) -> Floats:
    """exp(-raw), kept finite."""
    odds = np.negative(raw, dtype=float)
    np.minimum(odds, 700, out=odds)
    return as_floats(np.exp(odds, out=odds))


def _below_highest(raw: Floats) -> Floats:
    """`(classes, rows)`: each score less its row's highest. NumPy is slow along a short axis."""
    by_class = np.array(raw.T, float, order="C")
    by_class -= by_class.max(axis=0)
    return by_class


def _integral_of_exp(factor: float, raw: Floats) -> Floats:
    """A function whose derivative by raw is exp(factor x raw)."""
    return as_floats(np.exp(factor * raw) / factor) if factor else raw


def _log_mean(view: View) -> Floats:
    mean = np.average(view.y, axis=0, weights=view.weights)
    return as_floats(np.log(np.where(mean > 0, mean, _LEAST_MEAN)))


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
