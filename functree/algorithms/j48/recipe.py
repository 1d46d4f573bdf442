"""Weka's J48."""

from __future__ import annotations

from functree.algorithms.classic import check_classes, check_learned
from functree.algorithms.j48.choice import first_best_ratio, many_valued, snap_to_data
from functree.algorithms.j48.scoring import information_gain, mdl_corrected, thresholds
from functree.algorithms.j48.stops import collapse, min_gap, min_objects, side_minimum
from functree.algorithms.j48.tolerance import EPSILON, FirstBestClass
from functree.core.errors import check_choice, check_number
from functree.core.view import View
from functree.growth.grow import grow
from functree.parts.pruners.subtree_raising import error_based
from functree.parts.splitters.combine import concat
from functree.parts.splitters.levels.splitters import multiway
from functree.parts.stop_rules.rules import Stop, any_of
from functree.tree.nodes import Tree


def j48(
    view: View,
    *,
    confidence: float = 0.25,
    min_leaf: float = 2,
    prune: bool = True,
    raising: bool = True,
    stop: Stop | None = None,
    max_splits: int | None = None,
) -> Tree:
    """C4.5 release 8 as Weka 3.6.14 has it, node for node. Each refinement is a part in `ft.weka`.

    Like Weka, it has absolute tolerances, counts rows in places, and can depend on their order.

    - `view`: the rows to learn from.
    - `confidence`: Weka's -C. A lower one prunes more.
    - `min_leaf`: Weka's -M, the least weight for two of a test's branches.
    - `prune`, `raising`: whether to prune, and whether that includes subtree raising.
    - `stop`: a stop rule of your own, besides Weka's.
    - `max_splits`: growth gives up after so many splits, as fractions of rows can multiply.

    >>> ft.j48(ft.datasets.weather()).children[0].predicate
    TolerantThreshold(feature='humidity', value=75.0)
    """
    check_classes("j48", view)
    check_number("min_leaf", min_leaf)
    check_choice("prune", prune, [True, False])
    pruner = error_based(view, confidence=confidence, raising=raising, tolerance=EPSILON)
    select = first_best_ratio(many_valued(view), count_idle=bool(min_leaf < EPSILON))
    tree = grow(
        view,
        splitter=concat(mdl_corrected(thresholds), multiway),
        criterion=information_gain(),
        select=snap_to_data(select, view),
        stop=any_of(min_objects(min_leaf), side_minimum(min_leaf), min_gap(), stop),
        target=FirstBestClass(),
        max_splits=max_splits,
    )
    tree = collapse(tree)
    tree = pruner(tree) if prune else tree
    check_learned("j48", view, tree, min_leaf)
    return tree
