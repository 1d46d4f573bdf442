"""Forests and boosting as estimators. After `fit`, `model_` is the functree model."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from joblib import effective_n_jobs
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_is_fitted

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.boosting import boost
from functree.algorithms.ensembles.forests import Forest, forest
from functree.algorithms.ensembles.losses import Loss
from functree.algorithms.ensembles.readings import OutOfBag
from functree.core.common import Array, parameters_of
from functree.core.errors import ArgumentError, check_choice, check_number
from functree.core.folds import holdout
from functree.core.sampling import balanced
from functree.core.view import View
from functree.parts.stop_rules.limits import min_rows
from functree.sklearn.base import Classifier, Estimator, Regressor, in_class_order
from functree.sklearn.estimators import WithTreeOptions
from functree.sklearn.names import features_of, loss_of, rows_of, seed_of
from functree.tree.learner import Learner
from functree.tree.nodes import Tree

_BOOST = parameters_of(boost)
_OUT_OF_BAG = {"oob_score_", "oob_prediction_", "oob_decision_function_"}


@dataclass(eq=False, repr=False, kw_only=True)
class _ForestEstimator(WithTreeOptions):
    n_estimators: int = 100
    max_features: float | str | None = 1 / 3
    share: float | None = None
    honest: bool = False
    draw_by_weight: bool | None = None
    oob_score: bool | Callable[[Any, Any], float] = False
    n_jobs: int | None = None

    def _learn(self, view: View) -> Forest:
        if not callable(self.oob_score):
            check_choice("oob_score, unless it is a function,", self.oob_score, [True, False])
        check_number("n_estimators", self.n_estimators, 1, whole=True)
        learner = self._learner_for(view)
        if self._balances_samples():
            if self.honest:
                raise ArgumentError(
                    "class_weight='balanced_subsample' would not reach the rows that fill the "
                    "leaves of an honest tree. Use class_weight='balanced'."
                )
            learner = partial(_on_balanced, learner)
        threads = effective_n_jobs(self.n_jobs)
        with ThreadPoolExecutor(threads) if threads > 1 else nullcontext() as executor:
            return forest(
                view,
                learner,
                size=self.n_estimators,
                features=features_of(self.max_features, view),
                share=self.share,
                honest=self.honest,
                draw_by_weight=self.draw_by_weight,
                seed=seed_of(self.random_state),
                executor=executor,
            )

    def _balances_samples(self) -> bool:
        class_weight = getattr(self, "class_weight", None)
        return isinstance(class_weight, str) and class_weight == "balanced_subsample"

    def _weighted(self, view: View) -> View:
        return view if self._balances_samples() else super()._weighted(view)

    def _after_fit(self, view: View, y: Array) -> None:
        super()._after_fit(view, y)
        for stale in vars(self).keys() & _OUT_OF_BAG:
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


def _on_balanced(learner: Learner, sample: View) -> Tree:
    return learner(balanced(sample))


def _by_row(answers: Array, view: View, rows: int) -> Array:
    """A view's answers in the places of its rows, with NaN for the table's other rows."""
    placed = np.full((rows, *answers.shape[1:]), np.nan)
    placed[view.rows] = answers
    return placed


@dataclass(eq=False, repr=False, kw_only=True)
class ForestClassifier(Classifier, _ForestEstimator):
    """`ft.forest` as a scikit-learn classifier. After `fit`, `model_` is the functree forest.

    - `n_estimators`: the number of trees.
    - `max_features`: how many features each node draws: a count, a share, "sqrt", "log2", or None
      for all.
    - `share`, `honest`, `compiled`: as in `forest`.
    - `class_weight`: "balanced", or a dict by class. It multiplies the rows' weights.
      "balanced_subsample" balances each tree's sample once it is drawn.
    - `draw_by_weight`: as in `forest`, which draws heavy rows more often by default.
    - `oob_score`: True sets `oob_score_` to the accuracy out of bag, and `oob_decision_function_`
      to the probabilities. A function `(y, predicted)` gives the score instead.
    - `random_state`, `n_jobs`: the seed, and the number of threads.
    - `learner`, `max_depth`, `min_split`, `min_leaf`, `min_gain`, `min_samples_split`,
      `min_samples_leaf`, `min_weight_fraction_leaf`, `impurity`, `criterion`, `monotone`,
      `interactions`, `pruner`, `alpha`, `nominal`, `ordinal`, `continuous`, `drop`, `extras`: as in
      `TreeClassifier`.

    >>> model = ForestClassifier(n_estimators=9).fit([[1], [2], [8], [9]], list("aabb"))
    >>> model.predict([[0], [10]]), len(model.model_.trees)
    (array(['a', 'b'], dtype='<U1'), 9)
    """

    max_features: float | str | None = "sqrt"


class ForestRegressor(Regressor, _ForestEstimator):
    """`ft.forest` as a scikit-learn regressor. After `fit`, `model_` is the functree forest.

    - `max_features`: as in `ForestClassifier`, but the default is a third.
    - `oob_score`: True sets `oob_score_` to R^2 out of bag, and `oob_prediction_` to the
      predictions. A function `(y, predicted)` gives the score instead.
    - `n_estimators`, `share`, `honest`, `draw_by_weight`, `random_state`, `n_jobs`, `compiled`: as
      in `ForestClassifier`.
    - `learner`, `max_depth`, `min_split`, `min_leaf`, `min_gain`, `min_samples_split`,
      `min_samples_leaf`, `min_weight_fraction_leaf`, `impurity`, `criterion`, `monotone`,
      `interactions`, `pruner`, `alpha`, `nominal`, `ordinal`, `continuous`, `drop`, `extras`: as in
      `TreeRegressor`.

    >>> ForestRegressor(n_estimators=2, share=1).fit([[1], [2]], [3, 5]).predict([[0]])
    array([3.])
    """


@dataclass(eq=False, repr=False, kw_only=True)
class _BoostingEstimator(Estimator):
    loss: Loss | str | None = None
    n_estimators: int = 100
    learning_rate: float = 0.1
    max_depth: int | Literal["auto"] | None = _BOOST["max_depth"].default
    max_leaf_nodes: int | None = None
    min_samples_leaf: float | None = None
    l2: float = 1
    min_hessian: float = 1
    max_bins: int | None = _BOOST["bins"].default
    max_features: float | str | None = None
    subsample: float = 1.0
    n_iter_no_change: int | None = None
    validation_fraction: float = 0.1
    random_state: Any = 0

    def _learn(self, view: View) -> Boosted:
        check_number("n_estimators", self.n_estimators, whole=True)
        check_number("learning_rate", self.learning_rate, above=True, below=True)
        check_number("subsample", self.subsample, 0, 1, above=True)
        seed = seed_of(self.random_state)
        options: dict[str, Any] = {}
        if rows := rows_of("min_samples_leaf", self.min_samples_leaf, view):
            # `min_leaf` counts weight, which is quicker, and the same if every row weighs 1.
            is_unweighted = (view.weights == 1).all()
            options = {"min_leaf": rows} if is_unweighted else {"stop": min_rows(leaf=rows)}
        if self.n_iter_no_change is not None:
            check_number("n_iter_no_change", self.n_iter_no_change, 1, whole=True)
            share = self.validation_fraction
            check_number("validation_fraction", share, 0, 1, above=True, below=True)
            view, held = holdout(view, share, seed=seed)
            options |= {"validation": held, "patience": self.n_iter_no_change}
        return boost(
            view,
            loss=loss_of(self.loss, view.schema.task),
            rounds=self.n_estimators,
            rate=self.learning_rate,
            max_depth=self.max_depth,
            max_leaves=self.max_leaf_nodes,
            l2=self.l2,
            min_hessian=self.min_hessian,
            bins=self.max_bins,
            features=features_of(self.max_features, view),
            share=self.subsample,
            monotone=self.monotone,
            interactions=self.interactions,
            seed=seed,
            **options,
        )

    @property
    def n_estimators_(self) -> int:
        """The number of rounds that the model has, which early stopping may have lowered."""
        check_is_fitted(self)
        return len(self.model_.trees)


@dataclass(eq=False, repr=False, kw_only=True)
class BoostingClassifier(Classifier, _BoostingEstimator):
    """`ft.boost` as a scikit-learn classifier. After `fit`, `model_` is the functree model.

    - `loss`: an `ft.ensemble.Loss`, or "log_loss", which is the default.
    - `n_estimators`: the number of rounds.
    - `learning_rate`: what each tree is multiplied by.
    - `subsample`: the share of the rows that each round draws.
    - `n_iter_no_change`, `validation_fraction`: hold out that share of the rows, stop once so many
      rounds have not lowered their loss, and keep the `n_estimators_` rounds up to the best.
    - `max_features`: how many features each node draws: a count, a share, "sqrt", "log2", or None
      for all.
    - `max_depth`, `max_leaf_nodes`: the size of a tree. The default depth is 3, or without limit if
      `max_leaf_nodes` is given.
    - `min_samples_leaf`: the fewest rows in a leaf, or if a float, their share of the table's.
    - `max_bins`: `bins` of `boost`. None tries every cut.
    - `l2`, `min_hessian`, `monotone`, `interactions`, `compiled`: as in `boost`.
    - `class_weight`: "balanced", or a dict by class. It multiplies the rows' weights.
    - `random_state`: the seed.
    - `nominal`, `ordinal`, `continuous`, `drop`, `extras`: the columns' roles, as in `dataset`.

    >>> model = BoostingClassifier(n_estimators=5, min_hessian=0)
    >>> model.fit([[1], [2]], [0, 1]).predict([[0], [3]])
    array([0, 1])
    """


class BoostingRegressor(Regressor, _BoostingEstimator):
    """`ft.boost` as a scikit-learn regressor. After `fit`, `model_` is the functree model.

    - `loss`: an `ft.ensemble.Loss`, or "squared_error", "absolute_error", "huber", "poisson" or
      "gamma".
    - `n_estimators`, `learning_rate`, `subsample`, `n_iter_no_change`, `validation_fraction`,
      `max_features`, `max_depth`, `max_leaf_nodes`, `min_samples_leaf`, `max_bins`, `l2`,
      `min_hessian`, `monotone`, `interactions`, `random_state`, `nominal`, `ordinal`, `continuous`,
      `drop`, `extras`, `compiled`: as in `BoostingClassifier`.

    >>> BoostingRegressor(n_estimators=1, learning_rate=1).fit([[1], [2]], [0, 8]).predict([[2]])
    array([6.])
    """
