"""Reading the trees and forests that scikit-learn fitted."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import sklearn
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import get_tags

from functree.algorithms.ensembles.forests import Forest
from functree.core.common import Floats, Name
from functree.core.errors import ArgumentError, DataError, some, warn
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.targets.classes import Majority
from functree.targets.numbers import Mean, Median, Poisson
from functree.tools.exchange.agreement import FLOAT64, check_agrees
from functree.tools.exchange.columns import float32_at_most, plain, read_classes, read_features
from functree.tree.model import AnyModel
from functree.tree.nodes import Leaf, Tree
from functree.tree.predicates import Levels, MissingTo
from functree.tree.walk import Fork, unfold

# For each regression criterion, the target whose mean loss is the impurity that it records.
_TARGETS = {
    "squared_error": Mean(),
    "friedman_mse": Mean(),
    "absolute_error": Median(),
    "poisson": Poisson(),
}

_FORESTS = RandomForestClassifier, RandomForestRegressor, ExtraTreesClassifier, ExtraTreesRegressor
KINDS = (DecisionTreeClassifier, DecisionTreeRegressor, *_FORESTS)


def from_trees(model: Any, names: Iterable[Name] | None, classes: Iterable[Any] | None) -> Any:
    """Convert a tree, or a random or extra-trees forest."""
    is_forest = isinstance(model, _FORESTS)
    if not hasattr(model, "estimators_" if is_forest else "tree_"):
        raise ArgumentError(f"This {type(model).__name__} is not fitted yet; call its fit first.")
    members = model.estimators_ if is_forest else [model]
    for member in members:
        _check_convertible(member)
    schema = _schema(model, names, classes)
    for member in members:
        if doubt := _doubt(member.tree_, schema):
            warn(f"The model predicts rightly, but {doubt}. Use ft.refit before pruning it.")
            break
    trees = [_tree(member.tree_, schema) for member in members]
    converted = Forest(trees, schema) if is_forest else trees[0]
    check_against(model, converted)
    return converted


def check_against(model: Any, converted: AnyModel) -> None:
    """Require that a conversion predicts as the model does, which reads levels as they are."""
    source = model.predict_proba if converted.schema.classes else model.predict
    features = converted.schema.features
    levels = {at: each.levels for at, each in enumerate(features) if each.kind == "nominal"}
    if levels and hasattr(model, "tree_") and model._categorical_encoder is None:
        source = partial(_unchecked, source)
    takes_gaps = get_tags(model).input_tags.allow_nan
    check_agrees(converted, source, levels, precision=FLOAT64, gaps=takes_gaps)


def _unchecked(predict: Any, rows: Floats) -> Any:
    """A forest's member cannot check rows that have levels, so it is asked as its forest asks."""
    return predict(rows.astype(np.float32), check_input=False)


def _tree(fitted: Any, schema: Schema) -> Tree:
    first = fitted.children_left.tolist()
    second = fitted.children_right.tolist()
    features = fitted.feature.tolist()
    cuts = fitted.threshold.tolist()
    missing_first = fitted.missing_go_to_left.tolist()
    leaves = _leaves(fitted, schema)
    kind, arguments, state = fitted.__reduce__()

    def stump(at: int) -> Any:
        """The split at one node, as a scikit-learn tree of its own."""
        nodes = np.zeros(3, state["nodes"].dtype)
        nodes[0] = state["nodes"][at]
        nodes["left_child"] = (1, -1, -1)
        nodes["right_child"] = (2, -1, -1)
        made = kind(*arguments)
        made.__setstate__(state | {"node_count": 3, "nodes": nodes, "values": state["values"][:3]})
        return made

    def step(at: int) -> Leaf | Fork[int]:
        if first[at] < 0:
            return leaves[at]
        feature = schema.features[features[at]]
        if feature.kind == "nominal":
            test = _grouping(feature, stump(at), missing_first[at])
        else:
            test = float32_at_most(feature.name, cuts[at], missing_first[at])
        return Fork(test, [first[at], second[at]], leaves[at])

    return unfold(step, 0)


def _check_convertible(model: Any) -> None:
    if model.n_outputs_ > 1:
        raise DataError(f"This tree has {model.n_outputs_} outputs; fit one tree for each.")
    if model.monotonic_cst is not None and np.any(model.monotonic_cst):
        raise DataError(
            "This tree was fitted with monotonic_cst, so its nodes hold clipped values and not "
            "the weights and losses that pruning needs."
        )
    is_classifier = isinstance(model, DecisionTreeClassifier)
    if not is_classifier and model.criterion not in _TARGETS:
        raise DataError(f"The criterion must be one of {some(_TARGETS)}, not {model.criterion!r}.")
    fitted = model.tree_
    negative_counts = is_classifier and fitted.value.min() < -1e-9
    if negative_counts or (fitted.weighted_n_node_samples <= 0).any():
        raise DataError("This tree was fitted with negative weights, which functree does not have.")


def _doubt(fitted: Any, schema: Schema) -> str | None:
    """Why the summaries that scikit-learn recorded at the nodes are not to be trusted, if so."""
    weights = fitted.weighted_n_node_samples
    splits = np.flatnonzero(fitted.children_left >= 0)

    def of_children(by_node: Floats) -> Any:
        return by_node[fitted.children_left[splits]] + by_node[fitted.children_right[splits]]

    if tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 9):
        rows = fitted.n_node_samples
        # A split that saw no gap sends gaps to its larger side, so any other side saw some.
        larger = rows[fitted.children_left[splits]] > rows[fitted.children_right[splits]]
        if (fitted.missing_go_to_left[splits] != larger).any() or np.inf in fitted.threshold:
            return "scikit-learn before 1.9 can miscount the rows that have gaps"
        if schema.target == Median() and (weights != rows).any():
            return "scikit-learn before 1.9 can miss a weighted median's loss"
    if schema.target == Median():
        return None
    values = fitted.value[:, 0]
    sums = weights[:, None] * values
    size = weights[0] * abs(values).max()
    agree = np.allclose(of_children(sums), sums[splits], rtol=0, atol=1e-9 * size)
    if agree and schema.target == Mean():
        squares = weights * (fitted.impurity + values[:, 0] ** 2)
        agree = np.allclose(of_children(squares), squares[splits], rtol=0, atol=1e-9 * squares[0])
    return None if agree else "its nodes do not add up, as when gradient boosting rescales leaves"


def _schema(model: Any, names: Iterable[Name] | None, classes: Iterable[Any] | None) -> Schema:
    features = read_features(names_in_fit(model), names, _levels(model))
    labels = read_classes(getattr(model, "classes_", ()), classes)
    return Schema(features, labels, Majority() if labels else _TARGETS[model.criterion])


def names_in_fit(model: Any) -> Sequence[Name]:
    """The names of the columns that an estimator was fitted on, or else their positions."""
    return plain(getattr(model, "feature_names_in_", range(model.n_features_in_)))


def _levels(model: Any) -> dict[int, list[Any]]:
    """The levels of each categorical column, by position. A forest's member knows only codes."""
    if getattr(model, "is_categorical_", None) is None:
        return {}
    # scikit-learn has no public attribute for these. The counts leave out a last level of NaN.
    counts = model._categorical_counts
    encoder = model._categorical_encoder
    columns = np.flatnonzero(model.is_categorical_).tolist()
    listed = encoder.categories_ if encoder else [range(counts[at]) for at in columns]
    return {at: plain(each[: counts[at]]) for at, each in zip(columns, listed, strict=True)}


def _leaves(fitted: Any, schema: Schema) -> list[Leaf]:
    """Every node as a leaf. scikit-learn finds sums by subtraction, so a 0 may be just below."""
    weights = fitted.weighted_n_node_samples
    values = fitted.value[:, 0]
    if not schema.classes:
        losses = weights * fitted.impurity.clip(min=0)
        rows = zip(values[:, 0].tolist(), weights.tolist(), losses.tolist(), strict=True)
        return [Leaf(*row, schema) for row in rows]
    counts = (weights[:, None] * values.clip(min=0)).tolist()
    # The label is the exact argmax, as there; `Majority` would take a near tie for a tie.
    rows = zip(values.argmax(axis=1).tolist(), weights.tolist(), counts, strict=True)
    return [
        Leaf(schema.classes[at], weight, math.fsum(row[:at] + row[at + 1 :]), schema, tuple(row))
        for at, weight, row in rows
    ]


def _grouping(feature: Feature, stump: Any, missing_first: bool) -> Predicate:
    """A split holds its levels as bits or as the seed of a hash, so ask where each one goes."""
    codes = np.arange(len(feature.levels), dtype=np.float32)
    reached = stump.apply(np.broadcast_to(codes[:, None], (len(codes), stump.n_features)))
    groups = [compress(feature.levels, reached == child) for child in (1, 2)]
    return MissingTo(Levels(feature.name, groups), 0 if missing_first else 1)
