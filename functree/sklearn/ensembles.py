"""Forests and boosting as estimators. After `fit`, `model_` is the functree model."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.metrics import accuracy_score, r2_score

from functree.algorithms.ensembles.boosting import Boosted, boost
from functree.algorithms.ensembles.forests import Forest, forest
from functree.algorithms.ensembles.losses import Loss
from functree.algorithms.ensembles.readings import OutOfBag
from functree.core.common import Array
from functree.core.errors import ArgumentError, check_choice
from functree.core.view import View
from functree.sklearn.base import Classifier, Estimator, Regressor, in_class_order
from functree.sklearn.estimators import WithTreeOptions
from functree.sklearn.names import UNSET, either, features_of, is_set, loss_of, seed_of


def _features(estimator: Any, default: float | None, view: View) -> Any:
    """None is the usual number under our name, but all of them under scikit-learn's."""
    given = either(estimator, "features", "max_features", default)
    return features_of(given, view) if is_set(estimator.max_features) else given


@dataclass(eq=False, repr=False, kw_only=True)
class _ForestEstimator(WithTreeOptions):
    size: int = 100
    n_estimators: int = UNSET
    features: float | None = None
    share: float | None = None
    honest: bool = False
    ties: str = "drawn"
    draw_by_weight: bool | None = None
    oob_score: bool | Callable[[Any, Any], float] = False
    n_jobs: int | None = None
    compiled: bool | None = None

    def _learn(self, view: View) -> Forest:
        if not callable(self.oob_score):
            check_choice("oob_score, unless it is a function,", self.oob_score, [True, False])
        threads = effective_n_jobs(self.n_jobs)
        with ThreadPoolExecutor(threads) if threads > 1 else nullcontext() as executor:
            return forest(
                view,
                self._learner_for(view),
                size=either(self, "size", "n_estimators", 100),
                features=_features(self, None, view),
                share=self.share,
                honest=self.honest,
                draw_by_weight=self._draws_by_weight(),
                seed=seed_of(self.random_state),
                executor=executor,
                compiled=self.compiled,
            )

    def _draws_by_weight(self) -> bool:
        """Class weights would otherwise hardly change a forest of full trees."""
        if self.draw_by_weight is not None:
            return self.draw_by_weight
        if getattr(self, "class_weight", None) is None or self.share == 1:  # Then nothing is drawn.
            return False
        if self.share is not None:
            raise ArgumentError(
                "class_weight turns on draw_by_weight, which cannot draw a share of the rows. "
                "Leave share as None, or pass draw_by_weight=False."
            )
        return True

    def _after_fit(self, view: View, y: Array) -> None:
        for stale in vars(self).keys() & {
            "oob_score_",
            "oob_prediction_",
            "oob_decision_function_",
        }:
            delattr(self, stale)
        if not self.oob_score:
            return
        model = OutOfBag.of(self._model, view)
        answered = view.filter(model.answered(view))
        predicted = model.predict(answered)
        if classes := list(view.schema.classes):
            predicted = predicted.astype(y.dtype)
            proportions = in_class_order(model.predict_proba(answered), model, classes)
            self.oob_decision_function_ = _by_row(proportions, answered, len(y))
        else:
            self.oob_prediction_ = _by_row(predicted, answered, len(y))
        usual = accuracy_score if classes else r2_score
        score = self.oob_score if callable(self.oob_score) else usual
        self.oob_score_ = score(y[answered.rows], predicted)


def _by_row(answers: Array, view: View, rows: int) -> Array:
    """A view's answers in the places of its rows, with NaN for the table's other rows."""
    placed = np.full((rows, *answers.shape[1:]), np.nan)
    placed[view.rows] = answers
    return placed


@dataclass(eq=False, repr=False, kw_only=True)
class ForestClassifier(Classifier, _ForestEstimator):
    """`ft.forest` as a scikit-learn classifier. After `fit`, `model_` is the functree forest.

    - `size` or `n_estimators`: the number of trees.
    - `features` or `max_features`: how many features each node draws, as a count or a share. The
      default is the square root. `max_features` may also be "sqrt", "log2", or None for all.
    - `share`, `honest`, `ties`, `compiled`: as in `forest`.
    - `class_weight`: "balanced", or a dict by class. It multiplies the rows' weights.
    - `draw_by_weight`: as in `forest`. By default it is on if there is a `class_weight`.
    - `oob_score`: True sets `oob_score_` to the accuracy out of bag, and `oob_decision_function_`
      to the probabilities. A function `(y, predicted)` gives the score instead.
    - `random_state`, `n_jobs`: the seed, and the number of threads.
    - `learner`, `max_depth`, `min_split`, `min_leaf`, `min_gain`, `min_samples_split`,
      `min_samples_leaf`, `min_weight_fraction_leaf`, `impurity`, `criterion`, `monotone`,
      `interactions`, `pruner`, `alpha`, `nominal`, `ordinal`, `drop`, `extras`: as in
      `TreeClassifier`.

    >>> model = ForestClassifier(size=9, compiled=False).fit([[1], [2], [8], [9]], list("aabb"))
    >>> model.predict([[0], [10]]), len(model.model_.trees)
    (array(['a', 'b'], dtype='<U1'), 9)
    """


class ForestRegressor(Regressor, _ForestEstimator):
    """`ft.forest` as a scikit-learn regressor. After `fit`, `model_` is the functree forest.

    - `features` or `max_features`: as in `ForestClassifier`, but the default is a third.
    - `oob_score`: True sets `oob_score_` to R^2 out of bag, and `oob_prediction_` to the
      predictions. A function `(y, predicted)` gives the score instead.
    - `size`, `n_estimators`, `share`, `honest`, `ties`, `draw_by_weight`, `random_state`,
      `n_jobs`, `compiled`: as in `ForestClassifier`.
    - `learner`, `max_depth`, `min_split`, `min_leaf`, `min_gain`, `min_samples_split`,
      `min_samples_leaf`, `min_weight_fraction_leaf`, `impurity`, `criterion`, `monotone`,
      `interactions`, `pruner`, `alpha`, `nominal`, `ordinal`, `drop`, `extras`: as in
      `TreeRegressor`.

    >>> ForestRegressor(size=2, share=1, compiled=False).fit([[1], [2]], [3, 5]).predict([[0]])
    array([3.])
    """


@dataclass(eq=False, repr=False, kw_only=True)
class _BoostingEstimator(Estimator):
    loss: Loss | str | None = None
    rounds: int = 100
    n_estimators: int = UNSET
    rate: float = 0.1
    learning_rate: float = UNSET
    max_depth: int | None = 3
    max_leaves: int | None = None
    l2: float = 1
    min_hessian: float = 1
    bins: int | None = None
    features: float = 1.0
    max_features: float | str | None = UNSET
    share: float = 1.0
    subsample: float = UNSET
    random_state: Any = 0
    compiled: bool | None = None

    def _learn(self, view: View) -> Boosted:
        return boost(
            view,
            loss=loss_of(self.loss, view.schema.task),
            rounds=either(self, "rounds", "n_estimators", 100),
            rate=either(self, "rate", "learning_rate", 0.1),
            max_depth=self.max_depth,
            max_leaves=self.max_leaves,
            l2=self.l2,
            min_hessian=self.min_hessian,
            bins=self.bins,
            features=_features(self, 1.0, view),
            share=either(self, "share", "subsample", 1.0),
            monotone=self.monotone,
            interactions=self.interactions,
            seed=seed_of(self.random_state),
            compiled=self.compiled,
        )


@dataclass(eq=False, repr=False, kw_only=True)
class BoostingClassifier(Classifier, _BoostingEstimator):
    """`ft.boost` as a scikit-learn classifier. After `fit`, `model_` is the functree model.

    - `loss`: an `ft.ensemble.Loss`, or "log_loss", which is the default.
    - `rounds` or `n_estimators`: the number of trees.
    - `rate` or `learning_rate`: what each tree is multiplied by.
    - `share` or `subsample`: the share of the rows that each round draws.
    - `features` or `max_features`: how many features each node draws, as a count or a share.
      `max_features` may also be "sqrt", "log2", or None for all.
    - `max_depth`, `max_leaves`, `l2`, `min_hessian`, `bins`, `monotone`, `interactions`,
      `compiled`: as in `boost`.
    - `class_weight`: "balanced", or a dict by class. It multiplies the rows' weights.
    - `random_state`: the seed.
    - `nominal`, `ordinal`, `drop`, `extras`: the columns' roles, as in `dataset`.

    >>> model = BoostingClassifier(rounds=5, min_hessian=0, compiled=False)
    >>> model.fit([[1], [2]], [0, 1]).predict([[0], [3]])
    array([0, 1])
    """


class BoostingRegressor(Regressor, _BoostingEstimator):
    """`ft.boost` as a scikit-learn regressor. After `fit`, `model_` is the functree model.

    - `loss`: an `ft.ensemble.Loss`, or "squared_error", "absolute_error", "huber" or "poisson".
    - `rounds`, `n_estimators`, `rate`, `learning_rate`, `share`, `subsample`, `features`,
      `max_features`, `max_depth`, `max_leaves`, `l2`, `min_hessian`, `bins`, `monotone`,
      `interactions`, `random_state`, `nominal`, `ordinal`, `drop`, `extras`, `compiled`: as in
      `BoostingClassifier`.

    >>> BoostingRegressor(rounds=1, rate=1, compiled=False).fit([[1], [2]], [0, 8]).predict([[2]])
    array([6.])
    """
