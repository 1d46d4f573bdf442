"""Thresholds at a few fixed places in each column, as in histogram boosting."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
from attrs import frozen

from functree.core.common import Bools, Floats, Ints, Name, add_by_bin, lazy, read_only
from functree.core.errors import DataError, check_callable, check_number
from functree.core.forms import Bins, Edges, Searches, Splitting, kernel_form_of
from functree.core.view import View, check_view
from functree.parts.candidates import Candidate, Candidates, Splitter, by_engine, propose
from functree.parts.criteria.base import Criterion, scale_of, scores_of
from functree.parts.criteria.table import Table, midpoints
from functree.parts.splitters.axis.bins import gaps_between_bins
from functree.parts.splitters.axis.sweep import lowest_best
from functree.parts.splitters.axis.thresholds import threshold_between
from functree.parts.splitters.levels.splitters import ordinal_cuts, subsets
from functree.tree.predicates import Threshold

MOST_BINS = 2**16 - 1
_SUBSETS = subsets()


@frozen(slots=False, init=False, repr=False, getstate_setstate=True)
class binned(Splitting):
    """A splitter that cuts each continuous feature only at fixed edges, and so needs no sorting.

    An edge is the midpoint of two neighbouring values. Of edges that divide a node alike, the
    lowest is the threshold. A value that is heavier than a bin has one to itself, and a wide empty
    stretch gets an edge. The other rows share the remaining bins equally, by weight.

    - `view`: the rows that give the edges. The splitter keeps only the edges.
    - `bins`: the most bins for a column. One with no more values than this keeps them all.
    - `nominal`: the splitter for nominal features. Ordinal ones are cut along their order.

    >>> data = ft.dataset({"x": range(8)}, list("aaabbbbb"))
    >>> ft.cart(data, splitter=ft.binned(data, bins=2)).predicate
    Threshold(feature='x', value=3.5)
    """

    neighbours: tuple[tuple[Name, tuple[tuple[float, float], ...]], ...]
    """For each column, its name and the two values on either side of each edge."""

    nominal: Splitter = _SUBSETS

    def __init__(self, view: View, bins: int = 255, *, nominal: Splitter = _SUBSETS) -> None:
        check_view("view", view)
        check_number("bins", bins, 2, MOST_BINS, whole=True)
        check_callable("nominal", nominal)
        neighbours = tuple((name, _neighbours(view, name, bins)) for name in view.schema.continuous)
        self.__attrs_init__(neighbours, nominal)

    @lazy
    def _bins(self) -> Bins:
        edges = {name: _edges(pairs) for name, pairs in self.neighbours}
        return Bins(MappingProxyType(edges))

    @property
    def kernel_form(self) -> Searches | None:
        ordered = Searches(continuous=self._bins, ordinal="cuts")
        return Searches.of_all(ordered, kernel_form_of(self.nominal))

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        if (found := by_engine(view, criterion, self.kernel_form)) is not None:
            return found
        tables = [
            AtEdges(view, name, edges_of(self._bins, name)) for name in view.schema.continuous
        ]
        cuts = Candidates.of(view, [_best_of(table, criterion) for table in tables if len(table)])
        of_levels = [propose(each, view, criterion) for each in (ordinal_cuts, self.nominal)]
        return Candidates.join(view, [cuts, *of_levels])

    def __repr__(self) -> str:
        edges = sum(len(pairs) for _, pairs in self.neighbours)
        return f"<binned at {edges} edges of {len(self.neighbours)} columns>"


def edges_of(bins: Bins, name: Name) -> Edges:
    """The edges of a column, which must have been among those binned."""
    if name not in bins.edges:
        raise DataError(
            f"Column {name!r} has no bins, as it was no continuous feature of the view that "
            "ft.binned was given."
        )
    return bins.edges[name]


def _neighbours(view: View, name: Name, bins: int) -> tuple[tuple[float, float], ...]:
    values = view.numbers(name)
    known = ~np.isnan(values)
    if view.weights.min() == view.weights.max():  # Counting needs only a sort, which is quicker.
        distinct, counts = np.unique(values[known], return_counts=True)
        weights = counts.astype(float)
    else:
        distinct, ranks = np.unique(values[known], return_inverse=True)
        weights = add_by_bin(ranks, view.weights[known])
    gaps = gaps_between_bins(distinct, weights, bins)
    return tuple(zip(distinct[gaps].tolist(), distinct[gaps + 1].tolist(), strict=True))


def _edges(pairs: Sequence[tuple[float, float]]) -> Edges:
    lows, highs = read_only(np.array(pairs, float).reshape(-1, 2).T.copy())
    return Edges(lows, highs, read_only(midpoints(lows, highs)))


def _best_of(table: AtEdges, criterion: Criterion) -> Candidate:
    scores = scores_of(criterion, table)
    scale = scale_of(criterion, table, scores)
    at = lowest_best(scores[None], scale).item()
    tried = int(np.count_nonzero(scores > -np.inf))
    return Candidate(table.predicate(at), scores.item(at), table.view, scale, tried)


@frozen(slots=False, eq=False, repr=False)
class AtEdges(Table):
    """The cuts of one column: the edge above each bin that has rows, but for the last."""

    view: View
    name: Name
    edges: Edges

    filled = True

    @lazy
    def _bin_of_row(self) -> Ints:
        """Bin b lies below edge b. Unknown rows get a bin of their own, after all the others."""
        values = self.view.numbers(self.name)
        unknown = len(self.edges.cuts) + 1
        return np.where(np.isnan(values), unknown, self.edges.cuts.searchsorted(values))

    @lazy
    def _occupied(self) -> Ints:
        return np.bincount(self._bin_of_row)[: len(self.edges.cuts) + 1].nonzero()[0]

    @property
    def tested(self) -> Sequence[Name]:  # type: ignore[override]
        return [self.name]

    @lazy
    def groups(self) -> Ints:
        return read_only(np.zeros_like(self._occupied[:-1]))

    @lazy
    def unknown(self) -> Bools | None:
        unknown = self.view.unknown(self.name)
        return read_only(unknown[None]) if unknown.any() else None

    @lazy
    def neighbours(self) -> tuple[Floats, Floats]:
        used = self._occupied[:-1]
        return read_only(self.edges.lows[used]), read_only(self.edges.highs[used])

    @lazy
    def thresholds(self) -> Floats:
        return read_only(self.edges.cuts[self._occupied[:-1]])

    def add_up(self, values: Floats) -> Floats:
        by_bin = np.array([add_by_bin(self._bin_of_row, row)[self._occupied] for row in values])
        below = by_bin[:, :-1].cumsum(axis=1)
        above = by_bin[:, :0:-1].cumsum(axis=1)[:, ::-1]
        return np.array([below, above])

    def predicate(self, candidate: int) -> Threshold:
        lows, highs = self.neighbours
        return threshold_between(self.name, lows.item(candidate), highs.item(candidate))
