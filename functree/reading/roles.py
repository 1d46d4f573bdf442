"""Reading what is given either as a column's name or as values: the target, event and weights."""

from collections.abc import Hashable, Iterable
from typing import Any

from functree.common import Name
from functree.core.store import no_column
from functree.errors import ArgumentError, DataError, some, warn
from functree.reading.cells import is_missing, read_cells
from functree.reading.outcomes import Named
from functree.reading.tables import table_columns


def name_or_values(role: str, given: Any, columns: dict[Name, Any], size: int) -> Named:
    """Read one column. If it is given by name, take it out of `columns`."""
    is_name = isinstance(given, str) or not isinstance(given, Iterable)
    if is_name or (isinstance(given, tuple) and any(given == key for key in columns)):
        if given not in columns:
            raise no_column(given, columns, f"{role} column")
        return given, read_cells(given, columns.pop(given))
    if len(getattr(given, "shape", ())) > 1:
        raise DataError(f"The {role} must be one column, not of shape {given.shape}.")
    cells = read_cells(role, given)
    if (length := len(is_missing(cells))) != size:
        raise DataError(f"There are {length} values of the {role}, but {size} rows.")
    # A series that was cut from the table, and is still in it, would be learnt from itself.
    if role == "target" and isinstance(name := getattr(given, "name", 0), str) and name in columns:
        warn(f"The target is named {name!r}, and so is a feature. Did you mean target={name!r}?")
    return role, cells


def read_outputs(target: Any, columns: dict[Name, Any], size: int) -> list[Named]:
    """Read no target, one, or several. Those given by name are taken out of `columns`."""
    if target is None:
        return []
    if isinstance(target, list) and target:
        named = all(isinstance(each, Hashable) and each in columns for each in target)
        texts = all(isinstance(each, str) for each in target)
        if len(target) != size and (named or (texts and target[0] in columns)):
            if len(set(target)) < len(target):
                raise ArgumentError(f"target names a column twice: {some(target)}.")
            return [name_or_values("target", name, columns, size) for name in target]
        if named and texts and len(set(target)) == size:
            warn(
                f"The target {some(target)} is taken as one label for each row, though all are "
                "columns. For several outputs, pass their values, of shape (rows, outputs)."
            )
    nested = isinstance(target, list) and target and isinstance(target[0], list)
    if not nested and len(getattr(target, "shape", ())) < 2:
        return [name_or_values("target", target, columns, size)]
    outputs, length = table_columns(target)
    if length != size or not outputs:
        raise DataError(f"The target has shape {length, len(outputs)}, but there are {size} rows.")
    if leaked := [name for name in outputs if isinstance(name, str) and name in columns]:
        warn(f"The targets {some(leaked)} are features too. Did you mean target={leaked}?")
    return [(name, read_cells(name, cells)) for name, cells in outputs.items()]
