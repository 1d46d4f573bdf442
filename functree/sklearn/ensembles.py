"""Forests and boosting as estimators. After `fit`, `model_` is the functree model."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from numbers import Integral
from typing import Any

from joblib import effective_n_jobs
from sklearn.utils import check_random_state

from functree.algorithms.classic import cart
from functree.algorithms.ensembles.boosting import Boosted, boost
from functree.algorithms.ensembles.forests import Forest, forest
from functree.algorithms.ensembles.losses import Loss
from functree.core.common import Name
from functree.core.view import View
from functree.parts.criteria.base import Criterion
from functree.parts.criteria.impurity import Impurity
from functree.parts.pruners.replace import Pruner
from functree.reading.dataset import Declared
from functree.sklearn.base import Classifier, Estimator, Regressor
from functree.sklearn.estimators import learner_of
from functree.tree.learner import Learner


def _options(estimator: Any, *names: str) -> dict[str, Any]:
    """These options, those that both kinds of ensemble have, and the seed."""
    state = estimator.random_state
    seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
    shared = ("features", "share", "compiled")
    return {"seed": seed, **{name: getattr(estimator, name) for name in names + shared}}


class _ForestEstimator(Estimator):
    model_: Forest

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
        size: int = 100,
        features: float | None = None,
        share: float | None = None,
        honest: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
        compiled: bool | None = None,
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
        self.size = size
        self.features = features
        self.share = share
        self.honest = honest
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.compiled = compiled

    def _learn(self, view: View) -> Forest:
        threads, options = effective_n_jobs(self.n_jobs), _options(self, "size", "honest")
        with ThreadPoolExecutor(threads) if threads > 1 else nullcontext() as executor:
            return forest(view, learner_of(self), executor=executor, **options)


class ForestClassifier(Classifier, _ForestEstimator):
    """`ft.forest` as a scikit-learn classifier. Each tree takes the options of `TreeClassifier`.

    `random_state` is the seed, and `n_jobs` the number of threads.

    >>> model = ForestClassifier(size=9, compiled=False).fit([[1], [2], [8], [9]], list("aabb"))
    >>> model.predict([[0], [10]]), len(model.model_.trees)
    (array(['a', 'b'], dtype='<U1'), 9)
    """


class ForestRegressor(Regressor, _ForestEstimator):
    """`ft.forest` as a scikit-learn regressor, with the options of `ForestClassifier`.

    >>> ForestRegressor(size=2, share=1, compiled=False).fit([[1], [2]], [3, 5]).predict([[0]])
    array([3.])
    """


class _BoostingEstimator(Estimator):
    model_: Boosted

    def __init__(
        self,
        *,
        nominal: Declared = (),
        ordinal: Declared = (),
        drop: Iterable[Name] = (),
        extras: Iterable[Name] = (),
        loss: Loss | None = None,
        rounds: int = 100,
        rate: float = 0.1,
        max_depth: int | None = 3,
        max_leaves: int | None = None,
        l2: float = 1,
        min_hessian: float = 1,
        features: float = 1.0,
        share: float = 1.0,
        random_state: Any = 0,
        compiled: bool | None = None,
    ) -> None:
        self.nominal = nominal
        self.ordinal = ordinal
        self.drop = drop
        self.extras = extras
        self.loss = loss
        self.rounds = rounds
        self.rate = rate
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.l2 = l2
        self.min_hessian = min_hessian
        self.features = features
        self.share = share
        self.random_state = random_state
        self.compiled = compiled

    def _learn(self, view: View) -> Boosted:
        names = ("loss", "rounds", "rate", "max_depth", "max_leaves", "l2", "min_hessian")
        return boost(view, **_options(self, *names))


class BoostingClassifier(Classifier, _BoostingEstimator):
    """`ft.boost` as a scikit-learn classifier. `random_state` is the seed.

    >>> model = BoostingClassifier(rounds=5, min_hessian=0, compiled=False)
    >>> model.fit([[1], [2]], [0, 1]).predict([[0], [3]])
    array([0, 1])
    """


class BoostingRegressor(Regressor, _BoostingEstimator):
    """`ft.boost` as a scikit-learn regressor, with the options of `BoostingClassifier`.

    >>> BoostingRegressor(rounds=1, rate=1, compiled=False).fit([[1], [2]], [0, 8]).predict([[2]])
    array([6.])
    """
