"""scikit-learn's estimators as learners."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from functree.sklearn import TreeRegressor
from tests.helpers import noisy
from tests.tools.exchange.tables import towns

validate = partial(ft.cross_validate, folds=3)


def matrix(view):
    return np.column_stack([view[name] for name in view.schema.names])


def test_an_estimator_is_fitted_and_measured_with_weights_on_our_folds():
    data = noisy(classes=3, weighted=True)
    data = ft.dataset(
        matrix(data), np.array([*"cab"])[data.y], weights=data.weights, classes=[*"cab"]
    )
    model = LogisticRegression(class_weight={"a": 3, "b": 1, "c": 1})
    found = validate(model, data, metric=ft.log_loss)
    assert not hasattr(model, "classes_")
    expected = []
    for train, held in ft.folds(data, 3):
        probabilities = model.fit(matrix(train), train.y, train.weights).predict_proba(matrix(held))
        expected.append(log_loss(held.y, probabilities, sample_weight=held.weights))
    assert found.errors == pytest.approx(expected)


def test_weights_reach_the_last_step_of_a_pipeline_within_a_search():
    data = noisy(classes=0, weighted=True)
    pipeline = make_pipeline(SimpleImputer(), LinearRegression())
    search = GridSearchCV(pipeline, {"linearregression__positive": [False]}, cv=2)
    plain = validate(LinearRegression(), data).errors
    assert validate(pipeline, data).errors == pytest.approx(plain)
    assert validate(search, data).errors == pytest.approx(plain)


def test_levels_are_one_hot_and_ranks_are_numbers():
    table = {"colour": [1, 2, 3] * 12, "size": [*"SSSMMMLLL"] * 4}
    y = [{1: 0.0, 2: 9, 3: 1}[c] + "SML".index(s) for c, s in zip(*table.values(), strict=True)]
    data = ft.dataset(table, y, nominal=["colour"], ordinal={"size": [*"SML"]})
    assert validate(LinearRegression(), data).error == pytest.approx(0, abs=1e-12)


def outside(name):
    if name == "xgboost":
        return pytest.importorskip(name).XGBRegressor(
            n_estimators=3, enable_categorical=True, n_jobs=1
        )
    if name == "lightgbm":
        return pytest.importorskip(name).LGBMRegressor(n_estimators=3, n_jobs=1, verbose=-1)
    if name == "columns":
        columns = make_column_transformer((OneHotEncoder(sparse_output=False), ["town"]))
        return make_pipeline(columns, LinearRegression())
    return (
        HistGradientBoostingRegressor(max_iter=3) if name == "hist" else TreeRegressor(max_depth=3)
    )


@pytest.mark.parametrize("name", ["xgboost", "lightgbm", "columns", "hist", "ours"])
def test_an_estimator_that_reads_categories_gets_them_with_their_gaps(name):
    X, y = towns()
    data = ft.dataset(X, y)
    train, held = ft.holdout(data)
    fitted = outside(name).fit(X.iloc[train.rows], train.y)
    expected = mean_squared_error(held.y, fitted.predict(X.iloc[held.rows]))
    found = ft.cross_validate(outside(name), data, folds=[(train, held)])
    assert found.error == pytest.approx(expected, rel=1e-5)
    assert (found.leaves > 0) == (name != "columns")


def test_a_fold_may_lack_a_class_and_labels_may_be_anything():
    xgboost = pytest.importorskip("xgboost")
    data = ft.dataset({"x": range(21)}, [0.5] + [1.5] * 10 + [2.5] * 10, task="classification")
    learners = {
        "xgboost": xgboost.XGBClassifier(n_estimators=3, min_child_weight=0, n_jobs=1),
        "tree": DecisionTreeClassifier(),
    }
    folds = [(np.arange(1, 21, 2), np.array([0, 4, 16, 18]))]
    metric = {"error": ft.error, "auc": ft.auc}
    report = ft.compare(learners, {"a": data}, folds=folds, metric=metric)
    assert report["error"] == (0.25, 0.25)
    assert report["auc"] == pytest.approx([(0.5 + 5 / 6 + 1) / 3] * 2)


def test_leaves_are_counted_in_trees_and_ensembles():
    learners = {
        "tree": DecisionTreeRegressor(max_depth=2),
        "boosted": make_pipeline(GradientBoostingRegressor(n_estimators=3, max_depth=1)),
        "line": LinearRegression(),
    }
    assert ft.compare(learners, {"a": noisy(classes=0)}, folds=2)["leaves"] == (4, 6, 0)


def test_an_unseeded_estimator_gives_one_result_on_any_executor():
    run = partial(validate, make_pipeline(RandomForestClassifier(3)), noisy(), metric=ft.log_loss)
    with ThreadPoolExecutor(2) as pool:
        assert run(executor=pool) == run()


@pytest.mark.parametrize(
    ("estimator", "data", "metric", "message"),
    [
        (
            LogisticRegression(),
            noisy(gaps=0.1),
            None,
            "gaps, and there are some in 0, 1, 2.*Imputer",
        ),
        (KNeighborsClassifier(), noisy(weighted=True), None, "takes no sample_weight"),
        (LinearRegression(), noisy(), None, "view is for classification"),
        (SimpleImputer(), noisy(classes=0), None, "SimpleImputer does not suit"),
        (SVC(), noisy(), ft.auc, "needs probabilities"),
        (SVC, noisy(), None, "is the class SVC; call it"),
    ],
)
def test_what_an_estimator_cannot_take_is_explained(estimator, data, metric, message):
    with pytest.raises(ft.FunctreeError, match=message):
        validate(estimator, data, metric=metric)
