"""Hunt's algorithm."""

from __future__ import annotations

from itertools import count

from numpy.typing import ArrayLike

from functree.core.protocols import Target
from functree.core.view import View
from functree.growth.best_first import best_first
from functree.growth.decide import (
    Inherit,
    Parts,
    Priority,
    Seed,
    decide,
    prepare,
    sprout,
    too_many_splits,
)
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion
from functree.parts.routing.by_weight import Routing
from functree.parts.selectors import Selector, best
from functree.parts.splitters.combine import binary
from functree.parts.stop_rules.rules import Stop
from functree.tree.nodes import Leaf, Tree
from functree.tree.walk import Sprout, unfold


def grow(
    view: View,
    *,
    splitter: Splitter = binary,
    criterion: Criterion | None = None,
    select: Selector = best,
    stop: Stop | None = None,
    target: Target | None = None,
    max_splits: int | None = None,
    max_leaves: int | None = None,
    priority: Priority | None = None,
    missing: Routing | None = None,
    keep_scores: bool = False,
    inherit: Inherit | None = None,
    state: ArrayLike = (),
) -> Tree:
    """Grow a tree: make a leaf, or else split the rows by the winning test and grow each part.

    - `view`: the rows to learn from.
    - `splitter`: proposes the tests to try at a node.
    - `criterion`: scores them. The default is the gain in Gini or in variance.
    - `select`: chooses the winner.
    - `stop`: a rule that may make the node a leaf, or rule some tests out.
    - `target`: says what is counted, and what the leaves hold. The default is the view's.
    - `max_splits`: growth gives up after so many splits, since fractions of rows can multiply. The
      default is the number of rows plus 10,000, which complete data never reaches.
    - `max_leaves`: grow best first, until there are so many leaves.
    - `priority`: in best-first growth, the leaf of highest `priority(view, winner)` is split next.
      The default is the leaf's weight times its winner's score.
    - `missing`: says where a row goes when a test cannot place it.
    - `keep_scores`: put each split's score in its `notes`.
    - `inherit`: `inherit(view, winner)` gives each branch of a split its state. Parts read that as
      `view.state` or `table.state`. Without it, every node has the root's.
    - `state`: the root's state, a list of numbers. Every node's is as long.

    >>> ratio = ft.ratio(ft.gain(ft.entropy))
    >>> print(ft.grow(ft.datasets.tan_loan(), criterion=ratio, stop=ft.stop.max_depth(1)))
    all rows (weight 10, errors 3)
    |  marital_status in {Single, Divorced} -> No (weight 6, errors 3)
    |  marital_status = Married -> No (weight 4, errors 0)
    """
    root, parts = prepare(
        view,
        splitter,
        criterion,
        select,
        stop,
        target=target,
        missing=missing,
        keep_scores=keep_scores,
        max_splits=max_splits,
        max_leaves=max_leaves,
        priority=priority,
        inherit=inherit,
        state=state,
    )
    return grow_from(root, parts)


def grow_from(root: View, parts: Parts) -> Tree:
    """Grow from a root and parts that are prepared. An engine gives the same tree, sooner."""
    engine = root.context.engine
    if engine and (tree := engine.grow(root, parts)):
        return tree  # type: ignore[no-any-return]
    return depth_first(root, parts) if parts.max_leaves is None else best_first(root, parts)


def depth_first(root: View, parts: Parts) -> Tree:
    """Decide a node, and then grow each of its parts in the same way."""
    splits = count(1)

    def step(seed: Seed) -> Leaf | Sprout[Seed]:
        view, parent = seed
        leaf = Leaf.of(view, parent)
        winner = decide(view, parts)
        if winner is None:
            return leaf
        if next(splits) > parts.max_splits:
            raise too_many_splits(parts.max_splits, len(root))
        return sprout(view, leaf, winner, parts.inherit)

    start: Seed = (root, None)
    return unfold(step, start, size=lambda seed: len(seed[0]))
