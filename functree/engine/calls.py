"""Built-in searches that Python calls on a compiled view. Each is one call of the kernel.

One that is of the node which a growth is asking about goes to that growth's `Guests`. Any other
copies its columns. Each gives None where only Python can tell what happens, as when a score is NaN.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from functree.core.common import Floats, Name
from functree.core.forms import DrawnCuts, Projections, Searches
from functree.core.schema import Feature
from functree.core.view import View, node_key
from functree.engine.coding import Coding
from functree.engine.guests import Guests
from functree.engine.kernels import records
from functree.engine.kernels.grow import SEARCH_ROWS, grow_or_search
from functree.engine.outcomes import has_plain_weight, outcomes_of
from functree.engine.searcher import Searcher, Use
from functree.engine.table import Held, held_apart, held_whole
from functree.engine.tracing import Tracing, is_sealed
from functree.parts.candidates import Candidates
from functree.parts.criteria.base import Criterion, as_scorer
from functree.parts.criteria.table import Branchings
from functree.parts.splitters.axis.sweep import Swept

_EVERY_CUT = Searches(continuous="cuts")
_EACH_LEVEL = Searches(nominal="multiway")

# A criterion that is not sealed is traced for one search, if that has at least so many cells.
_CELLS_TO_REPAY_A_TRACE = 100_000


class Scored(NamedTuple):
    """The score of each of some tests, or -inf, and their scale."""

    scores: list[float]
    scale: float


def search(
    view: View, criterion: Criterion, form: Searches, growing: Sequence[Guests]
) -> Candidates | None:
    """The candidates of a splitter of this form."""
    schema = view.schema
    for guests in growing:
        if guests.serve(view, criterion, form, schema.names):
            searcher = guests.search(form, schema.names)
            features = guests.use.view.schema.features
            return searcher.candidates(view, features, in_turns=False) if searcher else None
    if not (tracing := _tracing_for(view, criterion, len(schema.names), growing)):
        return None
    held = held_apart(view, schema.features, form)
    with Searcher.idle() as searcher:
        draws = any(isinstance(way, DrawnCuts | Projections) for way in form)
        searcher.space.node.key = node_key(view) if draws else 0
        if not _run(searcher, view, held, schema.names, form, tracing):
            return None
        return searcher.candidates(view, schema.features, in_turns=False)


def sweep(
    view: View, criterion: Criterion, values: Floats | None, growing: Sequence[Guests]
) -> Swept | None:
    """The score of every cut of the continuous features, or of each row of `values`."""
    names: Sequence[Name] = view.schema.continuous if values is None else [None] * len(values)
    guests = next(
        (x for x in growing if values is None and x.serve(view, criterion, _EVERY_CUT, names)), None
    )
    tracing = None if guests else _tracing_for(view, criterion, len(names), growing)
    if not (guests or tracing):
        return None
    grid = np.full((2, len(names), len(view)), -np.inf)
    scales = np.zeros(len(names))
    scores, in_order = grid
    swept = Swept([(scores[:, :-1], scales)], in_order.item)
    if guests:
        return swept if guests.search(_EVERY_CUT, names, grid, scales) else None
    assert tracing
    if values is None:
        held = held_apart(view, [Feature(name) for name in names], _EVERY_CUT)
    else:
        held = held_whole(Coding.of(values, np.arange(len(values))))
    with Searcher.idle() as searcher:
        searcher.space.offers.grid = grid
        searcher.space.offers.grid_scales = scales
        return swept if _run(searcher, view, held, names, _EVERY_CUT, tracing) else None


def score(table: Branchings, criterion: Criterion, growing: Sequence[Guests]) -> Scored | None:
    """The scores of tests that are given as the branch of each row. Each is a column of levels."""
    count = len(table.tested) if table.count > 1 else 0
    if not (tracing := _tracing_for(table.view, criterion, count, growing)):
        return None
    no_numbers = np.empty((0, len(table.view)))
    coding = Coding.of(no_numbers, np.arange(0), None, table.branches, [table.count] * count)
    coding.records["continuous"] = table.continuous
    coding.records["threshold"] = table.thresholds
    with Searcher.idle() as searcher:
        if not _run(searcher, table.view, held_whole(coding), table.tested, _EACH_LEVEL, tracing):
            return None
        found = searcher.space.offers
        offers = found.records[: found.count]
        scores = np.full(count, -np.inf)
        scores[offers["column"]] = offers["score"]
        return Scored(scores.tolist(), found.scale)


def _tracing_for(
    view: View, criterion: Criterion, columns: int, growing: Sequence[Guests]
) -> Tracing | None:
    """The loops for one search: those of the growth that it is part of, or its own, or None."""
    scorer = as_scorer(criterion)
    can_score = not scorer.reads_rows and has_plain_weight(view.schema.target)
    if len(view) < 2 or not columns or not can_score:
        return None
    for guests in growing:
        tracing = guests.use.tracing
        if criterion is guests.criterion and tracing.loops.setting.is_that_of(view):
            return tracing if not tracing.fault and tracing.loops.suits(view) else None
    if is_sealed(scorer, view) or len(view) * columns >= _CELLS_TO_REPAY_A_TRACE:
        return Tracing(scorer, view, None, thrifty=True)
    return None


def _run(
    searcher: Searcher,
    view: View,
    held: Held,
    names: Sequence[Name],
    form: Searches,
    tracing: Tracing,
) -> bool:
    """Search a view whose columns are held apart. Say whether the offers count."""
    outcomes = outcomes_of(view)
    searcher.set_up(Use(view, held, names, tracing, lambda: view), form, outcomes)
    if tracing.fault or (outcomes.kind == records.GIVEN and not searcher.give_statistics(view)):
        return False
    node = searcher.space.node
    node.rows = held.rows
    node.offered = np.arange(len(names))
    node.weights = view.weights
    if view.fractions is not None:
        node.fractions = view.fractions
    node.summary = np.empty(outcomes.summary_width)
    node.state = view.state
    node.depth = view.depth
    grow_or_search(SEARCH_ROWS, searcher.space.address)
    return searcher.space.status == records.FINE
