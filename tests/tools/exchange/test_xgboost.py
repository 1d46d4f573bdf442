from functools import partial

import numpy as np
import pandas as pd
import pytest
from packaging.version import Version

import functree as ft
from functree.exchange import from_model
from tests.tools.exchange.tables import assert_agrees, numbers, on_the_edges, towns

xgboost = pytest.importorskip("xgboost")
SMALL = {"n_estimators": 4, "max_depth": 3, "n_jobs": 1}
Regressor = partial(xgboost.XGBRegressor, **SMALL)
Classifier = partial(xgboost.XGBClassifier, **SMALL)

# XGBoost 3.4 deprecates the boosters dart and gblinear, whose models still exist.
pytestmark = pytest.mark.filterwarnings("ignore:.*(dart|gblinear).* deprecated")


def since(version):
    is_older = Version(xgboost.__version__) < Version(version)
    return pytest.mark.skipif(is_older, reason=f"XGBoost saves this since {version}")


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {}),
        (0, {"tree_method": "exact", "gamma": 1}),
        (0, {"booster": "dart", "rate_drop": 0.5}),
        (0, {"num_parallel_tree": 2, "subsample": 0.7}),
        (0, {"objective": "reg:absoluteerror"}),
        (0, {"objective": "reg:pseudohubererror", "base_score": 1}),
        (0, {"objective": "reg:squaredlogerror"}),
        (0, {"objective": "reg:quantileerror", "quantile_alpha": [0.2, 0.8]}),
        (0, {"objective": "count:poisson"}),
        (0, {"objective": "reg:gamma"}),
        (0, {"objective": "reg:tweedie"}),
        (0, {"objective": "survival:cox"}),
        (2, {"scale_pos_weight": 3}),
        (3, {}),
        (3, {"objective": "multi:softmax", "num_parallel_tree": 2}),
        pytest.param(3, {"multi_strategy": "multi_output_tree"}, marks=since("3.2")),
    ],
    ids=str,
)
def test_predictions_agree_on_new_rows_and_at_every_edge(classes, options):
    fitted = (Classifier if classes else Regressor)(**options).fit(*numbers(0, classes))
    model = from_model(fitted)
    assert_agrees(model, fitted, on_the_edges(model, numbers(1)[0]))


def test_quantiles_that_would_cross():
    X, y = numbers()
    fitted = Regressor(objective="reg:quantileerror", quantile_alpha=[0.45, 0.5, 0.55]).fit(X, y)
    model = from_model(fitted)
    assert (np.diff(model.raw(X)) < 0).any()
    assert_agrees(model, fitted, X)


def test_a_booster_that_gives_only_classes():
    fitted = Classifier(objective="multi:softmax").fit(*numbers(0, 3))
    assert from_model(fitted.get_booster()) == from_model(fitted)


def test_shares_ranks_and_several_outputs():
    X, y = numbers()
    for fitted in (
        Regressor(objective="reg:logistic").fit(X, y / y.max()),
        Regressor(objective="binary:logitraw").fit(X, y > 1.4),
        Regressor().fit(X, np.column_stack([y, -2 * y])),
        xgboost.XGBRanker(**SMALL).fit(X, y > 1, qid=np.arange(300) // 30),
    ):
        assert_agrees(from_model(fitted), fitted, X)


@since("3.1")
@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("one_hot", [1, 99])
def test_levels_keep_their_names(classes, one_hot):
    kind = Classifier if classes else Regressor
    fitted = kind(enable_categorical=True, max_cat_to_onehot=one_hot).fit(*towns(0, classes))
    model = from_model(fitted)
    rows = towns(1)[0]
    assert_agrees(model, fitted, rows)
    assert (ft.predict(model, rows.astype({"town": object})) == ft.predict(model, rows)).all()
    assert ft.loads(ft.dumps(model)) == model


def test_a_new_code_goes_left_wherever_gaps_go():
    frame, y = towns()
    codes = frame["town"].cat.codes.replace(-1, np.nan)
    X = np.column_stack([frame["x"], codes])
    fitted = Regressor(enable_categorical=True, feature_types=["q", "c"]).fit(X, y)
    model = from_model(fitted)
    rows = np.array([[x, code] for x in (0.1, 0.9) for code in (*range(14), 99, np.nan)])
    assert_agrees(model, fitted, rows)
    new, gap = ft.predict(model, rows)[-2:]
    assert new != gap
    theirs = fitted.get_booster().predict(
        xgboost.DMatrix(rows, feature_types=["q", "c"], enable_categorical=True), pred_contribs=True
    )
    np.testing.assert_allclose(ft.shap_values(model, rows), theirs[:, :-1], atol=1e-5)
    assert "not (x[1] in {" in str(model.trees[0])


def test_a_booster_is_read_by_its_objective_and_from_a_file(tmp_path):
    for classes in 0, 2, 3:
        X, y = numbers(0, classes)
        fitted = (Classifier if classes else Regressor)().fit(X, y)
        fitted.save_model(tmp_path / "model.ubj")
        booster = xgboost.Booster(model_file=tmp_path / "model.ubj")
        assert from_model(booster) == from_model(fitted)


def test_an_estimator_that_stopped_early_ends_at_its_best_round():
    fitted = Regressor(n_estimators=99, learning_rate=1, early_stopping_rounds=3)
    fitted.fit(*numbers(), eval_set=[numbers(1)], verbose=False)
    assert_agrees(from_model(fitted), fitted, numbers(2)[0])
    assert len(from_model(fitted.get_booster()).trees) == len(from_model(fitted).trees) + 3


def test_a_round_has_a_tree_for_each_class():
    X, y = numbers(0, 3)
    fitted = Classifier().fit(X, y)
    two_rounds = fitted.predict_proba(X, iteration_range=(0, 2))
    np.testing.assert_allclose(ft.predict_proba(from_model(fitted)[:6], X), two_rounds, atol=1e-6)


def test_shap_values_importances_and_weights_are_xgboosts():
    X, y = numbers(0, 3)
    fitted = Classifier(importance_type="total_gain").fit(X, y)
    model = from_model(fitted)
    theirs = fitted.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)
    np.testing.assert_allclose(ft.shap_values(model, X), theirs[..., :-1].swapaxes(1, 2), atol=1e-5)
    assert [*ft.importances(model).values()] == pytest.approx(fitted.feature_importances_, abs=1e-5)
    covers = fitted.get_booster().trees_to_dataframe().groupby("Tree")["Cover"].max()
    assert [tree.weight for tree in model.trees] == pytest.approx(covers.tolist())


def test_a_printed_threshold_leaves_the_training_value_on_its_side():
    for value in 0.1, 3.0, 0.7, 1e6:
        fitted = Regressor(n_estimators=1).fit([[-1]] * 5 + [[value]] * 5, [0] * 5 + [9] * 5)
        text = ft.describe(from_model(fitted).trees[0].predicate, 0, ft.Leaf(0.0).schema)
        assert -1 < float(text.split()[2]) < value


def test_what_cannot_be_converted_is_refused():
    X, y = numbers()
    for fitted, message in [
        (Regressor(), "not fitted"),
        (xgboost.DMatrix(X), "not XGBoost's DMatrix"),
        (xgboost.XGBRegressor(booster="gblinear", n_estimators=1).fit(X[:, 1:2], y), "no trees"),
        (Regressor(missing=0).fit(np.nan_to_num(X), y), "takes 0 for a gap"),
        (Classifier(objective="binary:hinge").fit(X, y > 1), "'binary:hinge' cannot be"),
        (Classifier(objective="binary:logitraw").fit(X, y > 1), "gives probabilities"),
        (Classifier().fit(X, np.column_stack([y > 1, y > 2])), "2 labels"),
    ]:
        with pytest.raises(ft.FunctreeError, match=message):
            from_model(fitted)


@since("3.1")
def test_levels_that_are_not_ascii_are_read_or_refused_by_release():
    X = pd.DataFrame({"drink": pd.Categorical(["café", "tea"] * 5)})
    fitted = Regressor(enable_categorical=True).fit(X, [0, 1] * 5)
    if Version(xgboost.__version__) >= Version("3.4"):
        assert_agrees(from_model(fitted), fitted, X)
    else:
        with pytest.raises(ft.DataError, match="not ASCII"):
            from_model(fitted)


def test_a_dump_that_does_not_explain_the_predictions_is_refused(monkeypatch):
    booster = Regressor().fit(*numbers()).get_booster()
    monkeypatch.setattr(booster, "save_raw", booster[:2].save_raw)
    with pytest.raises(ft.DataError, match="own predictions"):
        from_model(booster)


def test_a_model_that_has_only_the_codes_of_its_levels_refuses_a_category():
    rows = xgboost.DMatrix([[0], [1]], [0, 1], feature_names=["floor"], feature_types=["c"])
    booster = xgboost.train({"nthread": 1}, rows, 1)
    model = from_model(booster)
    floors = pd.Series([1, 2], dtype="category")
    assert ft.predict(model, {"floor": floors.cat.codes}) == pytest.approx(booster.predict(rows))
    with pytest.raises(ft.DataError, match=r"column\.cat\.codes"):
        ft.predict(model, pd.DataFrame({"floor": floors}))
