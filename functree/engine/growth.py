"""Growth in the kernel: starting it from a root, and making a tree of what it leaves."""

from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from attrs import fields

from functree.core.common import Array, Ints
from functree.core.context import NO_DRAW
from functree.core.errors import FunctreeError, PartError
from functree.core.forms import Searches
from functree.core.view import View
from functree.engine import room
from functree.engine.asking import Asker
from functree.engine.kernels import records
from functree.engine.kernels.grow import GROW, LIST_LEAVES, grow_or_search
from functree.engine.kernels.growth_state import Growth
from functree.engine.loops import Untraced
from functree.engine.notices import report_slow
from functree.engine.outcomes import Outcomes
from functree.engine.plan import Plan, outcomes_for
from functree.engine.searcher import Searcher
from functree.engine.setup import capped, set_up_growth
from functree.engine.table import Held, held_for_growth
from functree.engine.tracing import Traces, Tracing, act_alike
from functree.growth.decide import Parts
from functree.tree.arrays import TreeArrays, grown_tree
from functree.tree.nodes import Leaf, Tree

# Growers that are not in use. Only small ones are kept, since it is for those that it matters.
_IDLE: list["Grower"] = []

_NO_KEY = NO_DRAW.key()
_ONE_TREE = (None,)  # The job of a set-up that no later tree may use.

# The default of `max_splits` follows the number of rows, and so is set with them.
_SETTINGS = attrgetter(*(x.name for x in fields(Parts) if x.name != "max_splits"))


class Grower:
    """The kernel's workspaces. Within one fit of many trees, they stay set up from tree to tree.

    Between growths it holds no view, so that no cycle of references keeps a table alive.
    """

    _plan: Plan
    _held: Held
    _tracing: Tracing

    def __init__(self) -> None:
        self.space = Growth()
        self.searcher = Searcher()
        self._job: tuple[Any, ...] = ()
        self._last: tuple[Any, ...] = ()

    @staticmethod
    def take(idle: list["Grower"] | None) -> "Grower":
        """One that nobody is using: from those of a fit if there are any, or else from the rest."""
        for growers in idle or [], _IDLE:
            try:
                return growers.pop()
            except IndexError:
                pass
        return Grower()

    def put_away(self, idle: list["Grower"] | None) -> None:
        """Wait for the next tree of the fit, or if there is none, let go of the table."""
        if idle is not None:
            idle.append(self)
            return
        self._forget()
        if room.is_small(self.space) and self.searcher.is_small:
            _IDLE.append(self)

    def _forget(self) -> None:
        self.space.clear()
        self.searcher.clear()
        self._job = self._last = ()
        for name in "_plan", "_held", "_tracing":
            vars(self).pop(name, None)

    def grow(self, root: View, parts: Parts, engine: Any) -> Tree:
        """The tree that `grow` defines. If the engine is `strict`, Python may take no step."""
        space = self.space
        strict = engine.strict
        clock = engine.clock
        asker = self._get_ready(root, parts, engine.traces, strict)
        try:
            self._plant(root, parts)
            asker.paths.shared_entries = space.search.offers.shared_entries
            _set_up_questions(space, asker, self._tracing, strict)
            if clock:
                clock.watch(space, root, parts, asker.plan)
            grow_or_search(GROW, space.address)
            tree = _tree_of(space, asker)
        finally:
            asker.close()
            space.ask.clear()
            space.release("guest")
            self.searcher.put_down()
        if engine.growers is not None and tree.size > 1 and not space.sapling.has_shared_rows:
            self._last = (TreeArrays.of(tree).nodes, root.rows, root.store.columns)
        fault = self._tracing.fault
        if clock and not fault:
            clock.has_traced = True
        # This comes afterwards, so that a part that is simply wrong gets Python's error alone.
        if isinstance(fault, Untraced):
            message = f"The search ran in Python, which is slower, because {fault}."
            report_slow(message, asked=bool(root.context.compiled))
        return tree

    def _get_ready(self, root: View, parts: Parts, traces: Traces | None, strict: bool) -> Asker:
        """Set the workspaces up, unless the last tree had the same parts and the same table."""
        outcomes = outcomes_for(root, parts)
        job = _ONE_TREE if traces is None else _job_of(root, parts, outcomes)
        self._last = ()
        if self._is_set_up_for(job, root):
            self._held = self._held._replace(rows=root.rows)
            asker = self._asker(root, parts, outcomes)
            self.searcher.take_up(asker.use, outcomes)
            return asker

        if self._job:
            self._forget()
        plan = Plan.of(root, parts, outcomes)
        if strict and (obstacle := plan.obstacle(root, parts, outcomes)):
            raise not_strict(obstacle)
        form = plan.searches or Searches()
        self._plan = plan
        self._tracing = Tracing(parts.criterion, root, traces, thrifty=not strict)
        self._held = held_for_growth(root, form)
        self._is_shared = self._held.rows is root.rows
        # Later trees of a fit may have other rows of the table, and more.
        most_rows = len(root) if traces is None else self._held.coding.length
        self._job = _ONE_TREE  # Until the set-up is whole.
        asker = self._asker(root, parts, outcomes)
        self.searcher.set_up(asker.use, form, outcomes, most_rows)
        self.space.search = self.searcher.space
        set_up_growth(self.space, root, parts, plan, outcomes, self._held, most_rows)
        self._job = job
        return asker

    def _is_set_up_for(self, job: tuple[Any, ...], root: View) -> bool:
        if job is _ONE_TREE or not (act_alike(job, self._job) and self._is_shared):
            return False
        has_lost_bounds = self._plan.bounds and not len(self.space.steps.directions)
        return not (self._tracing.fault or has_lost_bounds)

    def _asker(self, root: View, parts: Parts, outcomes: Outcomes) -> Asker:
        return Asker(
            root, parts, self._plan, outcomes, self.space, self.searcher, self._held, self._tracing
        )

    def _plant(self, root: View, parts: Parts) -> None:
        """Put the root in the arena."""
        arena = self.space.arena
        size = len(root)
        self.space.steps.max_splits = capped(parts.max_splits)
        arena.rows[:size] = self._held.rows
        arena.weight_of_row = self._held.by_row(root.weights)
        if root.fractions is not None:
            arena.weights[:size] = root.weights
            arena.fractions[:size] = root.fractions
        sapling = self.space.sapling
        sapling.states[0] = root.state
        sapling.spans["size"][0] = size
        sapling.spans["has_fractions"][0] = root.fractions is not None
        sapling.spans["key"][0] = root.context.draw.key() if root.context.draw else _NO_KEY

    def leaves_of(self, tree: Tree, view: View) -> Ints | None:
        """Each row's leaf, by its place in preorder, if the last growth was of these very tests."""
        if not self._last:
            return None
        nodes, rows, columns = self._last
        is_same = TreeArrays.of(tree).nodes is nodes and view.store.columns is columns
        if not (is_same and view.rows is rows):
            return None
        sapling = self.space.sapling
        sapling.leaf_of_row = leaves = np.empty(self._held.coding.length, np.intp)
        grow_or_search(LIST_LEAVES, self.space.address)
        sapling.release("leaf_of_row")
        return leaves if len(rows) == len(leaves) else leaves.take(self._held.rows)


def _job_of(root: View, parts: Parts, outcomes: Outcomes) -> tuple[Any, ...]:
    """All that a set-up depends on, apart from the rows."""
    context = root.context
    return (
        *_SETTINGS(parts),
        root.schema,
        root.store.columns,
        context.interactions,
        (context.draw or NO_DRAW).features_offered(),
        context.fractional,
        len(root.state),
        root.fractions is None,
        outcomes.kind,
        outcomes.summary_kind,
        outcomes.width,
    )


def not_strict(reason: object) -> PartError:
    """The error for a step that `strict=True` forbids."""
    return PartError(f"With strict=True, growth must be wholly in the kernel, but {reason}.")


def _set_up_questions(space: Growth, asker: Asker, tracing: Tracing, strict: bool) -> None:
    plan = asker.plan
    ask = space.ask
    if not asker.outcomes.makes_leaves:
        ask.leaf = asker.leaf
        ask.shares = asker.shares
    if not asker.outcomes.is_native:
        ask.is_pure = asker.is_pure
    if asker.outcomes.kind == records.GIVEN:
        ask.statistics = asker.statistics
    if plan.before is None:
        ask.before = asker.before
    if not plan.takes_interactions:
        ask.allowed = asker.allowed
    if plan.selector is None:
        ask.select = asker.select
    if plan.routing is None or plan.after is None:
        ask.after = asker.after
    if not plan.takes_priority:
        ask.priority = asker.priority
    if not plan.takes_states:
        ask.states = asker.states
    ask.branches = asker.branches

    ask.search_instead = partial(_search_instead, asker, tracing, strict)
    if plan.searches is None:
        ask.search = asker.search
    elif tracing.fault:
        _leave_search_to_python(asker)
    ask.make_room = partial(room.make_room, space)
    ask.refuse_test = asker.refuse_test
    ask.refuse_more_splits = asker.refuse_more_splits
    ask.pause = _pause


def _leave_search_to_python(asker: Asker) -> None:
    asker.space.ask.search = asker.space.ask.search_instead


def _search_instead(asker: Asker, tracing: Tracing, strict: bool, at: int) -> bool:
    """Have Python search a node that the kernel could not. If a part is wrong, that raises."""
    fault: Any = tracing.fault
    may_be_wrong = fault is None or isinstance(fault.__cause__ or fault, FunctreeError)
    if strict and not may_be_wrong:
        raise not_strict(fault)
    if fault:
        _leave_search_to_python(asker)
    asker.take_over_constraints()
    has_test = asker.search(at)
    if strict:
        raise not_strict(fault or "a number there was too large or small for float64")
    return has_test


def _pause(_: int) -> int:
    """Merely running Python lets it raise a Ctrl-C that is pending."""
    return 0


def _tree_of(space: Growth, asker: Asker) -> Tree:
    root = asker.root
    sapling = space.sapling
    makes_leaves = asker.outcomes.makes_leaves
    count = sapling.node_count
    if count == 1:
        if sapling.spans["meets_a_limit"][0] and not root.is_pure:
            asker.parts.rule.before(root)  # It may have something to say.
        return asker.leaves.get(0) or Leaf.of(root)
    nodes: Array = sapling.nodes[:count]
    return grown_tree(
        root.schema,
        nodes,
        sapling.entries[: sapling.entry_count],
        predicates=asker.predicates,
        summaries=sapling.summaries[:count] if makes_leaves else None,
        leaves=None if makes_leaves else asker.all_leaves(),
        notes={at: notes for at, notes in asker.notes.items() if nodes["branches"][at]},
        keeps_scores=asker.parts.keep_scores,
    )
