"""The table of sums that a criterion scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.core.common import (
    MORE_THAN_HALF,
    Array,
    Bools,
    Floats,
    Ints,
    Name,
    T,
    add_by_bin,
    as_floats,
    lazy,
    possibly,
    read_only,
)
from functree.core.errors import ArgumentError, DataError
from functree.core.predicate import Predicate, branch_count, feature_of
from functree.core.protocols import Target
from functree.core.view import View
from functree.tree.predicates import Linear, MissingTo, Threshold


class Table:
    """Many candidate splits of one node, as a criterion sees them. Its arrays are read-only.

    Most criteria need only `sums`, `weights` and `proportions`, which count the rows whose value
    is known. `sums_of` adds up another column by branch, `tally` adds up anything else, and
    `children` gives the views themselves.

    >>> def balance(table):  # A criterion: prefer branches of equal weight.
    ...     return table.weights.min(axis=-1) / table.weight
    >>> ft.grow(ft.datasets.weather(), criterion=balance).shares
    [0.5, 0.5]

    Each kind of search has a subclass. Candidates that test the same thing, and so lack the same
    rows, form a group. A subclass gives `view`, `tested`, `groups`, `unknown`, `add_up` and
    `predicate`, and the rest follows.
    """

    view: View
    """The node's rows."""

    filled: ClassVar[bool] = False
    """A promise that no branch is empty."""

    tested: Sequence[Name]
    """The feature of each group, or None for a test of several."""

    @lazy
    def groups(self) -> Ints:
        """The group of each candidate."""
        return np.arange(len(self.tested))

    @lazy
    def unknown(self) -> Bools | None:
        """`(groups, rows)`: which rows each group cannot place, or None if there are none."""
        return None

    def add_up(self, values: Floats) -> Floats:
        """Sum `(k, rows)` by branch into a new `(branches, k, candidates)`.

        With the candidates contiguous, a criterion's arithmetic runs along long rows of memory.
        """
        raise NotImplementedError

    def predicate(self, candidate: int) -> Predicate:
        """The test of one candidate."""
        raise NotImplementedError

    def tally(self, values: ArrayLike) -> Floats:
        """Sum a number for each known row into `(candidates, branches)`. Weigh them yourself."""
        values = np.asarray(values, float)
        if values.shape[:1] != (len(self.view),) or values.ndim > 2:
            raise ArgumentError(f"tally takes {len(self.view)} rows, not shape {values.shape}.")
        if values.ndim == 1:
            return self.add_up(values[None])[:, 0].T
        if not values.shape[1]:  # As for the event times of a node that has no events.
            return np.zeros((*self.weights.shape, 0))
        return self.add_up(values.T).transpose(2, 0, 1)

    def sums_of(self, name: Name) -> Floats:
        """The weighted sums of a column, over the rows that each test can place.

        For numbers this is `(candidates, branches)`. For a column of levels it is the weight of
        each, `(candidates, branches, levels)`. Unlike `tally`, it can be traced.

        >>> def most_humid(table):
        ...     return (table.sums_of("humidity") / table.weights).max(axis=-1)
        >>> ft.cart(ft.datasets.weather(), criterion=most_humid).predicate
        Threshold(feature='humidity', value=95.5)
        """
        return read_only(self.tally((addends_of(self.view, name).T * self.view.weights).T))

    def look_up(self, numbers: Mapping[Name, float]) -> Floats:
        """`(candidates,)`: the number of each one's feature, or 0 if that is not listed.

        The engine traces this once, whereas it traces `features` for each column.

        >>> def priced(table):
        ...     return ft.gain(ft.gini)(table) - table.look_up({"outlook": 0.05})
        >>> ft.cart(ft.datasets.weather(), criterion=priced).predicate.feature
        'humidity'
        """
        by_group = np.array([numbers.get(name, 0) for name in self.tested], float)
        return read_only(by_group.take(self.groups))

    def children(self, candidate: int) -> tuple[View, ...]:
        """The views that one candidate would make."""
        return self.view.partition(self.predicate(candidate))

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def target(self) -> Target:
        """What made the statistics."""
        return self.view.schema.target

    @lazy
    def sums(self) -> Floats:
        """`(candidates, branches, statistics)`: by default, weight by class, or (w, wz, wz^2)."""
        return read_only(self.add_up(self.view.statistics.T).transpose(2, 0, 1))

    @lazy
    def weights(self) -> Floats:
        """`(candidates, branches)`: the known weight."""
        return read_only(self.target.weight(self.sums))

    @lazy
    def proportions(self) -> Floats:
        """`sums` over `weights`. An empty branch has the parent's, so that all are finite."""
        weights = self.weights[..., None]
        if self.filled or not possibly(weights == 0):
            return read_only(self.sums / weights)
        own = self.sums / np.where(weights > 0, weights, 1)
        return read_only(np.where(weights > 0, own, self.parent / self.target.weight(self.parent)))

    @lazy
    def parent(self) -> Floats:
        """`(statistics,)`: the sums of all the node's rows, known or not."""
        return read_only(np.add.reduce(self.view.statistics, 0))

    @property
    def weight(self) -> float:
        """The node's weight, known or not."""
        return self.view.weight

    @lazy
    def missing(self) -> Floats:
        """`(candidates,)`: the weight whose value is unknown."""
        if self.unknown is None:
            return read_only(np.zeros(len(self)))
        by_group: Floats = self.unknown @ self.view.weights
        return read_only(by_group.take(self.groups))

    @property
    def complete(self) -> bool:
        """Whether every candidate knows every row."""
        return self.unknown is None

    @lazy
    def shares(self) -> Floats:
        """`(candidates, branches)`: each branch's share of the known weight, and of the rest."""
        return read_only(self.weights / self.weights.sum(axis=-1, keepdims=True))

    @lazy
    def features(self) -> Array:
        """`(candidates,)`: the name of the feature tested, or None for a test of several."""
        return read_only(np.fromiter(self.tested, object).take(self.groups))

    @lazy
    def rows(self) -> Floats:
        """`(candidates, branches)`: how many known rows there are, whatever their weight."""
        return read_only(self.tally(np.ones(len(self.view))))

    @property
    def node_rows(self) -> int:
        """How many rows the node has, known or not."""
        return len(self.view)

    @lazy
    def whole_rows(self) -> Floats | None:
        """As `rows`, for those of which over half has arrived; None if no row is a fraction."""
        fractions = self.view.fractions
        return None if fractions is None else read_only(self.tally(fractions > MORE_THAN_HALF))

    @lazy
    def largest_missing(self) -> Floats:
        """`(candidates,)`: the most that has arrived of any one row whose value is unknown."""
        if self.unknown is None:
            return self.missing
        fractions = 1.0 if self.view.fractions is None else self.view.fractions
        return read_only((self.unknown * fractions).max(axis=1).take(self.groups))

    @lazy
    def continuous(self) -> Bools:
        """`(candidates,)`: which test a continuous feature, or several."""
        kinds = [self.view.schema.feature(name).kind == "continuous" for name in self.tested]
        return read_only(np.array(kinds).take(self.groups))

    @property
    def classes(self) -> Sequence[Any]:
        """The classes of the whole table, if the task has any."""
        return self.view.schema.classes

    @lazy
    def neighbours(self) -> tuple[Floats, Floats]:
        """`(candidates,)` twice: the values on each side of a sweep's cut; NaN for other tests."""
        blank = read_only(np.full(len(self), np.nan))
        return blank, blank

    @lazy
    def thresholds(self) -> Floats:
        """`(candidates,)`: the t of each test x <= t, or NaN for a test of another kind."""
        tests = list(map(self.predicate, range(len(self))))
        tests = [test.predicate if isinstance(test, MissingTo) else test for test in tests]
        cuts = [test.value if isinstance(test, Threshold | Linear) else np.nan for test in tests]
        return read_only(np.array(cuts, float))

    @lazy
    def _remembered(self) -> dict[int, tuple[object, Any]]:
        return {}

    def once(self, owner: object, compute: Callable[[], T]) -> T:
        """Compute something of this table for a criterion, unless that one has done so already."""
        if id(owner) not in self._remembered:
            self._remembered[id(owner)] = (owner, compute())  # Kept, so that its id stays its own.
        value: T = self._remembered[id(owner)][1]
        return value

    @lazy
    def classes_present(self) -> Ints | slice:
        """An index of the last axis of `sums` that leaves out the classes absent from the node."""
        found = self.parent.nonzero()[0]
        return slice(None) if len(found) == len(self.parent) else found

    @property
    def fractional(self) -> bool:
        """Whether unknown rows enter the branches by `shares`; `missing=` may say otherwise."""
        return self.view.context.fractional

    @property
    def depth(self) -> int:
        """The node's depth."""
        return self.view.depth

    @property
    def state(self) -> Floats:
        """The numbers that the split above handed to the node; see `inherit` in `grow`."""
        return self.view.state


def addends_of(view: View, name: Name) -> Floats:
    """What each row adds to `sums_of`, before weighting: its number, or a 1 under its level."""
    feature = view.feature(name)
    if view.unknown(name).any():
        raise DataError(f"Column {name!r} has gaps, so sums_of cannot add it up. Fill them first.")
    if feature.kind == "continuous":
        return view.numbers(name)
    return as_floats(view.codes(name)[:, None] == np.arange(len(feature.levels)))


def midpoints(low: Floats, high: Floats) -> Floats:
    """`ft.midpoint` of many pairs of neighbours."""
    with np.errstate(all="ignore"):
        middle = (low + high) / 2
        middle = np.where(np.isfinite(middle), middle, low / 2 + high / 2)
        return np.where((low <= middle) & (middle < high), middle, low)


@frozen(slots=False, eq=False, repr=False)
class Branchings(Table):
    """Candidates given outright, as the branch of each row: `(candidates, rows)`, -1 unknown."""

    view: View
    branches: Ints
    count: int
    tested: Sequence[Name]
    make: Callable[[int], Predicate]

    @lazy
    def unknown(self) -> Bools | None:
        return read_only(self.branches < 0) if self.branches.min() < 0 else None

    def add_up(self, values: Floats) -> Floats:
        size = len(self.branches)
        k = len(values)
        # One bin for each branch (the unknown first), value and candidate.
        within = np.arange(k * size).reshape(k, size, 1)
        bins = (self.branches + 1) * (k * size) + within
        repeated = values[:, None].repeat(size, axis=1)
        sums = add_by_bin(bins.ravel(), repeated.ravel(), (self.count + 1) * k * size)
        return sums.reshape(-1, k, size)[1:]

    def predicate(self, candidate: int) -> Predicate:
        return self.make(candidate)

    @classmethod
    def of(cls, view: View, predicates: Sequence[Predicate]) -> Branchings:
        """Apply predicates that all have the same number of branches."""
        count = branch_count(predicates[0])
        branches = np.array([view.branches(predicate, count) for predicate in predicates])
        names = [feature_of(predicate) for predicate in predicates]
        return cls(view, branches, count, names, predicates.__getitem__)
