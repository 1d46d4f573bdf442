"""The `Table` that a loop's inputs stand for. They are symbols in a trace, and real in a trial."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from functree.core.common import Array, Bools, Floats, Ints, Name, as_floats, lazy, possibly
from functree.core.protocols import Target
from functree.core.schema import Feature
from functree.core.view import View
from functree.engine import layout
from functree.engine.tracer.scalars import Untraceable
from functree.engine.tracer.tracing import Traced
from functree.parts.criteria.base import largest
from functree.parts.criteria.table import Table, addends_of

as_floats.register(Traced, lambda values: values if values.dtype == float else values.astype(float))
possibly.register(Traced, lambda condition: True)
largest.register(Traced, lambda scores: np.where(scores > -np.inf, abs(scores), 0))

ROWS = "rows"
WHOLE_ROWS = "whole rows"


class ColumnSum(NamedTuple):
    """One sum that `sums_of` gives: that of a column's numbers, or the weight of one level."""

    feature: Feature
    level: int

    def addends(self, view: View) -> Floats:
        """What each row adds to it, before weighting."""
        return addends_of(view, self.feature.name).reshape(len(view), -1)[:, self.level]


# A sum that a criterion reads, apart from the target's statistics.
Extra = str | ColumnSum


class Setting(NamedTuple):
    """What a criterion can read as a plain value, and is the same throughout a growth."""

    target: Target
    classes: tuple[Any, ...]
    fractional: bool
    state_length: int

    @classmethod
    def of(cls, view: View) -> "Setting":
        schema = view.schema
        return cls(schema.target, schema.classes, view.context.fractional, len(view.state))

    def is_that_of(self, view: View) -> bool:
        """Whether a view has this very target, and the same besides."""
        return view.schema.target is self.target and Setting.of(view)[1:] == self[1:]


class Shape(NamedTuple):
    """The same, for what differs from node to node or column to column, apart from the name."""

    width: int
    branches: int
    complete: bool
    has_fractions: bool


class Reading:
    """What a criterion has read so far, beyond the inputs that every loop has."""

    def __init__(self) -> None:
        self.extras: list[Extra] = []
        self.lookups: list[Mapping[Name, float]] = []
        self.names = 0  # How often it has read the columns' names.

    def place_of(self, extra: Extra) -> int:
        if extra not in self.extras:
            self.extras.append(extra)
        return self.extras.index(extra)


@frozen(slots=False, eq=False, repr=False)
class Cells(Table):
    """A table whose numbers come from `cells(rows)` and `totals(places)`, by candidate first.

    `names` has the column of each candidate. `lender` is a view of the table that is searched.
    """

    cells: Callable[[Ints], Any]
    totals: Callable[[Ints], Any]
    names: Sequence[Name]
    setting: Setting
    shape: Shape
    reading: Reading
    lender: View

    def __len__(self) -> int:
        return len(self.names)

    def _by_branch(self, sums: Any) -> Floats:
        """`(candidates, branches, sums)`."""
        branches = self.shape.branches
        rows = layout.input_of_sum(np.asarray(sums), np.arange(branches)[:, None], branches)  # type: ignore[arg-type]
        return self.cells(rows)  # type: ignore[no-any-return,arg-type]

    def _extras(self, *extras: Extra) -> Floats:
        return self._by_branch([self.shape.width + self.reading.place_of(x) for x in extras])

    def _of_node(self, places: Any) -> Any:
        return self.totals(np.asarray(places))[0]

    @lazy
    def sums(self) -> Floats:
        return self._by_branch(range(self.shape.width))

    @lazy
    def parent(self) -> Floats:
        first = layout.STATE + self.setting.state_length
        return self._of_node(first + np.arange(self.shape.width))  # type: ignore[no-any-return]

    @lazy
    def state(self) -> Floats:
        return self._of_node(layout.STATE + np.arange(self.setting.state_length))  # type: ignore[no-any-return]

    @lazy
    def weight(self) -> Any:
        return self._of_node(layout.WEIGHT)

    @lazy
    def depth(self) -> Any:
        return self._of_node(layout.DEPTH)

    @lazy
    def node_rows(self) -> Any:
        return self._of_node(layout.NODE_ROWS)

    @lazy
    def missing(self) -> Floats:
        return np.zeros(len(self)) if self.complete else self.totals(np.asarray(layout.MISSING))

    @lazy
    def largest_missing(self) -> Floats:
        return self.totals(np.asarray(layout.LARGEST_MISSING))  # type: ignore[no-any-return]

    @lazy
    def continuous(self) -> Bools:
        return self.totals(np.asarray(layout.CONTINUOUS)) > 0  # type: ignore[no-any-return]

    @lazy
    def neighbours(self) -> tuple[Floats, Floats]:
        return self.cells(np.asarray(layout.LOW)), self.cells(np.asarray(layout.HIGH))

    @lazy
    def thresholds(self) -> Floats:
        return self.cells(np.asarray(layout.THRESHOLD_CELL))  # type: ignore[no-any-return]

    @lazy
    def rows(self) -> Floats:
        return self._extras(ROWS)[..., 0]

    @lazy
    def whole_rows(self) -> Floats | None:
        return self._extras(WHOLE_ROWS)[..., 0] if self.shape.has_fractions else None

    def sums_of(self, name: Name) -> Floats:
        feature = self.lender.feature(name)
        if feature.kind == "continuous":
            return self._extras(ColumnSum(feature, 0))[..., 0]
        return self._extras(*(ColumnSum(feature, at) for at in range(len(feature.levels))))

    def look_up(self, numbers: Mapping[Name, float]) -> Floats:
        lookups = self.reading.lookups
        if numbers not in lookups and len(lookups) < layout.MOST_LOOKUPS:
            lookups.append(dict(numbers))
        if numbers not in lookups:
            return np.array([numbers.get(name, 0) for name in self.features], float)
        return self.totals(np.asarray(layout.LOOKED_UP + lookups.index(numbers)))  # type: ignore[no-any-return]

    @property
    def features(self) -> Array:
        self.reading.names += 1
        return np.fromiter(self.names, object, len(self))

    @property
    def classes_present(self) -> slice:
        return slice(None)

    @property
    def complete(self) -> bool:
        return self.shape.complete

    @property
    def filled(self) -> bool:  # type: ignore[override]
        return self.shape.branches == 2

    @property
    def fractional(self) -> bool:
        return self.setting.fractional

    @property
    def classes(self) -> Sequence[Any]:
        return self.setting.classes

    @property
    def target(self) -> Target:
        return self.setting.target

    @property
    def view(self) -> View:  # type: ignore[override]
        raise Untraceable("table.view or table.tally, which read the rows; try table.sums_of")

    @property
    def tested(self) -> Any:  # type: ignore[override]
        raise Untraceable("table.tested or table.groups; try table.features")

    @property
    def unknown(self) -> Any:
        raise Untraceable("table.unknown, which reads the rows")

    def predicate(self, candidate: int) -> Any:
        raise Untraceable("table.predicate")
