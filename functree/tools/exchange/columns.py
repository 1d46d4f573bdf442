"""The features of another library's model, and tests that compare numbers as it does."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from functree.core.common import Name
from functree.core.errors import ArgumentError, DataError, some
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Kind
from functree.reading.spelling import texts_among
from functree.tree.predicates import IsMissing, MissingTo, Threshold


def read_features(
    own_names: Sequence[Name],
    names: Iterable[Name] | None,
    levels: Mapping[int, Sequence[Any]],
    sources: Mapping[int, Sequence[str]] | None = None,
) -> list[Feature]:
    """A feature for each column. It is nominal if `levels` has its position.

    `sources` has, by position, how the library reads a column: see `reading.converted`.
    """
    width = len(own_names)
    listed = plain(own_names if names is None else names)
    if isinstance(names, str) or not len(listed) == len(set(listed)) == width:
        raise ArgumentError(f"names must list {width} different names, not {some(listed)}.")
    if gaps := [listed[at] for at in levels if None in levels[at]]:
        raise DataError(
            f"The model took None for a level of column {gaps[0]!r}, where functree reads a gap. "
            "Replace it with np.nan or with a name, and fit again."
        )
    by_position = ["position"] if names is None and listed == list(range(width)) else []
    features = []
    for at, name in enumerate(listed):
        source = [*by_position, *(sources or {}).get(at, ())]
        if texts_among(levels.get(at, ())):
            source.append("exact")
        kind: Kind = "nominal" if at in levels else "continuous"
        features.append(Feature(name, kind, levels.get(at, ()), source=source))
    return features


def coded_columns(
    levels: Mapping[int, Mapping[int, Any]], knows_levels: bool
) -> dict[int, list[str]]:
    """The `sources` of a library that reads codes, given each column's levels by their codes."""
    sources = {}
    for at, by_code in levels.items():
        if all(level == code for code, level in by_code.items()):
            sources[at] = ["codes"] if knows_levels else ["codes", "no category"]
        elif any(isinstance(level, Real) for level in by_code.values()):
            sources[at] = ["category"]
    return sources


def read_classes(own: Sequence[Any], classes: Iterable[Any] | None) -> list[Any]:
    """The model's own classes, or the labels that the user gave in their place."""
    labels = plain(own if classes is None else classes)
    if isinstance(classes, str) or not len(labels) == len(set(labels)) == len(own):
        raise ArgumentError(f"classes must list {len(own)} different labels, not {some(labels)}.")
    return labels


def unless_numbered(names: Sequence[str]) -> Sequence[Name]:
    """These names, or 0, 1, ... if they are only the columns' positions, written as text."""
    numbered = all(name in (str(at), f"Column_{at}") for at, name in enumerate(names))
    return range(len(names)) if numbered else names


def plain(values: Iterable[Any]) -> list[Any]:
    """Python's own values in place of NumPy's."""
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def threshold_test(name: Name, cut: float, missing_first: bool, margin: float) -> Predicate:
    """x <= cut, with a side for gaps. An infinite cut asks only whether there is a gap."""
    if cut == math.inf and not missing_first:
        return IsMissing(name)
    return MissingTo(Threshold(name, cut, margin=margin), 0 if missing_first else 1)


def float64_test(name: Name, cut: float, missing_first: bool) -> Predicate:
    """The test of a library that compares in float64. It prints with about nine digits."""
    margin = abs(cut) * 1e-7 if math.isfinite(cut) else 0.0
    return threshold_test(name, cut, missing_first, margin)


def float32_at_most(name: Name, cut: float, missing_first: bool) -> Predicate:
    """scikit-learn's test, float32(x) <= cut."""
    if cut == math.inf:
        return threshold_test(name, cut, missing_first, 0.0)
    low = np.float32(cut)
    if float(low) > cut:
        low = np.nextafter(low, np.float32(-np.inf))
    high = np.nextafter(low, np.float32(np.inf))
    # Printing rounds by a hundredth of the margin, which hides the half step that the cut moves.
    margin = 50 * (float(high) - float(low))
    return threshold_test(name, _last_to_round_down(low, high), missing_first, margin)


def float32_below(name: Name, cut: float, missing_first: bool) -> Predicate:
    """XGBoost's test, float32(x) < cut."""
    high = np.float32(cut)
    if high == np.inf or high <= np.finfo(np.float32).min:
        return threshold_test(name, math.copysign(math.inf, cut), missing_first, 0.0)
    last = _last_to_round_down(np.nextafter(high, np.float32(-np.inf)), high)
    # The cut is often a training value, which goes right, so printing must stay below it.
    return threshold_test(name, last, missing_first, margin=50 * (cut - last))


def _last_to_round_down(low: np.float32, high: np.float32) -> float:
    """The highest float64 that rounds to the lower of two neighbouring float32s."""
    halfway = (float(low) + float(high)) / 2
    # Halfway rounds to the even neighbour, which may be either.
    return halfway if np.float32(halfway) == low else math.nextafter(halfway, -math.inf)
