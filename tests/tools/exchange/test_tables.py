"""A table that the source of a converted model would read otherwise is refused."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import functree as ft
from functree.exchange import from_model
from tests.tools.exchange.tables import assert_agrees

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

RNG = np.random.default_rng(0)
FIRST, SECOND = RNG.integers(0, 5, (2, 300))
Y = FIRST + 3.0 * (SECOND % 2)


def booster(library):
    if library == "xgboost":
        xgboost = pytest.importorskip("xgboost", "3.1")
        return xgboost.XGBRegressor(n_estimators=3, enable_categorical=True, n_jobs=1)
    options = {"n_estimators": 3, "min_data_per_group": 5, "n_jobs": 1, "verbose": -1}
    return pytest.importorskip("lightgbm").LGBMRegressor(**options)


def also_stored(model):
    return model, ft.loads(ft.dumps(model)), pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_an_array_is_refused_where_a_number_may_be_a_level_or_a_code(library):
    X = pd.DataFrame({"x": FIRST, "rating": pd.Categorical(SECOND + 1)})
    fitted = booster(library).fit(X, Y)
    for model in also_stored(from_model(fitted)):
        assert_agrees(model, fitted, X)
        for part in model, model.trees[0]:
            with pytest.raises(ft.DataError, match=r"'rating' has the levels 1, 2.*their codes"):
                ft.predict(part, X.to_numpy(float))
    from_zero = X.assign(rating=pd.Categorical(SECOND))
    fitted = booster(library).fit(from_zero, Y)
    assert_agrees(from_model(fitted), fitted, from_zero.to_numpy(float))


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_code_with_a_fraction_is_refused(library):
    X = np.column_stack([FIRST, SECOND]).astype(float)
    if library == "xgboost":
        fitted = booster(library).set_params(feature_types=["q", "c"]).fit(X, Y)
    else:
        fitted = booster(library).fit(X, Y, categorical_feature=[1])
    rows = np.array([[1, 2.5], [1, 2]])
    for model in also_stored(from_model(fitted)):
        assert_agrees(model, fitted, np.array([[1, 2], [1, 99], [1, np.nan]]))
        for table in rows, ft.dataset(rows, [0.0, 1.0]), [{0: 1, 1: 2.5}]:
            with pytest.raises(ft.DataError, match=r"whole numbers, but has 2\.5"):
                ft.predict(model, table)


@pytest.mark.parametrize(
    "source",
    [DecisionTreeRegressor(), RandomForestRegressor(2), HistGradientBoostingRegressor(max_iter=2)],
    ids=lambda source: type(source).__name__,
)
def test_columns_that_are_numbered_out_of_order(source):
    X = pd.DataFrame({1: FIRST, 0: SECOND})
    fitted = source.fit(X, Y)
    for model in also_stored(from_model(fitted)):
        assert_agrees(model, fitted, X.to_numpy())
        assert_agrees(model, fitted, X.set_axis([0, 1], axis=1))
        for table in X, ft.dataset(X, Y):
            with pytest.raises(ft.DataError, match=r"named 1, 0.*names=X\.columns"):
                ft.predict(model, table)
    assert_agrees(from_model(fitted, names=X.columns), fitted, X)


def test_lightgbms_ordered_category_beside_a_column_of_codes():
    def fitted_on(codes):
        X = pd.DataFrame({"floor": pd.Categorical(FIRST * 2 + 1, ordered=True), "code": codes})
        return booster("lightgbm").fit(X, Y, categorical_feature=["code"]), X

    # Such a model is saved just like one of numbers beside an unordered category, so only the
    # table that it is given can tell them apart.
    for fitted, X in map(fitted_on, [SECOND, SECOND % 3]):
        model = from_model(fitted)
        for table in X, ft.dataset(X, Y):
            with pytest.raises(ft.DataError, match=r"'floor' is a category.*ordered"):
                ft.predict(model, table)
        listed = X.assign(floor=X["floor"].tolist())
        one_row = {"floor": 3, "code": 1}
        for table in listed, listed.to_dict("list"), one_row, ft.dataset(listed, Y):
            with pytest.raises(ft.DataError, match=r"'code' is no category.*ordered"):
                ft.predict(model, table)
    ordinary = pd.DataFrame({"floor": FIRST, "code": pd.Categorical(SECOND * 2 + 1)})
    fitted = booster("lightgbm").fit(ordinary, Y)
    assert_agrees(from_model(fitted), fitted, ordinary)


def test_an_ordered_category_that_is_its_own_codes_agrees():
    X = pd.DataFrame({"floor": pd.Categorical(FIRST, ordered=True), "code": SECOND})
    fitted = booster("lightgbm").fit(X, Y, categorical_feature=["code"])
    assert_agrees(from_model(fitted), fitted, X[X["floor"] > 1])


def test_a_category_may_be_a_list_where_no_other_column_could_own_its_levels():
    X = pd.DataFrame({"x": FIRST + 0.5, "rating": pd.Categorical(SECOND * 2 + 1)})
    fitted = booster("lightgbm").fit(X, Y)
    assert ft.predict(from_model(fitted), X.to_dict("list")) == pytest.approx(fitted.predict(X))


def answers(*levels):
    return pd.DataFrame({"x": FIRST, "answer": pd.Categorical(np.take(levels, SECOND % 2))})


@pytest.mark.parametrize("library", ["lightgbm", "scikit-learn"])
@pytest.mark.parametrize("levels", [("No", " Yes"), ("NO", "Yes"), ("No ", "Yes"), ("No", "YES")])
def test_a_level_in_another_spelling_is_new_as_it_is_to_the_source(library, levels):
    source = (
        booster(library) if library == "lightgbm" else HistGradientBoostingRegressor(max_iter=3)
    )
    fitted = source.fit(answers("No", "Yes"), Y)
    X = answers(*levels)
    as_text = X.astype({"answer": object})
    for model in also_stored(from_model(fitted)):
        for table in X, as_text, ft.dataset(X, Y), ft.dataset(as_text, Y):
            assert ft.predict(model, table) == pytest.approx(fitted.predict(X))


def test_a_view_has_the_spaces_that_the_source_knows_unless_it_joined_two_spellings():
    X = answers("No", "Yes ").astype({"answer": object})
    fitted = HistGradientBoostingRegressor(max_iter=3, categorical_features=["answer"]).fit(X, Y)
    model = from_model(fitted)
    assert ft.predict(model, ft.dataset(X, Y)) == pytest.approx(fitted.predict(X))
    X.loc[0, "answer"] = "Yes"
    with pytest.raises(ft.DataError, match="'Yes', 'Yes ' for one level"):
        ft.predict(model, ft.dataset(X, Y))
