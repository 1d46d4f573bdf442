"""Setting the kernel up for one growth, and giving it what it comes back for."""

from typing import Any, TypeVar

import numpy as np

from functree.core.common import Array, Floats, Ints
from functree.core.errors import call, part_name
from functree.core.forms import Limits, Searches, kernel_form_of
from functree.core.order import UNKNOWN
from functree.core.view import View
from functree.engine import records
from functree.engine.kernels import grow as kernels
from functree.engine.kernels.columns import MOST_ORDERS
from functree.engine.loops import MOST_SUMS, Shape, Traces, loops_for
from functree.engine.old_records import packed_tree
from functree.engine.records import Arena, Data, Grown, Plan, Scratch, Sheet, fixed, new_sheet
from functree.engine.table import matrix_of
from functree.growth.decide import Parts, too_many_splits, weighted_score
from functree.parts.criteria.base import as_scorer
from functree.parts.routing.by_weight import fractions
from functree.parts.splitters.levels.splitters import MOST_DIVISION_SUMS
from functree.parts.targets.numbers import Mean, Summed
from functree.tree.nodes import Leaf, Tree

Arrays = TypeVar("Arrays", Arena, Grown)

_KINDS = {"classes": records.CLASSES, "moments": records.MOMENTS, "values": records.VALUES}
_SEARCHES = {
    None: records.SKIP,
    "cuts": records.CUTS,
    "subsets": records.SUBSETS,
    "multiway": records.MULTIWAY,
}


class Formless(Exception):
    """Something in this growth has no form in the kernel. The message says what."""


def grow_in_kernel(root: View, parts: Parts, traces: Traces | None) -> Tree | None:
    """The whole tree, or None where only Python can tell what happens, as when a score is NaN."""
    searches, limits, selector = _forms(root, parts)
    matrix, slots, rows = matrix_of(root)
    data, width = _data(root, searches, matrix.values, slots, rows)
    target, draw = root.schema.target, root.context.draw
    scorer = as_scorer(parts.criterion.criterion)
    plan = Plan(
        kind=_KINDS[target.statistics_kind or ""],
        width=width,
        compacts=bool(scorer.ignores_absent and parts.rule.ignores_absent),
        reads=0,
        convex=bool(scorer.convex),
        max_levels=int(searches.max_levels or 0),
        by_ratio=selector == "best_ratio",
        max_depth=float(limits.max_depth),
        min_weight=float(limits.min_weight),
        min_rows=_capped(limits.min_rows),
        min_whole_rows=_capped(limits.min_whole_rows),
        min_gain=float(limits.min_gain),
        max_leaves=_capped(parts.max_leaves or 0),
        max_splits=_capped(parts.max_splits),
        drawn=_capped(draw.count or 0) if draw else 0,
    )
    sheet, scratch, most_branches = _room(plan, data.features, len(root))
    arena = _arena(root, matrix.ranking, slots, rows)
    grown = _seed(root, plan, data)
    complete = not (arena.order[:, len(root) - 1] & UNKNOWN).any()
    shape = Shape(
        target, root.schema.classes, complete, not complete or root.fractions is not None, True
    )
    loops = loops_for(parts, shape, width, most_branches, traces)
    loops.add(width, 2, root)
    plan, state = plan._replace(reads=loops.reads or 0), grown.state[0]

    while status := kernels.grow(plan, data, arena, grown, sheet, scratch, loops.addresses):
        match status:
            case records.GAVE_UP:
                return None
            case records.TOO_MANY_SPLITS:
                raise too_many_splits(parts.max_splits, len(root))
            case records.NEEDS_LOOP:
                loops.add(int(state["wanted"]), int(state["wanted_branches"]), root)
            case records.NEEDS_ROWS:
                arena = _enlarged(arena, state["wanted"], state["top"], -1, *Arena._fields)
            case records.NEEDS_NODES:
                names = ("nodes", "spans", "summaries", "waiting")
                grown = _enlarged(grown, state["wanted"], state["nodes"], 0, *names)
            case records.NEEDS_LEVELS:
                grown = _enlarged(grown, state["wanted"], state["levels"], 0, "levels")
    count = int(state["nodes"])
    if count == 1:
        if not root.is_pure:
            parts.rule.before(root)  # It may have a warning to give.
        return Leaf.of(root)
    levels = grown.levels[: state["levels"]]
    return packed_tree(
        root.schema, grown.nodes[:count], levels, grown.summaries[:count], parts.keep_scores
    )


def _capped(count: int) -> int:
    return min(int(count), 1 << 62)


def _forms(root: View, parts: Parts) -> tuple[Searches, Limits, str]:
    target = root.schema.target
    searches, selector = kernel_form_of(parts.splitter), kernel_form_of(parts.select)
    limits = parts.rule.kernel_form
    for role, part, has_form in [
        (
            "splitter",
            parts.splitter,
            isinstance(searches, Searches)
            and all(isinstance(x, str | int | None) for x in searches)
            and not searches.learns_missing,
        ),
        ("inherit", parts.inherit, parts.inherit is None and not len(root.state)),
        ("draw", root.context.draw, not (root.context.draw and root.context.draw.drawn_ties)),
        ("selector", parts.select, selector in ("best", "best_ratio")),
        ("stop rule", parts.rule, isinstance(limits, Limits)),
        ("target", target, target.follows_from_sums and target.statistics_kind in _KINDS),
        ("routing", parts.missing, parts.missing is fractions),
        ("priority", parts.priority, parts.priority is weighted_score),
        ("criterion", parts.criterion.criterion, not parts.criterion.reads_rows),
    ]:
        if not has_form:
            raise Formless(f"the {role} {part_name(part)} has no form there")
    if not root.schema.features:
        raise Formless("there are no features")
    assert limits is not None
    return searches, limits, selector


def _data(
    root: View, searches: Searches, values: Floats, slots: Ints, rows: Ints
) -> tuple[Data, int]:
    """The table as the kernel reads it, and the number of statistics."""
    features = np.zeros(len(slots), records.FEATURE)
    features["slot"], features["search"] = slots, _SEARCHES[searches.continuous]
    if root.schema.discrete:
        listed = root.schema.features
        features["search"] = [_SEARCHES[getattr(searches, feature.kind)] for feature in listed]
        features["levels"] = counts = np.array([len(feature.levels) for feature in listed])
        features["sides"] = counts.cumsum() - counts

    def by_row(own: Array) -> Array:
        if len(rows) == values.shape[1]:
            return own
        spread = np.empty((values.shape[1], *own.shape[1:]), own.dtype)
        spread[rows] = own
        return spread

    target, codes, numbers = root.schema.target, np.empty(0, np.intp), np.empty((0, 0))
    if isinstance(target, Mean | Summed):
        own = (
            target.outcomes(root)
            if isinstance(target, Mean)
            else call("target's", target.values, root)
        )
        own = np.asarray(own, float)
        if own.shape[:1] != (len(root),) or own.ndim > 2 or not np.isfinite(own).all():
            raise Formless("the target's numbers have gaps, or are not one row for each row")
        numbers = by_row(own.reshape(len(root), -1))
        width = 1 + numbers.shape[1] * (2 if isinstance(target, Mean) else 1)
    else:
        codes, width = by_row(root.class_codes), len(root.schema.classes)
    arrays = fixed(values, float), fixed(codes, np.intp), fixed(numbers, float)
    return Data(features, *arrays), width


def _room(plan: Plan, features: Array, size: int) -> tuple[Sheet, Scratch, int]:
    """Arrays that are large enough for any node, and the most branches that a test can have."""
    search, counts, width = features["search"], features["levels"], plan.width
    branches, candidates, levels = 2, 0, 0
    if counts.any():
        branches = int(counts.max(initial=2, where=search == records.MULTIWAY))
        levels = min(size, int(counts.max(initial=0, where=search == records.SUBSETS)))
        divisions = 1 << min(levels, plan.max_levels)
        if width * divisions > MOST_DIVISION_SUMS:
            raise Formless("there are too many ways to divide a feature's levels")
        candidates = max(divisions // 2, MOST_ORDERS * levels)
    if branches * width > MOST_SUMS:
        raise Formless(
            f"a test has {branches} branches of {width} sums, and over {MOST_SUMS} in all"
        )
    sheet = new_sheet(size, width, plan.kind == records.CLASSES, candidates, branches)
    scratch = Scratch(
        offers=np.empty(len(features), records.OFFER),
        deck=np.empty(len(features), np.intp),
        sides=np.zeros(int(counts.sum()) + levels, np.uint8),
        orders=np.empty(MOST_ORDERS * levels + width + 1, np.intp),
        keys=np.empty(max(levels, branches, width, len(features))),
        destinations=np.empty(2 * size, np.uint64),
        by_branch=np.empty((5, branches), np.intp),
        known=np.empty(branches),
    )
    return sheet, scratch, branches


def _arena(root: View, ranking: Array, slots: Ints, rows: Ints) -> Arena:
    """The root's rows. If the table has gaps, there is as much room again for their copies."""
    size, has_gaps = len(root), (ranking[slots, -1] & UNKNOWN).any()
    room = (2 if has_gaps else 1) * size + 1
    arena = Arena(
        np.empty(room, np.uint32),
        np.empty(room),
        np.empty(room),
        np.empty((len(slots), room), np.uint32),
    )
    arena.rows[:size], arena.weights[:size] = rows, root.weights
    arena.fractions[:size] = 1 if root.fractions is None else root.fractions
    places = np.full(ranking.shape[1], -1, np.int32)
    places[rows] = np.arange(size)
    kernels.inherit(fixed(ranking, np.uint32), fixed(slots, np.intp), places, size, arena.order)
    return arena


def _seed(root: View, plan: Plan, data: Data) -> Grown:
    """A tree that has yet to get its root."""
    room = min(2 * len(root), 4096)
    summary = 2 + data.numbers.shape[1] if plan.kind == records.MOMENTS else plan.width
    grown = Grown(
        nodes=np.empty(room, records.NODE),
        spans=np.empty(room, records.SPAN),
        summaries=np.empty((room, summary)),
        levels=np.empty((room, 2), np.int32),
        waiting=np.empty(room, np.intp),
        state=np.zeros(1, records.STATE),
    )
    key = root.context.draw.key() if root.context.draw else 0
    grown.spans[0] = (0, len(root), 0, key, root.fractions is not None, False, 0.0)
    grown.state["top"] = len(root)
    return grown


def _enlarged(arrays: Arrays, wanted: int, used: int, axis: int, *names: str) -> Arrays:
    """Give some of the arrays twice the room that is wanted along an axis."""

    def larger(array: Array) -> Array:
        shape = list(array.shape)
        shape[axis] = 2 * wanted
        new = np.empty(shape, array.dtype)
        new.swapaxes(0, axis)[:used] = array.swapaxes(0, axis)[:used]
        return new

    changes: dict[str, Any] = {name: larger(getattr(arrays, name)) for name in names}
    return arrays._replace(**changes)
