"""Telling the kernel how to take the steps of a growth."""

from itertools import chain

import numpy as np

from functree.core.context import NO_DRAW
from functree.core.forms import NO_LIMITS, Bins
from functree.core.interactions import Interactions
from functree.core.schema import Schema
from functree.core.view import View
from functree.engine import room
from functree.engine.compiler.deferred import code_of
from functree.engine.kernels import histograms, records
from functree.engine.kernels.growth_state import Deck, Growth, Steps
from functree.engine.outcomes import Outcomes, mixed_is_impure
from functree.engine.plan import Plan
from functree.engine.table import Held
from functree.growth.decide import Parts

# Nodes inherit their orders or histograms if they search at least this share of the columns.
_SHARE_TO_INHERIT = 0.5


def set_up_growth(
    space: Growth, root: View, parts: Parts, plan: Plan, outcomes: Outcomes, held: Held, rows: int
) -> None:
    """Set up all but the search and the questions, for any root of up to so many rows."""
    _set_up_steps(space.steps, root, parts, plan)
    if not outcomes.is_native:
        space.steps.mixed_is_impure = mixed_is_impure(root.schema.target, outcomes)
    _set_up_deck(space.deck, root, plan)
    offers = space.search.offers
    offers.wants_information = by_ratio = plan.selector == "best_ratio"
    offers.keeps_all = by_ratio or plan.shows_offers
    offers.wants_heaviest = plan.routing == "heaviest"

    gaps = held.records["gap"].tolist()
    width = len(gaps)
    searches_most = (space.deck.drawn or width) >= _SHARE_TO_INHERIT * width
    way = plan.searches and plan.searches.continuous
    ordered = []
    # A splitter in Python may never call the kernel. Then the room for orders is never touched.
    if searches_most and way in ("cuts", None):
        ordered = [at for at, gap in enumerate(gaps) if gap >= records.MOST_TALLIED]
    if ordered:
        _set_up_orders(space, held, ordered)
    sizes = room.Sizes(
        rows=rows,
        columns=width,
        codes=max([0, *gaps]) + 1,
        branches=offers.shared_entries,
        summary=outcomes.summary_width,
        state=len(root.state),
        ordered=len(ordered),
        shares=plan.routing != "heaviest" and any(held.records["has_gaps"].tolist()),
    )
    room.make_room_for_root(space, sizes)
    # Histograms need rows that add the same at every node.
    adds_the_same = outcomes.kind == records.VALUES and root.fractions is None
    wants_histograms = searches_most and isinstance(way, Bins) and adds_the_same and width
    if wants_histograms and room.make_room_for_histograms(space, held):
        space.histograms.count = code_of(histograms.count)


def _set_up_orders(space: Growth, held: Held, ordered: list[int]) -> None:
    for columns in held.records, space.search.columns.records:  # Guests copy the first.
        columns["order"][ordered] = range(len(ordered))
    space.arena.ordered = np.array(ordered)
    space.arena.position_of_row = np.empty(held.coding.length, np.int32)


def _set_up_steps(steps: Steps, root: View, parts: Parts, plan: Plan) -> None:
    before = plan.before or NO_LIMITS
    steps.max_depth = before.max_depth
    steps.min_weight = before.min_weight
    steps.min_rows = capped(before.min_rows)
    steps.min_whole_rows = capped(before.min_whole_rows)
    steps.min_gain = (plan.after or NO_LIMITS).min_gain
    steps.by_ratio = plan.selector == "best_ratio"
    steps.to_heaviest = plan.routing == "heaviest"
    steps.max_leaves = capped(parts.max_leaves or 0)
    if plan.bounds:
        steps.directions = np.array([plan.bounds.signs.get(x, 0) for x in root.schema.names])
    if plan.value_loop:
        steps.value_loop = plan.value_loop.address
        steps.value_constants = plan.value_loop.constants.ctypes.data


def _set_up_deck(deck: Deck, root: View, plan: Plan) -> None:
    deck.drawn = capped((root.context.draw or NO_DRAW).features_offered() or 0)
    deck.gaps_vary = not root.context.fractional
    if interactions := root.context.interactions:
        deck.is_restricted = True
        if plan.takes_interactions:
            _list_groups(deck, interactions, root.schema)


def _list_groups(deck: Deck, interactions: Interactions, schema: Schema) -> None:
    positions = schema.positions
    groups = [[positions[x] for x in group if x in positions] for group in interactions.groups]
    sizes = [len(group) for group in groups]
    deck.members = members = np.fromiter(chain(*groups), np.intp)
    deck.first_member = np.cumsum([0, *sizes])
    deck.groups = np.repeat(np.arange(len(groups)), sizes)[members.argsort()]
    deck.first_group = np.cumsum([0, *np.bincount(members, minlength=len(positions))])
    deck.tests_held = np.zeros(len(groups), np.intp)


def capped(count: int) -> int:
    """A limit as a whole number that the kernel can hold."""
    return min(int(count), 1 << 62)
