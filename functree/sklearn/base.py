"""What all the estimators share: scikit-learn's conventions for tables, targets and weights."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from functree.algorithms.ensembles.forests import Forest
from functree.core.arrays import check_aligned, index_of
from functree.core.common import Array, Floats, Name
from functree.core.errors import ArgumentError, DataError
from functree.core.pickling import PickledByPublicNames
from functree.core.view import View
from functree.engine.dataset import dataset
from functree.migrations import estimator_state
from functree.reading.cells import holds_plain_numbers, is_missing, read_cells
from functree.reading.tables import has_names, table_columns
from functree.reading.training import Declared
from functree.sklearn.names import with_class_weights
from functree.tools.show.importance import importances
from functree.tree.model import AnyModel
from functree.tree.predict import predict, predict_proba

_ROLES = ("nominal", "ordinal", "continuous", "drop", "extras")


# The parameters are fields of dataclasses, which writes the `__init__` that scikit-learn asks for.
@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(PickledByPublicNames, BaseEstimator):  # type: ignore[misc]
    """It reads the table, and gets a model from `_learn`. `_kept_as` is the model's attribute."""

    nominal: Declared = ()
    ordinal: Declared = ()
    continuous: Iterable[Name] = ()
    drop: Iterable[Name] = ()
    extras: Iterable[Name] = ()
    monotone: Mapping[Any, int] | None = None
    interactions: Iterable[Iterable[Name]] | None = None
    compiled: bool | None = None

    _kept_as: ClassVar[str] = "model_"
    _impurity = None  # What `feature_importances_` measures, if the fit chose one.

    def _learn(self, view: View) -> AnyModel:
        raise NotImplementedError

    def _weighted(self, view: View) -> View:
        """The view with any class weights."""
        return with_class_weights(view, getattr(self, "class_weight", None))

    def _after_fit(self, view: View, y: Array) -> None:
        """Set any further fitted attributes."""

    @property
    def _model(self) -> AnyModel:
        model: AnyModel = getattr(self, self._kept_as)
        return model

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(estimator_state(type(self), state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._kept_as)

    def _fit(self, X: Any, y: Array, sample_weight: Any, **task: Any) -> Self:
        X = self._table(X)
        weights = None if sample_weight is None else _weights(sample_weight, len(y))
        columns = {role: getattr(self, role) for role in _ROLES}
        view = dataset(X, y, weights=weights, compiled=self.compiled, **columns, **task)
        view = self._weighted(view)
        setattr(self, self._kept_as, self._learn(view))
        self._names = tuple(table_columns(X)[0])
        self._by_name = has_names(X)
        self.n_features_in_ = len(self._names)
        self._after_fit(view, y)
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
        """Each column's share of the fall in impurity. A forest averages its trees' shares."""
        check_is_fitted(self)
        model = self._model
        parts = model.trees if isinstance(model, Forest) else [model]
        totals = np.zeros(len(self._names))
        for part in parts:
            shares = importances(part, impurity=self._impurity)
            totals += [shares.get(name, 0.0) for name in self._names]
        return totals / (totals.sum() or 1.0) if len(parts) > 1 else totals

    def _table(self, X: Any) -> Any:
        """A table with names stays as it is, for functree to read. Anything else is an array."""
        if has_names(X):
            return X
        if np.ma.isMaskedArray(X):  # scikit-learn would read what is under the mask.
            X = np.ma.filled(X.astype(float if X.dtype.kind in "iuf" else object), np.nan)
        # Left to NumPy, numbers that stand beside text in a list of rows would become text.
        dtype = object if isinstance(X, list | tuple) else None
        array = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
        if array.dtype != object:
            return array
        for kind in set(map(type, array.flat)):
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


@dataclass(eq=False, repr=False, kw_only=True)
class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """An estimator of labels."""

    class_weight: Mapping[Any, float] | str | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model to the table `X` and the target `y`. `sample_weight` counts as copies."""
        _check_paired(X, y, sample_weight)
        y = _target(y)
        classes = _classes(y)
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
        return in_class_order(predict_proba(self._model, rows), self._model, self.classes_.tolist())


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """An estimator of numbers."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model to the table `X` and the target `y`. `sample_weight` counts as copies."""
        _check_paired(X, y, sample_weight)
        return self._fit(X, _target(y), sample_weight, task="regression")

    def predict(self, X: Any) -> Array:
        """The value of each row."""
        rows = self._rows(X)
        return predict(self._model, rows)


def in_class_order(proportions: Floats, model: AnyModel, classes: list[Any]) -> Floats:
    """A learner of your own may list the classes in another order, or only some of them."""
    ordered = np.zeros((len(proportions), len(classes)))
    ordered[:, [classes.index(label) for label in model.schema.classes]] = proportions
    return ordered


def _check_paired(X: Any, y: Any, sample_weight: Any) -> None:
    """Rows are paired by position, so pandas indexes must not say otherwise."""
    given = {"X": X, "y": y, "sample_weight": sample_weight}
    check_aligned([(name, index_of(value)) for name, value in given.items()])


def _target(y: Any) -> Array:
    """Check y. A gap in it is an error, since scikit-learn could not score that row."""
    if y is None:
        raise ArgumentError("fit requires y to be passed, but the target y is None.")
    if np.ma.is_masked(y):
        raise DataError(f"Input y contains a masked value, first in row {y.mask.argmax()}.")
    column: Array = np.asarray(y) if _is_plain_column(y) else column_or_1d(y, warn=True)
    if is_missing(read_cells("y", _thinned(column))).any():
        missing = is_missing(read_cells("y", column))
        raise DataError(f"Input y contains NaN or None, first in row {missing.argmax()}.")
    if column.dtype.kind == "f" and np.isinf(column).any():
        raise DataError(f"Input y contains infinity, first in row {np.isinf(column).argmax()}.")
    return column


def _is_plain_column(y: Any) -> bool:
    """Whether it is a flat array or series of numbers. Checking one would show in a small fit."""
    is_dense = isinstance(y, np.ndarray) or index_of(y) is not None
    return is_dense and y.ndim == 1 and holds_plain_numbers(y.dtype)


def _thinned(column: Array) -> Array:
    """Labels without their repeats, which are slow to read and sort. Numbers stay as they are."""
    if column.dtype.kind not in "OUb":
        return column
    return np.fromiter(dict.fromkeys(column.tolist()), column.dtype)


def _classes(y: Array) -> Array:
    """The sorted labels, if scikit-learn takes them for classes."""
    labels = _thinned(y)
    if labels.dtype.kind not in "iuUb" and not all(isinstance(label, str) for label in labels):
        check_classification_targets(y)
    return np.unique(labels)


def _weights(given: Any, rows: int) -> Floats:
    """One number stands for every row's weight. A masked one is a gap, which is refused."""
    weights: Floats = (
        np.ma.filled(given.astype(float), np.nan)
        if np.ma.isMaskedArray(given)
        else np.asarray(given, float)
    )
    return weights if weights.ndim else np.full(rows, weights)
