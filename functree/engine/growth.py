"""One growth in the kernel: setting it up, and making a tree of what it leaves."""

from functools import partial
from typing import Any

import numpy as np

from functree.core.common import Ints
from functree.core.context import NO_DRAW
from functree.core.errors import FunctreeError, PartError
from functree.core.forms import Bins, Limits, Searches
from functree.core.view import View
from functree.engine import room
from functree.engine.asking import Asker
from functree.engine.clock import Clock
from functree.engine.compiler.deferred import code_of
from functree.engine.guests import Guests
from functree.engine.kernels import records
from functree.engine.kernels.grow import GROW, grow_or_search
from functree.engine.kernels.histograms import count_children, count_root, read_runs
from functree.engine.kernels.records import Growth
from functree.engine.loops import Untraced
from functree.engine.notices import report_slow
from functree.engine.outcomes import mixed_is_impure
from functree.engine.plan import Plan
from functree.engine.searcher import Searcher, Use, use_ranks
from functree.engine.table import Held, columns_of, has_unknown, held_for_growth
from functree.engine.tracing import Traces, Tracing
from functree.growth.decide import Parts
from functree.tree.arrays import grown_tree
from functree.tree.nodes import Leaf, Tree

# Nodes inherit their sorted orders if they search at least this share of the columns.
_SHARE_TO_INHERIT = 0.5

_FEW_NUMBERS = 8192
_MOST_HISTOGRAMS = 64
_MOST_HISTOGRAM_WORDS = 1 << 22


def grow_in_kernel(
    root: View,
    parts: Parts,
    traces: Traces | None,
    strict: bool,
    clock: Clock | None,
    growing: list[Guests],
) -> Tree:
    """The tree that `grow` defines. Under `strict`, Python may take no step of it.

    While it grows, `growing` holds what serves the searches that its parts call.
    """
    tracing = Tracing(parts.criterion, root, traces, thrifty=not strict)
    plan = Plan.of(root, parts)
    if strict and (obstacle := plan.obstacle(root, parts)):
        raise not_strict(obstacle)
    held = held_for_growth(root)
    space = room.idle_growth()
    with Searcher.idle() as searcher:
        asker = Asker(root, parts, plan, space, searcher, held, tracing)
        growing.append(asker.guests)
        try:
            _set_up_search(space, searcher, asker.guests.use, plan)
            asker.paths.shared_entries = searcher.space.shared_entries
            _set_up_steps(space, root, parts, plan)
            _set_up_root(space, root, held, plan)
            _set_up_questions(space, asker, tracing, strict)
            if clock:
                clock.watch(space, root, parts, plan)
            grow_or_search(GROW, space.address)
            tree = _tree_of(space, asker)
        finally:
            growing.clear()
            asker.close()
            room.put_away(space)
    if clock and not tracing.fault:
        clock.has_traced = True
    # This comes afterwards, so that a part that is simply wrong gets Python's error alone.
    if isinstance(tracing.fault, Untraced):
        message = f"The search ran in Python, which is slower, because {tracing.fault}."
        report_slow(message, asked=bool(root.context.compiled))
    return tree


def not_strict(reason: object) -> PartError:
    """The error for a step that `strict=True` forbids."""
    return PartError(f"With strict=True, growth must be wholly in the kernel, but {reason}.")


def _set_up_search(space: Growth, searcher: Searcher, use: Use, plan: Plan) -> None:
    form = plan.searches or Searches()
    searcher.set_up(use, columns_of(use.view.schema, form), form, plan.outcomes)
    searcher.space.wants_information = plan.selector == "best_ratio"
    space.search = searcher.space


def _set_up_steps(space: Growth, root: View, parts: Parts, plan: Plan) -> None:
    """Give the kernel the settings of the steps that it takes."""
    before = plan.before or Limits()
    space.max_depth = before.max_depth
    space.min_weight = before.min_weight
    space.min_rows = _capped(before.min_rows)
    space.min_whole_rows = _capped(before.min_whole_rows)
    space.min_gain = (plan.after or Limits()).min_gain
    space.by_ratio = plan.selector == "best_ratio"
    space.to_heaviest = plan.routing == "heaviest"
    space.max_leaves = _capped(parts.max_leaves or 0)
    space.max_splits = _capped(parts.max_splits)
    draw = root.context.draw or NO_DRAW
    space.drawn = _capped(draw.features_offered() or 0)
    space.drawn_ties = draw.drawn_ties


def _capped(count: int) -> int:
    return min(int(count), 1 << 62)


def _set_up_root(space: Growth, root: View, held: Held, plan: Plan) -> None:
    """Put the root in the arena, with what its nodes need to sort their rows or count them."""
    size = len(root)
    width = len(held.slots)
    continuous = plan.searches and plan.searches.continuous
    sorts = continuous in ("cuts", None)
    # A splitter in Python may never call the kernel. Then the room for orders is never touched.
    inherits = sorts and (space.drawn or width) >= _SHARE_TO_INHERIT * width
    # A table's ranking serves every tree on it, but for one small tree it is not worth making.
    is_small = held.length * (1 + len(root.schema.continuous)) <= _FEW_NUMBERS
    is_ranked = root.context.draw is not None or not is_small
    space.ordered_columns = width if inherits else 0
    # It is quicker to give a small table the room for gaps than to look for them.
    has_gaps = is_small or (sorts and plan.searches is not None and has_unknown(held))
    room.make_room_for_root(space, size, plan.outcomes.summary_width, len(root.state), has_gaps)
    space.rows[:size] = held.rows
    space.weights[:size] = root.weights
    if root.fractions is not None:
        space.fractions[:size] = root.fractions
    space.states[0] = root.state
    key = (root.context.draw or NO_DRAW).key()
    span = space.spans[0]
    span["start"] = 0
    span["size"] = size
    span["depth"] = 0
    span["parent"] = -1
    span["has_fractions"] = root.fractions is not None
    span["key"] = key

    if plan.searches is None:
        return
    if inherits and is_ranked:
        space.ranking = held.matrix.ranking.reshape(-1)
        space.position_of_row = np.full(held.length, -1, np.int32)
        space.position_of_row[held.rows] = np.arange(size)
    elif sorts and is_ranked:
        use_ranks(space.search, held)
    elif isinstance(continuous, Bins) and _suits_histograms(space, root, plan):
        _set_up_histograms(space, held)


def _suits_histograms(space: Growth, root: View, plan: Plan) -> bool:
    """Whether a row adds the same at every node, and none is too light to be a whole number."""
    adds_the_same = plan.outcomes.kind == records.VALUES and root.fractions is None
    searches_most = not space.drawn or space.drawn >= _SHARE_TO_INHERIT * len(root.schema.names)
    has_sums = len(space.search.units) >= space.search.width and bool(root.schema.continuous)
    return (
        adds_the_same and searches_most and has_sums and root.weights.min() > root.weight * 2**-30
    )


def _set_up_histograms(space: Growth, held: Held) -> None:
    search = space.search
    search.bins_in_column = bins = int(search.columns["edges"].max()) + 2
    lanes = -(-search.width // 4) * 4
    words = search.codes.shape[1] * bins * lanes
    count = min(_MOST_HISTOGRAMS, _MOST_HISTOGRAM_WORDS // words)
    if count > 1 and len(held.rows) >= bins:
        space.histograms = _aligned(count * words).reshape(count, words)
        space.free_histograms = np.arange(count)
        space.free_count = count
        search.read_runs = code_of(read_runs)
        space.count_root = code_of(count_root)
        space.count_children = code_of(count_children)
        search.whole_addends = _aligned(held.length * lanes)


def _aligned(length: int) -> Ints:
    """An array of which no four lanes straddle two lines of the processor's cache."""
    memory = np.empty(length + 8, np.int64)
    first = -memory.ctypes.data % 64 // 8
    return memory[first : first + length]


def _set_up_questions(space: Growth, asker: Asker, tracing: Tracing, strict: bool) -> None:
    plan = asker.plan
    parts = asker.parts
    if not plan.outcomes.makes_leaves:
        space.ask_leaf = asker.leaf
        space.ask_shares = asker.shares
    if not plan.outcomes.is_native:
        space.ask_is_pure = asker.is_pure
        space.mixed_is_impure = mixed_is_impure(asker.root.schema.target, plan.outcomes)
    if plan.outcomes.kind == records.GIVEN:
        space.ask_statistics = asker.statistics
    if plan.before is None:
        space.ask_before = asker.before
    if plan.selector is None:
        space.ask_select = asker.select
    if plan.routing is None or plan.after is None:
        space.ask_after = asker.after
    if not plan.takes_priority:
        space.ask_priority = asker.priority
    if parts.inherit is not None:
        space.ask_states = asker.states
    space.ask_branches = asker.branches
    sees_offers = space.ask_select or space.ask_after or space.ask_priority or space.ask_states
    search = space.search
    search.keeps_all_offers = bool(sees_offers or space.by_ratio or search.learns_missing)
    search.ties_in_order = not (space.drawn and space.drawn_ties)

    space.search_instead = partial(_search_instead, asker, tracing, strict)
    if plan.searches is None:
        space.ask_search = asker.search
    elif tracing.fault:
        space.ask_search = space.search_instead
    space.make_room = partial(room.make_room, space)
    space.refuse_test = asker.refuse_test
    space.refuse_more_splits = asker.refuse_more_splits
    space.pause = _pause


def _search_instead(asker: Asker, tracing: Tracing, strict: bool, at: int) -> bool:
    """Have Python search a node that the kernel could not. If a part is wrong, that raises."""
    fault: Any = tracing.fault
    may_be_wrong = fault is None or isinstance(fault.__cause__ or fault, FunctreeError)
    if strict and not may_be_wrong:
        raise not_strict(fault)
    if fault:
        asker.space.ask_search = asker.space.search_instead
    has_test = asker.search(at)
    if strict:
        raise not_strict(fault or "a number there was too large or small for float64")
    return has_test


def _pause(_: int) -> int:
    """Merely running Python lets it raise a Ctrl-C that is pending."""
    return 0


def _tree_of(space: Growth, asker: Asker) -> Tree:
    root = asker.root
    plan = asker.plan
    count = space.node_count
    if count == 1:
        if space.spans["meets_a_limit"][0] and not root.is_pure:
            asker.parts.rule.before(root)  # It may refuse rows that are too light.
        return asker.leaves.get(0) or Leaf.of(root)
    return grown_tree(
        root.schema,
        space.nodes[:count],
        space.entries[: space.entry_count],
        predicates=asker.predicates,
        summaries=space.summaries[:count] if plan.outcomes.makes_leaves else None,
        leaves=None if plan.outcomes.makes_leaves else asker.all_leaves(),
        notes={at: notes for at, notes in asker.notes.items() if space.nodes["branches"][at]},
        keeps_scores=asker.parts.keep_scores,
    )
