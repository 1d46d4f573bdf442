"""Predicted survival curves."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from functree.algorithms.survival.targets import Curve, KaplanMeier, as_times, curve_of
from functree.core.common import Floats
from functree.tree.model import AnyModel, weighted_trees
from functree.tree.predict import apply


def curves(tree: AnyModel, rows: Any, times: ArrayLike) -> Floats:
    """Each row's chance of lasting beyond each time: `(rows, times)`, or `(rows,)` for one time.

    A row that reaches several leaves, as in a forest, gets the mean of their curves.

    >>> data = ft.dataset({"x": [1, 1, 2, 2], "e": [1, 1, 1, 0]}, [2, 3, 5, 8], event="e")
    >>> ft.survival.curves(ft.cart(data), {"x": [1, 2, None]}, [2, 6])
    array([[0.5 , 0.  ],
           [1.  , 0.5 ],
           [0.75, 0.25]])
    """
    moments = as_times(times)
    return apply(tree, rows, lambda leaf: curve_of(leaf.prediction).at(moments))


def overall_curve(tree: AnyModel) -> Curve:
    """The mean of the roots' curves, which has a step wherever a leaf's curve has one."""
    trees, weights = zip(*weighted_trees(tree), strict=True)
    return curve_of(KaplanMeier().blend([each.prediction for each in trees], weights))
