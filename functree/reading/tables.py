"""Taking a table apart into named columns, whichever library holds it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from functree.common import Name
from functree.errors import DataError, some, warn


def has_names(table: Any) -> bool:
    """Whether a table names its columns, unlike an array or a list of lists."""
    if isinstance(table, list | tuple):
        return bool(table) and is_named_row(table[0])
    return isinstance(table, Mapping) or hasattr(table, "columns")


def is_named_row(row: Any) -> bool:
    """Whether a row names its cells, as a dict, a pandas series and a named tuple do."""
    return hasattr(row, "keys") or hasattr(row, "_asdict")


def table_columns(table: Any) -> tuple[dict[Name, Any], int]:
    """The cells of each column, and the number of rows. An array's columns are named 0, 1, ..."""
    pairs = _named_columns(table)
    names = [name.item() if isinstance(name, np.generic) else name for name, _ in pairs]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"The table has duplicate column names: {some(repeated)}. Rename them.")
    columns = {name: cells for name, (_, cells) in zip(names, pairs, strict=True)}
    for name, cells in columns.items():
        if isinstance(cells, str) or not hasattr(cells, "__len__"):
            raise DataError(
                f"Column {name!r} must be a sequence of cells, not {some([cells])}. "
                "To give one row as a dict, put it in a list."
            )
    by_length = {len(cells): name for name, cells in columns.items()}
    if len(by_length) > 1:
        lengths = " and ".join(f"{name!r} has {length}" for length, name in by_length.items())
        raise DataError(f"The columns have unequal lengths: {lengths} rows.")
    return columns, next(iter(by_length), len(table))


def warn_if_misaligned(columns: Iterable[tuple[Name, Any]]) -> None:
    """Warn of pandas series that hold the same rows in different orders."""
    indexed = [(name, x.index) for name, x in columns if hasattr(x, "iloc")]
    for (first, ours), (second, theirs) in pairwise(indexed):
        if not ours.equals(theirs) and set(ours) == set(theirs):
            warn(
                f"The indexes of {first!r} and {second!r} are in different orders, but rows are "
                "paired by position. Reindex one by the other, or pass .to_numpy()."
            )


def _named_columns(table: Any) -> list[tuple[Name, Any]]:
    if hasattr(table, "toarray"):
        raise DataError("Sparse matrices are not supported; make it dense with .toarray().")
    if isinstance(table, Mapping):
        return list(table.items())
    if isinstance(table, list | tuple) and has_names(table):
        if not all(map(is_named_row, table)):
            raise DataError("Some of the rows name their cells, and some do not.")
        rows = [row._asdict() if hasattr(row, "_asdict") else dict(row) for row in table]
        names = dict.fromkeys(name for row in rows for name in row)
        return [(name, [row.get(name) for row in rows]) for name in names]
    if isinstance(table, np.ndarray | list | tuple):
        return _array_columns(table)
    import narwhals.stable.v2 as nw

    if nw.dependencies.is_pandas_like_dataframe(table):
        return list(table.items())  # Only pandas allows names that are not text.
    if hasattr(table, "column_names"):  # An Arrow table or record batch.
        return list(zip(table.column_names, table.columns, strict=True))
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return [(series.name, series) for series in frame.iter_columns()]
    if is_named_row(table):
        raise DataError("A series is no table. Put one row in a list, or one column in a dict.")
    if hasattr(table, "__array__"):
        return _array_columns(np.asarray(table))
    raise DataError(
        f"A table is a data frame, a dict of columns, a list of rows or an array, not "
        f"{type(table).__name__}. Read a file with pandas or polars; collect a lazy frame."
    )


def _array_columns(table: Any) -> list[tuple[Name, Any]]:
    if isinstance(table, np.ndarray) and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    # As objects, numbers that stand beside text in a list of rows stay numbers.
    array = table if isinstance(table, np.ndarray) else np.array(table, object)
    if not len(array.shape) or (array.ndim != 2 and len(array)):
        raise DataError(
            f"An array must be rows by columns, all rows of equal length, not of shape "
            f"{array.shape}. Use reshape(-1, 1) for one column, or reshape(1, -1) for one row."
        )
    return list(enumerate((array.A if isinstance(array, np.matrix) else array).T))
