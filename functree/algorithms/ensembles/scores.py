"""The raw scores of some rows, and how their loss changes from round to round."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from attrs import frozen

from functree.algorithms.ensembles.losses import Derivatives, Loss, derivatives_of
from functree.core.common import TOLERANCE, Floats, Ints, as_floats, lazy, read_only, weighted_sum
from functree.core.errors import PartError
from functree.core.view import View
from functree.tree.arrays import TreeArrays
from functree.tree.by_node import with_predictions
from functree.tree.nodes import Tree, nodes

# By then the factor is 0 in float64.
_MOST_HALVINGS = 1100

# After so many halvings in a row that leave the rise as it was, a loss is taken to jump.
_MOST_IDLE_HALVINGS = 5


@frozen(slots=False, eq=False)
class Scores:
    """The raw scores of a view's rows. Their losses and derivatives are found once, on use."""

    loss: Loss
    view: View
    raw: Floats

    @lazy
    def losses(self) -> Floats:
        """Each row's loss."""
        found = np.asarray(self.loss.losses(self.raw, self.view), float)
        if found.shape != (len(self.view),):
            raise PartError(f"The loss {type(self.loss).__name__} must give a number for each row.")
        return found

    @lazy
    def derivatives(self) -> Derivatives:
        """Each row's gradients and hessians, unchecked."""
        return derivatives_of(self.loss, self.raw, self.view)

    def for_round(self) -> Scores:
        """The same scores, under the loss that the next round is to lower."""
        loss = self.loss.for_round(self.raw, self.view)
        if not isinstance(loss, Loss):
            raise PartError(f"for_round of the loss {type(self.loss).__name__} must give a loss.")
        return self if loss is self.loss else Scores(loss, self.view, self.raw)

    def after(self, steps: Floats) -> Scores:
        """The scores after one more round."""
        return Scores(self.loss, self.view, read_only(self.raw + steps))

    def downhill(self, steps: Floats, places: Ints | slice, noise: float) -> tuple[float, Scores]:
        """Halve the steps until they do not raise the loss of the rows at these places.

        It gives the share of them that is left, and the new scores. A rise of less than `noise`
        may be rounding, and so is never taken for a jump.
        """
        last_rise = math.inf
        idle = 0
        for halvings in range(_MOST_HALVINGS):
            with np.errstate(all="ignore"):  # A step that is far too long may overflow.
                new = self.after(steps * 0.5**halvings if halvings else steps)
                if new.are_no_worse_than(self, places):
                    return 0.5**halvings, new
                rise = new.total(places) - self.total(places)
                by_gradients = self._sum(abs((new.raw - self.raw) * self.derivatives[0]), places)
            # Halving a step that is too long takes at least half off a convex loss's rise. Under a
            # bounded loss the rise may stay, but the gradients then account for it.
            stays = math.isfinite(rise) and rise > max(0.75 * last_rise, by_gradients, noise)
            idle = idle + 1 if stays else 0
            last_rise = rise
            if idle == _MOST_IDLE_HALVINGS:
                raise PartError(
                    f"However short its step, a round raises the loss {type(self.loss).__name__}, "
                    "so its losses jump, as when they depend on the ranks of the scores. To fit "
                    "without the guard that halves such rounds, remove `losses` from the class, "
                    "and stop early by metric=."
                )
        raise PartError(
            f"However short its step, a round raises the loss {type(self.loss).__name__}. Either "
            "a leaf's value is not finite, which a larger l2 mends, or the losses are random."
        )

    def are_no_worse_than(self, old: Scores, places: Ints | slice) -> bool:
        """Whether the total loss of the rows at these places has not risen."""
        # If a convex loss is still falling at the end of a step, it fell all the way. This is
        # nearly free, since the next round needs the gradients anyway.
        if self.loss.convex and self._slope_from(old, places) <= 0:
            return True
        before = old.total(places)
        return self.total(places) <= before + TOLERANCE * abs(before) or not math.isfinite(before)

    def _slope_from(self, old: Scores, places: Ints | slice) -> float:
        gradients = self.derivatives[0]
        steps = self.raw - old.raw
        steps *= gradients
        return self._sum(steps, places)

    def total(self, places: Ints | slice) -> float:
        """The total loss of the rows at these places."""
        return weighted_sum(self.view.weights[places], self.losses[places])

    def _sum(self, by_score: Floats, places: Ints | slice) -> float:
        return float(np.einsum("i,i...->...", self.view.weights[places], by_score[places]).sum())


def scaled(tree: Tree, share: float) -> Tree:
    """The tree that predicts this share of what the given one does."""
    numbers = TreeArrays.of(tree).numbers
    if numbers is not None:
        return with_predictions(tree, numbers * share)
    return with_predictions(tree, [Scaled(node.prediction, share) for node in nodes(tree)])


@frozen
class Scaled:
    """A share of what a leaf's model predicts."""

    model: Callable[[View], Floats] | float
    share: float

    def __call__(self, view: View) -> Floats:
        said = self.model(view) if callable(self.model) else np.full(len(view), self.model)
        return as_floats(said) * self.share
