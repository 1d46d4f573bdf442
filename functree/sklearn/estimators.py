"""Estimators that hand the work to a learner, and store its tree."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from functree.algorithms.classic import cart, limits
from functree.core.common import Array, parameters_of
from functree.core.context import Draw
from functree.core.errors import (
    ArgumentError,
    call,
    check_callable,
    check_choice,
    check_number,
    part_name,
)
from functree.core.view import View, in_context
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import Impurity
from functree.parts.pruners.complexity import cost_complexity
from functree.parts.pruners.replace import Pruner
from functree.parts.stop_rules.limits import min_rows
from functree.parts.stop_rules.rules import Stop, any_of
from functree.sklearn.base import Classifier, Estimator, Regressor
from functree.sklearn.names import CRITERIA, features_of, rows_of, seed_of
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Tree, check_tree

_CART = parameters_of(cart)  # Reading them would show in a small fit.
_LIMITS = ("max_depth", "min_split", "min_leaf", "min_gain")
_ROW_LIMITS = ("min_samples_split", "min_samples_leaf")
_PARTS = ("impurity", "criterion", "monotone", "interactions")


@dataclass(eq=False, repr=False, kw_only=True)
class WithTreeOptions(Estimator):
    """The parameters that a single tree shares with the trees of a forest."""

    learner: Learner = field(default=cart, kw_only=False)
    max_depth: int | None = None
    min_split: float | None = None
    min_leaf: float | None = None
    min_gain: float | None = None
    impurity: Impurity | None = None
    criterion: Criterion | str | None = None
    pruner: Pruner | None = None
    alpha: float | None = None
    min_samples_split: float | None = None
    min_samples_leaf: float | None = None
    min_weight_fraction_leaf: float = 0.0
    max_features: float | str | None = None
    random_state: Any = 0

    def _learner_for(self, view: View) -> Learner:
        """The learner with its options, followed by the pruners."""
        check_callable("learner", self.learner)
        check_number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        options = {name: getattr(self, name) for name in (*_LIMITS, *_PARTS)}
        options |= {name: rows_of(name, getattr(self, name), view) for name in _ROW_LIMITS}
        if isinstance(self.criterion, str):
            options |= self._named_criterion(self.criterion, view.schema.task)
        given = {name: value for name, value in options.items() if value is not None}
        if self.min_weight_fraction_leaf:
            learner: Learner = partial(
                _with_leaf_share, self.learner, given, self.min_weight_fraction_leaf
            )
        else:
            learner = _with_options(self.learner, given)

        pruners = []
        if self.pruner is not None:
            check_callable("pruner", self.pruner)
            pruners.append(self.pruner)
        if self.alpha is not None:
            pruners.append(cost_complexity(self.alpha))
        return partial(_pruned, learner, pruners)

    def _after_fit(self, view: View, y: Array) -> None:
        if not view.schema.classes:
            return
        impurity: Any = self.impurity
        if isinstance(self.criterion, str):
            _, impurity = CRITERIA["classification"][self.criterion]
        self._impurity = impurity

    def _named_criterion(self, name: str, task: str) -> dict[str, Any]:
        check_choice("criterion, unless it is a function,", name, CRITERIA[task])
        if self.impurity is not None:
            raise ArgumentError("Pass impurity or criterion, not both.")
        option, part = CRITERIA[task][name]
        if option == "impurity" and "impurity" not in parameters_of(self.learner):
            return {"criterion": gain(part)}
        return {"criterion": None, option: part}


class _TreeEstimator(WithTreeOptions):
    _kept_as = "tree_"

    def _learn(self, view: View) -> Tree:
        if self.max_features is not None:
            count = features_of(self.max_features, view)
            view = in_context(view, draw=Draw(count, seed_of(self.random_state)))
        return self._learner_for(view)(view)


@dataclass(eq=False, repr=False, kw_only=True)
class TreeClassifier(Classifier, _TreeEstimator):
    """Any learner as a scikit-learn classifier. After `fit`, `tree_` is the functree tree.

    An option that is None keeps the learner's default. One that it cannot honour is an error.

    - `learner`: any function from a view to a tree.
    - `max_depth`, `min_split`, `min_leaf`, `min_gain`: limits, as in `cart`. If the learner has no
      such option, the limit joins its `stop`.
    - `min_samples_split`, `min_samples_leaf`: limits that count rows, whatever their weight. A
      float is a share of the table's rows.
    - `min_weight_fraction_leaf`: the least share of the tree's weight in a leaf.
    - `impurity`, `criterion`: functions, as in `cart`. `criterion` may also be "gini", "entropy"
      or "log_loss". `feature_importances_` measures the fall in that impurity.
    - `monotone`, `interactions`: constraints, as in `cart`.
    - `max_features`, `random_state`: how many features each node draws, as a count, a share,
      "sqrt" or "log2"; and the seed of those draws. By default every node is offered them all.
    - `class_weight`: "balanced", or a dict by class. It multiplies the rows' weights.
    - `pruner`, `alpha`: `pruner` is applied to the tree, and then `cost_complexity(alpha)`.
    - `nominal`, `ordinal`, `continuous`, `drop`, `extras`: the columns' roles, as in `dataset`.
    - `compiled`: whether to use the engine, as in `dataset`.

    >>> X = {"sky": ["sun", "rain", "sun", None], "wind": [3, 20, None, 25]}
    >>> model = TreeClassifier(max_depth=1).fit(X, ["go", "stay", "go", "stay"])
    >>> model.predict({"sky": ["rain"], "wind": [18]}), ft.depth(model.tree_)
    (array(['stay'], dtype='<U4'), 1)
    """


class TreeRegressor(Regressor, _TreeEstimator):
    """Any learner as a scikit-learn regressor. After `fit`, `tree_` is the functree tree.

    - `criterion`: a function, or "squared_error", "friedman_mse", "absolute_error" or "poisson".
    - `learner`, `max_depth`, `min_split`, `min_leaf`, `min_gain`, `min_samples_split`,
      `min_samples_leaf`, `min_weight_fraction_leaf`, `impurity`, `monotone`, `interactions`,
      `max_features`, `random_state`, `pruner`, `alpha`, `nominal`, `ordinal`, `continuous`, `drop`,
      `extras`, `compiled`: as in `TreeClassifier`.

    >>> TreeRegressor(min_leaf=2).fit([[1], [2], [3], [4]], [1, 2, 7, 8]).predict([[0], [9]])
    array([1.5, 7.5])
    """


def _pruned(learner: Learner, pruners: Sequence[Pruner], view: View) -> Tree:
    tree = learn(learner, view)
    for pruner in pruners:
        tree = call("pruner", pruner, tree)
        check_tree(tree, f"The result of the pruner {part_name(pruner)}")
    return tree


def _with_leaf_share(learner: Learner, options: dict[str, Any], share: float, view: View) -> Tree:
    """Grow leaves that hold this share of the view's weight. In a forest, that is a sample's."""
    least = max(options.get("min_leaf", 0), share * view.weight)
    return learn(_with_options(learner, options | {"min_leaf": least}), view)


def _with_options(learner: Learner, options: dict[str, Any]) -> Learner:
    """Give a learner its options, or say which of them it cannot honour."""
    if not options:
        return learner
    parameters = _CART if learner is cart else parameters_of(learner)
    accepted = set(parameters)
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        accepted |= {*_LIMITS, *_PARTS, "stop"}
    direct = {name: value for name, value in options.items() if name in accepted}
    others = {name: value for name, value in options.items() if name not in accepted}
    as_rules = _LIMITS + _ROW_LIMITS if "stop" in accepted else ()
    if refused := [name for name in others if name not in as_rules]:
        raise ArgumentError(
            f"The learner {part_name(learner)} cannot honour {' or '.join(refused)}: it has no "
            "such option. Leave that as None, or use a learner that has, such as ft.cart."
        )
    if others:
        own = parameters["stop"].default if "stop" in parameters else None
        direct["stop"] = any_of(None if own is inspect.Parameter.empty else own, *_rules(others))
    return partial(learner, **direct)


def _rules(options: dict[str, Any]) -> list[Stop]:
    """Limits as stop rules."""
    by_weight = {name: options[name] for name in _LIMITS if name in options}
    by_rows = {
        name.removeprefix("min_samples_"): options[name] for name in _ROW_LIMITS if name in options
    }
    return [limits(**by_weight), min_rows(**by_rows)] if by_rows else [limits(**by_weight)]
