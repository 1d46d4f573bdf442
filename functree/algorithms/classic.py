"""ID3, C4.5 and CART."""

from __future__ import annotations

from functree import stop as rules
from functree.core.errors import ArgumentError, DataError, check_choice, check_number
from functree.core.protocols import Target
from functree.core.view import View, check_view
from functree.growth.grow import grow
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import Impurity, entropy
from functree.parts.routing.by_weight import Routing
from functree.parts.selectors import best_ratio
from functree.parts.splitters.axis.thresholds import thresholds
from functree.parts.splitters.combine import binary, concat
from functree.parts.splitters.levels.splitters import multiway
from functree.parts.stop_rules.rules import Stop
from functree.prune import error_based
from functree.tree.nodes import Tree


def id3(
    view: View,
    *,
    max_depth: int | None = None,
    min_leaf: float = 0,
    stop: Stop | None = None,
    max_splits: int | None = None,
) -> Tree:
    """Quinlan's ID3 (1986): information gain, one branch a level, and no split without a gain.

    As in the textbooks, numbers are cut at midpoints and unknown rows go down in fractions. Nothing
    limits the fractions, so with many gaps growth can pass `max_splits`; see `grow`.

    >>> print(ft.id3(ft.datasets.weather()))
    all rows (weight 14, errors 5)
    |  outlook = sunny (weight 5, errors 2)
    |  |  humidity <= 77.5 -> yes (weight 2, errors 0)
    |  |  humidity > 77.5 -> no (weight 3, errors 0)
    |  outlook = overcast -> yes (weight 4, errors 0)
    |  outlook = rainy (weight 5, errors 2)
    |  |  windy = False -> yes (weight 3, errors 0)
    |  |  windy = True -> no (weight 2, errors 0)
    """
    check_classes("id3", view)
    return grow(
        view,
        splitter=concat(thresholds, multiway),
        criterion=gain(entropy),
        stop=rules.min_gain(0) | limits(max_depth=max_depth, min_leaf=min_leaf, stop=stop),
        max_splits=max_splits,
    )


def c45(
    view: View,
    *,
    confidence: float = 0.25,
    min_leaf: float = 2,
    prune: bool = True,
    raising: bool = True,
    stop: Stop | None = None,
    max_splits: int | None = None,
) -> Tree:
    """Quinlan's C4.5 (1993) as the textbooks give it; `j48` has the refinements of the program.

    Each feature offers its test of highest gain, with `min_leaf` weight in two branches at least.
    The best gain ratio among those of at least the mean gain wins. Pruning is error-based.

    >>> ft.c45(ft.datasets.watermelon_3(), prune=False).predicate
    Threshold(feature='sugar', value=0.126)
    """
    check_classes("c45", view)
    check_number("min_leaf", min_leaf)
    check_choice("prune", prune, [True, False])
    pruner = error_based(view, confidence=confidence, raising=raising)
    tree = grow(
        view,
        splitter=concat(thresholds, multiway),
        criterion=gain(entropy),
        select=best_ratio,
        stop=rules.any_of(rules.min_gain(0), rules.min_branches(min_leaf), stop),
        max_splits=max_splits,
    )
    return pruner(tree) if prune else tree


def cart(
    view: View,
    *,
    impurity: Impurity | None = None,
    criterion: Criterion | None = None,
    max_depth: int | None = None,
    min_split: float = 0,
    min_leaf: float = 0,
    min_gain: float | None = None,
    stop: Stop | None = None,
    target: Target | None = None,
    splitter: Splitter = binary,
    max_leaves: int | None = None,
    missing: Routing | None = None,
    keep_scores: bool = False,
) -> Tree:
    """Breiman's CART (1984), unpruned: binary splits by the gain in Gini or in variance.

    `impurity=f` means `criterion=gain(f)`. `min_split` and `min_leaf` count weight. A split of no
    gain is taken, unless `min_gain` is set. `max_leaves` grows best first. The other options are
    those of `grow`.

    >>> def tsallis(p):
    ...     return 2 * (1 - (p**1.5).sum(axis=-1))
    >>> print(ft.cart(ft.datasets.weather(), impurity=tsallis, max_depth=1))
    all rows (weight 14, errors 5)
    |  outlook in {sunny, rainy} -> yes (weight 10, errors 5)
    |  outlook = overcast -> yes (weight 4, errors 0)
    """
    return grow(
        view,
        splitter=splitter,
        criterion=criterion_from(impurity, criterion),
        stop=rules.whole_rows() | limits(max_depth, min_split, min_leaf, min_gain, stop),
        target=target,
        max_leaves=max_leaves,
        missing=missing,
        keep_scores=keep_scores,
    )


def limits(
    max_depth: int | None = None,
    min_split: float = 0,
    min_leaf: float = 0,
    min_gain: float | None = None,
    stop: Stop | None = None,
) -> rules.Rule:
    """Turn a recipe's options into one stop rule."""
    return rules.any_of(
        None if max_depth is None else rules.max_depth(max_depth),
        None if min_split == 0 else rules.min_split(min_split),
        None if min_leaf == 0 else rules.min_leaf(min_leaf),
        None if min_gain is None else rules.min_gain(min_gain),
        stop,
    )


def criterion_from(impurity: Impurity | None, criterion: Criterion | None) -> Criterion | None:
    """Turn a recipe's options into one criterion."""
    if impurity is not None and criterion is not None:
        raise ArgumentError("Pass impurity or criterion, not both.")
    return criterion if impurity is None else gain(impurity)


def check_classes(recipe: str, view: View) -> None:
    """Require a classification task."""
    check_view("view", view)
    if view.schema.task not in ("classification", "regression"):
        raise DataError(f"{recipe} needs classes, but the task is {view.schema.task}; use cart.")
    if not view.schema.classes:
        raise DataError(
            f"{recipe} needs classes, but the target was read as numbers, for regression. "
            'Pass task="classification" to dataset if they are labels, or else use cart.'
        )
