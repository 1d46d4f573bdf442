import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import functree as ft
from functree.sklearn import TreeClassifier, TreeRegressor


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [TreeClassifier(), TreeRegressor(), TreeClassifier(ft.c45), TreeRegressor(alpha=1e-3)],
    ids=["cart-classes", "cart-numbers", "c45", "pruned"],
)
def test_every_check_of_scikit_learn_passes(model):
    results = check_estimator(model, on_skip=None)
    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert "check_sample_weight_equivalence_on_dense_data" in passed
    # That check is skipped for every estimator, unless SciPy is started in a special mode.
    assert {result["check_name"] for result in results} - passed <= {"check_array_api_input"}


@pytest.mark.parametrize("learner", [ft.cart, ft.id3, ft.c45, ft.j48, partial(ft.cart, min_leaf=9)])
def test_the_tree_is_the_learners_own(shop, learner):
    X, y = shop
    weights = np.arange(len(y)) % 3
    model = TreeClassifier(learner).fit(X, y, sample_weight=weights)
    tree = learner(ft.dataset(X, y, weights=weights))
    assert model.tree_ == tree
    assert model.predict(X).tolist() == ft.predict(tree, X).tolist()
    np.testing.assert_array_equal(model.predict_proba(X), ft.predict_proba(tree, X))


@pytest.mark.parametrize("make", [dict, pl.DataFrame, pa.table, pd.DataFrame])
def test_any_table_with_names_is_read_by_name(make):
    columns = {"size": [1.0, None, 3.0, 4.0], "colour": ["a", "b", None, "b"]}
    model = TreeRegressor().fit(make(columns), [1, 2, 3, 5])
    assert model.tree_ == ft.cart(ft.dataset(columns, [1.0, 2.0, 3.0, 5.0]))
    assert (model.feature_names_in_.tolist(), model.n_features_in_) == (["size", "colour"], 2)
    shuffled = make({"other": [0] * 4} | dict(reversed(columns.items())))
    np.testing.assert_array_equal(model.predict(shuffled), ft.predict(model.tree_, columns))
    with pytest.raises(ft.DataError, match="no column 'size'"):
        model.predict(make({"colour": ["a"]}))


def test_columns_go_by_position_when_either_table_has_no_names(shop):
    X, y = shop
    named = TreeClassifier().fit(X, y)
    unnamed = TreeClassifier().fit(X.to_numpy().tolist(), y)
    assert not hasattr(unnamed, "feature_names_in_")
    with pytest.warns(UserWarning, match="feature names"):
        assert (named.predict(X.to_numpy()) == named.predict(X)).all()
    with pytest.warns(UserWarning, match="feature names"):
        assert (unnamed.predict(X) == named.predict(X)).all()
    with pytest.raises(ft.DataError, match="1 columns, but fit had 2"):
        unnamed.predict({"price": [1.0]})


def test_columns_can_be_declared_dropped_and_kept_aside():
    X = np.array([[0, 1, 5, 7], [1, 2, 6, 7], [2, 3, 5, 8]])
    model = TreeClassifier(drop=[0], nominal=[1], ordinal=[2], extras=[3]).fit(X, [0, 1, 0])
    assert [(f.name, f.kind) for f in model.tree_.schema.features] == [
        (1, "nominal"),
        (2, "ordinal"),
    ]
    assert model.predict(X).tolist() == [0, 1, 0]
    assert model.feature_importances_.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    "y",
    [
        [True, False, True],
        [7.0, 2.0, 7.0],
        np.array([7, 2, 7], np.uint8),
        pd.Series(pd.Categorical(["z", "a", "z"], ["z", "unused", "a"])),
        pl.Series(["z", "a", "z"]),
    ],
)
def test_labels_keep_their_type_and_classes_are_sorted(y):
    X = [[1], [2], [3]]
    labels = np.asarray(y)
    model = TreeClassifier().fit(X, y)
    np.testing.assert_array_equal(model.predict(X), labels, strict=True)
    assert model.classes_.tolist() == sorted(set(labels.tolist()))
    assert model.predict_proba(X).tolist() == [[0, 1], [1, 0], [0, 1]]


def test_probabilities_follow_classes_whatever_the_learners_tree_lists():
    model = TreeClassifier(lambda view: ft.Leaf("b")).fit([[1], [2], [3]], ["a", "b", "c"])
    assert model.predict_proba([[1]]).tolist() == [[0, 1, 0]]


def test_the_engine_is_on_as_in_dataset():
    pytest.importorskip("numba")

    def is_on(rows, **options):
        def learner(view):
            return ft.Leaf(float(view.context.engine is not None))

        X = np.zeros((rows, 2))
        return TreeRegressor(learner, **options).fit(X, np.arange(rows)).tree_.prediction

    assert [is_on(999), is_on(1000)] == [False, True]
    assert [is_on(999, compiled=True), is_on(1000, compiled=False)] == [True, False]


def test_indexes_in_another_order_are_refused_but_a_permutation_test_runs():
    X = pd.DataFrame({"x": np.arange(20.0) % 7})
    y = pd.Series(np.arange(20) % 7 > 3)
    for kind in TreeClassifier, TreeRegressor:
        for given in (y[::-1], None), (y, (y + 1.0)[::-1]):
            with pytest.raises(ft.DataError, match="order"):
                kind().fit(X, *given)
    score, shuffled, _ = permutation_test_score(TreeClassifier(), X, y, cv=2, n_permutations=3)
    assert score > shuffled.mean()


def test_an_identifier_can_be_declared_a_feature():
    X = pd.DataFrame({"id": np.arange(200), "x": np.arange(200) % 3})
    assert TreeClassifier(continuous=["id"]).fit(X, X["id"] > 99).tree_.predicate.feature == "id"


def test_a_row_without_a_target_is_an_error():
    with pytest.raises(ft.DataError, match="NaN or None, first in row 1"):
        TreeClassifier().fit([[1], [2]], ["a", None])


def test_pipeline_and_cross_val_score(shop):
    X, y = shop
    data = ft.dataset(X, y)
    folds = list(KFold(3).split(X))
    held = [np.isin(data.rows, rows) for _, rows in folds]
    errors = [ft.error(ft.j48(data.filter(~each)), data.filter(each)) for each in held]
    assert 1 - cross_val_score(TreeClassifier(ft.j48), X, y, cv=folds) == pytest.approx(errors)
    # The imputer hands on an array of objects, in which text stands beside numbers.
    imputed = make_pipeline(SimpleImputer(strategy="most_frequent"), TreeClassifier(ft.j48))
    filled = TreeClassifier(ft.j48).fit(X.fillna(X.mode().iloc[0]), y)
    assert imputed.fit(X, y)[-1].tree_.size == filled.tree_.size > 1
    assert cross_val_score(imputed, X, y, cv=folds, scoring="roc_auc").min() > 0.5
    assert cross_val_score(TreeRegressor(max_depth=2), X, y == "sold", cv=folds).min() > 0


def test_grid_search_tunes_depth_leaf_size_impurity_and_pruning(shop):
    X, y = shop
    grid = {
        "max_depth": [1, 4],
        "min_leaf": [1, 5],
        "impurity": [ft.gini, ft.tsallis(1.5)],
        "alpha": [0.02, 1],
        "pruner": [ft.prune.pessimistic(0.5)],
    }
    search = GridSearchCV(TreeClassifier(), grid, cv=2, error_score="raise").fit(X, y)
    best = dict(search.best_params_)
    pruner = best.pop("pruner")
    alpha = best.pop("alpha")
    assert (best["max_depth"], alpha) == (4, 0.02)
    expected = ft.prune.cost_complexity(alpha)(pruner(ft.cart(ft.dataset(X, y), **best)))
    assert pickle.loads(pickle.dumps(search)).best_estimator_.tree_ == expected


@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 0},
        {"min_split": 40},
        {"min_leaf": 20},
        {"min_gain": 0.05},
        {"impurity": ft.classification_error},
        {"criterion": ft.ratio(ft.gain(ft.entropy))},
    ],
    ids=lambda options: next(iter(options)),
)
def test_each_option_reaches_the_learner(shop, options):
    data = ft.dataset(*shop)
    for learner in (ft.cart, lambda view, **given: ft.cart(view, **given)):
        tree = clone(TreeClassifier(learner, **options)).fit(*shop).tree_
        assert tree == ft.cart(data, **options) != ft.cart(data)


def test_a_limit_that_the_learner_lacks_joins_its_own_stop_rule(shop):
    own = ft.stop.min_leaf(12)
    data = ft.dataset(*shop)
    learner = partial(ft.grow, stop=own)
    tree = TreeClassifier(learner, max_depth=3).fit(*shop).tree_
    assert tree == ft.grow(data, stop=own | ft.stop.max_depth(3))
    assert tree not in (learner(data), ft.grow(data, stop=ft.stop.max_depth(3)))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TreeClassifier(ft.j48, impurity=ft.gini), "j48 cannot honour impurity"),
        (TreeClassifier(lambda view: ft.cart(view), max_depth=0), "cannot honour max_depth"),
        (TreeClassifier("cart"), "learner must be a function"),
        (TreeClassifier(impurity="gini"), "impurity must be a function"),
        (TreeClassifier(max_depth=-1), "depth must be a whole number"),
        (TreeClassifier(alpha=-1), "alpha must be a number"),
        (TreeClassifier(pruner="mdl"), "pruner must be a function"),
        (TreeClassifier(pruner=ft.depth), "result of the pruner depth"),
        (TreeRegressor(ft.c45), "c45 needs classes"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_an_error(model, message):
    with pytest.raises(ft.FunctreeError, match=message):
        model.fit([[1], [2]], [0, 1])
    assert not hasattr(model, "tree_")


def test_without_scikit_learn_the_import_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; import functree; import functree.sklearn"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "ImportError: This needs sklearn, which comes with functree's 'sklearn'" in done.stderr


@pytest.mark.parametrize(
    "learner", [ft.cart, ft.c45, lambda view, **options: ft.cart(view, **options)]
)
def test_limits_in_rows_ignore_the_weights(learner):
    X, y = np.arange(30.0)[:, None], np.arange(30) // 4 % 2
    model = TreeClassifier(learner, min_samples_leaf=5, min_samples_split=12)
    sizes = np.bincount(ft.leaf_index(model.fit(X, y, sample_weight=100).tree_, X))
    assert len(sizes) > 1
    assert sizes.min() >= 5
    assert model.tree_.weight == 3000


def test_a_masked_cell_is_a_gap_and_a_masked_target_or_weight_an_error():
    X = np.ma.array([[1], [2], [99], [4]], mask=[[0], [0], [1], [0]])
    y = [0.0, 0.0, 1.0, 1.0]
    gaps = X.astype(float).filled(np.nan)
    model = TreeRegressor().fit(X, y)
    assert model.tree_ == TreeRegressor().fit(gaps, y).tree_
    assert (model.predict(X) == model.predict(gaps)).all()
    with pytest.raises(ft.DataError, match="masked value, first in row 2"):
        TreeRegressor().fit(gaps, X[:, 0])
    with pytest.raises(ft.FunctreeError, match="eight"):
        TreeRegressor().fit(gaps, y, sample_weight=X[:, 0])
