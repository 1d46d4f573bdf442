import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

import functree as ft
from functree.sklearn import (
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
)

COPIES = "check_sample_weight_equivalence_on_dense_data"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "failures"),
    [
        # As in scikit-learn's own forests, a bootstrap tells k copies from weight k.
        (ForestClassifier(n_estimators=2, max_depth=3, compiled=False), {COPIES}),
        (
            ForestRegressor(
                n_estimators=1, max_depth=3, share=1, max_features=None, compiled=False
            ),
            set(),
        ),
        (BoostingClassifier(n_estimators=2, learning_rate=1, max_depth=2, compiled=False), set()),
        (BoostingRegressor(n_estimators=2, learning_rate=1, max_depth=2, compiled=False), set()),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_checks_of_scikit_learn_pass(model, failures):
    results = check_estimator(model, on_skip=None, on_fail=None)
    assert len(results) > 50
    assert {each["check_name"] for each in results if each["status"] == "failed"} == failures


def test_the_options_reach_the_model():
    X = np.random.default_rng(0).random((30, 4))
    y = X.sum(axis=1)
    options = {"features": 2, "share": 0.8, "seed": 4, "compiled": False}
    named = {"n_estimators": 3, "max_features": 2, "random_state": 4, "compiled": False}
    data = ft.dataset(X, y)
    forest = ForestRegressor(max_depth=2, share=0.8, n_jobs=2, **named).fit(X, y)
    assert forest.model_ == ft.forest(
        data, lambda view: ft.cart(view, max_depth=2), size=3, **options
    )
    boosted = BoostingRegressor(l2=4, subsample=0.8, learning_rate=0.3, **named).fit(X, y)
    assert boosted.model_ == ft.boost(data, rounds=3, l2=4, rate=0.3, **options)
    assert boosted.feature_importances_.tolist() == [*ft.importances(boosted.model_).values()]
