"""How much each row counts: `weights=`, and `counts=`, which repeats it."""

from typing import Any

import numpy as np

from functree.core.arrays import check_weights
from functree.core.common import Floats, Ints
from functree.core.errors import DataError, LimitError
from functree.core.store import Column, Store
from functree.reading.columns import continuous_column
from functree.reading.outcomes import Named

_MOST_ROWS = 10_000_000
_MOST_CELLS = 100_000_000


def read_weights(weights: Named) -> Floats:
    """Read each row's weight."""
    values = _numbers("weights", weights)
    return check_weights(values, len(values))


def read_counts(counts: Named, width: int) -> Ints:
    """Read how often each row occurs, in a table of so many columns."""
    values = _numbers("counts", counts)
    is_count = np.isfinite(values) & (values >= 0) & (values == np.floor(values))
    if not is_count.all():
        row = is_count.argmin()
        raise DataError(
            f"The counts must be whole numbers from 0 up, but row {row} has {values[row]:g}. "
            "For fractions, use weights=."
        )
    if not values.any():
        raise DataError("All counts are zero; at least one row must occur.")
    limit = min(_MOST_ROWS, _MOST_CELLS // width)
    if values.max() > limit or values.sum() > limit:
        raise LimitError(
            f"The counts add up to over {limit:,} rows, the limit for {width} columns. Pass them "
            "as weights=, which grows the same tree without repeating the rows."
        )
    return values.astype(np.intp)


def repeated(store: Store, counts: Ints) -> Store:
    """The same columns, with each row so many times."""

    def repeat(values: Any) -> Any:
        return None if values is None else values.repeat(counts, axis=0)

    columns = [Column(each.feature, repeat(each.values)) for each in store.columns.values()]
    index = None if store.index is None else store.index.repeat(counts)
    return Store.of(columns, store.assign, repeat(store.outcomes), repeat(store.events), index)


def _numbers(role: str, given: Named) -> Floats:
    column = continuous_column(*given)
    if column.feature.unit:
        raise DataError(f"The {role} must be numbers, not dates or time spans.")
    return column.values
