"""Where Python drives a growth, the kernel still scores the cuts of continuous columns."""

import numpy as np

from functree.core.common import Floats
from functree.core.order import Order
from functree.core.protocols import Target
from functree.core.view import View
from functree.engine import records
from functree.engine.kernels.sums import Rows
from functree.engine.kernels.sweep import sweep
from functree.engine.loops import MOST_SUMS, Loops, Shape, Traces, Untraced, loops_for
from functree.engine.records import PARENT, fixed, new_sheet, padded_width
from functree.growth.decide import Parts
from functree.parts.criteria.base import as_scorer


class Sweeper:
    """The loops of one growth's criterion. `fault` is why it could not be traced, if it was not."""

    def __init__(self, parts: Parts, target: Target, traces: Traces | None) -> None:
        self.parts, self.target, self._traces = parts, target, traces
        self.fault: Exception | None = None
        self._compacts = (
            as_scorer(parts.criterion.criterion).ignores_absent and parts.rule.ignores_absent
        )
        self._loops: dict[tuple[bool, bool, int], Loops] = {}

    def scores(self, view: View, order: Order, block: slice) -> tuple[Floats, Floats] | None:
        """Scores `(columns, rows - 1)` and each column's scale, or None to leave it to Python."""
        if self.fault or view.schema.target is not self.target:
            return None
        size, by_class = len(view), self.target.statistics_kind == "classes"
        if by_class:
            parent = np.bincount(view.class_codes, view.weights, len(view.schema.classes))
        else:
            parent = view.statistics.sum(axis=0)
        present = parent > 0 if by_class and self._compacts else np.ones(len(parent), bool)
        width = padded_width(int(present.sum()), len(parent))
        if not 0 < 2 * len(parent) <= MOST_SUMS:
            return None
        try:
            loops = self._loops_for(view, order, len(parent))
            loops.add(width, 2, view)
        except Untraced as error:
            self.fault = error
            return None

        sheet = new_sheet(size, width, by_class)
        if by_class:
            sheet.slots[:size] = (present.cumsum() - 1).take(view.class_codes)
        else:
            sheet.addends[:] = view.statistics.T.ravel()
        sheet.totals[PARENT : PARENT + np.count_nonzero(present)] = parent[present]
        places = [records.WEIGHT, records.DEPTH, records.NODE_ROWS, records.CONTINUOUS]
        sheet.totals[places] = view.weight, view.depth, size, 1
        fractions = np.ones(size) if view.fractions is None else view.fractions
        by_row = fixed(order.rows, np.intp), fixed(view.weights, float), fixed(fractions, float)
        node = Rows(*by_row, by_class, width, loops.reads or 0)
        slots, positions = (
            fixed(order.slots[block], np.intp),
            fixed(order.positions[block], np.intp),
        )
        grid, scales = np.full((len(slots), size - 1), -np.inf), np.zeros(len(slots))
        loop, entries = loops.addresses.item(width, 2), np.empty(size, np.uint32)
        done = sweep(
            sheet, node, loop, fixed(order.matrix, float), slots, positions, entries, grid, scales
        )
        return (grid, scales) if done else None

    def _loops_for(self, view: View, order: Order, width: int) -> Loops:
        highest = order.matrix[order.slots, order.rows.take(order.positions[:, -1])]
        key = (not np.isnan(highest).any(), view.fractions is not None, width)
        if key not in self._loops:
            shape = Shape(self.target, view.schema.classes, *key[:2], view.context.fractional)
            self._loops[key] = loops_for(self.parts, shape, width, 2, self._traces)
        return self._loops[key]
