"""Reading the target column, and telling classification from regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from functree.common import Array, Bools, Name
from functree.errors import DataError, LimitError
from functree.reading.cells import Cells, Labels, as_labels, is_missing
from functree.reading.columns import continuous_column, discrete_column, infer_kind
from functree.reading.suspicious import check_not_numbers, warn_of_odd_levels

_ASK = 'Pass task="classification" or task="regression".'


def infer_task(name: Name, cells: Cells) -> str:
    """Floats mean regression and anything else classification; where that is doubtful, ask."""
    if infer_kind(cells) != "continuous":
        return "classification"
    if isinstance(cells, Labels):
        integers = all(isinstance(level, int) for level in cells.levels)
    else:
        integers = cells.values.dtype.kind in "iu"
    if integers:
        if (distinct := len(as_labels(cells).levels)) > 100:
            raise DataError(f"The target {name!r} has {distinct} different integers. {_ASK}")
        return "classification"
    column, missing = continuous_column(name, cells), is_missing(cells)
    if column.feature.unit:
        raise DataError(f"The target {name!r} holds dates or time spans. {_ASK}")
    if missing.any() and (column.values == np.floor(column.values))[~missing].all():
        raise DataError(
            f"The target {name!r} has gaps and only whole numbers, so it may be class labels "
            f"that the gaps turned into floats. {_ASK}"
        )
    return "regression"


def read_numbers(name: Name, cells: Cells, used: Bools, weight: float) -> Array:
    """Read a regression target."""
    values = continuous_column(name, cells).values
    if (largest := abs(values[used]).max()) > min(1e150, 1e153 / weight**0.5):
        raise DataError(
            f"The target {name!r} reaches {largest:g}, and squared errors would be infinite. "
            "Remove infinite values, or rescale it or the weights."
        )
    return values.copy()


def read_classes(
    name: Name,
    cells: Cells,
    used: Bools,
    classes: Sequence[Any] | None,
    max_classes: int | None,
    task_given: bool,
) -> tuple[Array, tuple[Any, ...]]:
    """Read a classification target as codes and classes."""
    labels = as_labels(cells)
    column = discrete_column(name, labels, levels=classes, used=used)
    found = column.feature.levels
    if classes is None:
        if not labels.declared and (not task_given or len(set(map(type, found))) > 1):
            check_not_numbers(name, found, "classes=[...]", codes_ok=True)
        warn_of_odd_levels(name, found)
    # A search holds several numbers for every row and class.
    limit = max_classes or min(1000, max(20, 50_000_000 // int(used.sum())))
    if len(found) > limit:
        raise LimitError(
            f"The target {name!r} has {len(found)} classes, and the limit for this many rows is "
            f'{limit}. Pass task="regression" if they are quantities, or raise max_classes.'
        )
    return column.values, found
