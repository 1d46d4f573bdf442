"""scikit-learn's estimators as learners."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.feature_selection import RFECV
from sklearn.impute import SimpleImputer
from sklearn.linear_model import BayesianRidge, LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV, GroupKFold, TunedThresholdClassifierCV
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


# Labels and names


@pytest.mark.parametrize("labels", [(1.0, 2.0), (1, 2), (True, False), ("a", "b")])
def test_labels_keep_their_values_for_class_weight(labels):
    rare, common = labels
    data = ft.dataset({"x": [0] * 30}, [rare] * 6 + [common] * 24, task="classification")
    assert validate(DecisionTreeClassifier(class_weight={rare: 100}), data).error == 0.8


def test_a_label_that_must_be_recoded_takes_no_other_labels_weight():
    data = ft.dataset({"x": [0] * 30}, [1.0] * 6 + [1.5] * 24, task="classification")
    with pytest.raises(ValueError, match="class_weight"):
        validate(DecisionTreeClassifier(class_weight={1: 100}), data)


def test_xgboosts_positive_class_is_1_in_whatever_order_the_classes_are():
    xgboost = pytest.importorskip("xgboost")
    data = ft.dataset({"x": [0] * 30}, [1] * 6 + [0] * 24, classes=[1, 0])
    model = xgboost.XGBClassifier(n_estimators=20, scale_pos_weight=100, n_jobs=1)
    assert validate(model, data).error == pytest.approx(0.8)


@pytest.mark.parametrize("name", ["xgboost", "lightgbm"])
def test_a_column_may_have_any_name(name):
    data = noisy(classes=0, columns=6)
    names = ["a [mm]", "a _mm_", 'b: {"c", d} < 1', "e f", "e_f", "größe"]
    odd = ft.dataset(dict(zip(names, matrix(data).T, strict=True)), data.y)
    assert validate(outside(name), odd) == validate(outside(name), data)


# Estimators that hold estimators

TREE = DecisionTreeClassifier(max_depth=1, random_state=0)


@pytest.mark.parametrize(
    ("estimator", "leaves"),
    [
        (CalibratedClassifierCV(TREE, cv=2), 4),
        (CalibratedClassifierCV(cv=2), 0),
        (RFECV(TREE, cv=2), 2),
        (TunedThresholdClassifierCV(TREE, cv=2, thresholds=3), 2),
        (GridSearchCV(make_pipeline(CalibratedClassifierCV(TREE, cv=2)), {}, cv=2), 4),
        (BaggingClassifier(TREE, 3, random_state=0), 6),
    ],
)
def test_a_wrapper_is_fitted_as_it_is_and_its_leaves_are_counted(estimator, leaves):
    data = noisy()
    train, held = ft.holdout(data)
    found = ft.cross_validate(estimator, data, folds=[(train, held)])
    fitted = clone(estimator).fit(matrix(train), train.y)
    assert found.error == pytest.approx(1 - fitted.score(matrix(held), held.y))
    assert found.leaves == leaves


def test_a_wrapper_gets_categories_only_if_it_passes_them_on():
    X, y = towns()
    data = ft.dataset(X, y)
    ours = TreeRegressor(max_depth=2)
    passed_on = validate(TransformedTargetRegressor(ours), data)
    assert passed_on.errors == pytest.approx(validate(ours, data).errors)
    assert validate(RFECV(ours, cv=2, step=0.5), data.select(["town"])).error < y.var()


@pytest.mark.parametrize("inner", [None, make_pipeline(SimpleImputer(), LinearRegression())])
def test_weights_reach_the_regressor_of_a_transformed_target(inner):
    data = noisy(classes=0, weighted=True)
    found = validate(TransformedTargetRegressor(inner), data)
    assert found.errors == pytest.approx(validate(LinearRegression(), data).errors)


def test_weights_are_routed_as_metadata():
    data = noisy(classes=0, weighted=True)
    plain = validate(LinearRegression(), data).errors
    with config_context(enable_metadata_routing=True):
        asking = LinearRegression().set_fit_request(sample_weight=True)
        assert validate(make_pipeline(SimpleImputer(), asking), data).errors == pytest.approx(plain)
        assert validate(LinearRegression(), data).errors == plain
        with pytest.raises(ValueError, match="set_fit_request"):
            validate(make_pipeline(SimpleImputer(), LinearRegression()), data)


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_a_search_gets_the_groups_of_the_outer_folds(in_pipeline):
    seen = []

    class Watched(GroupKFold):
        def split(self, X, y, groups):
            seen.append(np.bincount(groups).tolist())
            return super().split(X, y, groups)

    data = noisy().assign(extras={"site": np.arange(60) % 6})
    search = GridSearchCV(TREE, {"max_depth": [1, 2]}, cv=Watched(2))
    search = make_pipeline(SimpleImputer(), search) if in_pipeline else search
    ft.cross_validate(search, data, folds=partial(ft.folds, k=3, groups="site"))
    assert seen == [[10] * 4] * 3
    with pytest.raises(ft.ArgumentError, match=r"needs groups.*partial\(ft.folds, groups="):
        validate(search, data)


# Many levels


def many_levels(levels):
    codes = np.tile(np.arange(levels), 2)
    table = {"code": codes, "x": codes % 2}
    return ft.dataset(table, codes % 2 + 0.5, nominal=["code"]), [
        np.split(np.arange(2 * levels), 2)
    ]


def test_many_levels_are_given_as_a_sparse_table():
    data, folds = many_levels(14_000)
    tracemalloc.start()
    found = ft.cross_validate(DecisionTreeRegressor(), data, folds=folds)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (found.error, found.leaves) == (0, 2)
    assert peak < 50e6


def test_many_levels_are_refused_where_a_sparse_table_will_not_do():
    data, folds = many_levels(14_000)
    with pytest.raises(ft.LimitError, match="'code' has 14,000 levels, and BayesianRidge"):
        ft.cross_validate(BayesianRidge(), data, folds=folds)
