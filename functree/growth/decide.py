"""What happens at one node. Depth-first and best-first growth both unfold this."""

from collections.abc import Callable

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from functree.core.claims import declare
from functree.core.common import Floats, read_only
from functree.core.errors import (
    ArgumentError,
    LimitError,
    PartError,
    call,
    check_callable,
    check_choice,
    check_number,
    part_name,
    some,
)
from functree.core.forms import kernel_form_of
from functree.core.predicate import Predicate, branch_count
from functree.core.protocols import Target
from functree.core.view import View, check_view, divide, in_context, in_state
from functree.parts.candidates import Candidate, Splitter, propose
from functree.parts.criteria.base import Criterion, as_scorer, check_criterion_kind, vetoed
from functree.parts.criteria.gain import default_criterion
from functree.parts.routing.by_weight import Routing, fractions
from functree.parts.selectors import Selector, choose
from functree.parts.stop_rules.rules import Stop, Vetoes, any_of
from functree.tree.nodes import Leaf
from functree.tree.walk import Sprout

Priority = Callable[[View, Candidate], float]
Inherit = Callable[[View, Candidate], ArrayLike]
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
    inherit: Inherit | None


@declare(kernel_form="weighted_score")
def weighted_score(view: View, winner: Candidate) -> float:
    """The default priority. For a gain, it is the fall in the whole tree's impurity."""
    return view.weight * winner.score


def prepare(
    view: View,
    splitter: Splitter,
    criterion: Criterion | None,
    select: Selector,
    stop: Stop | None,
    *,
    target: Target | None = None,
    missing: Routing | None = None,
    keep_scores: bool = False,
    max_splits: int | None = None,
    max_leaves: int | None = None,
    priority: Priority | None = None,
    inherit: Inherit | None = None,
    state: ArrayLike = (),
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
    if inherit is not None:
        check_callable("inherit", inherit)
    root = _root(view.as_root(target), missing, state)
    rule = any_of(stop)
    scorer = default_criterion(root.schema.target) if criterion is None else criterion
    return root, Parts(
        splitter=splitter,
        criterion=vetoed(scorer, Vetoes(rule.vetoing)),
        select=select,
        rule=rule,
        missing=missing,
        keep_scores=keep_scores,
        max_splits=max_splits,
        max_leaves=max_leaves,
        priority=priority or weighted_score,
        inherit=inherit,
    )


def _root(view: View, missing: Routing, state: ArrayLike) -> View:
    """Tell the view where its unknown rows will go, and give it its state."""
    fractional = kernel_form_of(missing) == "fractions"
    if view.context.fractional != fractional:
        view = in_context(view, fractional=fractional)
    if isinstance(state, tuple) and not state and not len(view.state):
        return view
    numbers = _as_numbers(state)
    if numbers is None or numbers.ndim != 1:
        raise ArgumentError(f"state must be a list of numbers, not {some([state])}.")
    return in_state(view, numbers) if len(numbers) or len(view.state) else view


def decide(view: View, parts: Parts) -> Candidate | None:
    """The test that a node takes, or None if it is a leaf."""
    if view.is_pure or parts.rule.before(view):
        return None
    candidates = propose(parts.splitter, view.offered(), parts.criterion)
    winner = choose(parts.select, candidates)
    if winner is None:
        return None
    winner = settled(view, winner, parts)
    return None if parts.rule.after(view, winner) else winner


def settled(view: View, winner: Candidate, parts: Parts) -> Candidate:
    """The winner as the split will hold it: with a way for unknown rows, and with its notes."""
    test = call("routing", parts.missing, view, winner.predicate)
    if test is not winner.predicate:
        check_callable(f"The result of the routing {part_name(parts.missing)}", test)
    if view.context.interactions:
        view.context.interactions.check(view.path, test)
    notes = {"score": winner.score, **winner.notes} if parts.keep_scores else winner.notes
    if test is winner.predicate and view is winner.view and notes is winner.notes:
        return winner
    if type(winner) is not Candidate:  # A subclass may have fields of its own.
        return evolve(winner, predicate=test, view=view, notes=notes)
    found = (winner.scale, winner.tried, winner.compared)
    return Candidate(test, winner.score, view, *found, notes=notes)


def sprout(view: View, leaf: Leaf, winner: Candidate, inherit: Inherit | None) -> Sprout[Seed]:
    """Divide a node's rows by its test."""
    count = branch_count(winner.predicate)
    children, _ = divide(view, winner.predicate, count)
    if len(view) in map(len, children.values()):
        raise not_separating(winner.predicate)
    if inherit is not None:
        states = states_below(view, winner, inherit)
        children = {branch: in_state(child, states[branch]) for branch, child in children.items()}
    seeds: dict[int, Seed] = {branch: (child, leaf) for branch, child in children.items()}
    return Sprout(winner.predicate, count, seeds, leaf, winner.notes)


def states_below(view: View, winner: Candidate, inherit: Inherit) -> Floats:
    """Call `inherit`, and check what it returns: `(branches, state)`."""
    answer = call("inheritance", inherit, view, winner)
    states = _as_numbers(answer)
    shape = (branch_count(winner.predicate), len(view.state))
    if states is None or states.shape != shape:
        raise PartError(
            f"inherit={part_name(inherit)} must give each of {shape[0]} branches a state of "
            f"{shape[1]} numbers, as long as the root's state=, but gave {some([answer])}."
        )
    return read_only(states)


def _as_numbers(values: ArrayLike) -> Floats | None:
    try:
        return np.array(values, float)
    except (TypeError, ValueError):
        return None


def not_separating(test: Predicate) -> PartError:
    """The error for a test that gives some branch every row."""
    return PartError(
        f"The winning test {part_name(test)} does not separate the rows, so growth "
        "would never end. A splitter must leave such tests out, as ft.score does."
    )


def too_many_splits(limit: int, rows: int) -> LimitError:
    """The error for growth that has passed `max_splits`."""
    return LimitError(
        f"Growth passed {limit} splits on {rows} rows. Rows with missing values enter every "
        "branch, and their fractions can multiply. Set min_leaf, max_depth or "
        "stop=ft.stop.whole_rows(), or raise max_splits."
    )
