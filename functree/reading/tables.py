"""Taking a table apart into named columns, whichever library holds it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import cache
from typing import Any

import numpy as np
from attrs import frozen
from toolz import groupby

from functree.core.arrays import index_of
from functree.core.common import Array, Name
from functree.core.errors import DataError, some
from functree.reading.cells import holds_plain_numbers

# pandas takes as long to make a series as to copy a short column. So it is quicker to copy a block
# of such columns, unless the frame is wide and few of them will be read.
_SHORT = 5000
_BLOCK = 10
_WIDE = 200


def has_names(table: Any) -> bool:
    """Whether a table names its columns, unlike an array or a list of lists."""
    if isinstance(table, list | tuple):
        return bool(table) and is_named_row(table[0])
    return isinstance(table, Mapping) or hasattr(table, "columns")


def is_frame(table: Any) -> bool:
    """Whether a table is a data frame of some library, unlike a dict, a list or an array."""
    return hasattr(type(table), "columns")


def is_one_row(table: Any) -> bool:
    """Whether it is a dict of single cells, unlike a dict of columns."""
    return isinstance(table, Mapping) and bool(table) and all(map(_is_cell, table.values()))


def _is_cell(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def is_named_row(row: Any) -> bool:
    """Whether a row names its cells, as a dict, a pandas series and a named tuple do."""
    return hasattr(row, "keys") or hasattr(row, "_asdict")


@frozen(eq=False)
class _Columns(Mapping[Name, Any]):
    """Each column's cells by name, taken from the table only when they are asked for."""

    places: Mapping[Name, int]
    fetch: Callable[[int], Any]

    @classmethod
    def of(cls, names: Iterable[Name], fetch: Callable[[int], Any]) -> "_Columns":
        plain = [name.item() if isinstance(name, np.generic) else name for name in names]
        places = dict(zip(plain, range(len(plain)), strict=True))
        if len(places) < len(plain):
            repeated = [name for name, count in Counter(plain).items() if count > 1]
            raise DataError(f"The table has duplicate column names: {some(repeated)}. Rename them.")
        return cls(places, fetch)

    def __getitem__(self, name: Name) -> Any:
        return self.fetch(self.places[name])

    def __contains__(self, name: object) -> bool:
        return name in self.places

    def __iter__(self) -> Iterator[Name]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def table_columns(table: Any, *, few: bool = False) -> tuple[Mapping[Name, Any], int]:
    """The cells of each column, and the number of rows. An array's columns are named 0, 1, ...

    `few` says that only some of the columns will be read. It changes only the time taken.
    """
    if hasattr(type(table), "toarray"):  # This comes first, as one sparse format is a dict.
        raise DataError("Sparse matrices are not supported; make it dense with .toarray().")
    if isinstance(table, Mapping):
        return _of_equal_length(table)
    if isinstance(table, list | tuple) and has_names(table):
        if not all(map(is_named_row, table)):
            raise DataError("Some of the rows name their cells, and some do not.")
        rows = [dict(row) if hasattr(row, "keys") else row._asdict() for row in table]
        names = list(dict.fromkeys(name for row in rows for name in row))
        return _Columns.of(names, lambda at: [row.get(names[at]) for row in rows]), len(rows)
    if isinstance(table, np.ndarray | list | tuple):
        return _array_columns(table), len(table)
    return _frame_columns(table, few)


def indexes_of(table: Any) -> list[tuple[Name, Any]]:
    """The pandas indexes in a table, each under the name of a column that has it."""
    if isinstance(table, Mapping):
        return [(name, index_of(cells)) for name, cells in table.items()]
    return [] if (index := index_of(table)) is None else [(x, index) for x in table.columns[:1]]


def index_columns(table: Any, names: Iterable[Name]) -> set[Name]:
    """The columns in which Arrow keeps a pandas index. In other libraries only a name tells."""
    found: set[Name] = {x for x in names if isinstance(x, str) and x.startswith("__index_level_")}
    if hasattr(type(table), "column_names") and (recorded := table.schema.pandas_metadata):
        found.update(name for name in recorded["index_columns"] if isinstance(name, str))
    return found


def _of_equal_length(table: Mapping[Name, Any]) -> tuple[_Columns, int]:
    columns = _Columns.of(table, list(table.values()).__getitem__)
    for name, cells in table.items():
        if isinstance(cells, str) or not isinstance(cells, Sized):
            raise DataError(
                f"Column {name!r} must be a sequence of cells, not {some([cells])}. "
                "To give one row as a dict, put it in a list."
            )
    by_length = {len(cells): name for name, cells in table.items()}
    if len(by_length) > 1:
        lengths = " and ".join(f"{name!r} has {length}" for length, name in by_length.items())
        raise DataError(f"The columns have unequal lengths: {lengths} rows.")
    return columns, next(iter(by_length), 0)


def _frame_columns(table: Any, few: bool) -> tuple[_Columns, int]:
    import narwhals.stable.v2 as nw

    table = nw.to_native(table, pass_through=True)
    if nw.dependencies.is_pandas_like_dataframe(table):  # Only these allow names that are not text.
        return _pandas_columns(table, few), len(table)
    if hasattr(type(table), "column_names"):  # An Arrow table or record batch.
        return _Columns.of(table.column_names, table.column), len(table)
    lazy = hasattr(type(table), "compute") and has_names(table)  # Dask's would pass for an array.
    frame = None if lazy else nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        names = frame.columns
        return _Columns.of(names, lambda at: frame.get_column(names[at])), len(frame)
    if is_named_row(table) and not lazy:
        raise DataError("A series is no table. Put one row in a list, or one column in a dict.")
    if hasattr(table, "__array__") and not lazy:
        array = np.asarray(table)
        return _array_columns(array), len(array)
    raise DataError(
        f"A table is a data frame, a dict of columns, a list of rows or an array, not "
        f"{type(table).__name__}. Read a file with pandas or polars; collect or compute a lazy "
        "frame."
    )


def _pandas_columns(frame: Any, few: bool) -> _Columns:
    names = frame.columns.tolist()
    is_worth_copying = len(frame) < _SHORT and not (few and len(names) > _WIDE)

    @cache  # Some callers want only the names.
    def numbers() -> dict[int, Array]:
        return _pandas_numbers(frame) if is_worth_copying and len(names) >= _BLOCK else {}

    def fetch(at: int) -> Any:
        if at in numbers():
            return numbers()[at]
        return frame[names[at]] if isinstance(names[at], str) else frame.iloc[:, at]

    return _Columns.of(names, fetch)


def _pandas_numbers(frame: Any) -> dict[int, Array]:
    """The columns of each common dtype of numbers, by position, and taken all at once."""
    dtypes = frame.dtypes.tolist()
    plain = [at for at, dtype in enumerate(dtypes) if holds_plain_numbers(dtype)]
    columns: dict[int, Array] = {}
    for places in groupby(dtypes.__getitem__, plain).values():
        if len(places) >= _BLOCK:
            block = frame.take(places, axis=1) if len(places) < len(dtypes) else frame
            columns.update(zip(places, block.to_numpy().T, strict=True))
    return columns


def _array_columns(table: Any) -> _Columns:
    if isinstance(table, np.ndarray) and (names := table.dtype.names):
        return _Columns.of(names, lambda at: table[names[at]])
    # As objects, numbers that stand beside text in a list of rows stay numbers.
    array = table if isinstance(table, np.ndarray) else np.array(table, object)
    if not len(array.shape) or (array.ndim != 2 and len(array)):
        raise DataError(
            f"An array must be rows by columns, all rows of equal length, not of shape "
            f"{array.shape}. Use reshape(-1, 1) for one column, or reshape(1, -1) for one row."
        )
    columns = (array.A if isinstance(array, np.matrix) else array).T
    return _Columns.of(range(len(columns)), columns.__getitem__)
