"""Columns that name or number the rows. A tree would learn them by heart, or the file's order."""

import re

import numpy as np

from functree.core.common import Bools, Ints, Name
from functree.core.store import Column
from functree.reading.cells import Cells, as_labels

# What pandas, polars and R call row numbers that were saved with a file.
_SAVED_INDEX = re.compile(r"(Unnamed: \d+(\.\d+)?|\.\.\.1|row\.?names)?")
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uid)|id[\W_].*|index|idx|level_0|row[\W_]?(id|index|no|nr|num|number))"
    r"|.*[a-z\d]I[dD]"
)
# These are also names of real features: "paid", "atomic number".
_PERHAPS_IDENTIFIER = re.compile(
    r"(?i:.*id|(.*[\W_])?(no|nr)\.?|#|number|obs|observation|case|record|row|sample|serial|subject)"
)
_ANY_OF_THESE = re.compile(
    "|".join(each.pattern for each in (_SAVED_INDEX, _IDENTIFIER, _PERHAPS_IDENTIFIER))
)

_FEWEST_LEVELS = 10
_SHARE_OF_LONE_ROWS = 0.4
_ROWS_OF_A_COMMON_LEVEL = 10
_SHARE_OF_COMMON_LEVELS = 0.1


def is_named_as_identifier(name: Name) -> bool:
    """Whether a column's name says that it is one."""
    return isinstance(name, str) and bool(_IDENTIFIER.fullmatch(name.strip()))


def numbers_the_rows(column: Column, cells: Cells, used: Bools) -> bool:
    """Whether a continuous column does. Its name must say so, since years too rise by one."""
    name = column.feature.name
    if not isinstance(name, str) or column.feature.unit:
        return False
    if not _ANY_OF_THESE.fullmatch(name.strip()):
        return False
    values = column.values[used]
    if not (values == np.floor(values))[~np.isnan(values)].all():
        return False
    if _SAVED_INDEX.fullmatch(name.strip()):
        return True
    codes = as_labels(cells).codes[used]  # As floats, long numbers may have merged.
    sizes = np.bincount(codes + 1)[1:]
    all_differ = len(codes) > 2 and np.count_nonzero(sizes) == len(codes)
    if is_named_as_identifier(name):
        return all_differ or _seldom_recur(sizes, len(codes))
    return all_differ and len(codes) >= _FEWEST_LEVELS and np.ptp(values) == len(codes) - 1


def names_the_rows(column: Column, used: Bools, counts: Ints | None) -> bool:
    """Whether a nominal column does. `counts` says how often each row will be repeated."""
    levels = len(column.feature.levels)
    if levels < _FEWEST_LEVELS or levels < _SHARE_OF_LONE_ROWS * np.count_nonzero(used):
        return False
    copies = used if counts is None else used * counts
    sizes = np.bincount(column.values + 1, copies)[1:]
    return _seldom_recur(sizes, int(copies.sum()))


def _seldom_recur(sizes: Ints, rows: int) -> bool:
    """Whether many rows have a level of their own, and few have one that can be learnt from.

    Job titles have a long tail too, but also some common levels. The commonest does not count, as
    it may be a placeholder.
    """
    common = np.sort(sizes[sizes >= _ROWS_OF_A_COMMON_LEVEL])[:-1]
    return bool(
        np.count_nonzero(sizes) >= _FEWEST_LEVELS
        and np.count_nonzero(sizes == 1) >= _SHARE_OF_LONE_ROWS * rows
        and common.sum() < _SHARE_OF_COMMON_LEVELS * rows
    )
