"""Learning where missing values should go, instead of sharing them out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import evolve, field, frozen

from functree.core.common import Floats, Ints, Name, lazy
from functree.core.errors import a_part
from functree.core.forms import Searches, Splitting, kernel_form_of
from functree.core.predicate import Predicate
from functree.core.view import View
from functree.parts.candidates import Candidates, Splitter, by_engine, propose, score
from functree.parts.criteria.base import Criterion, Wrapper, scores_of
from functree.parts.criteria.table import Table
from functree.parts.selectors import best
from functree.parts.splitters.combine import binary
from functree.tree.predicates import IsMissing, MissingTo


@frozen
class learn_missing(Splitting):
    """Try each of a splitter's tests with the unknown rows in each branch, and try "is missing".

    A test that met no unknown row in training has nothing to learn from. It leaves them to
    `missing=`. In `forest` and `boost`, `cart` searches this way by default.

    >>> data = ft.dataset({"x": [7, 7, None, None]}, [0, 0, 1, 1])
    >>> print(ft.grow(data, splitter=ft.learn_missing()))
    all rows (weight 4, errors 2)
    |  x is known -> 0 (weight 2, errors 0)
    |  x is missing -> 1 (weight 2, errors 0)
    """

    splitter: Splitter = field(default=binary, validator=a_part)

    @property
    def kernel_form(self) -> Searches | None:
        """That of the inner splitter, if its tests have two branches."""
        inner = kernel_form_of(self.splitter)
        if not isinstance(inner, Searches) or inner.learns_missing or "multiway" in inner:
            return None
        return inner._replace(learns_missing=True)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        form = self.kernel_form
        if (compiled := by_engine(view, criterion, form)) is not None:
            return compiled
        has_gaps = [name for name in view.schema.names if _has_gaps(view, name)]
        if not has_gaps and form:  # Its tests then place every row.
            return propose(self.splitter, view, criterion)
        found = []
        for each in propose(self.splitter, view, _best_side(criterion)):
            if each.table.complete:
                found.append(each)
                continue
            sides = [MissingTo(each.predicate, b) for b in range(each.table.weights.shape[1])]
            if side := best(score(view, criterion, sides)):
                found.append(evolve(each, predicate=side.predicate, tried=each.tried * len(sides)))
        found += score(view, criterion, map(IsMissing, has_gaps))
        return Candidates.of(view, found)


def _has_gaps(view: View, name: Name) -> bool:
    column = view.store.columns.get(name)
    is_complete = column is not None and not column.has_gaps
    return not is_complete and bool(view.unknown(name).any())


@frozen(repr=False)
class _best_side(Wrapper):
    reads_rows = True

    @property
    def convex(self) -> bool:
        """The unknown rows are one more level, and the best prefix has them on one side."""
        return bool(self._inner.convex)

    def score(self, table: Table) -> Floats:
        if table.complete:
            return scores_of(self.criterion, table)
        sides = [_Sided(table, branch) for branch in range(table.weights.shape[1])]
        return np.asarray(np.max([scores_of(self.criterion, side) for side in sides], axis=0))


@frozen(slots=False, eq=False, repr=False)
class _Sided(Table):
    """Another table, with the unknown rows added to one branch."""

    table: Table
    branch: int

    @property
    def view(self) -> View:  # type: ignore[override]
        return self.table.view

    @property
    def tested(self) -> Sequence[Name]:  # type: ignore[override]
        return self.table.tested

    @lazy
    def groups(self) -> Ints:
        return self.table.groups

    @lazy
    def neighbours(self) -> tuple[Floats, Floats]:
        return self.table.neighbours

    @lazy
    def thresholds(self) -> Floats:
        return self.table.thresholds

    def add_up(self, values: Floats) -> Floats:
        assert self.table.unknown is not None
        sums = self.table.add_up(values)
        sums[self.branch] += (values @ self.table.unknown.T).take(self.groups, axis=1)
        return sums

    def predicate(self, candidate: int) -> Predicate:
        return MissingTo(self.table.predicate(candidate), self.branch)
