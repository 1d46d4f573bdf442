"""Predicted survival curves."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.algorithms.ensembles.readings import OutOfBag
from functree.algorithms.survival.stages import SurvivalStage
from functree.core.common import Floats, lazy
from functree.core.errors import check_choice
from functree.targets.survival import Curve, KaplanMeier, as_times, curve_of
from functree.tree.model import AnyModel, weighted_trees
from functree.tree.nodes import Leaf
from functree.tree.predict import apply


def curves(tree: AnyModel, rows: Any, times: ArrayLike, *, out_of_bag: bool = False) -> Floats:
    """Each row's chance of lasting beyond each time: `(rows, times)`, or `(rows,)` for one time.

    A row that reaches several leaves, as in a forest, gets the mean of their curves.

    - `tree`: a survival tree or forest.
    - `rows`: any table, or a view.
    - `times`: one time, or a list of them.
    - `out_of_bag`: use for each row only the trees that were not given it. `rows` must then be the
      view that the forest was grown on. A row that every tree was given gets NaN, with a warning.

    >>> data = ft.dataset({"x": [1, 1, 2, 2], "e": [1, 1, 1, 0]}, [2, 3, 5, 8], event="e")
    >>> ft.survival.curves(ft.cart(data), {"x": [1, 2, None]}, [2, 6])
    array([[0.5 , 0.  ],
           [1.  , 0.5 ],
           [0.75, 0.25]])
    """
    check_choice("out_of_bag", out_of_bag, [True, False])
    moments = as_times(times)
    heights = _Heights(tuple(moments.ravel().tolist()), moments.shape)
    if out_of_bag:
        tree = OutOfBag.of(tree, rows)
        tree.answered(rows)  # Warns of the rows that get NaN.
    return mean_of_leaves(tree, rows, heights)


@frozen(slots=False)
class _Heights:
    """A leaf's curve at some times. It is a value, so that a stage can tell it is asked again."""

    times: tuple[float, ...]
    shape: tuple[int, ...]

    @lazy
    def _array(self) -> Floats:
        return np.reshape(self.times, self.shape)

    def __call__(self, leaf: Leaf) -> Floats:
        return curve_of(leaf.prediction).at(self._array)


def mean_of_leaves(model: AnyModel, rows: Any, f: Callable[[Leaf], ArrayLike]) -> Floats:
    """`apply`, also for a forest that answers out of bag, or knows its earlier trees' sum."""
    if isinstance(model, OutOfBag | SurvivalStage):
        return model.mean_of_leaves(rows, f)
    return apply(model, rows, f)


def last_time(model: AnyModel) -> float:
    """The last time that was seen in training."""
    if isinstance(model, SurvivalStage) and model.is_whole:
        return model.last_time
    whole = model.forest if isinstance(model, OutOfBag) else model
    return max(curve_of(each.prediction).end for each, _ in weighted_trees(whole))


def overall_curve(tree: AnyModel) -> Curve:
    """The mean of the roots' curves, which has a step wherever a leaf's curve has one."""
    trees, weights = zip(*weighted_trees(tree), strict=True)
    return curve_of(KaplanMeier().blend([each.prediction for each in trees], weights))
