"""Harrell's concordance index."""

from __future__ import annotations

import numpy as np
from attrs import frozen

from functree.algorithms.ensembles.readings import OutOfBag
from functree.algorithms.survival.curves import last_time, mean_of_leaves
from functree.algorithms.survival.dominance import earlier_and_lower
from functree.core.common import Bools, Floats, Ints, weighted_sum
from functree.core.errors import DataError, check_choice
from functree.core.view import View, check_view
from functree.targets.survival import check_censored, curve_of
from functree.tree.metrics import better_when
from functree.tree.model import AnyModel
from functree.tree.nodes import Leaf


@better_when("higher")
def concordance(tree: AnyModel, view: View, *, out_of_bag: bool = False) -> float:
    """Of the pairs in which one row is known to outlast the other, the share predicted that way.

    Higher is better, and guessing gets 0.5. A pair counts by the product of its weights, and as
    half right if its predictions tie. Rows are ranked by the area under their curves, up to the
    last time seen in training, since many medians are infinite. It takes time n log n.

    - `tree`: a survival tree or forest.
    - `view`: rows with censored times.
    - `out_of_bag`: use for each row only the trees that were not given it. `view` must then be the
      one that the forest was grown on. A row that every tree was given is left out, with a warning.

    >>> data = ft.dataset({"x": [1, 1, 2, 2], "e": [1, 1, 1, 0]}, [2, 3, 5, 8], event="e")
    >>> ft.survival.concordance(ft.cart(data), data)
    0.833...
    """
    check_censored(view)
    check_choice("out_of_bag", out_of_bag, [True, False])
    if out_of_bag:
        tree = OutOfBag.of(tree, view)
        view = view.filter(tree.answered(view))
        check_view("What is out of bag", view)
    horizon = last_time(tree)
    areas = mean_of_leaves(tree, view, _Area(horizon))
    # Two equal areas must tie, even if they were rounded differently.
    predicted = np.round(areas / (horizon or 1), 12)
    return harrell(predicted, view.y, view.events, view.weights / view.weight)


@frozen
class _Area:
    """The area under a leaf's curve. It is a value, so that a stage can tell it is asked again."""

    horizon: float

    def __call__(self, leaf: Leaf) -> float:
        return curve_of(leaf.prediction).area(self.horizon)


def harrell(predicted: Floats, times: Floats, events: Bools, weights: Floats) -> float:
    """The index of any predictions that are higher for a longer time."""
    # A row that is censored at the time of an event has outlasted it.
    outcome = 2 * np.unique(times, return_inverse=True)[1] + ~events
    ranks = np.unique(predicted, return_inverse=True)[1]
    failed = weights * events

    def agreeing(ranks: Ints) -> float:
        """The weight of the pairs whose first to fail has the lower rank."""
        order = np.lexsort((-ranks, outcome))  # Falling ranks keep equal outcomes from counting.
        found = earlier_and_lower(ranks[order], failed[None, order])
        return weighted_sum(weights[order], found[0])

    pairs = agreeing(outcome)
    if not pairs > 0:
        raise DataError(
            "No row here is known to outlast another, so there is no concordance. It needs an "
            "event, and a row that lasts longer; in cross-validation, use fewer folds."
        )
    lead = agreeing(ranks) - agreeing(ranks.max() - ranks)
    return min(max(0.5 + lead / pairs / 2, 0.0), 1.0)
