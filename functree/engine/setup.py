"""Telling the kernel how to take the steps of a growth."""

from itertools import chain

import numpy as np

from functree.core.context import NO_DRAW
from functree.core.forms import Bins, Limits
from functree.core.interactions import Interactions
from functree.core.schema import Schema
from functree.core.view import View
from functree.engine import room
from functree.engine.compiler.deferred import code_of
from functree.engine.kernels import records
from functree.engine.kernels.growth_state import Deck, Growth, Steps
from functree.engine.kernels.histograms import count_children, count_root
from functree.engine.outcomes import mixed_is_impure
from functree.engine.plan import Plan
from functree.engine.table import Held
from functree.growth.decide import Parts

# Nodes inherit their orders or histograms if they search at least this share of the columns.
_SHARE_TO_INHERIT = 0.5


def set_up_growth(
    space: Growth, root: View, parts: Parts, plan: Plan, held: Held, rows: int
) -> None:
    """Set up all but the search and the questions, for any root of up to so many rows."""
    _set_up_steps(space.steps, root, parts, plan)
    _set_up_deck(space.deck, root, plan)
    offers = space.search.offers
    offers.keeps_all = plan.shows_offers or space.steps.by_ratio
    offers.wants_information = space.steps.by_ratio
    offers.wants_heaviest = space.steps.to_heaviest

    width = len(held.records)
    searches_most = (space.deck.drawn or width) >= _SHARE_TO_INHERIT * width
    way = plan.searches and plan.searches.continuous
    # A splitter in Python may never call the kernel. Then the room for orders is never touched.
    if searches_most and way in ("cuts", None):
        space.arena.ordered = np.flatnonzero(held.records["gap"] >= records.MOST_TALLIED)
        if len(space.arena.ordered):
            space.arena.position_of_row = np.empty(held.coding.length, np.int32)
    shares = plan.routing != "heaviest" and held.records["has_gaps"].any()
    room.make_room_for_root(space, rows, plan.outcomes.summary_width, len(root.state), shares)
    # Histograms need rows that add the same at every node.
    adds_the_same = plan.outcomes.kind == records.VALUES and root.fractions is None
    wants_histograms = searches_most and isinstance(way, Bins) and adds_the_same and width
    if wants_histograms and room.make_room_for_histograms(space, held):
        space.histograms.count_root = code_of(count_root)
        space.histograms.count_children = code_of(count_children)


def _set_up_steps(steps: Steps, root: View, parts: Parts, plan: Plan) -> None:
    before = plan.before or Limits()
    steps.max_depth = before.max_depth
    steps.min_weight = before.min_weight
    steps.min_rows = capped(before.min_rows)
    steps.min_whole_rows = capped(before.min_whole_rows)
    steps.min_gain = (plan.after or Limits()).min_gain
    steps.by_ratio = plan.selector == "best_ratio"
    steps.to_heaviest = plan.routing == "heaviest"
    steps.max_leaves = capped(parts.max_leaves or 0)
    if not plan.outcomes.is_native:
        steps.mixed_is_impure = mixed_is_impure(root.schema.target, plan.outcomes)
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
