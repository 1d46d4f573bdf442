"""Reading one column's cells, from whichever library holds them."""

import datetime as dt
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from attrs import frozen

from functree.core.common import Array, Bools, Ints, Name
from functree.core.errors import DataError, some
from functree.reading.zones import zone_of_series


@frozen(eq=False)
class Measures:
    """Cells of one numeric or temporal dtype. Integers stay integers, so they need `missing`."""

    values: Array
    missing: Bools | None = None
    zone: str | None = None


@frozen(eq=False)
class Labels:
    """Cells as codes into their distinct values, with -1 for missing.

    `declared` says that the column's type gave the levels, as a Categorical does.
    """

    levels: Sequence[Hashable]
    codes: Ints
    declared: bool = False
    ordered: bool = False


Cells = Measures | Labels


def read_cells(name: Name, cells: Any) -> Cells:
    """Read a list, an array or a series."""
    if isinstance(cells, np.ndarray):
        return _from_array(name, cells)
    if isinstance(cells, list | tuple | range):
        return _from_objects(name, cells)
    if hasattr(type(cells), "factorize") and (found := _from_pandas(name, cells)):
        return found
    import narwhals.stable.v2 as nw  # Not at the top: it would double our import time.

    if (native := nw.to_native(cells, pass_through=True)) is not cells:
        return read_cells(name, native)
    dtype: Any = getattr(cells, "dtype", None)
    if holds_plain_numbers(dtype):
        return _from_array(name, np.asarray(cells))
    if hasattr(dtype, "pyarrow_dtype"):  # Arrow inside pandas, as an array, a series or an index.
        cells = nw.dependencies.get_pandas().array(cells).__arrow_array__()
    series = nw.from_native(cells, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return _from_series(name, series)
    if hasattr(cells, "to_pylist"):  # An Arrow array that is not chunked.
        return _from_series(name, nw.new_series("", cells, backend="pyarrow"))
    if hasattr(cells, "isna"):  # A pandas array or index, outside a series.
        return _from_series(name, nw.new_series("", cells, backend="pandas"))
    if hasattr(cells, "__array__"):
        return _from_array(name, np.asarray(cells))
    if isinstance(cells, str | bytes | Mapping | Set) or not isinstance(cells, Iterable):
        raise DataError(f"Column {name!r} must be a sequence of cells, not {some([cells])}.")
    return _from_objects(name, list(cells))


def holds_plain_numbers(dtype: object) -> bool:
    """Whether a dtype is one of NumPy's own for integers or floats."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _from_pandas(name: Name, cells: Any) -> Cells | None:
    """Read the commonest types of a series, array or index. narwhals would take far longer."""
    dtype = cells.dtype
    if isinstance(dtype, np.dtype):
        return _from_array(name, cells.to_numpy()) if dtype.kind in "iufb" else None
    if dtype.name == "category":
        levels = dtype.categories.tolist()
        if dtype.categories.dtype == object:
            levels = list(map(_plain, levels))
        codes = getattr(cells, "array", cells).codes.astype(np.intp)
        return Labels(levels, codes, declared=True, ordered=bool(dtype.ordered))
    if dtype.name in ("str", "string"):
        codes, texts = cells.factorize()
        return Labels(texts.tolist(), codes)
    return None


def _from_array(name: Name, array: Array) -> Cells:
    if array.ndim != 1:
        raise DataError(f"Column {name!r} must have one dimension, not shape {array.shape}.")
    if array.dtype.kind == "b" and not isinstance(array, np.ma.MaskedArray):
        return Labels([False, True], array.astype(np.intp))
    if array.dtype.kind not in "iufmM":
        return _from_objects(name, array.tolist())
    missing = np.ma.getmaskarray(array) if isinstance(array, np.ma.MaskedArray) else None
    return Measures(np.asarray(array), missing)


def _from_series(name: Name, series: Any) -> Cells:
    import narwhals.stable.v2 as nw

    dtype = series.dtype
    if series.implementation.is_polars():
        series = series.alias("")  # polars would take a name such as "^x$" for a pattern.
        if dtype in (nw.String, nw.Categorical, nw.Enum):
            return _from_polars_text(series.to_native())
    if dtype.is_float():
        return Measures(np.asarray(series.cast(nw.Float64).to_numpy(), float))
    missing = np.asarray(series.is_null().to_numpy(), bool)
    if dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128):
        return Measures(np.asarray(series.fill_null(0).to_numpy()), missing)
    if dtype in (nw.Datetime, nw.Duration):
        times = series.to_numpy()
        if times.dtype.kind in "mM":
            zone = zone_of_series(series) if dtype == nw.Datetime else None
            return Measures(times, missing, zone)
    if dtype in (nw.Categorical, nw.Enum):
        return _from_dictionary(name, series)
    return _from_objects(name, series.to_list())


def _from_polars_text(series: Any) -> Labels:
    """An Enum is polars' only way to declare levels, so it does not mean that they are ordered.

    A Categorical's categories are a pool that all columns share, so they are of no use here.
    """
    import polars as pl

    declared = series.dtype != pl.String
    if series.dtype != pl.Enum:
        texts = series.cast(pl.String)
        series = texts.cast(pl.Enum(texts.drop_nulls().unique().sort()))
    codes = series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy().astype(np.intp)
    return Labels(series.dtype.categories.to_list(), codes, declared)


def _from_dictionary(name: Name, series: Any) -> Labels:
    """An Arrow dictionary may list NaN, a null, or one value twice."""
    import narwhals.stable.v2 as nw

    levels = _factorise(name, series.cat.get_categories().to_list()).levels
    codes = recode(_factorise(name, series.to_list()), levels)
    return Labels(levels, codes, declared=True, ordered=nw.is_ordered_categorical(series))


def _from_objects(name: Name, cells: Sequence[Any]) -> Cells:
    if len(cells) and type(cells[0]) is float and set(map(type, cells)) == {float}:
        return Measures(np.array(cells))
    return _factorise(name, cells)


def _factorise(name: Name, cells: Sequence[Any]) -> Labels:
    try:
        codes = dict.fromkeys(cells, -1)
        nested = [cell for cell in codes if isinstance(cell, tuple | frozenset)]
    except TypeError:
        culprits = [x for x in cells if isinstance(x, tuple) or not isinstance(x, Hashable)]
        nested = culprits or list(cells)
    if nested:
        raise DataError(
            f"Column {name!r} has nested cells, such as {some(nested[:1])}; "
            "spread it over several columns, or drop it."
        )
    if any(isinstance(cell, complex | np.complexfloating) for cell in codes):
        raise DataError(f"Column {name!r} has complex numbers; pass their parts as two columns.")
    levels = [value for value in codes if not _is_missing(value)]
    codes.update(zip(levels, range(len(levels)), strict=True))
    coded = np.fromiter(map(codes.get, cells), np.intp, len(cells))
    return Labels([_plain(level) for level in levels], coded)


def _is_missing(value: Any) -> bool:
    return value is None or is_nan(value)


def is_nan(value: Any) -> bool:
    """Whether it is NaN, NaT or pandas' NA, none of which equals itself."""
    differs = value != value
    is_pandas_na = differs is value and not isinstance(value, bool | np.bool_)
    return is_pandas_na or bool(differs)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def family(value: object) -> str:
    """The broad type of a cell: those of one family can be compared with each other."""
    if isinstance(value, dt.timedelta | np.timedelta64 | dt.time):
        return "time spans"
    if isinstance(value, Real | Decimal):
        return "numbers"
    if isinstance(value, dt.date | np.datetime64) or hasattr(type(value), "start_time"):
        return "dates"
    return "text" if isinstance(value, str) else type(value).__name__


def families(levels: Iterable[Any]) -> set[str]:
    """The families of some cells, which may be many."""
    one_of_each_type = {type(level): level for level in levels}
    return set(map(family, one_of_each_type.values()))


def sort_levels(levels: Iterable[Any]) -> list[Any]:
    """Sort levels, keeping each family together."""
    levels = list(levels)
    try:
        return sorted(levels)
    except TypeError:
        return sorted(levels, key=lambda level: (family(level), str(level)))


def at_fault(levels: Iterable[Any]) -> list[Any]:
    """Of levels that were refused, those to show: any that do not read as numbers, or else all.

    One bad cell makes a file's reader take the whole column as text, and that cell is the cause.
    """
    levels = list(levels)
    return [level for level in levels if not _reads_as_number(level)] or levels


def _reads_as_number(level: Any) -> bool:
    try:
        float(level)
    except (TypeError, ValueError):
        return False
    return True


def recode(labels: Labels, levels: Sequence[Hashable]) -> Ints:
    """The codes of labels among other levels. Any that are not among them become missing."""
    codes = {level: code for code, level in enumerate(levels)}
    lookup = np.array([*(codes.get(level, -1) for level in labels.levels), -1], np.intp)
    return lookup.take(labels.codes)


def is_missing(cells: Cells) -> Bools:
    """Which cells are empty."""
    if isinstance(cells, Labels):
        return cells.codes < 0
    missing: Bools = np.isnan(cells.values)
    return missing if cells.missing is None else missing | cells.missing


def as_labels(cells: Cells) -> Labels:
    """Treat each distinct value as a level."""
    if isinstance(cells, Labels):
        return cells
    values = cells.values
    if values.dtype.kind == "i" and cells.missing is None and len(values):
        lowest = int(values.min())
        if int(values.max()) - lowest < len(values):  # As with classes: counting beats sorting.
            offsets = values.astype(np.intp) - lowest
            present = np.bincount(offsets) > 0
            levels = present.nonzero()[0] + lowest
            code_by_offset = present.cumsum() - 1
            return Labels(levels.tolist(), code_by_offset[offsets])
    known = ~is_missing(cells)
    codes = np.full(len(known), -1)
    distinct, known_codes = np.unique(values[known], return_inverse=True)
    codes[known] = known_codes
    if distinct.dtype.kind in "mM":
        distinct = distinct.astype(f"{distinct.dtype.kind}8[us]")
    return Labels(distinct.tolist(), codes)


def count_levels(labels: Labels, used: Bools | None = None) -> dict[Any, int]:
    """The number of cells of each level that occurs, in all the rows or in those used."""
    codes = labels.codes if used is None or used.all() else labels.codes[used]
    counts = np.bincount(codes + 1)[1:]
    return {labels.levels[code]: counts.item(code) for code in counts.nonzero()[0].tolist()}
