"""A scikit-learn estimator as a learner. scikit-learn is imported only once there is one."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, Protocol

import numpy as np
from attrs import frozen

from functree.algorithms.ensembles.robust import Quantile
from functree.core.arrays import label_array
from functree.core.common import Array, Floats, Name
from functree.core.errors import ArgumentError, DataError, PartError, check_callable, some
from functree.core.folds import Folds, needs_groups
from functree.core.sampling import group_numbers
from functree.core.schema import Schema
from functree.core.view import View
from functree.tools.evaluation.estimator_tables import TableMaker, are_plain, table_maker
from functree.tools.evaluation.folds import groups_of
from functree.tools.evaluation.wrappers import end_of, fitted_parts, wrapped_by
from functree.tools.exchange.convert import libraries_of
from functree.tree.model import AnyModel, Model, leaf_count

Fitter = Callable[[View], AnyModel]  # A learner of any model.


class Estimator(Protocol):
    """Anything with scikit-learn's interface."""

    def fit(self, *arguments: Any, **options: Any) -> Any: ...
    def get_params(self) -> Any: ...


def is_estimator(learner: object) -> bool:
    """Whether it has scikit-learn's interface, and cannot be called as our learners are."""
    return hasattr(learner, "fit") and hasattr(learner, "get_params") and not callable(learner)


def as_learner(name: str, learner: Any, seed: int, folds: Folds) -> Fitter:
    """A learner or an estimator, as a function of a view, for use on these folds."""
    if is_estimator(learner):
        return EstimatorLearner(learner, seed, groups_of(folds))
    check_callable(name, learner)
    fitter: Fitter = learner
    return fitter


@frozen(eq=False, repr=False)
class EstimatorLearner:
    """Fits a fresh clone of an estimator to a view, with any options as its parameters.

    - `seed`: it stands for any `random_state` that is None.
    - `groups`: the column of groups, for an estimator whose own `cv` needs them.
    """

    estimator: Any
    seed: int
    groups: Name = None

    def __repr__(self) -> str:
        return repr(self.estimator)

    def __call__(self, view: View, /, **options: Any) -> FittedEstimator:
        from sklearn.base import clone

        estimator = clone(self.estimator).set_params(**clone(options, safe=False))
        _check_task(estimator, view.schema)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.split("__")[-1] == "random_state" and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))

        y, class_codes = _outcomes(estimator, view)
        by_row = {}
        if (view.weights != 1).any():
            by_row[_weight_option(estimator)] = view.weights.copy()
        if option := _groups_option(estimator):
            by_row[option] = self._group_numbers(view)
        model = FittedEstimator(view.schema, estimator, class_codes, table_maker(estimator, view))
        model.call("fit", view, y, **by_row)
        return model

    def _group_numbers(self, view: View) -> Array:
        if self.groups is None:
            raise ArgumentError(
                f"The cv of this {type(self.estimator).__name__} needs groups. It gets those of "
                'the outer folds, so pass folds=partial(ft.folds, groups="site").'
            )
        return group_numbers(view, self.groups)


@frozen(eq=False)
class FittedEstimator(Model):
    """An estimator as a model. `class_codes` has our code for each label that it was given."""

    schema: Schema
    estimator: Any
    class_codes: dict[Any, int]
    make_table: TableMaker

    def predict(self, view: View) -> Array:
        predicted = np.asarray(self.call("predict", view))
        if not self.schema.classes:
            return predicted.astype(float)
        codes = [self.class_codes[label] for label in predicted.ravel().tolist()]
        return label_array(self.schema.classes).take(codes)

    def predict_proba(self, view: View) -> Floats:
        if not hasattr(self.estimator, "predict_proba"):
            raise PartError(f"This measure needs probabilities, and {self.estimator} gives none.")
        codes = [self.class_codes[label] for label in self.estimator.classes_.tolist()]
        probabilities = np.zeros((len(view), len(self.schema.classes)))
        probabilities[:, codes] = self.call("predict_proba", view)
        return probabilities

    def call(self, method: str, view: View, *others: Any, **options: Any) -> Any:
        """Call one of the estimator's methods, with the rows in the form that it reads."""
        table = self.make_table(view, self.schema)
        try:
            return getattr(self.estimator, method)(table, *others, **options)
        except ValueError as error:
            gaps = [name for name in self.schema.names if view.unknown(name).any()]
            if not gaps or "NaN" not in str(error):
                raise
            raise DataError(
                f"{type(self.estimator).__name__} does not take gaps, and there are some in "
                f"{some(gaps)}. Fill them within each fold: make_pipeline(SimpleImputer(), "
                "estimator)."
            ) from error

    def leaf_count(self) -> int:
        """The number of leaves in the estimator's trees, or 0 if it has none."""
        return _leaves_in(self.estimator)

    def quantile_level(self) -> float | None:
        """The quantile of y that it was asked to estimate, if any."""
        return _quantile_level(self.estimator)


def _check_task(estimator: Any, schema: Schema) -> None:
    from sklearn.base import is_classifier, is_regressor

    suits = {"classification": is_classifier, "regression": is_regressor}.get(schema.task)
    if not (suits and suits(estimator)):
        raise DataError(
            f"The view is for {schema.task}, which {type(estimator).__name__} does not suit here: "
            "a classifier takes classification, and a regressor regression. If the target was "
            "misread, pass task= to dataset."
        )


# What an estimator is given beside the table


def _outcomes(estimator: Any, view: View) -> tuple[Array, dict[Any, int]]:
    """The values of y, and our code for each label among them.

    Labels keep their values, to which options like `class_weight` refer. Those that scikit-learn
    cannot take become text, which no other label can be mistaken for.
    """
    if not view.schema.classes:
        return view.y.copy(), {}
    present, places = np.unique(view.class_codes, return_inverse=True)
    labels = [view.schema.classes[code] for code in present.tolist()]
    if not (are_plain(labels) or _are_whole(labels)):
        labels = list(map(repr, labels))
    if "xgboost" in libraries_of(end_of(estimator, -1)):  # It takes only 0, 1, ...
        labels = np.unique(labels, return_inverse=True)[1].tolist()
    return np.array(labels).take(places), dict(zip(labels, present.tolist(), strict=True))


def _are_whole(labels: Sequence[Any]) -> bool:
    return all(isinstance(label, int | float) and label % 1 == 0 for label in labels)


def _routes_metadata(estimator: Any) -> bool:
    """Whether it hands each keyword of `fit` to those of its parts that have asked for it."""
    from sklearn import get_config
    from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object

    is_on = get_config()["enable_metadata_routing"]
    return bool(is_on) and isinstance(get_routing_for_object(estimator), MetadataRouter)


def _weight_option(estimator: Any) -> str:
    """The keyword by which `fit` takes the rows' weights."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.utils.validation import has_fit_parameter

    if _routes_metadata(estimator) or has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_option(last)}"
    if (inner := wrapped_by(estimator)) is not None:  # It passes keywords on.
        return _weight_option(inner)
    # Voting, stacking, or a transformed target's default of a linear model.
    if hasattr(estimator, "named_estimators") or isinstance(estimator, TransformedTargetRegressor):
        return "sample_weight"
    raise DataError(
        f"The rows have weights, and {type(estimator).__name__} takes no sample_weight. Leave it "
        "out, or compare on a view whose weights are all 1."
    )


def _groups_option(estimator: Any) -> str | None:
    """The keyword by which `fit` takes the rows' groups, if a `cv` within it needs them."""
    if needs_groups(getattr(estimator, "cv", None)):
        return "groups"
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        option = _groups_option(last)
        return f"{name}__{option}" if option and not _routes_metadata(estimator) else option
    inner = wrapped_by(estimator)
    return None if inner is None else _groups_option(inner)


# What it fitted


def _leaves_in(fitted: Any) -> int:
    libraries = libraries_of(fitted)
    if "functree" in libraries:
        return leaf_count(fitted.tree_ if hasattr(fitted, "tree_") else fitted.model_)
    if "xgboost" in libraries:
        return sum(tree.count(":leaf=") for tree in fitted.get_booster().get_dump())
    if "lightgbm" in libraries:
        return sum(map(int, re.findall(r"\nnum_leaves=(\d+)", fitted.booster_.model_to_string())))
    if hasattr(fitted, "get_n_leaves"):
        return int(fitted.get_n_leaves())
    if hasattr(fitted, "_predictors"):  # Histogram boosting has no public attribute for its trees.
        return sum(tree.get_n_leaf_nodes() for trees in fitted._predictors for tree in trees)
    return sum(map(_leaves_in, fitted_parts(fitted)))


def _quantile_level(fitted: Any) -> float | None:
    loss = getattr(getattr(fitted, "model_", None), "loss", None)
    if isinstance(loss, Quantile):
        return loss.level
    options = fitted.get_params(deep=False) if is_estimator(fitted) else {}
    goal = options.get("loss") or options.get("objective") or type(fitted).__name__
    if goal in ("quantile", "reg:quantileerror", "QuantileRegressor"):
        # XGBoost's name for it, then those of scikit-learn and LightGBM, and LightGBM's default.
        levels = [*map(options.get, ["quantile_alpha", "quantile", "alpha"]), 0.9]
        return next(float(level) for level in levels if isinstance(level, Real))
    parts = fitted_parts(fitted)
    return _quantile_level(parts[0]) if len(parts) == 1 else None
