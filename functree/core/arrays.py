"""Weights and labels as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from functree.common import Array, Floats
from functree.errors import DataError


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
    except (TypeError, ValueError) as error:
        raise DataError(f"The weights must be numbers: {error}.") from None
    if values.shape != (rows,):
        raise DataError(f"The weights have shape {values.shape}, but there are {rows} rows.")
    faults = {"NaN": np.isnan(values), "negative": values < 0, "infinite": np.isinf(values)}
    for fault, found in faults.items():
        if found.any():
            raise DataError(f"The weight of row {found.argmax()} is {fault}.")
    if not values.any():
        raise DataError("All weights are zero; at least one row must have a positive weight.")
    if values.max() > 1e300 / rows:
        raise DataError("The weights are too large to add up; divide them all by a constant.")
    return values
