"""Telling a table of counts, as `value_counts` makes, from rows that merely have whole weights.

Resampling keeps a row's weight whole, since dividing it would put one case on both sides. But a
count stands for separate cases. Holding them out together hides exactly their class from the model.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from functree.core.common import Array, Ints
from functree.core.errors import DataError
from functree.core.view import View

# If chance would make this many pairs of equal rows, it makes none in under 1 table of 100.
_TELLING_PAIRS = 5


def refuse_counts(view: View) -> None:
    """Require that the weights of a view that is to be resampled do not count separate cases."""
    if _could_count(view):
        sign = "are whole numbers"
    elif _could_be_proportions(view):
        sign = "add up to 1"
    else:
        return
    if _has_merged_rows(view):
        raise DataError(
            f"These {len(view)} rows look like a table of counts: their weights {sign}, and no "
            "two rows are equal. Resampling holds out a row's whole weight, so it would give far "
            "too high an error. Pass the counts to dataset as counts=, not weights=. If each row "
            "really is one case, scale the weights to a mean of 1."
        )


def _could_count(view: View) -> bool:
    """Whether the weights are whole, and are neither class weights nor those of a bootstrap."""
    weights = view.weights
    if view.context.draw is not None or view.weight < 1.5 * len(view):
        return False
    if (weights % 1).any() or weights.max() > 2**53:
        return False
    classes = _classes(view)
    whole = weights.astype(np.int64)
    units = np.zeros(classes.max() + 1, np.int64)
    np.gcd.at(units, classes, whole)
    times = whole / units.take(classes)  # With any weight of the row's class taken out.
    # A bootstrap misses some rows of its table, and draws each of the others 1.6 times on average.
    return bool(times.mean() >= 3 if _misses_rows(view) else times.max() > 1)


def _could_be_proportions(view: View) -> bool:
    """Whether a whole table's weights add up to 1, and are no class weights."""
    if not math.isclose(view.weight, 1) or _misses_rows(view):
        return False
    classes = _classes(view)
    return any(np.ptp(view.weights[classes == code]) for code in np.unique(classes))


def _classes(view: View) -> Ints:
    return view.class_codes if view.schema.classes else np.zeros(len(view), np.intp)


def _misses_rows(view: View) -> bool:
    return any(len(column.values) > len(view) for column in view.store.columns.values())


def _has_merged_rows(view: View) -> bool:
    """Whether all rows differ, though their columns have so few values that many should not."""
    pairs = len(view) * (len(view) - 1) / 2
    expected = pairs  # The pairs of equal rows, were the columns independent.
    patterns = np.zeros(len(view), np.intp)
    for values in _columns(view):
        codes = _numbered(values)
        sizes = np.bincount(codes)
        expected *= (sizes * (sizes - 1) / 2).sum() / pairs
        if expected < _TELLING_PAIRS:
            return False
        patterns = _numbered(patterns * len(sizes) + codes)
    return bool(patterns.max() + 1 == len(view))


def _columns(view: View) -> Iterator[Array]:
    """The target's columns, and then the features."""
    if view.store.outcomes is not None:
        yield from view.store.outcomes[view.rows].reshape(len(view), -1).T
    if view.store.events is not None:
        yield view.events
    for feature in view.schema.features:
        yield view.codes(feature.name) if feature.levels else view.numbers(feature.name)


def _numbered(values: Array) -> Ints:
    return np.unique(values, return_inverse=True)[1]
