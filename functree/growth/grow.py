"""Hunt's algorithm."""

from collections.abc import Callable
from itertools import count

from functree.core.view import View, check_view
from functree.criteria.base import Criterion, check_criterion_kind, vetoed
from functree.criteria.gain import default_criterion
from functree.errors import LimitError, PartError, call, check_callable, check_number, part_name
from functree.growth.rules import Stop, any_of
from functree.search.candidates import Candidate, Candidates, Splitter, propose
from functree.search.combine import binary
from functree.search.select import Selector, best
from functree.targets.numbers import Target
from functree.tree.nodes import Leaf, Tree
from functree.tree.walk import Fork, unfold

Seed = tuple[View, Leaf | None]


def grow(
    view: View,
    *,
    splitter: Splitter = binary,
    criterion: Criterion | None = None,
    select: Selector = best,
    stop: Stop | None = None,
    target: Target | None = None,
    max_splits: int | None = None,
) -> Tree:
    """Grow a tree: make a leaf, or else split the rows by the winning test and grow each part.

    `splitter` proposes tests, `criterion` scores them (by default, the gain in Gini or variance),
    `select` chooses one, and `stop` may refuse it. `target` says what the leaves hold.

    Fractions of rows can multiply, so growth gives up after `max_splits` splits. The default is
    the number of rows plus 10,000, which complete data never reaches.

    >>> ratio = ft.ratio(ft.gain(ft.entropy))
    >>> print(ft.grow(ft.datasets.tan_loan(), criterion=ratio, stop=ft.stop.max_depth(1)))
    all rows (weight 10, errors 3)
    |  marital_status in {Single, Divorced} -> No (weight 6, errors 3)
    |  marital_status = Married -> No (weight 4, errors 0)
    """
    root, rule, criterion = prepare(view, splitter, criterion, select, stop, target)
    within_limit = _limit(max_splits, len(root))

    def step(seed: Seed) -> Leaf | Fork[Seed]:
        view, parent = seed
        leaf = Leaf.of(view, parent)
        if view.is_pure or rule.before(view):
            return leaf
        winner = choose(select, propose(splitter, view, criterion))
        if winner is None or rule.after(view, winner):
            return leaf
        within_limit()
        return Fork(winner.predicate, [(part, leaf) for part in _divide(view, winner)], leaf)

    start: Seed = (root, None)
    return unfold(step, start, size=lambda seed: len(seed[0].rows))


def prepare(
    view: View,
    splitter: Splitter,
    criterion: Criterion | None,
    select: Selector,
    stop: Stop | None,
    target: Target | None,
) -> tuple[View, any_of, Criterion]:
    """Check the parts. Give the root, the stop rule, and the criterion under the rule's vetoes."""
    check_view("view", view)
    check_callable("splitter", splitter)
    check_callable("select", select)
    criterion = default_criterion(view.schema.task) if criterion is None else criterion
    check_criterion_kind("criterion", criterion)
    rule = any_of(stop)
    root = view.as_root(getattr(criterion, "target", None) if target is None else target)
    return root, rule, vetoed(criterion, rule.vetoes)


def choose(select: Selector, candidates: Candidates) -> Candidate | None:
    """Call a selector, if there is anything to choose from, and check what it returns."""
    winner = call("selector", select, candidates) if candidates.scores else None
    if winner is not None and not isinstance(winner, Candidate):
        raise PartError(f"The selector {part_name(select)} must give a candidate, not {winner!r}.")
    return winner


def _divide(view: View, winner: Candidate) -> tuple[View, ...]:
    parts = view.partition(winner.predicate)
    if len(view.rows) in [len(part.rows) for part in parts]:
        raise PartError(
            f"The winning test {part_name(winner.predicate)} does not separate the rows, so growth "
            "would never end. A splitter must leave such tests out, as ft.score does."
        )
    return parts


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
