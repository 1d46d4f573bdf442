"""Checking a converted model against its source's own predictions.

The libraries change their formats and their `predict` between releases, so a reader that was right
for one may be wrong for the next.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from functree.core.common import Floats
from functree.core.errors import DataError
from functree.core.view import in_context
from functree.reading.rows import read_rows
from functree.tree import layout
from functree.tree.arrays import TreeArrays
from functree.tree.model import AnyModel, Model
from functree.tree.predict import predict, predict_proba

# How far a library of each precision may be off, as a share of its largest prediction.
FLOAT32 = 1e-3
FLOAT64 = 1e-5  # LightGBM saves some settings with six digits.

_ROWS = 32
_LARGEST = float(np.finfo(np.float32).max) / 2


def check_agrees(
    model: AnyModel,
    source: Callable[[Any], Any],
    cells: Mapping[int, Sequence[Any]],
    *,
    precision: float,
    gaps: bool = True,
) -> None:
    """Require that the two predict alike, on rows with values at and beside the model's cuts.

    - `source`: gives probabilities, or else predictions, for an array.
    - `cells`: for each column of levels, by position, what stands for each level in that array.
    - `precision`: `FLOAT32` or `FLOAT64`.
    - `gaps`: whether the source takes NaN.
    """
    ours, theirs = _rows(model, cells, gaps)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        expected = np.asarray(source(theirs), float)
    # These rows are made to suit the source, so they need none of the checks of a user's table.
    features = [evolve(feature, source=()) for feature in model.schema.features]
    view = read_rows(ours, evolve(model.schema, features=features))
    view = in_context(view, compiled=False)  # So few rows would not repay the import of numba.
    found = (predict_proba if model.schema.classes else predict)(model, view)
    if len(model.schema.classes) == 2 and expected.ndim == 1:
        found = found[:, 1]

    known = np.isfinite(expected)  # A sum in float32 may overflow.
    allowed = precision * abs(expected[known]).max(initial=0)
    if found.shape != expected.shape or (abs(found[known] - expected[known]) > allowed).any():
        raise DataError(
            "The converted model does not give this model's own predictions. It may have an option "
            "that changes how it predicts, or its library may be newer than functree knows."
        )


def _rows(
    model: AnyModel, cells: Mapping[int, Sequence[Any]], gaps: bool
) -> tuple[dict[Any, Any], Any]:
    """The same rows as functree reads them, and as the source does."""
    rng = np.random.default_rng(0)
    features = model.schema.features
    values = _values_at_cuts(model)
    ours = {}
    theirs = np.full((_ROWS, len(features)), np.nan, object)
    for at, feature in enumerate(features):
        own = feature.levels if at in cells else values[at]
        column = np.full(_ROWS, np.nan, object)
        if len(own):
            rows = np.flatnonzero(rng.random(_ROWS) < (0.85 if gaps else 1))
            picked = rng.integers(len(own), size=len(rows)).tolist()
            column[rows] = [own[each] for each in picked]
            theirs[rows, at] = [cells.get(at, own)[each] for each in picked]
        ours[feature.name] = column if at in cells else column.astype(float)
    has_text = any(isinstance(cell, str) for each in cells.values() for cell in each)
    return ours, theirs if has_text else theirs.astype(float)


def _values_at_cuts(model: AnyModel) -> list[Floats]:
    """For each column: 0, and the two numbers that lie nearest to each side of each of its cuts."""
    trees = model.trees if isinstance(model, Model) else [model]
    nodes = np.concatenate([np.empty(0, layout.NODE), *(TreeArrays.of(x).nodes for x in trees)])
    nodes = nodes[(nodes["test"] == layout.THRESHOLD) & (abs(nodes["cut"]) < _LARGEST)]
    order = nodes["column"].argsort()
    ends = nodes["column"][order].searchsorted(np.arange(1, len(model.schema.features)))
    by_column = np.split(nodes["cut"][order], ends)
    return [np.concatenate([[0.0], cuts, np.nextafter(cuts, np.inf)]) for cuts in by_column]
