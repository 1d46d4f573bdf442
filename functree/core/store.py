"""The read-only columns that all the views of a table share."""

import difflib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import field, frozen

from functree.core.arrays import check_aligned, index_of
from functree.core.common import Array, Bools, Floats, Ints, Name, lazy, read_only
from functree.core.errors import DataError, some
from functree.core.order import Ranking, rank
from functree.core.schema import Feature


@frozen(slots=False, eq=False)
class Column:
    """Numbers with NaN for unknown, or, if the feature has levels, their codes with -1."""

    feature: Feature
    values: Array

    def __attrs_post_init__(self) -> None:
        read_only(self.values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (self.feature, self.values)  # Unpickling alone would unlock the array.

    @lazy
    def levels(self) -> Array:
        """The levels as an array that codes index, with None last for the code -1."""
        return np.fromiter((*self.feature.levels, None), object)

    @lazy
    def has_gaps(self) -> bool:
        """Whether any row of the whole table lacks a value."""
        is_continuous = self.feature.kind == "continuous"
        return bool((np.isnan(self.values) if is_continuous else self.values < 0).any())


@frozen(slots=False, eq=False)
class Matrix:
    """Columns of numbers as the rows of one array, so that a search reads many in one call."""

    values: Floats = field(factory=lambda: np.empty((0, 0)))
    slots: Mapping[Name, int] = field(factory=dict)

    @lazy
    def ranking(self) -> Ranking:
        """The one sort, which every view of these columns shares."""
        return read_only(rank(self.values))


@frozen(slots=False, eq=False)
class Store:
    """Every column by name, the target's values or class codes, and which times are events.

    - `assign`: the function that reads new values for `View.assign`. The core does not know how
      tables are read, so whoever makes the store provides it.
    - `matrix`: the continuous columns.
    - `index`: the table's pandas index, if any. A pickle leaves it out, so as not to need pandas.
    - `assigned`: the names of the columns that were added or replaced after the matrix was made.
    """

    columns: Mapping[Name, Column]
    assign: Callable[..., Any]
    outcomes: Array | None = None
    events: Bools | None = None
    matrix: Matrix = field(factory=Matrix)
    index: Any = field(default=None, kw_only=True)
    assigned: frozenset[Name] = field(default=frozenset(), kw_only=True)

    def __attrs_post_init__(self) -> None:
        for array in self.outcomes, self.events:
            if array is not None:
                read_only(array)

    @classmethod
    def of(
        cls,
        columns: Sequence[Column],
        assign: Callable[..., Any],
        outcomes: Array | None,
        events: Bools | None = None,
        index: Any = None,
    ) -> "Store":
        """Copy the continuous columns into one matrix."""
        continuous = [column for column in columns if column.feature.kind == "continuous"]
        size = len(columns[0].values) if columns else 0
        matrix = np.empty((len(continuous), size))
        # A block of rows at a time, because the columns of a row-major array share cache lines.
        for start in range(0, size, 2048):
            rows = slice(start, start + 2048)
            for slot, column in enumerate(continuous):
                matrix[slot, rows] = column.values[rows]
        slots = {column.feature.name: slot for slot, column in enumerate(continuous)}
        by_name = {column.feature.name: column for column in columns}
        read_only(matrix)
        by_name |= {name: Column(by_name[name].feature, matrix[at]) for name, at in slots.items()}
        return cls(by_name, assign, outcomes, events, Matrix(matrix, slots), index=index)

    def __reduce__(self) -> tuple[Any, ...]:
        return Store.of, (list(self.columns.values()), self.assign, self.outcomes, self.events)

    def slots_of(self, names: Sequence[Name]) -> Ints | None:
        """The rows of the matrix that hold these columns, if it holds them all as they now are."""
        slots = [-1 if name in self.assigned else self.matrix.slots.get(name, -1) for name in names]
        return None if -1 in slots else np.array(slots, np.intp)

    def column(self, name: Name) -> Column:
        """Find a column, or say that there is none."""
        try:
            return self.columns[name]
        except KeyError:
            raise no_column(name, self.columns) from None

    def check_order(self, rows: Ints, given: Mapping[Name, Any]) -> None:
        """Refuse pandas series that are given for these rows, and hold them in another order."""
        indexes = [(name, index_of(values)) for name, values in given.items()]
        if self.index is not None and any(index is not None for _, index in indexes):
            indexes.insert(0, ("the table", self.index[rows]))
        check_aligned(indexes)


def no_column(name: object, names: Iterable[Name], role: str = "column") -> DataError:
    """Explain a name that is not among the columns, with the likeliest cause."""
    names = list(names)
    texts = {str(found).strip().casefold(): found for found in names}
    nearest = difflib.get_close_matches(str(name).strip().casefold(), texts, n=1)
    separators = [mark for mark in ";\t|," for text in texts if mark in text and len(names) <= 2]
    if separators:
        cause = f"The file's separator may be {separators[0]!r}: read it again with that one."
    elif nearest:
        cause = f"Did you mean {texts[nearest[0]]!r}?"
    else:
        cause = "If these are not the header, the file may have a title row, or no header."
    return DataError(f"There is no {role} {name!r}. The columns are {some(names, 12)}. {cause}")
