"""Reading LightGBM's `dump_model`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from functree.algorithms.ensembles.boosted import Boosted
from functree.core.common import Floats, Name
from functree.core.errors import ArgumentError, DataError, PartError
from functree.core.predicate import Predicate
from functree.core.schema import Schema
from functree.tools.exchange.agreement import FLOAT64, check_agrees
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
    float64_test,
    plain,
    read_classes,
    read_features,
    unless_numbered,
)
from functree.tree.nodes import Tree
from functree.tree.predicates import Levels, MissingTo

Dump = Mapping[str, Any]
LevelsByCode = Mapping[int, Mapping[int, Any]]  # For each categorical column, by position.

_LINKS = {
    "regression": "identity",
    "regression_l1": "identity",
    "huber": "identity",
    "fair": "identity",
    "quantile": "identity",
    "mape": "identity",
    "lambdarank": "identity",
    "rank_xendcg": "identity",
    "custom": "identity",
    "poisson": "log",
    "gamma": "log",
    "tweedie": "log",
    "binary": "logit",
    "cross_entropy": "logit",
    "multiclass": "softmax",
}
_ZERO = float(np.float32(1e-35))  # LightGBM reads any value within this of 0 as 0.
_INFINITY = 1e300  # The dump writes this in its place.


def from_lightgbm(
    model: Any, names: Iterable[Name] | None, labels: Iterable[Any] | None
) -> Boosted:
    """Convert one of LightGBM's estimators, or its `Booster`."""
    booster = _booster(model)
    dump = booster.dump_model()  # Like `predict`, it ends at the best round if there is one.
    scores = dump["num_tree_per_iteration"]

    objective, *settings = dump.get("objective", "custom").split()
    if "sqrt" in settings:
        raise DataError("This model squares its scores, by reg_sqrt, and no loss of ours does.")
    classes = read_classes(_classes(model, objective, scores), labels)
    stops_early = hasattr(model, "fit") and model.get_params().get("pred_early_stop")
    if stops_early and (classes or "rank" in objective):  # It has no effect on a regression.
        raise DataError(
            "This model skips some trees for some rows, by pred_early_stop, and functree adds them "
            "all. Call set_params(pred_early_stop=False) first."
        )
    loss = loss_for(objective, _LINKS.get(objective), classes)
    rate = float(dict(setting.split(":") for setting in settings).get("sigmoid", 1))
    if dump["average_output"]:
        rate /= len(dump["tree_info"]) // scores

    own_names = unless_numbered(dump["feature_names"])
    levels = _levels(booster, dump)
    listed = {at: list(levels[at].values()) for at in levels}
    features = read_features(own_names, names, listed, _sources(dump, levels))
    schema = tree_schema(features)
    trees = [
        _tree(tree["tree_structure"], unit_step(number % scores, scores), schema, levels)
        for number, tree in enumerate(dump["tree_info"])
    ]
    start = 0.0 if scores == 1 else np.zeros(scores)  # The first round's leaves include it.
    converted = Boosted(trees, model_schema(features, classes), loss, start, rate)
    codes = {at: list(levels[at]) for at in levels}
    source = getattr(model, "predict_proba", model.predict)
    check_agrees(converted, source, codes, precision=FLOAT64)
    return converted


def _booster(model: Any) -> Any:
    if hasattr(model, "dump_model"):
        return model
    if not hasattr(model, "fit"):
        raise PartError(f"from_model takes a model, not LightGBM's {type(model).__name__}.")
    if not model.__sklearn_is_fitted__():
        raise ArgumentError(f"This {type(model).__name__} is not fitted yet; call its fit first.")
    return model.booster_


def _classes(model: Any, objective: str, scores: int) -> list[Any]:
    """An estimator says whether it is a classifier. For a `Booster`, the objective does."""
    if hasattr(model, "fit"):
        return plain(getattr(model, "classes_", ()))
    if objective == "binary":
        return [0, 1]
    return list(range(scores)) if objective == "multiclass" else []


def _levels(booster: Any, dump: Dump) -> LevelsByCode:
    """The levels of each categorical column: those of its pandas category, or else its codes."""
    codes = {}
    for at, name in enumerate(dump["feature_names"]):
        if values := dump["feature_infos"].get(name, {}).get("values"):
            codes[at] = sorted(code for code in values if code >= 0)
    categories = dump["pandas_categorical"]
    if not categories:
        return {at: {code: code for code in codes[at]} for at in codes}
    # The dump omits a column that never varied, but the settings in the model's text have it.
    declared = re.search(r"\[categorical_feature: ([\d,]+)\]", booster.model_to_string(1))
    columns = sorted({*codes, *(map(int, declared[1].split(",")) if declared else ())})
    levels = dict(zip(columns, categories, strict=False))
    if len(columns) != len(categories) or any(max(codes[at]) >= len(levels[at]) for at in codes):
        raise DataError(
            f"This model lists the levels of {len(categories)} pandas categories, but not which "
            f"columns they are, and its {len(columns)} categorical features do not match them. "
            "Give an ordered category as its codes, make every categorical feature an unordered "
            "category, and fit again."
        )
    return {at: dict(enumerate(levels[at])) for at in columns}


def _sources(dump: Dump, levels: LevelsByCode) -> dict[int, list[str]]:
    """How LightGBM reads each column, as `reading.converted` puts it.

    It takes an ordered category for numbers, yet lists its levels. So a category beside a column of
    small whole numbers has the same dump as a column of codes beside an ordered category.
    """
    sources = coded_columns(levels, knows_levels=bool(dump["pandas_categorical"]))
    of_numbers = [at for at in sources if "category" in sources[at]]
    if not of_numbers:
        return sources
    most_levels = max(map(len, levels.values()))
    others = {at: name for at, name in enumerate(dump["feature_names"]) if at not in levels}
    if any(_may_be_codes(dump["feature_infos"].get(name), most_levels) for name in others.values()):
        sources |= {at: ["category", "only category"] for at in of_numbers}
    return sources | {at: ["no category"] for at in others}


def _may_be_codes(column: Dump | None, count: int) -> bool:
    """Whether a column's range fits the codes of so many levels. A constant one has no range."""
    return not column or {column["min_value"], column["max_value"]} <= set(range(count))


def _tree(root: Dump, step: float | Floats, schema: Schema, levels: LevelsByCode) -> Tree:
    def read(node: Dump) -> DumpedLeaf | DumpedSplit:
        if "leaf_coeff" in node:
            raise DataError("This model has linear_tree leaves, and only constants are converted.")
        if "leaf_value" in node:
            return DumpedLeaf(step * node["leaf_value"], node.get("leaf_count", 1))
        column = node["split_feature"]
        if node["decision_type"] == "==":
            test = _grouping(node, schema.names[column], levels[column])
        else:
            test = _cut(node, schema.names[column])
        return DumpedSplit(test, node["split_gain"], node["left_child"], node["right_child"])

    return build_tree(read, root, schema)


def _cut(node: Dump, name: Name) -> Predicate:
    cut = node["threshold"]
    zero_first = cut >= 0
    if node["missing_type"] == "Zero" and node["default_left"] != zero_first:
        raise DataError(
            "This model was fitted with zero_as_missing, and sends 0 another way than the numbers "
            "around it. Put NaN in place of those zeros, and fit again without that option."
        )
    # In a column that had no gaps, a gap is read as 0.
    missing_first = zero_first if node["missing_type"] == "None" else node["default_left"]
    if abs(cut) <= _ZERO:
        cut = _ZERO if zero_first else math.nextafter(-_ZERO, -math.inf)
    elif abs(cut) >= _INFINITY:
        cut = math.copysign(math.inf, cut)
    return float64_test(name, cut, missing_first)


def _grouping(node: Dump, name: Name, levels: Mapping[int, Any]) -> Predicate:
    """The listed codes go left. All else goes right, gaps and new levels too."""
    codes = {int(code) for code in node["threshold"].split("||")}
    first = [level for code, level in levels.items() if code in codes]
    second = [level for code, level in levels.items() if code not in codes]
    return MissingTo(Levels(name, [first, second]), 1)
