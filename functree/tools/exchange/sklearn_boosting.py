"""Reading scikit-learn's two kinds of gradient boosting."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.losses import Loss
from functree.core.common import Floats, Name
from functree.core.errors import ArgumentError, DataError
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.tools.exchange.boosted import (
    DumpedLeaf,
    DumpedSplit,
    build_tree,
    loss_for,
    model_schema,
    tree_schema,
    unit_step,
)
from functree.tools.exchange.columns import (
    float32_at_most,
    float64_test,
    plain,
    read_classes,
    read_features,
)
from functree.tools.exchange.sklearn_trees import check_against, names_in_fit
from functree.tree.nodes import Tree
from functree.tree.predicates import Levels, MissingTo

_HISTOGRAM_KINDS = (HistGradientBoostingClassifier, HistGradientBoostingRegressor)
KINDS = (GradientBoostingClassifier, GradientBoostingRegressor, *_HISTOGRAM_KINDS)

_LINKS = {
    "squared_error": "identity",
    "absolute_error": "identity",
    "huber": "identity",
    "quantile": "identity",
    "poisson": "log",
    "gamma": "log",
    "log_loss": "logit",
    "exponential": "logit",
}


def from_boosting(
    model: Any, names: Iterable[Name] | None, labels: Iterable[Any] | None
) -> Boosted:
    """Convert `GradientBoosting` or `HistGradientBoosting`, for classes or for numbers."""
    if not hasattr(model, "n_trees_per_iteration_"):
        raise ArgumentError(f"This {type(model).__name__} is not fitted yet; call its fit first.")
    convert = _from_histograms if isinstance(model, _HISTOGRAM_KINDS) else _from_exact
    converted = convert(model, names, read_classes(getattr(model, "classes_", ()), labels))
    check_against(model, converted)
    return converted


def _loss(model: Any, classes: list[Any]) -> Loss:
    objective = model.loss if isinstance(model.loss, str) else type(model.loss).__name__
    link = "softmax" if model.n_trees_per_iteration_ > 1 else _LINKS.get(objective)
    return loss_for(objective, link, classes)


def _from_exact(model: Any, names: Iterable[Name] | None, classes: list[Any]) -> Boosted:
    init = model.init_
    is_prior = isinstance(init, DummyClassifier) and init.strategy == "prior"
    if not (is_prior or isinstance(init, str | DummyRegressor)):
        raise DataError(
            f"This model starts from a {type(init).__name__}, by init=, and not from a constant."
        )
    features = read_features(names_in_fit(model), names, {})
    schema = tree_schema(features)
    trees = [
        _exact_tree(member.tree_, unit_step(score, len(members)), schema)
        for members in model.estimators_
        for score, member in enumerate(members)
    ]
    # scikit-learn has no public attribute for the first raw scores.
    start = model._raw_predict_init(np.zeros((1, len(features)), np.float32)).squeeze()
    scale = 2 if model.loss == "exponential" else 1  # Its raw score is half the log odds.
    rate = scale * model.learning_rate
    return Boosted(
        trees, model_schema(features, classes), _loss(model, classes), scale * start, rate
    )


def _exact_tree(fitted: Any, step: float | Floats, schema: Schema) -> Tree:
    weights = fitted.weighted_n_node_samples
    losses = weights * fitted.impurity

    def read(at: int) -> DumpedLeaf | DumpedSplit:
        first = fitted.children_left[at]
        second = fitted.children_right[at]
        if first < 0:
            return DumpedLeaf(step * fitted.value[at].item(), weights[at])
        name = schema.names[fitted.feature[at]]
        test = float32_at_most(name, fitted.threshold.item(at), fitted.missing_go_to_left[at])
        return DumpedSplit(test, losses[at] - losses[first] - losses[second], first, second)

    return build_tree(read, 0, schema)


def _from_histograms(model: Any, names: Iterable[Name] | None, classes: list[Any]) -> Boosted:
    """scikit-learn has no public attributes for this model's trees, levels or first scores."""
    levels = {}
    if model.is_categorical_ is not None:
        columns = np.flatnonzero(model.is_categorical_).tolist()
        encoder = model._preprocessor.named_transformers_["encoder"]
        for at, categories in zip(columns, encoder.categories_, strict=True):
            levels[at] = [level for level in plain(categories) if level == level]  # Not NaN.
    features = read_features(names_in_fit(model), names, levels)
    # The trees number the categorical columns first.
    numbered = sorted(features, key=lambda feature: feature.kind == "continuous")
    schema = tree_schema(features)
    trees = [
        _histogram_tree(member, numbered, unit_step(score, len(members)), schema)
        for members in model._predictors
        for score, member in enumerate(members)
    ]
    start = model._baseline_prediction.squeeze()
    return Boosted(trees, model_schema(features, classes), _loss(model, classes), start, 1.0)


def _histogram_tree(
    fitted: Any, numbered: list[Feature], step: float | Floats, schema: Schema
) -> Tree:
    def test(node: Any) -> Predicate:
        feature = numbered[node["feature_idx"]]
        missing_first = bool(node["missing_go_to_left"])
        if not node["is_categorical"]:
            return float64_test(feature.name, float(node["num_threshold"]), missing_first)
        words = fitted.raw_left_cat_bitsets[node["bitset_idx"]]
        goes_first = np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little") == 1
        groups = [compress(feature.levels, goes_first), compress(feature.levels, ~goes_first)]
        return MissingTo(Levels(feature.name, groups), 0 if missing_first else 1)

    def read(at: int) -> DumpedLeaf | DumpedSplit:
        node = fitted.nodes[at]
        if node["is_leaf"]:
            return DumpedLeaf(step * node["value"], node["count"])
        return DumpedSplit(test(node), node["gain"], node["left"], node["right"])

    return build_tree(read, 0, schema)
