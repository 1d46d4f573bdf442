"""Estimators that validate, hand the work to a learner, and store its tree."""

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from functree.common import Array, Floats, Name, parameters_of
from functree.criteria.base import Criterion
from functree.criteria.impurity import Impurity
from functree.errors import ArgumentError, DataError, call, check_callable, part_name
from functree.growth.rules import any_of
from functree.prune.complexity import cost_complexity
from functree.prune.replace import Pruner
from functree.reading.cells import is_missing, read_cells
from functree.reading.dataset import Declared, dataset
from functree.reading.tables import has_names, table_columns
from functree.recipes.classic import cart, limits
from functree.show.importance import importances
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Tree, check_tree
from functree.tree.predict import predict, predict_proba

_LIMITS = ("max_depth", "min_split", "min_leaf", "min_gain")
_OPTIONS = (*_LIMITS, "impurity", "criterion")


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    tree_: Tree

    def __init__(
        self,
        learner: Learner = cart,
        *,
        max_depth: int | None = None,
        min_split: float | None = None,
        min_leaf: float | None = None,
        min_gain: float | None = None,
        impurity: Impurity | None = None,
        criterion: Criterion | None = None,
        pruner: Pruner | None = None,
        alpha: float | None = None,
        nominal: Declared = (),
        ordinal: Declared = (),
        drop: Iterable[Name] = (),
        extras: Iterable[Name] = (),
    ) -> None:
        self.learner = learner
        self.max_depth = max_depth
        self.min_split = min_split
        self.min_leaf = min_leaf
        self.min_gain = min_gain
        self.impurity = impurity
        self.criterion = criterion
        self.pruner = pruner
        self.alpha = alpha
        self.nominal = nominal
        self.ordinal = ordinal
        self.drop = drop
        self.extras = extras

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def _fit(self, X: Any, y: Array, sample_weight: Any, **task: Any) -> Self:
        options = {name: value for name in _OPTIONS if (value := getattr(self, name)) is not None}
        learner, pruners = _with_options(self.learner, options), self._pruners()
        X = self._table(X)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        columns = {key: getattr(self, key) for key in ("nominal", "ordinal", "drop", "extras")}
        tree = learn(learner, dataset(X, y, weights=weights, **columns, **task))
        for pruner in pruners:
            tree = call("pruner", pruner, tree)
            check_tree(tree, f"The result of the pruner {part_name(pruner)}")
        self._names, self._by_name = tuple(table_columns(X)[0]), has_names(X)
        self.tree_, self.n_features_in_ = tree, len(self._names)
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
        """`ft.importances` of the tree, with one number for each column in `fit`."""
        check_is_fitted(self)
        shares = importances(self.tree_)
        return np.array([shares.get(name, 0.0) for name in self._names])

    def _pruners(self) -> list[Pruner]:
        if self.pruner is not None:
            check_callable("pruner", self.pruner)
        by_alpha = None if self.alpha is None else cost_complexity(self.alpha)
        return [pruner for pruner in (self.pruner, by_alpha) if pruner is not None]

    def _table(self, X: Any) -> Any:
        """A table with names stays as it is, for functree to read. Anything else is an array."""
        if has_names(X):
            return X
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
        if not has_names(X) and self._names == self.tree_.schema.names:
            return X
        columns = table_columns(X)[0]
        if len(columns) != len(self._names):
            raise DataError(f"X has {len(columns)} columns, but fit had {len(self._names)}.")
        return dict(zip(self._names, columns.values(), strict=True))


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """Any learner as a scikit-learn classifier. After `fit`, `tree_` is the functree tree.

    - `max_depth`, `min_split`, `min_leaf`, `min_gain`, `impurity`, `criterion`: those that are not
      None go to the learner. A limit that it does not take goes into its `stop`; failing that, the
      option is an error.
    - `pruner` is applied to the learner's tree, and then `cost_complexity(alpha)`.
    - `nominal`, `ordinal`, `drop`, `extras` go to `dataset`.

    >>> X = {"sky": ["sun", "rain", "sun", None], "wind": [3, 20, None, 25]}
    >>> model = TreeClassifier(max_depth=1).fit(X, ["go", "stay", "go", "stay"])
    >>> model.predict({"sky": ["rain"], "wind": [18]}), ft.depth(model.tree_)
    (array(['stay'], dtype='<U4'), 1)
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune a tree. A weight of k counts as k copies of the row."""
        y = _target(y)
        check_classification_targets(y)
        classes = np.unique(y)
        self._fit(X, y, sample_weight, classes=classes.tolist())
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> Array:
        """The label of each row."""
        rows = self._rows(X)
        return predict(self.tree_, rows).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> Floats:
        """The class proportions of each row, in the order of `classes_`, which is sorted."""
        rows = self._rows(X)
        # A learner of your own may list the classes in another order, or only some of them.
        places = [self.classes_.tolist().index(label) for label in self.tree_.schema.classes]
        own = predict_proba(self.tree_, rows)
        proportions = np.zeros((len(own), len(self.classes_)))
        proportions[:, places] = own
        return proportions


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """Any learner as a scikit-learn regressor, with the options of `TreeClassifier`.

    >>> TreeRegressor(min_leaf=2).fit([[1], [2], [3], [4]], [1, 2, 7, 8]).predict([[0], [9]])
    array([1.5, 7.5])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune a tree. A weight of k counts as k copies of the row."""
        return self._fit(X, _target(y), sample_weight, task="regression")

    def predict(self, X: Any) -> Array:
        """The value of each row."""
        rows = self._rows(X)
        return predict(self.tree_, rows)


def _target(y: Any) -> Array:
    """Unlike `dataset`, scikit-learn leaves no row out, and could not score one with no target."""
    if y is None:
        raise ArgumentError("fit requires y to be passed, but the target y is None.")
    column: Array = column_or_1d(y, warn=True)
    if (missing := is_missing(read_cells("y", column))).any():
        raise DataError(f"Input y contains NaN or None, first in row {missing.argmax()}.")
    if column.dtype.kind == "f" and np.isinf(column).any():
        raise DataError(f"Input y contains infinity, first in row {np.isinf(column).argmax()}.")
    return column


def _with_options(learner: Learner, options: dict[str, Any]) -> Learner:
    """Give a learner its options, or say which of them it cannot honour."""
    check_callable("learner", learner)
    if not options:
        return learner
    taken = parameters_of(learner)
    if any(each.kind is each.VAR_KEYWORD for each in taken.values()):
        return partial(learner, **options)
    direct = {name: value for name, value in options.items() if name in taken}
    others = {name: value for name, value in options.items() if name not in taken}
    if refused := [name for name in others if name not in _LIMITS or "stop" not in taken]:
        raise ArgumentError(
            f"The learner {part_name(learner)} cannot honour {' or '.join(refused)}: it has no "
            "such option. Leave that as None, or use a learner that has, such as ft.cart."
        )
    if others:
        own = taken["stop"].default
        direct["stop"] = any_of(None if own is taken["stop"].empty else own, limits(**others))
    return partial(learner, **direct)
