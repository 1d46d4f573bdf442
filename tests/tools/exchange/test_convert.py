"""What holds for a converted model, whichever library it came from."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import (
    AdaBoostRegressor,
    GradientBoostingClassifier,
    HistGradientBoostingRegressor,
)

import functree as ft
from functree.exchange import from_model
from tests.tools.exchange.tables import towns

X, Y = towns()


@pytest.fixture(scope="module", params=["xgboost", "lightgbm", "sklearn"])
def fitted(request):
    library = pytest.importorskip(request.param, "3.1" if request.param == "xgboost" else None)
    if request.param == "xgboost":
        options = {"objective": "reg:gamma", "enable_categorical": True}
        model = library.XGBRegressor(n_estimators=3, max_depth=3, n_jobs=1, **options)
    elif request.param == "lightgbm":
        model = library.LGBMRegressor(n_estimators=3, num_leaves=8, n_jobs=1, verbose=-1)
    else:
        model = HistGradientBoostingRegressor(max_iter=3, max_leaf_nodes=8)
    return model.fit(X, Y + 5)


def test_it_is_printed_saved_and_explained(fitted):
    model = from_model(fitted)
    assert "town in {town " in str(model.trees[0])
    assert ft.loads(ft.dumps(model)) == pickle.loads(pickle.dumps(model)) == model
    expected = model.start + sum(tree.prediction for tree in model.trees)
    np.testing.assert_allclose(ft.shap_values(model, X).sum(axis=1) + expected, model.raw(X))
    assert len(ft.rules(model.trees[0])) == len(ft.leaves(model.trees[0]))


def test_it_is_edited_and_pruned(fitted):
    model = from_model(fitted)
    data = ft.dataset(X, Y + 5)
    stumps = model.map(lambda tree: ft.cut(ft.cut(tree, [0]), [1]))
    roots = model.map(ft.prune.cost_complexity(1e9))
    assert [tree.size for tree in roots.trees] == [1, 1, 1]
    full, less, least = (ft.squared_error(each, data) for each in (model, stumps, roots))
    assert full < less < least
    assert ft.evaluation.staged(model, data)[-1] == pytest.approx(full)


@pytest.mark.slow
def test_the_engine_predicts_the_same(fitted):
    pytest.importorskip("numba")
    model = from_model(fitted)
    rows = ft.compiled(ft.dataset(X, Y))
    np.testing.assert_allclose(ft.predict(model, rows), fitted.predict(X), atol=1e-5)


def test_names_replace_the_models_own(fitted):
    renamed = X.set_axis(["a b", "c", "d"], axis=1)
    model = from_model(fitted, renamed.columns)
    assert (ft.predict(model, renamed) == ft.predict(from_model(fitted), X)).all()
    with pytest.raises(ft.ArgumentError, match="names must list 3 different"):
        from_model(fitted, ["a", "a", "b"])


@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "sklearn"])
def test_classes_replace_the_models_own(library):
    kind = {"xgboost": "XGBClassifier", "lightgbm": "LGBMClassifier"}.get(library)
    kind = getattr(pytest.importorskip(library), kind) if kind else GradientBoostingClassifier
    rows, codes = X[["x"]].fillna(0), (Y > 1.5).astype(int)
    fitted = kind(n_estimators=9, learning_rate=0.5).fit(rows, codes)
    model = from_model(fitted, classes=["low", "high"])
    assert (ft.predict(model, rows) == np.take(["low", "high"], fitted.predict(rows))).all()
    with pytest.raises(ft.ArgumentError, match="classes must list 2 different"):
        from_model(fitted, classes=["low"])


def test_a_source_that_predicts_otherwise_than_its_trees_is_refused(fitted, monkeypatch):
    usual = fitted.predict
    monkeypatch.setattr(fitted, "predict", lambda rows, **options: 1.01 * usual(rows, **options))
    with pytest.raises(ft.DataError, match="own predictions"):
        from_model(fitted)


def test_sorted_scores():
    raw = np.array([[2.0, 1.0, 3.0]])
    assert ft.exchange.Objective("quantiles", "sorted").answer(raw).tolist() == [[1, 2, 3]]


def test_other_things_are_refused():
    for other in AdaBoostRegressor(), "model.json":
        with pytest.raises(ft.PartError, match=f"not {type(other).__name__}"):
            from_model(other)


@pytest.mark.slow
def test_importing_functree_loads_none_of_the_libraries():
    code = "import sys, functree; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"xgboost", "lightgbm", "sklearn"} & set(loaded)
