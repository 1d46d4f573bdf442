"""A target that is given as values, and is also still a column of the table."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np

from functree.core.common import Array, Name
from functree.core.errors import DataError
from functree.reading.cells import Cells, Measures, is_missing, is_nan, read_cells
from functree.reading.outcomes import Named
from functree.reading.tables import has_names

# Among fewer rows than this, a column of zeros and ones may equal the target by chance.
_FEW_ROWS = 10


def columns_given_again(
    role: str,
    given: Any,
    read: Sequence[Named],
    features: Mapping[Name, Any],
    declared: Container[Name],
) -> list[Name]:
    """The features that a series or frame was cut from, going by its names.

    `read` is what was read from it. Arithmetic keeps a series' name, so a target with a feature's
    name and other values was probably made from it. That is refused, unless the feature's kind was
    `declared`. Weights give nothing away, so they may be made from a feature, or be a declared one.
    """
    is_outcome = role in ("target", "event")
    if not hasattr(given, "shape"):
        return []
    names = [name for name, _ in read] if has_names(given) else [getattr(given, "name", None)]
    found = []
    for name, (_, cells) in zip(names, read, strict=False):
        if name is None or name not in features or (name in declared and not is_outcome):
            continue
        if _are_equal(cells, read_cells(name, features[name])):
            found.append(name)
        elif is_outcome and isinstance(name, str) and name not in declared:
            raise DataError(
                f"What is given as {role}= is named {name!r}, so it seems to be made from the "
                f"column {name!r}, which would give it away. Pass drop=[{name!r}]. If that column "
                f"really is a feature, give the {role} another name."
            )
    return found


def check_no_copy(name: Name, cells: Cells, outputs: Sequence[Named]) -> None:
    """Refuse a feature that has the target's very values."""
    for _, output in outputs:
        if _are_equal(cells, output) and not _may_be_chance(output):
            raise DataError(
                f"The target is a copy of the column {name!r}, which would give it away. Pass "
                f"target={name!r}, or drop=[{name!r}]. If it really is a feature, declare its kind."
            )


def _are_equal(ours: Cells, theirs: Cells) -> bool:
    """Whether all cells are equal. Most columns differ at once, so a few are tried first."""
    if not all(map(_is_same, _first_cells(ours), _first_cells(theirs))):
        return False
    missing = is_missing(ours)
    if not np.array_equal(missing, is_missing(theirs)):
        return False
    return np.array_equal(_values(ours)[~missing], _values(theirs)[~missing])


def _first_cells(cells: Cells, count: int = 8) -> list[Any]:
    if isinstance(cells, Measures):
        return cells.values[:count].tolist()  # type: ignore[no-any-return]
    return [cells.levels[code] if code >= 0 else None for code in cells.codes[:count].tolist()]


def _is_same(ours: Any, theirs: Any) -> bool:
    """Whether two cells are equal, or one of them is a gap, which is left for later."""
    return ours == theirs or ours is None or theirs is None or is_nan(ours) or is_nan(theirs)


def _values(cells: Cells) -> Array:
    if isinstance(cells, Measures):
        return cells.values
    return np.fromiter((*cells.levels, None), object).take(cells.codes)


def _may_be_chance(cells: Cells) -> bool:
    values = _values(cells)[~is_missing(cells)]
    is_constant = bool((values == values[:1]).all())
    return is_constant or (len(values) < _FEW_ROWS and set(values.tolist()) <= {0, 1})
