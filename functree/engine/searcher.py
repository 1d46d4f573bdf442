"""Setting up the kernel's `Search`, answering it when it needs a loop, and reading its offers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array, Ints, Name, copy_of_records
from functree.core.errors import DataError
from functree.core.forms import Bins, DrawnCuts, Projections, Searches
from functree.core.hashing import key_of_seed
from functree.core.predicate import Predicate
from functree.core.schema import Feature
from functree.core.target_form import form_of
from functree.core.view import View
from functree.engine import layout
from functree.engine.cells import ROWS, WHOLE_ROWS, ColumnSum, Shape
from functree.engine.compiler.deferred import code_of
from functree.engine.kernels import records
from functree.engine.kernels.drawn import offer_drawn_tests, offer_projections
from functree.engine.kernels.records import Search
from functree.engine.kernels.sorting import MOST_DIGIT_BITS
from functree.engine.loops import MOST_SUMS
from functree.engine.outcomes import Outcomes
from functree.engine.paths import predicate_of
from functree.engine.table import Held, binned_columns, ranks_of
from functree.engine.tracer.graph import TooLong
from functree.engine.tracing import Tracing
from functree.parts.candidates import Candidates
from functree.parts.splitters.levels.groupings import MOST_ORDERS
from functree.parts.splitters.levels.splitters import MOST_DIVISION_SUMS
from functree.tree.layout import ENTRY

_EXTRAS: dict[Any, int] = {ROWS: records.ONE, WHOLE_ROWS: records.IS_WHOLE}
_NO_ENTRIES = np.empty(0, ENTRY)

# Searchers that are not in use. Only small ones are kept, since it is for those that it matters.
_IDLE: list["Searcher"] = []
_LARGEST_IDLE = 250_000


class Needs(NamedTuple):
    """What decides how much room a search takes."""

    rows: int = 0
    sums: int = 0
    state: int = 0
    columns: int = 0
    branches: int = 2  # The most that a test has.
    levels: int = 0  # The most that are divided in two.
    divided_levels: int = 0  # The most whose every division is tried.
    bins: int = 0
    offers: int = 0
    entries: int = 0


class Searcher:
    """A `Search`, with what Python needs to look after it. Use it in a `with` block."""

    def __init__(self) -> None:
        self.space = Search()
        self.space.counts = np.empty(1 << MOST_DIGIT_BITS, np.uint32)
        self._room = Needs(branches=0)
        self._multiway_entries = 0

    @staticmethod
    def idle() -> "Searcher":
        """One that nobody is using."""
        try:
            return _IDLE.pop()
        except IndexError:
            return Searcher()

    def __enter__(self) -> "Searcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the table, and wait to be used again."""
        self.space.clear()
        vars(self).pop("_use", None)
        if max(len(self.space.bins), len(self.space.cells)) < _LARGEST_IDLE:
            _IDLE.append(self)

    def set_up(self, use: "Use", columns: Array, form: Searches, outcomes: Outcomes) -> None:
        """Get ready to search any part of a view."""
        self._use = use
        space = self.space
        held = use.held
        space.columns = columns
        space.values = held.matrix.values.reshape(-1)
        space.starts = held.slots * held.length
        space.find_loop = self._find_loop
        self._set_splitter(form)
        self._set_target(outcomes)
        criterion = use.tracing.criterion
        space.convex = bool(criterion.convex) and not form.learns_missing
        space.ignores_absent = bool(criterion.ignores_absent)
        self._needs = _needs_of(columns, form, use.view)
        self._take_extras()
        self._share_multiway_entries()

    def _set_splitter(self, form: Searches) -> None:
        space = self.space
        space.max_levels = form.max_levels or 0
        space.learns_missing = form.learns_missing
        space.keeps_all_offers = True
        for way in form.continuous, form.ordinal, form.nominal:
            if isinstance(way, DrawnCuts):
                space.drawn_tests = way.tests
                space.key_of_cuts = key_of_seed(way.seed)
                space.offer_drawn_tests = code_of(offer_drawn_tests)
        if isinstance(projections := form.continuous, Projections):
            space.projections = projections.projections or -1
            space.terms = projections.terms
            space.key_of_projections = key_of_seed(projections.seed)
            space.offer_projections = code_of(offer_projections)
        if isinstance(bins := form.continuous, Bins):
            space.codes, space.edges = binned_columns(self._use.held, self._use.view.schema, bins)

    def _set_target(self, outcomes: Outcomes) -> None:
        space = self.space
        space.kind = outcomes.kind
        space.summary_kind = outcomes.summary_kind
        self._set_width(outcomes.width)
        if outcomes.kind == records.CLASSES:
            space.classes = self._use.held.by_row(outcomes.by_row)
        elif outcomes.summary_kind != records.GIVEN:
            space.numbers = self._use.held.by_row(outcomes.by_row)

    def _set_width(self, width: int) -> None:
        kind = form_of(self._use.view.schema.target).statistics
        self.space.width = width
        self.space.sorts_by_one_mean = width in {"classes": (1, 2), "moments": (3,)}.get(kind, ())

    def give_statistics(self, view: View) -> bool:
        """Hand over the statistics of a node. Say False if the kernel cannot search them."""
        self.space.given = statistics = view.statistics.T
        if len(statistics) != self.space.width:
            self._set_width(len(statistics))
            self._make_room()
        return len(statistics) > 0 and not self._use.tracing.fault

    def _take_extras(self) -> None:
        """Have the kernel add up all that the loops read so far, and forget where they were."""
        space = self.space
        use = self._use
        reading = use.tracing.loops.reading
        extras = [*reading.extras]
        space.reads_names = reading.names > 0
        if extras:
            space.extras = np.array([_EXTRAS.get(extra, records.WEIGHTED) for extra in extras])
        summed = [(at, x) for at, x in enumerate(extras) if isinstance(x, ColumnSum)]
        if summed:
            space.extra_values = np.empty((len(extras), use.held.length))
        try:
            for at, extra in summed:
                space.extra_values[at, use.held.rows] = extra.addends(use.view)
        except DataError as error:  # Python will raise it, if it comes to search a node.
            use.tracing.fault = error.with_traceback(None)
        self._make_room()
        space.loops["key"] = 0

    def _make_room(self) -> None:
        space = self.space
        needs = self._needs._replace(sums=space.width + len(space.extras))
        if 2 * space.width > MOST_SUMS:
            self._use.tracing.fault = TooLong(f"a test has 2 branches of {space.width} sums")
        elif needs.sums << needs.divided_levels > MOST_DIVISION_SUMS:
            self._use.tracing.fault = TooLong(
                "there are too many ways to divide a feature's levels"
            )
        if self._use.tracing.fault:
            space.reserve(magnitudes=needs.sums, loops=1)
        elif any(map(int.__gt__, needs, self._room)):
            _reserve(space, needs)
            self._room = needs

    def _share_multiway_entries(self) -> None:
        """Start the entries with those that every multiway test has."""
        space = self.space
        count = space.shared_entries = self._needs.branches
        if count != self._multiway_entries:
            self._multiway_entries = count
            space.reserve(test_entries=count)
            space.test_entries[:count] = multiway_entries(count)

    def _find_loop(self, place: int) -> int:
        space = self.space
        use = self._use
        has_fractions = bool(space.wanted_loop & 1)
        shape = Shape(
            space.present, space.wanted_branches, bool(space.wanted_complete), has_fractions
        )
        column = space.wanted_column
        name = None if column == records.PROJECTED else use.names[column]
        found = use.tracing.find(shape, name, use.lend)
        if found is None:
            return records.FAULT
        reading = use.tracing.loops.reading
        if len(reading.extras) != len(space.extras) or (reading.names > 0) != space.reads_names:
            self._take_extras()
            return records.FAULT if use.tracing.fault else records.AGAIN
        space.loops[place] = (space.wanted_loop, *found.record)
        return records.FINE

    def candidates(self, view: View, features: Sequence[Feature]) -> Candidates:
        """The offers of the last search. `features` are those of the kernel's columns."""
        space = self.space
        offers = copy_of_records(space.offers[: space.offer_count])
        if not len(offers):
            return Candidates(view)
        shared = space.shared_entries
        count = space.entry_count
        entries = copy_of_records(space.test_entries[:count]) if count > shared else _NO_ENTRIES
        columns = offers["column"].tolist()
        names = [None if at == records.PROJECTED else features[at].name for at in columns]
        offered = Offered(features, offers, entries, shared)
        scores = offers["score"].tolist()
        return Candidates(view, scores, names, offers["tried"].tolist(), offered, space.scale)


class Offered:
    """Makes the predicates of some offers, and remembers which offer each one came from."""

    def __init__(
        self, features: Sequence[Feature], offers: Array, entries: Array, shared: int
    ) -> None:
        self._arguments = (features, offers, entries, shared)
        self.made: dict[int, Predicate] = {}

    def __call__(self, at: int) -> Predicate:
        if at not in self.made:
            features, offers, entries, shared = self._arguments
            self.made[at] = predicate_of(features, offers.item(at), entries, shared)
        return self.made[at]


class Use(NamedTuple):
    """What a searcher is set up for. `lend()` gives the view of the node that it is searching."""

    view: View
    held: Held
    names: Sequence[Name]
    tracing: Tracing
    lend: Callable[[], View]


def use_ranks(space: Search, held: Held) -> None:
    """Let a search sort a node's rows by their ranks, which is quicker than by their values."""
    ranks, unknown_ranks = ranks_of(held.matrix)
    space.ranks = ranks.reshape(-1)
    space.unknown_ranks = unknown_ranks[held.slots]


def multiway_entries(levels: int) -> Array:
    """The entries that send each level down a branch of its own."""
    entries = np.empty(levels, ENTRY)
    entries["key"] = entries["value"] = np.arange(levels)
    return entries


def _needs_of(columns: Array, form: Searches, view: View) -> Needs:
    rows = len(view)
    count = len(columns)
    ways = (form.continuous, form.ordinal, form.nominal)
    tests = max([1, *(way.tests for way in ways if isinstance(way, DrawnCuts))])
    needs = Needs(rows, 0, len(view.state), count, offers=(tests + 1) * count)
    if isinstance(form.continuous, Projections):
        sums = form.continuous.projections or count
        needs = needs._replace(offers=needs.offers + sums, entries=sums * form.continuous.terms)
    if isinstance(form.continuous, Bins):
        needs = needs._replace(bins=int(columns["edges"].max(initial=0)) + 2)
    levels: Ints = columns["levels"]
    if not np.count_nonzero(levels):
        return needs
    present = np.minimum(levels, rows)
    in_two = int(present.max(initial=0, where=columns["search"] == records.SUBSETS))
    return needs._replace(
        branches=int(levels.max(initial=2, where=columns["search"] == records.MULTIWAY)),
        levels=in_two,
        divided_levels=min(in_two, form.max_levels or 0),
        entries=needs.entries + tests * int(present.sum()),
    )


def _reserve(space: Search, needs: Needs) -> None:
    """Make the arrays large enough for any node. Pages that are never touched cost no memory."""
    rows = needs.rows
    sums = needs.sums
    divisions = max((1 << needs.divided_levels) // 2, MOST_ORDERS * needs.levels)
    stride = layout.stride_for(max(divisions, min(rows, layout.cuts_in_block(1))))
    two_way_cells = layout.row_of_sum(sums, 0, 2) * stride
    scores = layout.stride_for(max(rows, divisions))
    cells = max(two_way_cells, layout.stride_for(layout.row_of_sum(sums, 0, needs.branches)))
    # A loop also reads the lanes past the last candidate, and junk there could make it slow.
    if cells > len(space.cells):
        space.cells, space.spare_cells = np.zeros((2, cells))
    space.reserve(
        loops=1 << (8 * needs.columns + 127).bit_length(),
        slots=rows,
        addends=rows * sums,
        entries=rows,
        spare_heads=max(rows, needs.bins) + 1,
        bins=rows * sums,
        sides=rows + 1,
        totals=layout.STATE + needs.state + sums,
        scores=scores,
        units=sums,
        magnitudes=sums,
        offers=needs.offers,
        spare_entries=max(rows, sums),
        spare_scores=scores,
        spare_sides=rows,
        carried=sums * (rows // layout.cuts_in_block(MOST_SUMS) + 2),
        projected=rows,
        keys=max(needs.levels, sums),
        orders=MOST_ORDERS * needs.levels,
        places=max(sums, needs.columns),
        coefficients=needs.columns,
    )
    if len(space.test_entries) < needs.branches + needs.entries:
        extra = np.empty(needs.entries, ENTRY)
        space.test_entries = np.append(multiway_entries(needs.branches), extra)
