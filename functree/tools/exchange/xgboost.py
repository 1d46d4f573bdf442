"""Reading XGBoost's JSON model."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.losses import Softmax
from functree.core.common import Floats, Name
from functree.core.errors import ArgumentError, DataError, PartError
from functree.core.predicate import Predicate
from functree.core.schema import Schema
from functree.tools.exchange.agreement import FLOAT32, check_agrees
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
    coded_columns,
    float32_below,
    plain,
    read_classes,
    read_features,
    unless_numbered,
)
from functree.tools.exchange.parts import Among
from functree.tree.nodes import Tree
from functree.tree.predicates import MissingTo

Dump = Mapping[str, Any]

_LINKS = {
    "reg:squarederror": "identity",
    "reg:squaredlogerror": "identity",
    "reg:absoluteerror": "identity",
    "reg:pseudohubererror": "identity",
    "reg:quantileerror": "identity",
    "rank:map": "identity",
    "rank:ndcg": "identity",
    "rank:pairwise": "identity",
    "binary:logitraw": "identity",
    "count:poisson": "log",
    "reg:gamma": "log",
    "reg:tweedie": "log",
    "survival:aft": "log",
    "survival:cox": "log",
    "reg:logistic": "logit",
    "binary:logistic": "logit",
    "multi:softmax": "softmax",
    "multi:softprob": "softmax",
}


def from_xgboost(model: Any, names: Iterable[Name] | None, labels: Iterable[Any] | None) -> Boosted:
    """Convert one of XGBoost's estimators, or its `Booster`."""
    booster = _booster(model)
    saved = json.loads(booster.save_raw("json"))
    learner = saved["learner"]
    boosting = learner["gradient_booster"]
    if boosting["name"] == "gblinear":
        raise DataError("This model was fitted with booster='gblinear', so it has no trees.")
    forest = boosting.get("gbtree", boosting)["model"]  # DART used to wrap the usual booster.
    sizes = learner["learner_model_param"]
    scores = max(int(sizes["num_class"]), int(sizes["num_target"]))

    objective = learner["objective"]["name"]
    classes = read_classes(_classes(model, objective, scores), labels)
    link = _LINKS.get(objective)
    if objective == "reg:quantileerror" and scores > 1 and saved["version"] >= [3, 4]:
        link = "sorted"
    loss = loss_for(objective, link, classes)
    if classes and link == "logit" and scores > 1:
        raise DataError(f"This model gives {scores} labels to a row; fit one model for each.")

    own_names = unless_numbered(learner["feature_names"]) or range(int(sizes["num_feature"]))
    levels = _levels(learner, forest, saved["version"])
    by_code = {at: dict(enumerate(each)) for at, each in levels.items()}
    sources = coded_columns(by_code, knows_levels=bool(_encodings(forest)))
    features = read_features(own_names, names, levels, sources)
    schema = tree_schema(features)
    scales = (
        forest.get("weight_drop") or boosting.get("weight_drop") or [1.0] * len(forest["trees"])
    )
    trees = [
        _tree(dump, scale, unit_step(score, scores), schema)
        for dump, score, scale in zip(forest["trees"], forest["tree_info"], scales, strict=True)
    ]
    start = _start(sizes["base_score"], link, scores)
    converted = Boosted(trees, model_schema(features, classes), loss, start, 1.0)
    codes = {at: range(len(each)) for at, each in levels.items()}
    check_agrees(converted, partial(_predict, model, objective), codes, precision=FLOAT32)
    return converted


def _predict(model: Any, objective: str, rows: Floats) -> Any:
    """The model's own probabilities, or else its predictions."""
    if hasattr(model, "get_booster"):
        return getattr(model, "predict_proba", model.predict)(rows, validate_features=False)
    if objective == "multi:softmax":  # Such a booster would give only the classes.
        margins = model.inplace_predict(rows, predict_type="margin", validate_features=False)
        return Softmax().answer(margins)
    return model.inplace_predict(rows, validate_features=False)


def _booster(model: Any) -> Any:
    """The trees that the model's own `predict` uses."""
    if hasattr(model, "save_raw"):
        return model
    if not hasattr(model, "get_booster"):
        raise PartError(f"from_model takes a model, not XGBoost's {type(model).__name__}.")
    if not model.__sklearn_is_fitted__():
        raise ArgumentError(f"This {type(model).__name__} is not fitted yet; call its fit first.")
    if model.missing is not None and not math.isnan(model.missing):
        raise DataError(
            f"This model takes {model.missing} for a gap, and functree takes it for a number. "
            "Convert its get_booster(), and put NaN in place of that value in the rows."
        )
    booster = model.get_booster()
    best = booster.attr("best_iteration")  # An estimator that stopped early uses no later rounds.
    return booster if best is None else booster[: int(best) + 1]


def _classes(model: Any, objective: str, scores: int) -> list[Any]:
    """An estimator says whether it is a classifier. For a `Booster`, the objective does."""
    if hasattr(model, "get_booster"):
        return plain(getattr(model, "classes_", ()))
    if objective == "binary:logistic":
        return [0, 1]
    return list(range(scores)) if objective.startswith("multi:") else []


def _start(base_score: str, link: str | None, scores: int) -> float | Floats:
    """The first raw scores. XGBoost saves them as predictions, in one number or a list."""
    base = np.array(json.loads(base_score), np.float32).astype(float)
    if link == "log":
        base = np.log(base)
    elif link == "logit":
        base = np.log(base / (1 - base))
    return base.item() if scores == 1 else np.broadcast_to(base, scores)


def _levels(learner: Dump, forest: Dump, version: list[int]) -> dict[int, Sequence[Any]]:
    """The levels of each categorical column: their names if the model kept any, or else codes."""
    columns = [at for at, kind in enumerate(learner["feature_types"]) if kind == "c"]
    if encodings := _encodings(forest):
        return {at: _decoded(encodings[at], at, version) for at in columns}
    counts = dict.fromkeys(columns, 0)
    for tree in forest["trees"]:
        for node, codes in _codes_by_node(tree).items():
            column = tree["split_indices"][node]
            counts[column] = max(counts.get(column, 0), max(codes, default=-1) + 1)
    return {at: range(count) for at, count in counts.items()}


def _encodings(forest: Dump) -> Any:
    """The saved levels of each column. There are none before version 3.1, or from an array."""
    return forest.get("cats", {}).get("enc")


def _decoded(encoding: Dump, column: int, version: list[int]) -> list[Any]:
    """Levels are saved as whole numbers, or as bytes of text with the offset of each level."""
    values: list[int] = encoding["values"]
    if "offsets" not in encoding:
        return values
    text = bytes(value % 256 for value in values)  # The bytes are saved with a sign.
    if not text.isascii() and version < [3, 4]:
        raise DataError(
            f"The column at position {column} has levels that are not ASCII, whose names XGBoost "
            "before 3.4 may cut short. Upgrade it or rename those levels, and fit again."
        )
    return [text[start:end].decode() for start, end in pairwise(encoding["offsets"])]


def _codes_by_node(tree: Dump) -> dict[int, list[int]]:
    """For each categorical split, the codes that go right."""
    nodes = tree["categories_nodes"]
    spans = zip(nodes, tree["categories_segments"], tree["categories_sizes"], strict=True)
    return {node: tree["categories"][start : start + size] for node, start, size in spans}


def _tree(tree: Dump, scale: float, step: float | Floats, schema: Schema) -> Tree:
    width = int(tree["tree_param"]["size_leaf_vector"])
    if width > 1 and not tree.keys() >= {"leaf_weights", "sum_hessian"}:
        raise DataError(
            "Before version 3.2, XGBoost does not save the weights of a multi_output_tree's nodes. "
            "Upgrade it, or fit with one_output_per_tree."
        )
    codes_by_node = _codes_by_node(tree)

    def value(at: int) -> float | Floats:
        """A leaf keeps its number in place of a cut, or its vector's place as its right child."""
        if width <= 1:
            return step * float(tree["split_conditions"][at])
        start = tree["right_children"][at] * width
        return np.array(tree["leaf_weights"][start : start + width])

    def test(at: int) -> Predicate:
        feature = schema.features[tree["split_indices"][at]]
        missing_first = bool(tree["default_left"][at])
        if at not in codes_by_node:
            return float32_below(feature.name, tree["split_conditions"][at], missing_first)
        levels = [feature.levels[code] for code in codes_by_node[at]]
        return MissingTo(Among(feature.name, levels), 0 if missing_first else 1)

    def read(at: int) -> DumpedLeaf | DumpedSplit:
        first = tree["left_children"][at]
        if first < 0:
            return DumpedLeaf(scale * value(at), tree["sum_hessian"][at])
        return DumpedSplit(test(at), tree["loss_changes"][at], first, tree["right_children"][at])

    return build_tree(read, 0, schema)
