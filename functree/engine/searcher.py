"""Setting up the kernel's `Search`, answering it when it needs a loop, and reading its offers."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array, Name, copy_of_records
from functree.core.errors import DataError
from functree.core.forms import DrawnCuts, Pooling, Projections, Searches
from functree.core.hashing import key_of_seed
from functree.core.predicate import Predicate
from functree.core.schema import Feature
from functree.core.view import View
from functree.engine.cells import ROWS, WHOLE_ROWS, ColumnSum, Shape
from functree.engine.compiler.deferred import code_of
from functree.engine.fields import Fields
from functree.engine.kernels import records
from functree.engine.kernels.drawn import lay_drawn_tests, offer_projections
from functree.engine.kernels.search_state import Search
from functree.engine.loops import MOST_SUMS
from functree.engine.needs import Needs, multiway_entries
from functree.engine.outcomes import Outcomes
from functree.engine.paths import predicate_of
from functree.engine.table import Held, searched
from functree.engine.tracer.graph import TooLong
from functree.engine.tracing import Tracing
from functree.parts.candidates import Candidates
from functree.parts.splitters.levels.regularised import sorting_statistics
from functree.parts.splitters.levels.splitters import MOST_DIVISION_SUMS, has_moments, has_one_mean
from functree.tree.layout import ENTRY

_EXTRAS: dict[Any, int] = {ROWS: records.ONE, WHOLE_ROWS: records.IS_WHOLE}
_NO_ENTRIES = np.empty(0, ENTRY)
_OUTLINE = Fields(records.OFFER, "column", "score", "tried", "position")

# Searchers that are not in use. Only small ones are kept, since it is for those that it matters.
_IDLE: list["Searcher"] = []
_LARGEST_IDLE = 400_000


class Use(NamedTuple):
    """What a searcher is used for. `lend()` gives the view of the node that it is searching."""

    view: View
    held: Held
    names: Sequence[Name]
    tracing: Tracing
    lend: Callable[[], View]


class Searcher:
    """A `Search`, with what Python needs to look after it. Use it in a `with` block."""

    def __init__(self) -> None:
        self.space = Search()
        self._room: Needs | None = None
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
        self.clear()
        if self.is_small:
            _IDLE.append(self)

    @property
    def is_small(self) -> bool:
        """Whether its room is little enough to keep."""
        space = self.space
        rooms = (space.node.addends, space.runs.sums, space.sheet.cells, space.sheet.scores)
        return max(map(len, rooms)) < _LARGEST_IDLE

    def clear(self) -> None:
        """Forget all but its room."""
        self.space.clear()
        vars(self).pop("_use", None)

    def set_up(self, use: Use, form: Searches, outcomes: Outcomes, rows: int = 0) -> None:
        """Get ready to search any part of a view, or of another of up to so many `rows`."""
        self._use = use
        self._form = form
        coding = use.held.coding
        columns = self.space.columns
        columns.records = searched(use.held.records, form)
        columns.codes = coding.codes
        columns.values = coding.values
        columns.examples = coding.examples
        if coding.edges is not None:
            columns.edges = coding.edges
        self._has_levels = any(columns.records["has_levels"].tolist())
        self._set_splitter(form)
        self.space.offers.keeps_all = True
        self.space.outcomes.kind = outcomes.kind
        self.space.outcomes.summary_kind = outcomes.summary_kind
        self.space.outcomes.ignores_absent = bool(use.tracing.criterion.ignores_absent)
        self._set_width(outcomes.width)
        self._needs = Needs.of(columns.records, form, rows or len(use.view), len(use.view.state))
        self._take_what_loops_read()
        self._share_multiway_entries()
        self.take_up(use, outcomes)

    def take_up(self, use: Use, outcomes: Outcomes) -> None:
        """Go on with other outcomes, or other rows, of the table that it was set up for."""
        self._use = use
        space = self.space
        space.sheet.find_loop = self._find_loop
        if outcomes.kind == records.CLASSES:
            space.outcomes.classes = use.held.by_row(outcomes.by_row)
        elif outcomes.summary_kind != records.GIVEN:
            space.outcomes.numbers = use.held.by_row(outcomes.by_row.T)
        if len(space.outcomes.extra_values):
            self._take_what_loops_read()

    def put_down(self) -> None:
        """Let go of the view and its outcomes, but stay set up."""
        self.space.sheet.find_loop = None
        self.space.outcomes.release("numbers")
        vars(self).pop("_use", None)

    def _set_splitter(self, form: Searches) -> None:
        splitter = self.space.splitter
        splitter.learns_missing = form.learns_missing
        if self._has_levels:
            splitter.max_levels = form.max_levels or 0
            splitter.is_convex = bool(self._use.tracing.criterion.convex)
        if isinstance(pooling := form.nominal, Pooling):
            splitter.min_weight = pooling.min_weight
            splitter.smoothing = pooling.smoothing
            splitter.penalty = pooling.penalty
        for way in form.continuous, form.ordinal, form.nominal:
            if isinstance(way, DrawnCuts):
                splitter.drawn_tests = way.tests
                splitter.key_of_cuts = key_of_seed(way.seed)
                splitter.lay_drawn_tests = code_of(lay_drawn_tests)
        if isinstance(projections := form.continuous, Projections):
            splitter.projections = projections.projections or -1
            splitter.terms = projections.terms
            splitter.key_of_projections = key_of_seed(projections.seed)
            splitter.offer_projections = code_of(offer_projections)

    def _set_width(self, width: int) -> None:
        target = self._use.view.schema.target
        self.space.outcomes.width = width
        if not self._has_levels:
            return
        self.space.splitter.sorts_by_one_mean = has_one_mean(target, width)
        self.space.splitter.sorts_moments = has_moments(target, width)
        if isinstance(self._form.nominal, Pooling) and width:
            self.space.splitter.sorting_statistics = np.array(sorting_statistics(target, width))

    def give_statistics(self, view: View) -> bool:
        """Hand over the statistics of a node. Say False if the kernel cannot search them."""
        self.space.outcomes.given = statistics = view.statistics.T
        if len(statistics) != self.space.outcomes.width:
            self._set_width(len(statistics))
            self._make_room()
        return len(statistics) > 0 and not self._use.tracing.fault

    def _take_what_loops_read(self) -> None:
        """Have the kernel supply all that the loops read so far, and forget where they were."""
        space = self.space
        outcomes = space.outcomes
        use = self._use
        reading = use.tracing.loops.reading
        extras = [*reading.extras]
        space.sheet.reads_names = reading.names > 0
        if lookups := [*reading.lookups]:
            space.columns.looked_up = np.array([[x.get(y, 0) for y in use.names] for x in lookups])
        if extras:
            outcomes.extras = np.array([_EXTRAS.get(extra, records.WEIGHTED) for extra in extras])
        summed = [(at, x) for at, x in enumerate(extras) if isinstance(x, ColumnSum)]
        if summed:
            outcomes.extra_values = np.empty((len(extras), use.held.coding.length))
        try:
            for at, extra in summed:
                outcomes.extra_values[at, use.held.rows] = extra.addends(use.view)
        except DataError as error:  # Python will raise it, if it comes to search a node.
            use.tracing.fault = error.with_traceback(None)
        self._make_room()
        space.sheet.loops["key"] = 0

    def _make_room(self) -> None:
        space = self.space
        tracing = self._use.tracing
        width = space.outcomes.width
        sums = width + len(space.outcomes.extras)
        needs = Needs(sums, *self._needs[1:])  # `_replace` would show in a small fit.
        if 2 * width > MOST_SUMS:
            tracing.fault = TooLong(f"a test has 2 branches of {width} sums")
        elif needs.sums << needs.divided_levels > MOST_DIVISION_SUMS:
            tracing.fault = TooLong("there are too many ways to divide a feature's levels")
        if tracing.fault:  # The kernel will still summarise nodes, and draw their columns.
            needs = Needs(rows=0, sums=0, state=0, columns=needs.columns)
        if needs != self._room:
            needs.reserve(space)
            self._room = needs

    def _share_multiway_entries(self) -> None:
        """Start the entries with those that every multiway test has."""
        offers = self.space.offers
        count = offers.shared_entries = self._needs.branches
        if count != self._multiway_entries:
            self._multiway_entries = count
            offers.reserve(entries=count)
            offers.entries[:count] = multiway_entries(count)

    def _find_loop(self, place: int) -> int:
        space = self.space
        sheet = space.sheet
        use = self._use
        has_fractions = bool(sheet.wanted_key & 1)
        complete = bool(sheet.wanted_complete)
        shape = Shape(space.node.present, sheet.wanted_branches, complete, has_fractions)
        column = space.runs.column
        name = None if column == records.PROJECTED else use.names[column]
        found = use.tracing.find(shape, name, use.lend)
        if found is None:
            return records.FAULT
        reading = use.tracing.loops.reading
        if (
            len(reading.extras) != len(space.outcomes.extras)
            or len(reading.lookups) != len(space.columns.looked_up)
            or (reading.names > 0) != sheet.reads_names
        ):
            self._take_what_loops_read()
            return records.FAULT if use.tracing.fault else records.AGAIN
        sheet.loops[place] = (sheet.wanted_key, *found.record)
        return records.FINE

    def candidates(self, view: View, features: Sequence[Feature], in_turns: bool) -> Candidates:
        """The offers of the last search, which may have been `in_turns` and not by column.

        `features` are those of the kernel's columns.
        """
        found = self.space.offers
        offers = copy_of_records(found.records[: found.count])
        if not len(offers):
            return Candidates(view)
        columns, scores, tried, positions = zip(*_OUTLINE.of_each(offers), strict=True)
        places: Sequence[int] = range(len(offers))
        if in_turns and len(offers) > 1:
            places = sorted(places, key=positions.__getitem__)
            reordered = itemgetter(*places)
            columns = reordered(columns)
            scores = reordered(scores)
            tried = reordered(tried)
        shared = found.shared_entries
        count = found.entry_count
        entries = copy_of_records(found.entries[:count]) if count > shared else _NO_ENTRIES
        names = [None if at == records.PROJECTED else features[at].name for at in columns]
        offered = Offered(features, offers, entries, shared, places)
        return Candidates(view, list(scores), names, list(tried), offered, found.scale)


class Offered:
    """Makes the predicates of some offers, and remembers them. `places` are the kernel's."""

    def __init__(
        self,
        features: Sequence[Feature],
        offers: Array,
        entries: Array,
        shared: int,
        places: Sequence[int],
    ) -> None:
        self._arguments = (features, offers, entries, shared)
        self.places = places
        self.made: dict[int, Predicate] = {}

    def __call__(self, at: int) -> Predicate:
        if at not in self.made:
            features, offers, entries, shared = self._arguments
            self.made[at] = predicate_of(features, offers[self.places[at] :], entries, shared)
        return self.made[at]
