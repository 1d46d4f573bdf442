"""Reading one column for growth: as it was declared, or as its cells suggest."""

from collections.abc import Hashable, Sequence

from functree.core.common import Bools, Ints, Name
from functree.core.errors import ArgumentError, some, warn
from functree.core.schema import Kind
from functree.core.store import Column
from functree.reading.cells import Cells, Labels, count_levels
from functree.reading.columns import (
    check_not_merged,
    continuous_column,
    discrete_column,
    infer_kind,
    merges_integers,
)
from functree.reading.dates import holds_times, read_times
from functree.reading.identifiers import is_named_as_identifier, names_the_rows, numbers_the_rows
from functree.reading.spelling import with_spellings, without_spaces
from functree.reading.suspicious import check_no_totals, check_not_measures, warn_of_odd_levels


def declared_column(
    name: Name, cells: Cells, kind: Kind, levels: Sequence[Hashable] | None, used: Bools
) -> Column:
    """Read a column as the kind that its owner says it is."""
    if kind == "continuous":
        if isinstance(cells, Labels) and holds_times(cells):
            cells = read_times(name, cells)
        return continuous_column(name, cells)
    column = discrete_column(name, cells, kind, levels, used)
    found = column.feature.levels
    has_order = levels is not None or (isinstance(cells, Labels) and cells.declared)
    if kind == "ordinal" and not has_order and any(isinstance(level, str) for level in found):
        raise ArgumentError(f"Give the order of the levels: ordinal={{{name!r}: [{some(found)}]}}.")
    return with_spellings(column, cells) if isinstance(cells, Labels) else column


def extra_column(name: Name, cells: Cells, used: Bools | None = None) -> Column:
    """Read a column that is no feature, just as it is. Long integers are levels, to stay apart."""
    kind = infer_kind(cells)
    if kind == "continuous" and not merges_integers(cells):
        return continuous_column(name, cells)
    return discrete_column(name, cells, "nominal" if kind == "continuous" else kind, used=used)


def feature_column(name: Name, cells: Cells, used: Bools, counts: Ints | None) -> Column | None:
    """Read a column of which nothing was said. If it is an identifier, say so and give None."""
    if isinstance(cells, Labels) and cells.declared:
        return _categorical(name, cells, used, counts)
    if isinstance(cells, Labels) and holds_times(cells):
        cells = read_times(name, cells)
    if infer_kind(cells) == "continuous":
        return _numbers(name, cells, used)
    if isinstance(cells, Labels):
        return _text(name, cells, used, counts)
    return discrete_column(name, cells, used=used)  # It has only gaps.


def _numbers(name: Name, cells: Cells, used: Bools) -> Column | None:
    column = continuous_column(name, cells)
    if numbers_the_rows(column, cells, used):
        sign = f"Column {name!r} looks like row numbers or an identifier"
        warn(f"{sign}, {_set_aside(name, 'continuous')}")
        return None
    check_not_merged(column, cells)
    return column


def _text(name: Name, labels: Labels, used: Bools, counts: Ints | None) -> Column | None:
    # Count all the cells: the one that made the column text may be in a row that is left out.
    cells_of_each = count_levels(labels)
    check_not_measures(name, cells_of_each, f"nominal=[{name!r}]", is_named_as_identifier(name))
    column = with_spellings(discrete_column(name, without_spaces(labels), used=used), labels)
    check_no_totals(column, used)
    if names_the_rows(column, used, counts):
        warn(f"{_like_an_identifier(column, used)}, {_set_aside(name, 'nominal')}")
        return None
    warn_of_odd_levels(name, column.feature.levels)
    return column


def _categorical(name: Name, labels: Labels, used: Bools, counts: Ints | None) -> Column:
    """Its type declares its levels, so it stays as it is, whatever they look like."""
    column = discrete_column(name, labels, infer_kind(labels))
    if not labels.ordered and names_the_rows(column, used, counts):
        warn(
            f"{_like_an_identifier(column, used)}. It is a feature because it is categorical, and "
            f"a tree can learn it by heart. Pass drop=[{name!r}], or nominal=[{name!r}] to keep it."
        )
    warn_of_odd_levels(name, column.feature.levels)
    return column


def _like_an_identifier(column: Column, used: Bools) -> str:
    name = column.feature.name
    levels = len(column.feature.levels)
    return f"Column {name!r} has {levels} levels in {used.sum()} rows, like an identifier"


def _set_aside(name: Name, kind: Kind) -> str:
    return (
        f"so it is kept as an extra, not as a feature. Pass drop=[{name!r}] or extras=[{name!r}] "
        f"to confirm that, or {kind}=[{name!r}] to make it a feature."
    )
