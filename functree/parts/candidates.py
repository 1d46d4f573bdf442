"""Scored candidates: what a splitter returns and a selector receives.

A splitter is any function from a view and a criterion to candidates, in a list or as `Candidates`.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, overload

import numpy as np
from attrs import field, frozen
from toolz import groupby, partition_all

from functree.core.common import Name, lazy
from functree.core.errors import PartError, call, check_callable, part_name, some
from functree.core.forms import Searches
from functree.core.order import BLOCK
from functree.core.predicate import Predicate, branch_count, feature_of
from functree.core.view import View
from functree.parts.criteria.base import Criterion, scale_of, scores_of
from functree.parts.criteria.table import Branchings, Table
from functree.tree.notes import NO_NOTES, Notes, as_notes


@frozen(slots=False)
class Candidate:
    """A test and its score. The search fills in the rest.

    - `view`: the node's rows.
    - `scale`: scores tie, and count as zero, within 1e-9 of this.
    - `tried`: how many admissible tests of its feature it was the best of.
    - `compared`: how many there were at the node, over all features.
    - `notes`: numbers by name, such as a p-value, that the split keeps if this candidate wins.

    >>> ft.best(ft.thresholds(ft.datasets.tan_loan(), ft.gain(ft.gini)))
    Candidate(predicate=Threshold(feature='annual_income', value=97.5), score=0.12...)
    """

    predicate: Predicate
    score: float
    view: View = field(default=None, repr=False, eq=False)
    scale: float | None = field(default=None, repr=False)
    tried: int = field(default=1, repr=False)
    compared: int = field(default=1, repr=False)
    notes: Notes = field(default=NO_NOTES, converter=as_notes, repr=False, eq=False, kw_only=True)

    @lazy
    def table(self) -> Table:
        """The table of this candidate alone."""
        return Branchings.of(self.view, [self.predicate])


Splitter = Callable[[View, Criterion], Iterable[Candidate]]


@frozen(slots=False, eq=False, repr=False)
class Candidates(Sequence[Candidate]):
    """The candidates of one node, earliest column first, none of them vetoed.

    A candidate's predicate is built only when it is asked for, as most never are.

    >>> found = ft.binary(ft.datasets.weather(), ft.gain(ft.gini))
    >>> found.features, np.round(found.scores, 3)
    (['outlook', 'temperature', 'humidity', 'windy'], array([0.102, 0.064, 0.092, 0.031]))
    """

    view: View
    scores: Sequence[float] = ()
    features: Sequence[Name] = ()
    tried: Sequence[int] = ()
    predicate: Callable[[int], Predicate] = field(default=None)
    scale: float = 0.0
    notes: Sequence[Mapping[str, float]] = field(default=(), kw_only=True)

    def __len__(self) -> int:
        return len(self.scores)

    @overload
    def __getitem__(self, at: int) -> Candidate: ...
    @overload
    def __getitem__(self, at: slice) -> Candidates: ...
    def __getitem__(self, at: int | slice) -> Candidate | Candidates:
        if isinstance(at, slice):
            return self.take(range(len(self))[at])
        score = self.scores[at]
        tried = self.tried
        predicate = self.predicate(at % len(tried))
        notes = self.notes[at] if self.notes else NO_NOTES
        return Candidate(
            predicate, score, self.view, self.scale, tried[at], sum(tried), notes=notes
        )

    def __iter__(self) -> Iterator[Candidate]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"Candidates({list(self)})"

    def take(self, places: Sequence[int]) -> Candidates:
        """Some of the candidates."""
        columns: list[Any] = [self.scores, self.features, self.tried]
        scores, features, tried = ([column[at] for at in places] for column in columns)
        notes = [self.notes[at] for at in places] if self.notes else ()
        return Candidates(
            self.view,
            scores,
            features,
            tried,
            lambda at: self.predicate(places[at]),
            self.scale,
            notes=notes,
        )

    def admissible(self) -> Candidates:
        """Leave out the vetoed ones."""
        if -math.inf not in self.scores:
            return self
        return self.take([at for at, score in enumerate(self.scores) if score > -math.inf])

    @classmethod
    def of(cls, view: View, found: Iterable[Candidate]) -> Candidates:
        """Gather candidates that were made one by one."""
        found = list(found)
        scores = [float(each.score) for each in found]
        sizes = [abs(each.score) if each.scale is None else each.scale for each in found]
        features = [feature_of(each.predicate) for each in found]
        tried = [each.tried for each in found]
        scale = max((size for size in sizes if size < math.inf), default=0.0)
        listed = cls(
            view,
            scores,
            features,
            tried,
            lambda at: found[at].predicate,
            scale,
            notes=[each.notes for each in found],
        )
        return listed.admissible().by_column(view)

    @classmethod
    def join(cls, view: View, parts: Iterable[Candidates]) -> Candidates:
        """Merge several lots."""
        parts = [part for part in parts if part.scores]
        if len(parts) < 2:
            return parts[0] if parts else cls(view)
        ends = list(accumulate(map(len, parts)))
        notes = [x for part in parts for x in part.notes or [NO_NOTES] * len(part)]

        def predicate(at: int) -> Predicate:
            which = bisect(ends, at)
            return parts[which].predicate(at - ends[which] + len(parts[which]))

        return cls(
            view,
            [score for part in parts for score in part.scores],
            [feature for part in parts for feature in part.features],
            [tried for part in parts for tried in part.tried],
            predicate,
            max(part.scale for part in parts),
            notes=notes if any(part.notes for part in parts) else (),
        ).by_column(view)

    def by_column(self, view: View) -> Candidates:
        """Sort by column. Tests of a formula, or of several columns, follow in the order given."""
        positions = view.schema.positions
        ranks = [positions.get(feature, len(positions)) for feature in self.features]
        return self.take(sorted(range(len(ranks)), key=ranks.__getitem__))


def propose(splitter: Splitter, view: View, criterion: Criterion) -> Candidates:
    """Call any splitter, and check what it returns.

    >>> def at_eighty(view, criterion):
    ...     return list(ft.score(view, criterion, [ft.Threshold("humidity", 80)]))
    >>> ft.propose(at_eighty, ft.datasets.weather(), ft.gain(ft.gini)).features
    ['humidity']
    """
    found = call("splitter", splitter, view, criterion)
    if isinstance(found, Candidates):
        return found
    items: list[Any] = call("splitter", list, found) if isinstance(found, Iterable) else [found]
    if odd := [x for x in items if not (isinstance(x, Candidate) and x.score < math.inf)]:
        raise PartError(
            f"The splitter {part_name(splitter)} must give candidates with finite scores, as "
            f"ft.score(view, criterion, predicates) does, but gave {some(odd, 2)}."
        )
    return Candidates.of(view, items)


def by_engine(view: View, criterion: Criterion, form: Searches | None) -> Candidates | None:
    """What a splitter of this form would find, if the view has an engine that can find it."""
    engine = view.context.engine
    if engine is None or form is None:
        return None
    found: Candidates | None = engine.search(view, criterion, form)
    return found


def score(view: View, criterion: Criterion, predicates: Iterable[Predicate]) -> Candidates:
    """Score any predicates by applying them. Those that do not separate the rows are left out.

    This is all that a splitter of your own needs.

    >>> tests = [ft.Threshold("annual_income", value) for value in (80, 97.5, 500)]
    >>> np.round(ft.score(ft.datasets.tan_loan(), ft.gain(ft.gini), tests).scores, 3)
    array([0.077, 0.12 ])
    """
    listed = list(predicates)
    for predicate in listed:
        check_callable("A predicate", predicate)
    # One table holds tests with one number of branches, and few enough that it stays small.
    alike = groupby(lambda at: branch_count(listed[at]), range(len(listed)))
    scores = np.full(len(listed), -np.inf)
    scale = 0.0
    for places in alike.values():
        for block in partition_all(BLOCK // (len(view) or 1) or 1, places):
            lot = score_branchings(Branchings.of(view, [listed[at] for at in block]), criterion)
            scores[list(block)] = lot.scores
            scale = max(scale, lot.scale)
    features = [feature_of(predicate) for predicate in listed]
    found = Candidates(
        view, scores.tolist(), features, [1] * len(listed), listed.__getitem__, scale
    )
    return found.admissible().by_column(view)


def score_branchings(table: Branchings, criterion: Criterion) -> Candidates:
    """Score a table. A test that does not separate the rows gets -inf, unseen by the criterion."""
    view = table.view
    branches = table.branches
    names = table.tested
    engine = view.context.engine
    if engine and (scored := engine.score(table, criterion)):
        return Candidates(view, scored.scores, names, [1] * len(names), table.make, scored.scale)
    highest = branches.max(axis=1, keepdims=True, initial=-1)
    kept = ((branches >= 0) & (branches < highest)).any(axis=1).nonzero()[0].tolist()
    scores = np.full(len(names), -np.inf)
    scale = 0.0
    if kept:
        tested = [names[at] for at in kept]
        shown = Branchings(view, branches[kept], table.count, tested, lambda j: table.make(kept[j]))
        scores[kept] = scores_of(criterion, shown)
        scale = scale_of(criterion, shown, scores)
    return Candidates(view, scores.tolist(), names, [1] * len(names), table.make, scale)
