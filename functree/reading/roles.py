"""Reading what is given either as a column's name or as values: the target, weights and so on."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from functree.core.common import Name
from functree.core.errors import ArgumentError, DataError, some, warn
from functree.core.store import no_column
from functree.reading.cells import is_missing, read_cells
from functree.reading.outcomes import Named
from functree.reading.tables import has_names, table_columns


def check_one_role_each(roles: Iterable[tuple[str, Any]]) -> None:
    """Refuse a column that is named for two roles."""
    for (first, ours), (second, theirs) in combinations(roles, 2):
        if isinstance(ours, str) and isinstance(theirs, str) and ours == theirs:
            raise ArgumentError(f"Column {theirs!r} cannot be both the {first} and the {second}.")


def name_or_values(role: str, given: Any, columns: dict[Name, Any], size: int) -> Named:
    """Read one column. If it is given by name, take it out of `columns`."""
    is_plain_name = isinstance(given, str) or not isinstance(given, Iterable)
    is_tuple_name = isinstance(given, tuple) and any(given == key for key in columns)
    if is_plain_name or is_tuple_name:
        if role == "weights" and given == "balanced" and given not in columns:
            raise DataError(
                "There is no weights column 'balanced'. To give every class the same total "
                "weight, leave weights= out, and call ft.evaluation.balanced on the view."
            )
        if given not in columns:
            raise no_column(given, columns, f"{role} column")
        return given, read_cells(given, columns.pop(given))
    if _dimensions(given) > 1:
        raise DataError(f"The {role} must be one column, not of shape {given.shape}.")
    cells = read_cells(role, given)
    if (length := len(is_missing(cells))) != size:
        raise DataError(f"There are {length} values of the {role}, but {size} rows.")
    return role, cells


def read_outputs(target: Any, columns: dict[Name, Any], size: int) -> list[Named]:
    """Read no target, one, or several. Those given by name are taken out of `columns`."""
    if target is None:
        return []
    if _is_list_of_names(target, columns, size):
        if len(set(target)) < len(target):
            raise ArgumentError(f"target names a column twice: {some(target)}.")
        return [name_or_values("target", name, columns, size) for name in target]
    if not _is_table(target):
        return [name_or_values("target", target, columns, size)]
    outputs, length = table_columns(target)
    if length != size or not outputs:
        raise DataError(f"The target has shape {length, len(outputs)}, but there are {size} rows.")
    return [(name, read_cells(name, cells)) for name, cells in outputs.items()]


def output_names(target: Any, outputs: Sequence[Named]) -> tuple[Name, ...]:
    """The names of several outputs. An array's columns have only positions, so they give none."""
    if len(outputs) < 2 or (_is_table(target) and not has_names(target)):
        return ()
    return tuple(name for name, _ in outputs)


def _is_list_of_names(target: Any, columns: Mapping[Name, Any], size: int) -> bool:
    """Whether a target is a list of columns' names, as opposed to a label for each row."""
    if not (isinstance(target, list) and target and columns):
        return False
    all_texts = all(isinstance(each, str) for each in target)
    all_columns = all(isinstance(each, Hashable) and each in columns for each in target)
    distinct_columns = all_columns and len(set(target)) == len(target)
    if len(target) == size:
        if distinct_columns and all_texts:
            warn(
                f"The target {some(target)} is taken as one label for each row, though all are "
                "columns. For several outputs, pass their values, of shape (rows, outputs)."
            )
        return False
    if distinct_columns or (all_texts and any(each in columns for each in target)):
        return True
    if all_texts and len(set(target)) == len(target):  # Neither reading fits, so explain both.
        raise DataError(
            f"{no_column(target[0], columns, 'target column')} If the list holds labels instead, "
            f"there are {len(target)} values of the target, but {size} rows."
        )
    return False


def _is_table(target: Any) -> bool:
    """Whether it is a frame, an array with two axes, or a list of rows."""
    if isinstance(target, list) and target:
        return isinstance(target[0], list | tuple)
    return _dimensions(target) > 1


def _dimensions(given: Any) -> int:
    """The number of axes of an array, a series or a frame, or 0 for anything else."""
    return len(getattr(given, "shape", ()))
