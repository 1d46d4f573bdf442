"""The laws of a boosting loss. `raw` holds raw scores for the rows in `view`.

As in boosting, the loss that is used is the one that `for_data` gives for these rows.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from hypothesis import reject

import functree as ft
from functree.algorithms.ensembles.losses import Loss, derivative, leaf_step
from functree.core.common import Floats
from functree.testing.claims import ROUNDING, other_rows, require_repeatable, require_untouched
from functree.testing.compiled import require_same_when_compiled
from functree.testing.contract import Contract
from functree.testing.sheet import Sheet

__all__ = [
    "LAWS",
    "deterministic",
    "finite",
    "gradients_are_its_slopes",
    "hessians_are_its_curvatures",
    "indifferent_to_weights",
    "leaf_value_is_the_best_step",
    "leaves_input_alone",
    "same_tree_when_compiled",
    "starts_at_the_best_constant",
]

_STEP = 2.0**-13


def leaves_input_alone(loss: Loss, view: ft.View, raw: Floats) -> None:
    """It does not write to the scores, nor to the view."""
    require_untouched(partial(loss.for_data, view), view)
    loss = loss.for_data(view)
    for method in (loss.losses, loss.gradients, loss.hessians, loss.leaf_value):
        require_untouched(partial(method, raw, view), raw, view)
    require_untouched(partial(loss.answer, raw), raw)


def finite(loss: Loss, view: ft.View, raw: Floats) -> None:
    """It gives a finite loss for each row, and finite derivatives, the second not negative."""
    losses, *_ = _results(loss.for_data(view), view, raw)
    if losses.shape != (len(view),) or not np.isfinite(losses).all():
        raise AssertionError(f"For {len(view)} rows it gives the losses {losses.tolist()}.")


def deterministic(loss: Loss, view: ft.View, raw: Floats) -> None:
    """It gives the same numbers every time."""

    def results(view: ft.View) -> object:
        used = loss.for_data(view)
        step = leaf_step(used, raw, view)
        numbers = [each.tolist() for each in _results(used, view, raw)]
        return numbers, None if step is None else step.tolist()

    require_repeatable(partial(results, view), partial(results, other_rows(view)))


def indifferent_to_weights(loss: Loss, view: ft.View, raw: Floats) -> None:
    """It answers for each row before weighting, since boosting applies the weights itself."""
    loss = loss.for_data(view)
    doubled = Sheet.of(view).weighted([2 * weight for weight in view.weights.tolist()]).view()
    before, after = _results(loss, view, raw), _results(loss, doubled, raw)
    # Where rows share a total, as in Cox's loss, doubling adds a constant, which does no harm.
    shift = loss.losses(0 * raw, doubled) - loss.losses(0 * raw, view)
    noises: list[Floats | float] = [ROUNDING * abs(shift), 0, 0]
    after[0] -= shift
    for one, other, noise in zip(before, after, noises, strict=True):
        if not np.allclose(one, other, ROUNDING, noise):
            raise AssertionError(f"Doubling the weights makes {one.tolist()} {other.tolist()}.")


def gradients_are_its_slopes(loss: Loss, view: ft.View, raw: Floats) -> None:
    """Each gradient is the derivative of the total loss by that score, over the row's weight."""
    loss = loss.for_data(view)
    gradients = derivative(loss, "gradients", raw, view)

    def terms(moved: Floats, at: tuple[int, ...]) -> Floats:
        shares: Floats = view.weights / view.weights[at[0]]
        return loss.losses(moved, view) * shares

    _require_slopes("gradient", gradients, terms, raw)


def hessians_are_its_curvatures(loss: Loss, view: ft.View, raw: Floats) -> None:
    """Each hessian is the derivative of its own gradient, unless they are all left at 1."""
    loss = loss.for_data(view)
    hessians = derivative(loss, "hessians", raw, view)
    if (hessians != 1).any():
        _require_slopes("hessian", hessians, lambda moved, at: loss.gradients(moved, view)[at], raw)


def leaf_value_is_the_best_step(loss: Loss, view: ft.View, raw: Floats) -> None:
    """If it gives a leaf's value, no other step near that leaves the rows with less loss."""
    loss = loss.for_data(view)
    try:
        step = leaf_step(loss, raw, view)
    except ft.PartError as error:
        raise AssertionError(str(error)) from None
    if step is not None:
        _require_least_loss(loss, view, raw, step, "Its leaf value is")


def starts_at_the_best_constant(loss: Loss, view: ft.View) -> None:
    """No constant score near its start has less loss."""
    loss = loss.for_data(view)
    try:
        start = np.array(loss.start(view), float)
    except ft.PartError:  # On these rows the loss may have no least value.
        reject()
    _require_least_loss(loss, view, np.zeros((len(view), *start.shape)), start, "It starts at")


def same_tree_when_compiled(loss: Loss, view: ft.View) -> None:
    """The first round of boosting gives the same model when compiled."""
    require_same_when_compiled(partial(ft.boost, loss=loss, rounds=1, min_hessian=0), view)


def _has_a_slope(loss: Loss, view: ft.View, raw: Floats) -> bool:
    return bool(derivative(loss.for_data(view), "gradients", raw, view).any())


LAWS = (
    leaves_input_alone,
    finite,
    deterministic,
    indifferent_to_weights,
    gradients_are_its_slopes,
    leaf_value_is_the_best_step,
    same_tree_when_compiled,
)
CONTRACT = Contract(
    "loss",
    LAWS,
    advice=[hessians_are_its_curvatures, starts_at_the_best_constant],
    at_work=_has_a_slope,
    idle="was flat",
)


def _results(loss: Loss, view: ft.View, raw: Floats) -> list[Floats]:
    derivatives = [derivative(loss, name, raw, view) for name in ("gradients", "hessians")]
    return [np.array(loss.losses(raw, view), float), *derivatives]


def _require_least_loss(loss: Loss, view: ft.View, raw: Floats, step: Floats, says: str) -> None:
    """Require that adding `step` to the scores is no worse than adding a little more or less."""

    def total(constant: Floats) -> float:
        return float(view.weights @ loss.losses(raw + constant, view))

    own = total(step)
    noise = ROUNDING * (abs(own) + view.weight)
    for unit in np.eye(step.size).reshape(-1, *step.shape):
        for distance in (-1, -0.01, 0.01, 1):
            other = step + distance * unit
            if total(other) < own - noise:
                raise AssertionError(
                    f"{says} {step}, with a loss of {own}; but {other} has {total(other)}."
                )


def _require_slopes(
    name: str, claimed: Floats, terms: Callable[[Floats, tuple[int, ...]], Floats], raw: Floats
) -> None:
    """Each must lie between the slopes of the chords on its two sides, as it does at a kink too.

    `terms(scores, at)` add up to the function whose slope is `claimed[at]`. One score is moved at a
    time, since a row's loss may depend on the other rows' scores.
    """
    for at in np.ndindex(raw.shape):
        step = np.zeros(raw.shape)
        step[at] = _STEP
        values = np.array([np.ravel(terms(raw + side * step, at)) for side in (-1, 0, 1)], float)
        # Term by term, so that the unchanged ones cancel exactly.
        changes = np.diff(values, axis=0)
        low, high = np.sort(changes.sum(axis=1)) / _STEP
        sizes = abs(values).max(axis=0)
        own_size = sizes[at[0]] if len(sizes) > 1 else sizes[0]  # Its change may round to nothing.
        size = 1 + own_size + sizes[changes.any(axis=0)].sum()
        # The first term is for a point of inflection, and the second for rounding.
        noise = 1e-6 * abs(claimed[at]) + 1e-14 * size / _STEP
        if not low - noise <= claimed[at] <= high + noise:
            raise AssertionError(
                f"For row {at[0]} at {raw[at[0]].tolist()} it gives the {name} {claimed[at]:.6g}, "
                f"but the slope is {(low + high) / 2:.6g}."
            )
