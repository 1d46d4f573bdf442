"""Refusing a table that a converted model's source would read otherwise than functree does.

`Feature.source` has any of these words for how the source reads a column:

- "position": by its place in the table, since the model has no names.
- "codes": as whole numbers, each of which is the code of a level.
- "category": from a pandas category of other numbers, but from an array as their codes.
- "only category": the same, but only a category shows that the levels are this column's.
- "no category": from a pandas category as its codes, whose levels the model does not know.
- "exact": text in another case, or with other spaces, is a new level.
"""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from toolz import groupby

from functree.core.common import Name
from functree.core.errors import DataError, some
from functree.core.schema import Feature, Schema
from functree.core.store import Column
from functree.core.view import View
from functree.reading.cells import Cells, Labels, Measures, read_cells
from functree.reading.spelling import renamed, squeeze, texts_among
from functree.reading.tables import has_names


def check_table(table: Any, columns: Mapping[Name, Any], schema: Schema) -> None:
    """Check a table, given its columns under the schema's names."""
    if hasattr(table, "columns"):
        _check_order(columns, schema)
    for feature in schema.features:
        if "category" in feature.source and not has_names(table):
            raise DataError(
                f"Column {feature.name!r} has the levels {some(feature.levels)}, but in an array "
                "the source of this model reads it as their codes 0, 1, ... Give a table with "
                "names, which holds the levels."
            )
        if feature.name in columns and _limits_cells(feature):
            _check_cells(feature, read_cells(feature.name, columns[feature.name]))


def check_view(view: View, schema: Schema) -> None:
    """Check a view that was read apart from the model."""
    _check_order(view.schema.names, schema)
    for feature in filter(_limits_cells, schema.features):
        column = view.store.column(feature.name)
        if column.feature.kind == "continuous":
            _check_cells(feature, Measures(column.values))
        else:
            # A view does not know where its levels came from. Codes may be declared nominal.
            is_category = feature.kind == "continuous" or "only category" in feature.source
            _check_cells(feature, Labels(column.feature.levels, column.values, is_category))


def as_typed(column: Column) -> Labels:
    """A view's levels with the spaces that `dataset` took from them, which a source would see."""
    feature = column.feature
    typed = groupby(squeeze, feature.spellings)
    if joined := [spellings for spellings in typed.values() if len(spellings) > 1]:
        raise DataError(
            f"dataset took {some(joined[0])} for one level of column {feature.name!r}, but the "
            "source of this model tells them apart. Make the column a category, or unify them."
        )
    changed = [level for level in texts_among(feature.levels) if squeeze(level) in typed]
    names = {level: typed[squeeze(level)][0] for level in changed}
    return renamed(Labels(feature.levels, column.values), names)


def _check_order(names: Iterable[Name], schema: Schema) -> None:
    if "position" not in schema.features[0].source:
        return
    listed: list[Any] = [name for name in names if name in schema.positions]
    if listed != sorted(listed):
        raise DataError(
            f"The table's columns are named {some(listed)}, but the source of this model reads "
            "them by position, as 0, 1, ... Convert it with names=X.columns, or give an array."
        )


def _limits_cells(feature: Feature) -> bool:
    return not {"codes", "only category", "no category"}.isdisjoint(feature.source)


def _check_cells(feature: Feature, cells: Cells) -> None:
    if "only category" in feature.source and not (isinstance(cells, Labels) and cells.declared):
        raise DataError(
            f"Column {feature.name!r} is no category, but LightGBM saved the levels "
            f"{some(feature.levels, 3)} either for it or for an ordered category in another "
            "column. Make it a pandas category if it was one in fitting. Otherwise fit again, "
            "with the ordered category as `column.cat.codes`."
        )
    if isinstance(cells, Labels):
        is_own_codes = list(cells.levels) == list(range(len(cells.levels)))
        if "no category" in feature.source and cells.declared and not is_own_codes:
            raise DataError(
                f"Column {feature.name!r} is a category of {some(cells.levels, 3)}, but the source "
                "of this model did not save its levels, or which column they belong to, as with "
                "an ordered category in LightGBM. Give it as `column.cat.codes`, in fitting too."
            )
        numbers = np.array([level for level in cells.levels if isinstance(level, Real)], float)
    else:
        numbers = cells.values
    if "codes" not in feature.source or numbers.dtype.kind != "f":
        return
    if len(fractions := numbers[numbers > np.floor(numbers)]):
        raise DataError(
            f"Column {feature.name!r} holds the codes of levels, which are whole numbers, but has "
            f"{some(fractions.tolist(), 3)}. The source of this model would cut off the fraction: "
            "do so yourself, if that is meant."
        )
