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
        (ForestClassifier(size=2, max_depth=3, compiled=False), {COPIES}),
        (ForestRegressor(size=1, max_depth=3, share=1, features=1.0, compiled=False), set()),
        (BoostingClassifier(rounds=2, rate=1, max_depth=2, compiled=False), set()),
        (BoostingRegressor(rounds=2, rate=1, max_depth=2, compiled=False), set()),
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
    options = {"features": 2, "share": 0.8, "compiled": False}
    data = ft.dataset(X, y)
    forest = ForestRegressor(size=3, max_depth=2, random_state=4, n_jobs=2, **options).fit(X, y)
    assert forest.model_ == ft.forest(
        data, lambda view: ft.cart(view, max_depth=2), size=3, seed=4, **options
    )
    boosted = BoostingRegressor(rounds=3, l2=4, random_state=4, **options).fit(X, y)
    assert boosted.model_ == ft.boost(data, rounds=3, l2=4, seed=4, **options)
    assert boosted.feature_importances_.tolist() == [*ft.importances(boosted.model_).values()]
