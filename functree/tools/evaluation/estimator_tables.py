"""A view's features in the form that an estimator reads: a frame, or a dense or sparse matrix."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from functree.core.common import Floats, Ints, Name
from functree.core.errors import LimitError, optional_import
from functree.core.schema import Feature, Schema
from functree.core.view import View
from functree.reading.matching import known_codes
from functree.tools.evaluation.wrappers import end_of
from functree.tools.exchange.convert import libraries_of

TableMaker = Callable[[View, Schema], Any]  # From rows, and the schema that was fitted, to a table.

_WIDER = 10  # One-hot columns outgrow a table when they make it so many times as wide.
_SPARSE_FROM = 2**24  # The cells of such a table from which it is sparse, if that can be read.
_MOST_DENSE = 2**27  # And the most that it may have if not: a gigabyte.
# The characters that a library refuses in a column's name. LightGBM would merge "a b" with "a_b".
_REFUSED = {"lightgbm": r'[\[\]{}":,\s]', "xgboost": r"[\[\]<]"}


def table_maker(estimator: Any, view: View) -> TableMaker:
    """Choose the form by the training rows. Prediction must then use the same."""
    first = end_of(estimator, 0)
    if _reads_levels(first):
        return partial(_frame, _column_names(view.schema.names, libraries_of(first)))
    features = view.schema.features
    width = sum(map(_width, features))
    cells = len(view) * width
    if width < _WIDER * len(features) or cells < _SPARSE_FROM:
        return _dense
    if _reads_sparse(estimator):
        return _sparse
    if cells > _MOST_DENSE:
        widest = max(features, key=_width)
        raise LimitError(
            f"Column {widest.name!r} has {len(widest.levels):,} levels, and "
            f"{type(estimator).__name__} takes no sparse table, so one-hot columns would need "
            f"{8 * cells / 1e9:.1f} GB. Leave the column out, or start a pipeline with an encoder "
            "such as TargetEncoder."
        )
    return _dense


def are_plain(labels: Iterable[Any]) -> bool:
    """Whether they are all text or all integers, which every library takes."""
    return set(map(type, labels)) in ({str}, {int})


def _reads_levels(step: Any) -> bool:
    """Whether an estimator, or a pipeline's first step, has its own way with categories."""
    from sklearn.compose import ColumnTransformer
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

    return (
        isinstance(step, ColumnTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder)
        or bool(libraries_of(step) & {"functree", "lightgbm"})
        or getattr(step, "categorical_features", None) is not None
        or getattr(step, "enable_categorical", False)
    )


def _reads_sparse(estimator: Any) -> bool:
    from sklearn.utils import get_tags

    return bool(get_tags(estimator).input_tags.sparse)


# Frames


def _column_names(names: Sequence[Name], libraries: set[str]) -> list[Name]:
    """The names as they are, but for those that a library would refuse."""
    found: list[Any] = list(names if are_plain(names) else map(str, names))
    taken = set(found)
    for library in libraries & _REFUSED.keys():
        for at, name in enumerate(found):
            if isinstance(name, str) and re.search(_REFUSED[library], name):
                name = re.sub(_REFUSED[library], "_", name)
                while name in taken:
                    name += f"_{at}"
                taken.add(name)
                found[at] = name
    return found


def _frame(names: Sequence[Name], view: View, schema: Schema) -> Any:
    """A pandas frame, in which a column of levels is a category."""
    pandas = optional_import("pandas", "sklearn")
    columns = {}
    for name, feature in zip(names, schema.features, strict=True):
        if feature.kind == "continuous":
            columns[name] = view.numbers(feature.name)
        else:
            levels = feature.levels if are_plain(feature.levels) else map(repr, feature.levels)
            ordered = feature.kind == "ordinal"
            columns[name] = pandas.Categorical.from_codes(
                known_codes(view, feature), [*levels], ordered
            )
    return pandas.DataFrame(columns)


# Matrices, in which a nominal column is one-hot, with 0 for every level at a gap


def _width(feature: Feature) -> int:
    return len(feature.levels) if feature.kind == "nominal" else 1


def _cells(view: View, feature: Feature) -> tuple[Ints, Ints, Floats]:
    """The rows, the columns and the values of the cells that one feature fills."""
    if feature.kind == "nominal":
        codes = known_codes(view, feature)
        rows = np.flatnonzero(codes >= 0)
        return rows, codes[rows], np.ones(len(rows))
    if feature.kind == "ordinal":
        ranks = known_codes(view, feature)
        values = np.where(ranks < 0, np.nan, ranks)
    else:
        values = view.numbers(feature.name)
    return np.arange(len(view)), np.zeros(len(view), np.intp), values


def _dense(view: View, schema: Schema) -> Floats:
    matrix = np.zeros((len(view), sum(map(_width, schema.features))), order="F")
    first = 0
    for feature in schema.features:
        rows, columns, values = _cells(view, feature)
        matrix[rows, first + columns] = values
        first += _width(feature)
    return matrix


def _sparse(view: View, schema: Schema) -> Any:
    """A 0 in a column of numbers is stored, since XGBoost takes an absent cell for a gap."""
    from scipy.sparse import csr_matrix

    firsts = np.cumsum([0, *map(_width, schema.features)])
    by_feature = [_cells(view, feature) for feature in schema.features]
    rows, columns, values = zip(*by_feature, strict=True)
    shifted = [own + first for own, first in zip(columns, firsts, strict=False)]
    places = np.concatenate(rows), np.concatenate(shifted)
    return csr_matrix((np.concatenate(values), places), (len(view), firsts[-1]))
