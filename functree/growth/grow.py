"""Hunt's algorithm."""

from __future__ import annotations

from functools import partial
from itertools import count

from functree.core.protocols import Target
from functree.core.view import View
from functree.growth.best_first import best_first
from functree.growth.decide import (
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
) -> Tree:
    """Grow a tree: make a leaf, or else split the rows by the winning test and grow each part.

    `splitter` proposes tests, `criterion` scores them (by default, the gain in Gini or variance),
    `select` chooses one, and `stop` may refuse it. `target` says what the leaves hold, and
    `missing` where unknown rows go. `keep_scores` puts each split's score in its `notes`.

    With `max_leaves`, growth is best first: the next leaf to be split is the one of highest
    `priority(view, winner)`, by default its weight times its score.

    Fractions of rows can multiply, so growth gives up after `max_splits` splits. The default is
    the number of rows plus 10,000, which complete data never reaches.

    >>> ratio = ft.ratio(ft.gain(ft.entropy))
    >>> print(ft.grow(ft.datasets.tan_loan(), criterion=ratio, stop=ft.stop.max_depth(1)))
    all rows (weight 10, errors 3)
    |  marital_status in {Single, Divorced} -> No (weight 6, errors 3)
    |  marital_status = Married -> No (weight 4, errors 0)
    """
    options = (missing, keep_scores, max_splits, max_leaves, priority)
    root, parts = prepare(view, splitter, criterion, select, stop, target, *options)
    in_python = partial(depth_first if max_leaves is None else best_first, parts=parts)
    engine = root.context.engine
    return engine.grow(root, parts, in_python) if engine else in_python(root)


def depth_first(root: View, parts: Parts) -> Tree:
    """Decide a node, and then grow each of its parts in the same way."""
    splits = count(1)

    def step(seed: Seed) -> Leaf | Sprout[Seed]:
        view, parent = seed
        leaf, winner = Leaf.of(view, parent), decide(view, parts)
        if winner is None:
            return leaf
        if next(splits) > parts.max_splits:
            raise too_many_splits(parts.max_splits, len(root))
        return sprout(view, leaf, winner)

    start: Seed = (root, None)
    return unfold(step, start, size=lambda seed: len(seed[0]))
