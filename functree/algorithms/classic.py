"""ID3, C4.5 and CART."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from functree.algorithms.ensembles.newton import Newton
from functree.algorithms.monotone import Monotone
from functree.core.common import Name
from functree.core.errors import ArgumentError, DataError, check_choice, check_number
from functree.core.interactions import Interactions
from functree.core.light import refuse_if_light
from functree.core.protocols import Target
from functree.core.view import View, check_view, in_context
from functree.growth.decide import Inherit
from functree.growth.grow import grow
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion, as_scorer
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import Impurity, entropy
from functree.parts.pruners.subtree_raising import error_based
from functree.parts.routing.by_weight import Routing, heaviest
from functree.parts.selectors import best_ratio
from functree.parts.splitters.axis.thresholds import thresholds
from functree.parts.splitters.combine import binary, concat
from functree.parts.splitters.gaps import learn_missing
from functree.parts.splitters.levels.regularised import regularised_subsets
from functree.parts.splitters.levels.splitters import multiway, ordinal_cuts
from functree.parts.stop_rules import limits as rules
from functree.parts.stop_rules.rules import Rule, Stop, any_of
from functree.tree.clipping import clipped
from functree.tree.nodes import Tree

# A forest's trees are fully grown, and their small nodes fit noise more easily than boosting's.
_IN_A_FOREST = concat(thresholds, ordinal_cuts, regularised_subsets(penalty=1.5))
_IN_BOOSTING = concat(thresholds, ordinal_cuts, regularised_subsets())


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
    limits the fractions, so with many gaps growth can pass `max_splits`.

    - `view`: the rows to learn from, which have classes.
    - `max_depth`: the greatest depth of a leaf; the root has depth 0.
    - `min_leaf`: the least weight in a branch that is not empty.
    - `stop`: a further stop rule.
    - `max_splits`: growth gives up after so many. The default is the number of rows plus 10,000.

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

    Each feature offers its test of highest gain. The best gain ratio among those of at least the
    mean gain wins. Pruning is error-based.

    - `view`: the rows to learn from, which have classes.
    - `confidence`: the level of the bound on a leaf's errors. A lower one prunes more.
    - `min_leaf`: two branches at least must have this much known weight.
    - `prune`, `raising`: whether to prune, and whether a branch may then replace its parent.
    - `stop`: a further stop rule.
    - `max_splits`: growth gives up after so many. The default is the number of rows plus 10,000.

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
        stop=any_of(rules.min_gain(0), rules.min_branches(min_leaf), stop),
        max_splits=max_splits,
    )
    tree = pruner(tree) if prune else tree
    check_learned("c45", view, tree, min_leaf)
    return tree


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
    splitter: Splitter | None = None,
    max_leaves: int | None = None,
    missing: Routing | None = None,
    keep_scores: bool = False,
    inherit: Inherit | None = None,
    state: ArrayLike = (),
    monotone: Mapping[Any, int] | None = None,
    interactions: Iterable[Iterable[Name]] | None = None,
) -> Tree:
    """Breiman's CART (1984), unpruned: binary splits by the gain in Gini or in variance.

    - `view`: the rows to learn from.
    - `impurity`, `criterion`: what scores a split. `impurity=f` means `criterion=gain(f)`.
    - `max_depth`: the greatest depth of a leaf; the root has depth 0.
    - `min_split`, `min_leaf`: the least weight of a node that is split, and of each branch.
    - `min_gain`: a split must gain more than this. By default, one of no gain is taken too.
    - `stop`: a further stop rule.
    - `target`: says what is counted, and what the leaves hold. The default is the view's.
    - `splitter`: proposes the tests to try at a node. The default is `binary`, but in `forest` and
      `boost` a nominal feature of many levels is searched by `regularised_subsets`.
    - `max_leaves`: grow best first, until there are so many leaves.
    - `missing`: says where a row goes when a test cannot place it. In a single tree it goes down
      every branch. In `forest` and `boost`, gaps take the side that scores best, if the splitter is
      a built-in one of two branches, and any other such row takes the heaviest branch.
    - `keep_scores`: put each split's score in its `notes`.
    - `inherit`, `state`: `inherit(view, winner)` gives each branch of a split its state, which
      parts read as `view.state` or `table.state`. `state` is the root's, a list of numbers.
    - `monotone`: such as `{"dose": 1, "age": -1}`. The prediction, or the probability of the second
      of two classes, never falls (1) or never rises (-1) as that column alone rises.
    - `interactions`: such as `[["dose", "age"], ["site"]]`. The columns on any path lie within one
      group. Unlisted columns form one more group.

    >>> def tsallis(p):
    ...     return 2 * (1 - (p**1.5).sum(axis=-1))
    >>> print(ft.cart(ft.datasets.weather(), impurity=tsallis, max_depth=1))
    all rows (weight 14, errors 5)
    |  outlook in {sunny, rainy} -> yes (weight 10, errors 5)
    |  outlook = overcast -> yes (weight 4, errors 0)
    """
    check_view("view", view)
    criterion = criterion_from(impurity, criterion)
    rule = rules.whole_rows() | limits(max_depth, min_split, min_leaf, min_gain, stop)
    splitter = _usual_splitter(view) if splitter is None else splitter
    splitter, missing = way_with_gaps(view, splitter, missing)
    view = with_interactions(view, interactions)
    learner = partial(
        grow,
        splitter=splitter,
        criterion=criterion,
        target=target,
        max_leaves=max_leaves,
        missing=missing,
        keep_scores=keep_scores,
    )
    bounds = Monotone.of(monotone, view.schema)
    if bounds is None:
        return learner(view, stop=rule, inherit=inherit, state=state)
    if inherit is not None or np.size(state):
        raise ArgumentError(
            "monotone uses the state itself, so it cannot be combined with inherit or state. "
            "Write the constraint into your own inherit."
        )
    if target is None and criterion is not None:
        target = as_scorer(criterion).target
    root, options = bounds.for_growth(view.as_root(target), rule)
    return clipped(learner(root, **options), root)


def _usual_splitter(view: View) -> Splitter:
    if view.context.draw is None:
        return binary
    return _IN_BOOSTING if isinstance(view.schema.target, Newton) else _IN_A_FOREST


def way_with_gaps(
    view: View, splitter: Splitter, missing: Routing | None
) -> tuple[Splitter, Routing | None]:
    """In an ensemble, learn a side for gaps where the splitter can, and never divide a row."""
    if missing is not None or view.context.draw is None:
        return splitter, missing
    learning = learn_missing(splitter)
    return learning if learning.kernel_form else splitter, heaviest


def with_interactions(view: View, groups: Iterable[Iterable[Name]] | None) -> View:
    """The view whose nodes are offered only the columns that these groups allow."""
    if groups is None:
        return view
    return in_context(view, interactions=Interactions.of(groups, view.schema.names))


def limits(
    max_depth: int | None = None,
    min_split: float = 0,
    min_leaf: float = 0,
    min_gain: float | None = None,
    stop: Stop | None = None,
) -> Rule:
    """Turn a recipe's options into one stop rule."""
    return any_of(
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


def check_learned(recipe: str, view: View, tree: Tree, min_leaf: float) -> None:
    """Refuse light rows if they left a recipe that counts weight a leaf, or room for few more."""
    if not tree.children or view.weight < 10 * min_leaf:
        refuse_if_light(view.as_root(), recipe)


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
