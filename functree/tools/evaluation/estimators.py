"""A scikit-learn estimator as a learner. scikit-learn is imported only once there is one."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import frozen

from functree.core.arrays import label_array
from functree.core.common import Array, Floats
from functree.core.errors import DataError, PartError, optional_import, some
from functree.core.schema import Feature, Schema
from functree.core.view import View
from functree.tools.exchange.convert import libraries_of
from functree.tree.model import Model, leaf_count


def is_estimator(learner: object) -> bool:
    """Whether it has scikit-learn's interface, and cannot be called as our learners are."""
    return hasattr(learner, "fit") and hasattr(learner, "get_params") and not callable(learner)


@frozen(eq=False, repr=False)
class EstimatorLearner:
    """Fits a fresh clone of an estimator to a view. `seed` is any `random_state` that is None."""

    estimator: Any
    seed: int

    def __repr__(self) -> str:
        return repr(self.estimator)

    def __call__(self, view: View) -> FittedEstimator:
        from sklearn.base import clone

        estimator = clone(self.estimator)
        _check_task(estimator, view.schema)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))

        y, class_codes = _outcomes(estimator, view)
        is_weighted = (view.weights != 1).any()
        weights = {_weight_option(estimator): view.weights.copy()} if is_weighted else {}
        _on_table(estimator, "fit", view, view.schema, y, **weights)
        return FittedEstimator(view.schema, estimator, class_codes)


@frozen(eq=False)
class FittedEstimator(Model):
    """An estimator as a model. `class_codes` has our code for each label that it was given."""

    schema: Schema
    estimator: Any
    class_codes: dict[Any, int]

    def predict(self, view: View) -> Array:
        predicted = np.asarray(_on_table(self.estimator, "predict", view, self.schema))
        if not self.schema.classes:
            return predicted.astype(float)
        codes = [self.class_codes[label] for label in predicted.ravel().tolist()]
        return label_array(self.schema.classes).take(codes)

    def predict_proba(self, view: View) -> Floats:
        if not hasattr(self.estimator, "predict_proba"):
            raise PartError(f"This measure needs probabilities, and {self.estimator} gives none.")
        codes = [self.class_codes[label] for label in self.estimator.classes_.tolist()]
        probabilities = np.zeros((len(view), len(self.schema.classes)))
        probabilities[:, codes] = _on_table(self.estimator, "predict_proba", view, self.schema)
        return probabilities

    def leaf_count(self) -> int:
        """The number of leaves in the estimator's trees, or 0 if it has none."""
        return _leaves_in(self.estimator)


def _check_task(estimator: Any, schema: Schema) -> None:
    from sklearn.base import is_classifier, is_regressor

    suits = {"classification": is_classifier, "regression": is_regressor}.get(schema.task)
    if not (suits and suits(estimator)):
        raise DataError(
            f"The view is for {schema.task}, which {type(estimator).__name__} does not suit here: "
            "a classifier takes classification, and a regressor regression. If the target was "
            "misread, pass task= to dataset."
        )


def _end_of(estimator: Any, end: int) -> Any:
    """Look inside searches and pipelines, for the first step (0) or the last (-1)."""
    if hasattr(estimator, "steps"):
        return _end_of(estimator.steps[end][1], end)
    if hasattr(estimator, "cv") and hasattr(estimator, "estimator"):
        return _end_of(getattr(estimator, "best_estimator_", estimator.estimator), end)
    return estimator


# What an estimator is given


def _outcomes(estimator: Any, view: View) -> tuple[Array, dict[Any, int]]:
    """The values of y, and our code for each label among them."""
    if not view.schema.classes:
        return view.y.copy(), {}
    present, places = np.unique(view.class_codes, return_inverse=True)
    labels = [view.schema.classes[code] for code in present.tolist()]
    # Labels stay as they are, for options like `class_weight`. XGBoost takes only 0, 1, ...
    if "xgboost" in libraries_of(_end_of(estimator, -1)) or not _are_plain(labels):
        labels = list(range(len(labels)))
    return np.array(labels).take(places), dict(zip(labels, present.tolist(), strict=True))


def _are_plain(labels: Any) -> bool:
    """Whether they are all text or all whole numbers, which every library takes."""
    return set(map(type, labels)) in ({str}, {int})


def _weight_option(estimator: Any) -> str:
    """The keyword by which `fit` takes the rows' weights."""
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_option(last)}"
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if hasattr(estimator, "estimator"):  # A search, or another wrapper that passes keywords on.
        return _weight_option(estimator.estimator)
    if hasattr(estimator, "named_estimators"):  # Voting or stacking.
        return "sample_weight"
    raise DataError(
        f"The rows have weights, and {type(estimator).__name__} takes no sample_weight. Leave it "
        "out, or compare on a view whose weights are all 1."
    )


def _on_table(
    estimator: Any, method: str, view: View, schema: Schema, *others: Any, **options: Any
) -> Any:
    """Call a method with the rows in the form that the estimator reads."""
    make_table = _frame if _reads_levels(_end_of(estimator, 0)) else _matrix
    table = make_table(view, schema)
    try:
        return getattr(estimator, method)(table, *others, **options)
    except ValueError as error:
        gaps = [name for name in schema.names if view.unknown(name).any()]
        if not gaps or "NaN" not in str(error):
            raise
        raise DataError(
            f"{type(estimator).__name__} does not take gaps, and there are some in {some(gaps)}. "
            "Fill them within each fold: make_pipeline(SimpleImputer(), estimator)."
        ) from error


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


def _codes(view: View, feature: Feature) -> Array:
    """Each row's place among the levels that were known in `fit`, or else -1."""
    places = [feature.codes.get(level, -1) for level in view.feature(feature.name).levels]
    return np.array([*places, -1]).take(view.codes(feature.name))


def _frame(view: View, schema: Schema) -> Any:
    """A pandas frame, in which a column of levels is a category."""
    pandas = optional_import("pandas", "sklearn")
    columns = {}
    for feature in schema.features:
        name = feature.name if _are_plain(schema.names) else str(feature.name)
        if feature.kind == "continuous":
            columns[name] = view.numbers(feature.name)
        else:
            levels = feature.levels if _are_plain(feature.levels) else map(repr, feature.levels)
            ordered = feature.kind == "ordinal"
            columns[name] = pandas.Categorical.from_codes(_codes(view, feature), [*levels], ordered)
    return pandas.DataFrame(columns)


def _matrix(view: View, schema: Schema) -> Floats:
    """Numbers, with NaN for a gap. An ordinal column is its rank, and a nominal one is one-hot."""
    columns = []
    for feature in schema.features:
        if feature.kind == "continuous":
            columns.append(view.numbers(feature.name))
        elif feature.kind == "ordinal":
            ranks = _codes(view, feature)
            columns.append(np.where(ranks < 0, np.nan, ranks))
        else:  # A gap has 0 for every level.
            columns.append(_codes(view, feature)[:, None] == np.arange(len(feature.levels)))
    return np.column_stack(columns).astype(float)


# The size of what it fitted


def _leaves_in(estimator: Any) -> int:
    fitted = _end_of(estimator, -1)
    libraries = libraries_of(fitted)
    if "functree" in libraries:
        return leaf_count(fitted.tree_ if hasattr(fitted, "tree_") else fitted.model_)
    if "xgboost" in libraries:
        return sum(tree.count(":leaf=") for tree in fitted.get_booster().get_dump())
    if "lightgbm" in libraries:
        return sum(tree["num_leaves"] for tree in fitted.booster_.dump_model()["tree_info"])
    if hasattr(fitted, "get_n_leaves"):
        return int(fitted.get_n_leaves())
    if hasattr(fitted, "_predictors"):  # Histogram boosting has no public attribute for its trees.
        return sum(tree.get_n_leaf_nodes() for trees in fitted._predictors for tree in trees)
    members = getattr(fitted, "estimators_", [])
    return sum(map(_leaves_in, members.flat if isinstance(members, np.ndarray) else members))
