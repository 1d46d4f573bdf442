"""How much room a search takes. Pages that are never touched cost no memory."""

from typing import NamedTuple

import numpy as np

from functree.core.common import Array
from functree.core.forms import DrawnCuts, Projections, Searches
from functree.engine import layout
from functree.engine.fields import Fields
from functree.engine.kernels import records
from functree.engine.kernels.addends import ROWS_IN_CACHE
from functree.engine.kernels.levels import STRIDE_OF_ONE
from functree.engine.kernels.offers import MOST_LOTS, MOST_WAITING
from functree.engine.kernels.search_state import Search, Sheet
from functree.engine.kernels.sorting import MOST_DIGIT_BITS
from functree.engine.loops import MOST_SUMS
from functree.parts.splitters.levels.groupings import MOST_ORDERS
from functree.tree.layout import ENTRY

# Room past the end of a row of quads: for a loop's last lanes, and to keep rows apart in the cache.
_SLACK = layout.MOST_LANES
_SEARCH = Fields(records.COLUMN, "gap", "has_levels", "search")


class Needs(NamedTuple):
    """What decides the room. Each count is the most that any node could have."""

    sums: int
    rows: int
    state: int
    columns: int
    codes: int = 0  # Of one column.
    runs: int = 0  # Of one column.
    branches: int = 2
    levels: int = 0  # Those that are divided in two.
    divided_levels: int = 0  # Those whose every division is tried.
    offers: int = 0
    entries: int = 0

    @classmethod
    def of(cls, columns: Array, form: Searches, rows: int, state: int) -> "Needs":
        """The needs of so many rows under a splitter of this form, but for the sums."""
        ways = (form.continuous, form.ordinal, form.nominal)
        tests = max([1, *(way.tests for way in ways if isinstance(way, DrawnCuts))])
        codes = 3
        branches = 2
        levels = entries = 0
        for gap, has_levels, search in _SEARCH.of_each(columns):
            if gap >= codes:
                codes = gap + 1
            if search == records.MULTIWAY:
                branches = max(branches, gap)
            elif has_levels and search != records.CUTS:
                levels = max(levels, min(gap, rows))
                entries += tests * min(gap, rows)
        runs = min(codes, rows + 2)
        offers = (tests + 1) * len(columns)
        if isinstance(form.continuous, Projections):
            sums = form.continuous.projections or len(columns)
            runs = rows + 2
            offers += sums
            entries += sums * form.continuous.terms
        divided = min(levels, form.max_levels or 0)
        return cls(
            0, rows, state, len(columns), codes, runs, branches, levels, divided, offers, entries
        )

    def reserve(self, space: Search) -> None:
        """Make the arrays large enough, and set their strides."""
        quads = max(layout.quads_for(self.sums), 1)
        items = max(self.rows, self.sums, self.columns)
        space.node.reserve(
            addends=4 * max(quads * self.rows, ROWS_IN_CACHE),
            slots=self.rows,
            slot_of_class=self.sums,
        )
        space.sorter.reserve(
            entries=items,
            spare=items,
            counts=1 << MOST_DIGIT_BITS,
            keys=max(self.levels, self.sums, self.columns),
            ranks=max(self.levels, self.sums),
            chosen=max(self.sums, self.columns, 1),
        )
        self._reserve_runs(space, quads)
        tests = max(self.runs, MOST_ORDERS * self.levels, (1 << self.divided_levels) // 2)
        self._reserve_sheet(space.sheet, quads, tests)
        self._reserve_offers(space, tests)

    def _reserve_runs(self, space: Search, quads: int) -> None:
        runs = space.runs
        count = MOST_WAITING + self.runs + 2 * self.levels + _SLACK  # Levels are copied twice.
        runs.stride = 4 * count
        runs.tally_stride = 4 * (min(self.codes, records.MOST_TALLIED) + _SLACK)
        runs.reserve(
            codes=count,
            sums=quads * runs.stride,
            tally=max(quads * runs.tally_stride, 4 * records.COPIES * records.FEW_CODES),
            marks=records.MOST_TALLIED // 64,
            places=self.rows,
            projected=self.rows,
            projected_by_code=self.rows + 1,
        )

    def _reserve_sheet(self, sheet: Sheet, quads: int, tests: int) -> None:
        sheet.capacity = 256 if quads <= 2 else 64 if quads <= 8 else 32  # So it stays in cache.
        sheet.stride = 4 * (sheet.capacity + _SLACK)
        multiway_cells = (_SLACK + quads * min(self.branches, MOST_SUMS)) * STRIDE_OF_ONE
        sheet.reserve(
            totals=layout.STATE + self.state + self.sums,
            cells=max((1 + 2 * quads) * sheet.stride, multiway_cells),
            scores=MOST_WAITING + 2 * tests + 2 * _SLACK,
            partial_sums=4 * max(sheet.capacity, quads * (2 * self.runs // sheet.capacity + 2)),
            loops=1 << (8 * self.columns + 127).bit_length(),
        )

    def _reserve_offers(self, space: Search, tests: int) -> None:
        offers = space.offers
        offers.reserve(
            lots=MOST_LOTS + _SLACK,
            ranks=MOST_WAITING + (MOST_ORDERS + 1) * self.levels + self.runs + _SLACK,
            records=self.offers,
            better_scores=tests,
            sides=self.runs,
            rival_sides=self.runs,
            branch_weights=self.branches,
            rows_by_code=self.codes,
        )
        if len(offers.entries) < self.branches + self.entries:
            spare = np.empty(self.entries, ENTRY)
            offers.entries = np.append(multiway_entries(self.branches), spare)


def multiway_entries(levels: int) -> Array:
    """The entries that send each level down a branch of its own."""
    entries = np.empty(levels, ENTRY)
    entries["key"] = entries["value"] = np.arange(levels)
    return entries
