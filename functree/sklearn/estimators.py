"""Estimators that hand the work to a learner, and store its tree."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from functree.algorithms.classic import cart, limits
from functree.core.common import Name, parameters_of
from functree.core.errors import (
    ArgumentError,
    call,
    check_callable,
    check_number,
    part_name,
)
from functree.core.view import View
from functree.engine.switch import with_engine
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.impurity import Impurity
from functree.parts.pruners.complexity import cost_complexity
from functree.parts.pruners.replace import Pruner
from functree.parts.stop_rules.limits import min_rows
from functree.parts.stop_rules.rules import any_of
from functree.reading.dataset import Declared
from functree.sklearn.base import Classifier, Estimator, Regressor
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Tree, check_tree

_LIMITS = ("max_depth", "min_split", "min_leaf", "min_gain")
_ROW_LIMITS = ("min_samples_split", "min_samples_leaf")
_OPTIONS = (*_LIMITS, *_ROW_LIMITS, "impurity", "criterion")


class _TreeEstimator(Estimator):
    _kept_as = "tree_"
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
        min_samples_split: int | None = None,
        min_samples_leaf: int | None = None,
        compiled: bool | None = False,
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
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.compiled = compiled

    def _learn(self, view: View) -> Tree:
        return learner_of(self)(with_engine(view, self.compiled))


class TreeClassifier(Classifier, _TreeEstimator):
    """Any learner as a scikit-learn classifier. After `fit`, `tree_` is the functree tree.

    - `max_depth`, `min_split`, `min_leaf`, `min_gain`, `impurity`, `criterion`: those that are not
      None go to the learner. A limit that it does not take goes into its `stop`; failing that, the
      option is an error.
    - `min_samples_split`, `min_samples_leaf` count rows, not weight. They go into `stop`.
    - `compiled` turns the engine on, or if None, does so where numba is installed.
    - `pruner` is applied to the learner's tree, and then `cost_complexity(alpha)`.
    - `nominal`, `ordinal`, `drop`, `extras` go to `dataset`.

    >>> X = {"sky": ["sun", "rain", "sun", None], "wind": [3, 20, None, 25]}
    >>> model = TreeClassifier(max_depth=1).fit(X, ["go", "stay", "go", "stay"])
    >>> model.predict({"sky": ["rain"], "wind": [18]}), ft.depth(model.tree_)
    (array(['stay'], dtype='<U4'), 1)
    """


class TreeRegressor(Regressor, _TreeEstimator):
    """Any learner as a scikit-learn regressor, with the options of `TreeClassifier`.

    >>> TreeRegressor(min_leaf=2).fit([[1], [2], [3], [4]], [1, 2, 7, 8]).predict([[0], [9]])
    array([1.5, 7.5])
    """


def learner_of(estimator: Any) -> Learner:
    """An estimator's learner with its options, and then its pruners."""
    options = {name: value for name in _OPTIONS if (value := getattr(estimator, name)) is not None}
    if estimator.pruner is not None:
        check_callable("pruner", estimator.pruner)
    by_alpha = None if estimator.alpha is None else cost_complexity(estimator.alpha)
    pruners = [pruner for pruner in (estimator.pruner, by_alpha) if pruner is not None]
    return partial(_pruned, _with_options(estimator.learner, options), pruners)


def _pruned(learner: Learner, pruners: Sequence[Pruner], view: View) -> Tree:
    tree = learn(learner, view)
    for pruner in pruners:
        tree = call("pruner", pruner, tree)
        check_tree(tree, f"The result of the pruner {part_name(pruner)}")
    return tree


def _with_options(learner: Learner, options: dict[str, Any]) -> Learner:
    """Give a learner its options, or say which of them it cannot honour."""
    check_callable("learner", learner)
    if not options:
        return learner
    taken = parameters_of(learner)
    takes_all = any(each.kind is each.VAR_KEYWORD for each in taken.values())
    named = {*taken, *((*_LIMITS, "impurity", "criterion", "stop") if takes_all else ())}
    direct = {name: value for name, value in options.items() if name in named}
    others = {name: value for name, value in options.items() if name not in named}
    as_rules = _LIMITS + _ROW_LIMITS if "stop" in named else ()
    if refused := [name for name in others if name not in as_rules]:
        raise ArgumentError(
            f"The learner {part_name(learner)} cannot honour {' or '.join(refused)}: it has no "
            "such option. Leave that as None, or use a learner that has, such as ft.cart."
        )
    if others:
        rows = {name: others.pop(name) for name in _ROW_LIMITS if name in others}
        for name, count in rows.items():
            check_number(name, count, whole=True)
        counts = {name.removeprefix("min_samples_"): count for name, count in rows.items()}
        own = taken["stop"].default if "stop" in taken else None
        own = None if own is inspect.Parameter.empty else own
        direct["stop"] = any_of(own, limits(**others), min_rows(**counts) if counts else None)
    return partial(learner, **direct)
