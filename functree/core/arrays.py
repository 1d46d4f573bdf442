"""Values that come one for each row: labels, weights, and the index that pandas gives them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from functree.core.common import Array, Floats, Name
from functree.core.errors import DataError


def label_array(labels: Sequence[Any]) -> Array:
    """Put labels in an array from which they come back with the type that they had."""
    types = set(map(type, labels))
    if types in ({bool}, {float}) or (types == {int} and max(map(abs, labels)) < 2**63):
        return np.array(labels)
    return np.fromiter(labels, object)


def check_weights(weights: Any, rows: int) -> Floats:
    """Copy weights, and require that they are finite, not negative, and not all zero."""
    try:
        values = np.array(weights, float)
        if isinstance(weights, np.ndarray) and np.ma.is_masked(weights):
            values[np.ma.getmaskarray(weights)] = np.nan
    except (TypeError, ValueError) as error:
        raise DataError(f"The weights must be numbers: {error}.") from None
    if values.shape != (rows,):
        raise DataError(f"The weights have shape {values.shape}, but there are {rows} rows.")
    heaviest = values.max(initial=0)
    if not np.isfinite(heaviest) or values.min(initial=0) < 0:
        faults = {"NaN": np.isnan(values), "negative": values < 0, "infinite": np.isinf(values)}
        fault = next(fault for fault, found in faults.items() if found.any())
        raise DataError(f"The weight of row {faults[fault].argmax()} is {fault}.")
    if not heaviest:
        raise DataError("All weights are zero; at least one row must have a positive weight.")
    if heaviest > 1e300 / rows:
        raise DataError("The weights are too large to add up; divide them all by a constant.")
    return values


def index_of(values: Any) -> Any:
    """The index of a pandas series or frame, or None for anything else."""
    return values.index if hasattr(type(values), "iloc") else None


def check_aligned(indexes: Iterable[tuple[Name, Any]]) -> None:
    """Refuse named indexes that hold the same labels in different orders. Any may be None."""
    different: list[tuple[Name, Any]] = []
    for name, index in indexes:
        if index is None or any(index.equals(earlier) for _, earlier in different):
            continue
        for first, earlier in different:
            if set(index) == set(earlier):
                raise DataError(
                    f"The indexes of {first!r} and {name!r} have the same labels in different "
                    "orders. To pair the rows by label, reindex one by the other. To pair them by "
                    "position, pass .to_numpy()."
                )
        different.append((name, index))
