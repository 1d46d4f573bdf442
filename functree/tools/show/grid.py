"""A grid of rows over two columns, on which a tree's regions can be read."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from functree.core.common import Array, Floats, Name, add_by_bin
from functree.core.errors import DataError
from functree.core.schema import Feature
from functree.core.view import View

SECONDS_PER_DAY = 86400.0
_MOST_CELLS = 2**23  # In one block of the grid, over all columns.
# Rows of one level would hide each other. Stepping by the inverse powers of the plastic number
# spreads them evenly over a square, with no random draw.
_PLASTIC = 1.324717957
# matplotlib labels no date outside these.
_CALENDAR = np.array(["0001-01-02", "9999-12-31"], "datetime64[s]").astype(float)


class Axis(NamedTuple):
    """A column laid along a line: numbers as they are, and levels at 0, 1, 2, ...

    It runs from `low` to `high`, and `points` holds the place of each row.
    """

    feature: Feature
    low: float
    high: float
    points: Floats

    @classmethod
    def of(cls, view: View, name: Name, dimension: int) -> "Axis":
        """Span a view's values, with a margin, along the first dimension (0) or the second."""
        feature = view.feature(name)
        if feature.kind != "continuous" and feature.levels:
            codes = view.codes(name)
            evenly = np.arange(len(view)) / _PLASTIC ** (dimension + 1) % 1
            spread = 0.6 * (evenly - 0.5)
            points = np.where(codes < 0, np.nan, codes + spread)
            return cls(feature, -0.5, len(feature.levels) - 0.5, points)
        points = view.numbers(name)
        if not len(finite := points[np.isfinite(points)]):
            raise DataError(f"Column {name!r} has no finite value to plot; choose other columns.")
        low, high = float(finite.min()), float(finite.max())
        if max(-low, high) > 1e300:
            raise DataError(f"Column {name!r} has values too large to plot; scale it down.")
        if high > low:
            margin = (high - low) / 20
        elif feature.unit:
            margin = SECONDS_PER_DAY
        else:
            margin = abs(low) / 20 or 0.5
        low, high = low - margin, high + margin
        if feature.unit == "datetime":
            low, high = np.clip([low, high], *_CALENDAR).tolist()
        return cls(feature, low, high, points)

    def cells(self, count: int) -> Array:
        """The values at the middles of `count` equal steps."""
        middles = self.low + (np.arange(count) + 0.5) / count * (self.high - self.low)
        return as_cells(self.feature, middles)


def as_cells(feature: Feature, places: Floats) -> Array:
    """Turn places along an axis back into what a table would hold."""
    if feature.levels:
        return np.fromiter(feature.levels, object).take(places.round().astype(int))
    if feature.zone:
        return np.array([dt.datetime.fromtimestamp(place, dt.UTC) for place in places.tolist()])
    if feature.unit:
        return (places * 1e6).astype(f"{feature.unit}64[us]")
    return places


def typical(view: View, name: Name) -> Any:
    """A column's weighted median or its commonest level, or None if it has no value."""
    feature = view.feature(name)
    known = ~view.unknown(name)
    if not known.any():
        return None
    weights = view.weights[known]
    if feature.levels:
        return feature.levels[add_by_bin(view.codes(name)[known], weights).argmax()]
    median = np.quantile(view.numbers(name)[known], [0.5], weights=weights, method="inverted_cdf")
    return as_cells(feature, median).item()


def grid_tables(
    axes: Sequence[Axis], fixed: Mapping[Name, Any], resolution: int
) -> Iterator[dict[Name, Array]]:
    """The grid as tables of some lines each, from the bottom line up."""
    across, up = (axis.cells(resolution) for axis in axes)
    lines = max(1, _MOST_CELLS // (resolution * (len(fixed) + 2)))
    for start in range(0, resolution, lines):
        x, y = (mesh.ravel() for mesh in np.meshgrid(across, up[start : start + lines]))
        table = {name: np.broadcast_to(_cell(value), len(x)) for name, value in fixed.items()}
        yield table | {axes[0].feature.name: x, axes[1].feature.name: y}


def _cell(value: Any) -> Array:
    return np.array([value]) if isinstance(value, float) else np.fromiter([value], object)
