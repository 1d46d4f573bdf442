"""Searches that a splitter in Python calls on the very node that the kernel has asked it about.

The kernel has that node's rows already, so little more than the list of columns need be sent.
"""

import threading
from collections.abc import Sequence

import numpy as np

from functree.core.common import Floats, Name, lazy
from functree.core.forms import Bins, Searches
from functree.core.view import View
from functree.engine.kernels import records
from functree.engine.kernels.grow import SEARCH_NODE, grow_or_search
from functree.engine.kernels.growth_state import Growth
from functree.engine.outcomes import Outcomes, has_plain_weight
from functree.engine.searcher import Searcher, Use
from functree.parts.criteria.base import Scorer

_MOST_FORMS = 8  # Each keeps room for the whole table, so a splitter's further forms go elsewhere.


class Guests:
    """A searcher for each form that one growth's splitter calls.

    While the splitter runs, `node` is the node's view, and `offered` is the one that it was given.
    """

    def __init__(self, criterion: Scorer, use: Use, outcomes: Outcomes, space: Growth) -> None:
        self.criterion = criterion
        self.use = use
        self.node: View | None = None
        self.offered: View | None = None
        self._outcomes = outcomes
        self._space = space
        self._searchers: dict[Searches, Searcher] = {}
        self._thread = threading.get_ident()

    @lazy
    def _can_score(self) -> bool:
        return not self.criterion.reads_rows and has_plain_weight(self.use.view.schema.target)

    @lazy
    def _is_binned(self) -> bool:
        return bool(self.use.held.records["is_binned"].any())

    def close(self) -> None:
        self.node = self.offered = None
        while self._searchers:
            self._searchers.popitem()[1].close()

    def serve(self, view: View, criterion: object, form: Searches, names: Sequence[Name]) -> bool:
        """Whether this is a search of that node as it is, by the growth's own criterion."""
        return (
            criterion is self.criterion
            and self._can_score
            and threading.get_ident() == self._thread
            and not isinstance(form.continuous, Bins)  # That would need another coding.
            and not self._is_binned
            and (form in self._searchers or len(self._searchers) < _MOST_FORMS)
            and (view is self.offered or self._is_of_node(view, names))
        )

    def _is_of_node(self, view: View, names: Sequence[Name]) -> bool:
        node = self.node
        return (
            node is not None
            and view.rows is node.rows
            and view.weights is node.weights
            and view.fractions is node.fractions
            and view.store is node.store
            and view.path is node.path
            and view.state is node.state
            and view.schema.target is node.schema.target
            and view.context.draw is node.context.draw
            and view.context.fractional == node.context.fractional
            and all(map(node.schema.positions.__contains__, names))
        )

    def search(
        self, form: Searches, names: Sequence[Name], *grid_and_scales: Floats
    ) -> Searcher | None:
        """Search some columns, and give the searcher that has the offers, if they count."""
        assert self.node is not None
        searcher = self._searchers.get(form) or self._new_searcher(form)
        if self.use.tracing.fault:
            return None
        if self._outcomes.kind == records.GIVEN and not searcher.give_statistics(self.node):
            return None
        space = searcher.space
        takes_offered = self.offered is not None and names is self.offered.schema.names
        self._space.guest_takes_offered = takes_offered
        if not takes_offered:
            space.node.offered = np.array([self.node.schema.positions[name] for name in names])
        if grid_and_scales:
            space.offers.grid, space.offers.grid_scales = grid_and_scales
        if self._space.guest is not space:
            self._space.guest = space
            self._space.guest_sorts = form.continuous == "cuts"
        grow_or_search(SEARCH_NODE, self._space.address)
        if grid_and_scales:
            space.offers.release("grid")
        return searcher if space.status == records.FINE else None

    def _new_searcher(self, form: Searches) -> Searcher:
        searcher = self._searchers[form] = Searcher.idle()
        searcher.set_up(self.use, form, self._outcomes)
        return searcher
