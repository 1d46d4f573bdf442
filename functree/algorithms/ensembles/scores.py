"""The raw scores of some rows, and how their loss changes from round to round."""

from __future__ import annotations

import math

import numpy as np
from attrs import frozen

from functree.algorithms.ensembles.losses import Loss
from functree.core.common import TOLERANCE, Floats, Ints, lazy, read_only, weighted_sum
from functree.core.errors import PartError
from functree.core.view import View
from functree.tree.nodes import Tree
from functree.tree.predict import predict


@frozen(slots=False, eq=False)
class Scores:
    """The raw scores of a view's rows. Their losses and gradients are found once, if needed."""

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
    def gradients(self) -> Floats:
        """Each row's gradients, unchecked."""
        return self.loss.gradients(self.raw, self.view)

    def after(self, tree: Tree, rate: float) -> Scores:
        """The scores after one more round."""
        steps = predict(tree, self.view).reshape(self.raw.shape)
        return Scores(self.loss, self.view, read_only(self.raw + rate * steps))

    def are_no_worse_than(self, old: Scores, places: Ints | slice) -> bool:
        """Whether the total loss of the rows at these places has not risen."""
        weights = self.view.weights[places]
        if self.loss.convex:
            # If a convex loss is still falling at the end of a step, it fell all the way. This
            # is nearly free, since the next round needs the gradients anyway.
            slopes = (self.raw - old.raw)[places] * self.gradients[places]
            if np.einsum("i,i...->...", weights, slopes).sum() <= 0:
                return True
        before = weighted_sum(weights, old.losses[places])
        after = weighted_sum(weights, self.losses[places])
        return after <= before + TOLERANCE * abs(before) or not math.isfinite(before)
