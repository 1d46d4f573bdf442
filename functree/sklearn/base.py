"""What all the estimators share: scikit-learn's conventions for tables, targets and weights."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from functree.core.common import Array, Floats
from functree.core.errors import ArgumentError, DataError
from functree.core.view import View
from functree.reading.cells import is_missing, read_cells
from functree.reading.dataset import dataset
from functree.reading.tables import has_names, table_columns
from functree.tools.show.importance import importances
from functree.tree.model import AnyModel
from functree.tree.predict import predict, predict_proba


class Estimator(BaseEstimator):  # type: ignore[misc]
    """It reads the table, hands the view to `_learn`, and keeps the model as `_kept_as`."""

    _kept_as: ClassVar[str] = "model_"

    def _learn(self, view: View) -> AnyModel:
        raise NotImplementedError

    @property
    def _model(self) -> AnyModel:
        model: AnyModel = getattr(self, self._kept_as)
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._kept_as)

    def _fit(self, X: Any, y: Array, sample_weight: Any, **task: Any) -> Self:
        X = self._table(X)
        weights = None if sample_weight is None else _weights(sample_weight, len(y))
        columns = {key: getattr(self, key) for key in ("nominal", "ordinal", "drop", "extras")}
        setattr(self, self._kept_as, self._learn(dataset(X, y, weights=weights, **columns, **task)))
        self._names, self._by_name = tuple(table_columns(X)[0]), has_names(X)
        self.n_features_in_ = len(self._names)
        return self

    @property
    def feature_names_in_(self) -> Array:
        """The names of the columns in `fit`. As in scikit-learn, it exists only if all are text."""
        check_is_fitted(self)
        if not all(isinstance(name, str) for name in self._names):
            raise AttributeError("The columns in fit were not all named by text.")
        return np.array(self._names, object)

    @property
    def feature_importances_(self) -> Floats:
        """`ft.importances` of the model, with one number for each column in `fit`."""
        check_is_fitted(self)
        shares = importances(self._model)
        return np.array([shares.get(name, 0.0) for name in self._names])

    def _table(self, X: Any) -> Any:
        """A table with names stays as it is, for functree to read. Anything else is an array."""
        if has_names(X):
            return X
        if np.ma.isMaskedArray(X):  # scikit-learn would read what is under the mask.
            X = np.ma.filled(X.astype(float if X.dtype.kind in "iuf" else object), np.nan)
        # Left to NumPy, numbers that stand beside text in a list of rows would become text.
        dtype = object if isinstance(X, list | tuple) else None
        array = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
        for kind in set(map(type, array.flat)) if array.dtype == object else ():
            if not issubclass(kind, Hashable):
                raise TypeError(
                    "Each cell of the X argument must be a string, a number, a date or missing, "
                    f"not a {kind.__name__}."
                )
        return array

    def _rows(self, X: Any) -> Any:
        """Columns go by name if both tables have names, and otherwise by position."""
        check_is_fitted(self)
        X = self._table(X)
        if self._by_name and has_names(X):
            return X
        if not isinstance(X, Mapping):  # scikit-learn cannot read a dict of columns.
            validate_data(self, X, reset=False, skip_check_array=True)
        if not has_names(X) and self._names == self._model.schema.names:
            return X
        columns = table_columns(X)[0]
        if len(columns) != len(self._names):
            raise DataError(f"X has {len(columns)} columns, but fit had {len(self._names)}.")
        return dict(zip(self._names, columns.values(), strict=True))


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """An estimator of labels."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Make the model. Weights count as frequencies."""
        y = _target(y)
        check_classification_targets(y)
        classes = np.unique(y)
        self._fit(X, y, sample_weight, classes=classes.tolist())
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> Array:
        """The label of each row."""
        rows = self._rows(X)
        return predict(self._model, rows).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> Floats:
        """The class proportions of each row, in the order of `classes_`, which is sorted."""
        rows = self._rows(X)
        # A learner of your own may list the classes in another order, or only some of them.
        places = [self.classes_.tolist().index(label) for label in self._model.schema.classes]
        own = predict_proba(self._model, rows)
        proportions = np.zeros((len(own), len(self.classes_)))
        proportions[:, places] = own
        return proportions


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """An estimator of numbers."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Make the model. Weights count as frequencies."""
        return self._fit(X, _target(y), sample_weight, task="regression")

    def predict(self, X: Any) -> Array:
        """The value of each row."""
        rows = self._rows(X)
        return predict(self._model, rows)


def _target(y: Any) -> Array:
    """Unlike `dataset`, scikit-learn leaves no row out, and could not score one with no target."""
    if y is None:
        raise ArgumentError("fit requires y to be passed, but the target y is None.")
    if np.ma.is_masked(y):
        raise DataError(f"Input y contains a masked value, first in row {y.mask.argmax()}.")
    column: Array = column_or_1d(y, warn=True)
    if (missing := is_missing(read_cells("y", column))).any():
        raise DataError(f"Input y contains NaN or None, first in row {missing.argmax()}.")
    if column.dtype.kind == "f" and np.isinf(column).any():
        raise DataError(f"Input y contains infinity, first in row {np.isinf(column).argmax()}.")
    return column


def _weights(given: Any, rows: int) -> Floats:
    """One number stands for every row's weight. A masked one is a gap, which is refused."""
    weights: Floats = (
        np.ma.filled(given.astype(float), np.nan)
        if np.ma.isMaskedArray(given)
        else np.asarray(given, float)
    )
    return weights if weights.ndim else np.full(rows, weights)
