from functools import partial

import numpy as np
import pandas as pd
import pytest

import functree as ft
from functree.exchange import from_model
from tests.tools.exchange.tables import assert_agrees, numbers, on_the_edges, towns, with_new_town

lightgbm = pytest.importorskip("lightgbm")
SMALL = {"n_estimators": 4, "num_leaves": 7, "min_child_samples": 5, "n_jobs": 1, "verbose": -1}
Regressor = partial(lightgbm.LGBMRegressor, min_data_per_group=5, **SMALL)
Classifier = partial(lightgbm.LGBMClassifier, min_data_per_group=5, **SMALL)

# LightGBM makes up names for an array's columns, and scikit-learn then misses them.
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {}),
        (0, {"use_missing": False}),
        (0, {"boosting_type": "dart", "drop_rate": 0.5, "skip_drop": 0}),
        (0, {"objective": lambda y, raw: (raw - y, np.ones(len(y)))}),
        *((0, {"objective": name}) for name in ("l1", "huber", "fair", "quantile", "mape")),
        *((0, {"objective": name}) for name in ("poisson", "gamma", "tweedie")),
        (0, {"min_child_samples": 999}),
        (2, {"sigmoid": 2 / 3}),
        (3, {}),
        (3, {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_predictions_agree_on_new_rows_and_at_every_edge(classes, options):
    fitted = (Classifier if classes else Regressor)(**options).fit(*numbers(0, classes))
    model = from_model(fitted)
    assert_agrees(model, fitted, on_the_edges(model, numbers(1)[0]))


def test_the_values_that_lightgbm_takes_for_zero_or_infinity():
    X = np.array([-1, 0, 1, np.nan] * 20)[:, None]
    fitted = Regressor().fit(X, [0, 3, 1, 9] * 20)
    tiny = float(np.float32(1e-35))
    cells = [tiny, np.nextafter(tiny, 1), 1e-40, 1e305, np.inf]
    rows = np.array([*cells, *np.negative(cells), 0, np.nan])[:, None]
    assert ft.predict(from_model(fitted), rows) == pytest.approx(fitted.booster_.predict(rows))


@pytest.mark.parametrize("classes", [0, 3])
def test_levels_keep_their_names_and_new_ones_go_right(classes):
    X, y = towns(0, classes)
    X.insert(0, "land", pd.Categorical(["ours"] * len(X)))
    y = np.array(["low", "mid", "high"])[y] if classes else y
    fitted = (Classifier if classes else Regressor)().fit(X, y)
    model = from_model(fitted)
    assert_agrees(model, fitted, with_new_town(X))
    assert ft.loads(ft.dumps(model)) == model
    again = from_model(lightgbm.Booster(model_str=fitted.booster_.model_to_string()))
    assert again.schema.features == model.schema.features


def test_categorical_codes_in_an_array():
    frame, y = towns()
    X = np.column_stack([frame["x"], frame["town"].cat.codes.replace(-1, np.nan) * 1000.0])
    fitted = Regressor().fit(X, y, categorical_feature=[1])
    assert_agrees(from_model(fitted), fitted, np.vstack([X, [[0.5, 7], [0.5, -2]]]))


def test_a_booster_is_read_by_its_objective_and_ends_at_its_best_round():
    for classes in 0, 2, 3:
        fitted = (Classifier if classes else Regressor)().fit(*numbers(0, classes))
        assert from_model(fitted.booster_) == from_model(fitted)
    train = lightgbm.Dataset(*numbers())
    booster = lightgbm.train(
        {"learning_rate": 1, "verbose": -1, "num_threads": 1, "early_stopping_round": 3},
        train,
        valid_sets=[train.create_valid(*numbers(1))],
        keep_training_booster=True,
    )
    assert len(from_model(booster).trees) == booster.best_iteration < booster.num_trees()
    assert_agrees(from_model(booster), booster, numbers(2)[0])


def test_shap_values_and_importances_are_lightgbms():
    X, y = towns()
    fitted = Regressor(importance_type="gain").fit(X, y)
    model = from_model(fitted)
    theirs = fitted.predict(X, pred_contrib=True)
    np.testing.assert_allclose(ft.shap_values(model, X), theirs[:, :-1], atol=1e-9)
    gains = fitted.feature_importances_
    assert [*ft.importances(model).values()] == pytest.approx(gains / gains.sum(), abs=1e-5)


def test_what_cannot_be_converted_is_refused():
    X, y = numbers()
    frame, outcome = towns()
    ordered = frame.assign(floor=frame["floor"].cat.as_ordered())
    for fitted, message in [
        (Regressor(), "not fitted"),
        (lightgbm.Dataset(X), "not LightGBM's Dataset"),
        (Regressor(linear_tree=True).fit(X, y), "linear_tree"),
        (Regressor(reg_sqrt=True).fit(X, y), "reg_sqrt"),
        (Regressor(zero_as_missing=True).fit(X, X[:, 1] % 2 == 0), "zero_as_missing"),
        (Classifier(objective="multiclassova").fit(*numbers(0, 3)), "'multiclassova' cannot be"),
        (Classifier(pred_early_stop=True).fit(*numbers(0, 2)), "pred_early_stop"),
        (Regressor().fit(ordered, outcome), "ordered category"),
    ]:
        with pytest.raises(ft.FunctreeError, match=message):
            from_model(fitted)
