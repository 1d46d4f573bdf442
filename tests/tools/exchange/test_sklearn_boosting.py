from functools import partial

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.linear_model import LinearRegression

import functree as ft
from functree.exchange import from_model
from tests.tools.exchange.tables import assert_agrees, numbers, on_the_edges, towns, with_new_town

Regressor = partial(ensemble.GradientBoostingRegressor, n_estimators=4, random_state=0)
Classifier = partial(ensemble.GradientBoostingClassifier, n_estimators=4, random_state=0)
HistRegressor = partial(ensemble.HistGradientBoostingRegressor, max_iter=4, max_leaf_nodes=7)
HistClassifier = partial(ensemble.HistGradientBoostingClassifier, max_iter=4, max_leaf_nodes=7)


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        *((0, {"loss": name}) for name in ("squared_error", "absolute_error", "huber", "quantile")),
        (0, {"init": "zero", "subsample": 0.5}),
        (2, {}),
        (2, {"loss": "exponential"}),
        (3, {}),
    ],
    ids=str,
)
def test_exact_boosting_agrees_at_every_edge(classes, options):
    X, y = numbers(0, classes, gaps=False)
    fitted = (Classifier if classes else Regressor)(**options).fit(X, y, np.arange(300) % 4 + y)
    model = from_model(fitted)
    rows = on_the_edges(model, numbers(1, gaps=False)[0])
    assert_agrees(model, fitted, rows[~np.isnan(rows).any(axis=1)])
    assert [*ft.importances(model).values()] == pytest.approx(fitted.feature_importances_, abs=0.02)


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        *((0, {"loss": name}) for name in ("squared_error", "absolute_error", "poisson", "gamma")),
        (0, {"loss": "quantile", "quantile": 0.8}),
        (0, {"early_stopping": True, "random_state": 0, "monotonic_cst": [1, 0, 0, 0]}),
        (2, {"class_weight": {0: 1, 1: 3}}),
        (3, {}),
    ],
    ids=str,
)
def test_histogram_boosting_agrees_at_every_edge(classes, options):
    fitted = (HistClassifier if classes else HistRegressor)(**options).fit(*numbers(0, classes))
    model = from_model(fitted)
    assert_agrees(model, fitted, on_the_edges(model, numbers(1)[0]))


@pytest.mark.parametrize("classes", [0, 3])
def test_levels_keep_their_names_and_new_ones_go_as_gaps_do(classes):
    X, y = towns(0, classes)
    y = np.array(["low", "mid", "high"])[y] if classes else y
    fitted = (HistClassifier if classes else HistRegressor)().fit(X, y)
    model = from_model(fitted)
    assert_agrees(model, fitted, with_new_town(towns(1)[0]))
    assert ft.loads(ft.dumps(model)) == model


def test_categorical_codes_in_an_array():
    frame, y = towns()
    X = np.column_stack([frame["x"], frame["town"].cat.codes * 3.0])
    fitted = HistRegressor(categorical_features=[1]).fit(X, y)
    assert_agrees(from_model(fitted), fitted, np.vstack([X, [[0.5, 7], [0.5, np.nan]]]))


def test_what_cannot_be_converted_is_refused():
    for fitted, message in [
        (Regressor(), "not fitted"),
        (HistRegressor(), "not fitted"),
        (Regressor(init=LinearRegression()).fit([[1], [2]], [1, 2]), "from a LinearRegression"),
    ]:
        with pytest.raises(ft.FunctreeError, match=message):
            from_model(fitted)
