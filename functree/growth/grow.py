"""Hunt's algorithm."""

from collections.abc import Callable
from itertools import count

from functree.core.protocols import Target
from functree.core.view import View
from functree.criteria.base import Criterion
from functree.errors import (
    ArgumentError,
    LimitError,
    check_callable,
    check_number,
)
from functree.growth.best_first import Priority, best_first, weighted_score
from functree.growth.decide import Seed, decide, prepare, sprout
from functree.growth.missing import Routing
from functree.growth.rules import Stop
from functree.search.candidates import Splitter
from functree.search.combine import binary
from functree.search.select import Selector, best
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
    root, parts = prepare(view, splitter, criterion, select, stop, target, missing, keep_scores)
    count_split = _limit(max_splits, len(root))
    if max_leaves is not None:
        check_number("max_leaves", max_leaves, 1, whole=True)
        check_callable("priority", priority := priority or weighted_score)
        return best_first(root, parts, max_leaves, priority, count_split)
    if priority is not None:
        raise ArgumentError("priority orders best-first growth, so it needs max_leaves.")

    def step(seed: Seed) -> Leaf | Sprout[Seed]:
        view, parent = seed
        leaf, winner = Leaf.of(view, parent), decide(view, parts)
        if winner is None:
            return leaf
        count_split()
        return sprout(view, leaf, winner)

    start: Seed = (root, None)
    return unfold(step, start, size=lambda seed: len(seed[0]))


def _limit(max_splits: int | None, rows: int) -> Callable[[], None]:
    limit, splits = rows + 10_000 if max_splits is None else max_splits, count(1)
    check_number("max_splits", limit, whole=True)

    def check() -> None:
        if next(splits) > limit:
            raise LimitError(
                f"Growth passed {limit} splits on {rows} rows. Rows with missing values enter "
                "every branch, and their fractions can multiply. Set min_leaf, max_depth or "
                "stop=ft.stop.whole_rows(), or raise max_splits."
            )

    return check
