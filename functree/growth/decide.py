"""What happens at one node. Depth-first and best-first growth both unfold this."""

from collections.abc import Callable

from attrs import evolve, frozen

from functree.core.common import Name
from functree.core.errors import (
    ArgumentError,
    LimitError,
    PartError,
    call,
    check_callable,
    check_choice,
    check_number,
    part_name,
)
from functree.core.predicate import branch_count
from functree.core.protocols import Target
from functree.core.view import View, check_view, divide, in_context
from functree.parts.candidates import Candidate, Splitter, propose
from functree.parts.criteria.base import Criterion, as_scorer, check_criterion_kind, vetoed
from functree.parts.criteria.gain import default_criterion
from functree.parts.routing.by_weight import Routing, fractions
from functree.parts.selectors import Selector, choose
from functree.parts.stop_rules.rules import Stop, any_of
from functree.tree.nodes import Leaf
from functree.tree.walk import Sprout

Priority = Callable[[View, Candidate], float]
Seed = tuple[View, Leaf | None]  # A node's rows, and its parent.


@frozen
class Parts:
    """The parts of one growth, checked. `criterion` is under the rule's vetoes."""

    splitter: Splitter
    criterion: vetoed
    select: Selector
    rule: any_of
    missing: Routing
    keep_scores: bool
    max_splits: int
    max_leaves: int | None
    priority: Priority


def weighted_score(view: View, winner: Candidate) -> float:
    """The default priority. For a gain, it is the fall in the whole tree's impurity."""
    return view.weight * winner.score


def prepare(
    view: View,
    splitter: Splitter,
    criterion: Criterion | None,
    select: Selector,
    stop: Stop | None,
    target: Target | None = None,
    missing: Routing | None = None,
    keep_scores: bool = False,
    max_splits: int | None = None,
    max_leaves: int | None = None,
    priority: Priority | None = None,
) -> tuple[View, Parts]:
    """Check and complete the parts, and give the root with them."""
    check_view("view", view)
    missing = fractions if missing is None else missing
    for name, part in ("splitter", splitter), ("select", select), ("missing", missing):
        check_callable(name, part)
    check_choice("keep_scores", keep_scores, [True, False])
    max_splits = len(view) + 10_000 if max_splits is None else max_splits
    check_number("max_splits", max_splits, whole=True)
    if max_leaves is not None:
        check_number("max_leaves", max_leaves, 1, whole=True)
    if priority is not None:
        check_callable("priority", priority)
        if max_leaves is None:
            raise ArgumentError("priority orders best-first growth, so it needs max_leaves.")
    if criterion is not None:
        check_criterion_kind("criterion", criterion)
        target = as_scorer(criterion).target if target is None else target
    root, rule = view.as_root(target), any_of(stop)
    if root.context.fractional != (missing is fractions):
        root = in_context(root, fractional=missing is fractions)
    scorer = default_criterion(root.schema.target) if criterion is None else criterion
    parts = (splitter, vetoed(scorer, rule.vetoes), select, rule, missing)
    return root, Parts(*parts, keep_scores, max_splits, max_leaves, priority or weighted_score)


def decide(view: View, parts: Parts) -> Candidate | None:
    """The test that a node takes, or None if it is a leaf."""
    if view.is_pure or parts.rule.before(view):
        return None
    winner = choose(parts.select, propose(parts.splitter, offered(view), parts.criterion))
    if winner is None:
        return None
    test = call("routing", parts.missing, view, winner.predicate)
    if test is not winner.predicate or winner.view is not view:
        check_callable(f"The result of the routing {part_name(parts.missing)}", test)
        winner = evolve(winner, predicate=test, view=view)
    if parts.keep_scores:
        winner = evolve(winner, notes={"score": winner.score, **winner.notes})
    return None if parts.rule.after(view, winner) else winner


def offered(view: View) -> View:
    """The view that the splitter sees. In a forest, it has only the features drawn for the node."""
    if (draw := view.context.draw) is None:
        return view
    names, path = view.schema.names, [turn.branch for turn in view.path or ()][::-1]
    drawn = draw.choose(path, len(names), lambda at: _varies(view, names[at]))
    return view.select([names[at] for at in drawn])


def _varies(view: View, name: Name) -> bool:
    """Whether a column has two different known values."""
    values = view.numbers(name) if view.feature(name).kind == "continuous" else view.codes(name)
    known = values[~view.unknown(name)]
    return bool((known != known[:1]).any())


def sprout(view: View, leaf: Leaf, winner: Candidate) -> Sprout[Seed]:
    """Divide a node's rows by its test."""
    count = branch_count(winner.predicate)
    parts, _ = divide(view, winner.predicate, count)
    if len(view) in map(len, parts.values()):
        raise PartError(
            f"The winning test {part_name(winner.predicate)} does not separate the rows, so growth "
            "would never end. A splitter must leave such tests out, as ft.score does."
        )
    seeds: dict[int, Seed] = {branch: (part, leaf) for branch, part in parts.items()}
    return Sprout(winner.predicate, count, seeds, leaf, winner.notes)


def too_many_splits(limit: int, rows: int) -> LimitError:
    """The error for growth that has passed `max_splits`."""
    return LimitError(
        f"Growth passed {limit} splits on {rows} rows. Rows with missing values enter every "
        "branch, and their fractions can multiply. Set min_leaf, max_depth or "
        "stop=ft.stop.whole_rows(), or raise max_splits."
    )
