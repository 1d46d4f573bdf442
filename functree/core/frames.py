"""Columns as a pandas frame, for `View.to_frame`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from functree.core.common import Array, Floats
from functree.core.errors import optional_import
from functree.core.schema import Feature


def pandas_frame(features: Sequence[Feature], values: Sequence[Array], index: Any) -> Any:
    """A frame of columns that are given as a store holds them: as numbers, or as codes."""
    pandas = optional_import("pandas", "sklearn")
    columns = [_column(pandas, *pair) for pair in zip(features, values, strict=True)]
    frame = pandas.DataFrame(dict(enumerate(columns)), index=index)
    frame.columns = pandas.Index([feature.name for feature in features], tupleize_cols=False)
    return frame


def _column(pandas: Any, feature: Feature, values: Array) -> Any:
    if feature.kind != "continuous":
        return pandas.Categorical.from_codes(values, [*feature.levels], feature.kind == "ordinal")
    if not feature.unit:
        return values
    times = pandas.array(_microseconds(values).astype(f"{feature.unit}64[us]"))
    return times.tz_localize("UTC").tz_convert(feature.zone) if feature.zone else times


def _microseconds(seconds: Floats) -> Array:
    """Whole seconds first, since the product with a million would be rounded. A gap is NaT."""
    known = ~np.isnan(seconds)
    whole, fraction = np.divmod(seconds[known], 1)
    counted = np.full(len(seconds), np.iinfo(np.int64).min)
    counted[known] = whole.astype(np.int64) * 10**6 + np.rint(fraction * 1e6).astype(np.int64)
    return counted
