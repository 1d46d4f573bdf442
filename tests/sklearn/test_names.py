"""scikit-learn's names for the estimators' options."""

from functools import partial

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from functree import sklearn as estimators
from functree.sklearn import TreeClassifier, TreeRegressor

RNG = np.random.default_rng(0)
X = RNG.random((80, 9))
COUNTS = RNG.poisson(np.exp(3 * X[:, 0] - X[:, 1] - 1)).astype(float)
NUMBERS = X[:, 0] - X[:, 1] + RNG.normal(0, 0.3, 80)
LABELS = np.where(NUMBERS > 0.3, "high", "low")

ForestClassifier = partial(estimators.ForestClassifier, max_depth=2, compiled=False)
ForestRegressor = partial(estimators.ForestRegressor, max_depth=2, compiled=False)
BoostingClassifier = partial(estimators.BoostingClassifier, max_depth=2, compiled=False)
BoostingRegressor = partial(estimators.BoostingRegressor, max_depth=2, compiled=False)


@pytest.mark.parametrize("kind", [ForestRegressor, BoostingRegressor])
@pytest.mark.parametrize(
    ("given", "meant"), [(None, 9), ("sqrt", 3), ("log2", 3), (0.5, 4), (1, 1)]
)
def test_max_features_means_what_it_does_there(kind, given, meant):
    theirs = kind(n_estimators=2, max_features=given).fit(X, NUMBERS)
    assert theirs.model_ == kind(n_estimators=2, features=meant).fit(X, NUMBERS).model_
    assert len(theirs.model_.trees) == 2


def test_boostings_names_and_losses():
    theirs = BoostingRegressor(n_estimators=3, learning_rate=0.5, subsample=0.7, loss="huber")
    ours = BoostingRegressor(rounds=3, rate=0.5, share=0.7, loss=ft.ensemble.Huber())
    assert theirs.fit(X, NUMBERS).model_ == ours.fit(X, NUMBERS).model_
    search = GridSearchCV(BoostingClassifier(loss="log_loss"), {"n_estimators": [0, 9]}, cv=2)
    assert len(search.fit(X, LABELS).best_estimator_.model_.trees) == 9


def test_a_single_tree_draws_features_by_its_seed():
    def root(seed, count):
        model = TreeRegressor(max_depth=1, max_features=count, random_state=seed)
        return model.fit(X, NUMBERS).tree_.predicate.feature

    assert len({root(seed, 1) for seed in range(8)}) > 3
    assert len({root(seed, None) for seed in range(3)}) == 1


@pytest.mark.parametrize(
    ("y", "options"),
    [
        *((LABELS, {"criterion": name}) for name in ("gini", "entropy", "log_loss")),
        (LABELS, {"class_weight": "balanced"}),
        (LABELS, {"class_weight": {"high": 5}}),
        (LABELS, {"min_weight_fraction_leaf": 0.3}),
        (NUMBERS, {"criterion": "squared_error"}),
        (NUMBERS, {"criterion": "absolute_error"}),
        (COUNTS, {"criterion": "poisson"}),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_a_tree_is_scikit_learns_under_the_same_options(y, options):
    weights = np.random.default_rng(1).uniform(0.5, 2, 80)
    if options == {"class_weight": "balanced"} or y is NUMBERS:
        weights = None  # scikit-learn's releases differ in how they weigh these.
    if y is LABELS:
        ours = TreeClassifier(max_depth=2, **options).fit(X, y, weights).predict_proba(X)
        theirs = DecisionTreeClassifier(max_depth=2, **options).fit(X, y, weights).predict_proba(X)
    else:
        ours = TreeRegressor(max_depth=2, **options).fit(X, y, weights).predict(X)
        theirs = DecisionTreeRegressor(max_depth=2, **options).fit(X, y, weights).predict(X)
    np.testing.assert_allclose(ours, theirs)


def test_a_named_criterion_reaches_a_learner_that_takes_no_impurity():
    tree = TreeClassifier(ft.grow, criterion="entropy").fit(X, LABELS).tree_
    assert tree == ft.grow(ft.dataset(X, LABELS), criterion=ft.gain(ft.entropy))


def test_a_forests_class_weights_draw_the_rows():
    weighted = ft.dataset(X, LABELS, weights=np.where(LABELS == "high", 9, 1))
    grow = partial(ft.forest, weighted, partial(ft.cart, max_depth=2), size=3, compiled=False)
    model = ForestClassifier(size=3, class_weight={"high": 9})
    assert model.fit(X, LABELS).model_ == grow(draw_by_weight=True) != grow()
    assert model.set_params(draw_by_weight=False).fit(X, LABELS).model_ == grow()


def test_scores_out_of_bag():
    model = ForestClassifier(size=25, oob_score=True).fit(X, LABELS)
    data = ft.dataset(X, LABELS)
    assert model.oob_score_ == np.mean(ft.out_of_bag(model.model_, data) == LABELS)
    proportions = ft.out_of_bag(model.model_, data, proba=True)
    np.testing.assert_array_equal(model.oob_decision_function_, proportions)
    assert not hasattr(model.set_params(oob_score=False, size=1).fit(X, LABELS), "oob_score_")


@pytest.mark.parametrize(("given", "score"), [(True, r2_score), (mean_absolute_error,) * 2])
def test_rows_without_an_answer_out_of_bag_are_left_out(given, score):
    with pytest.warns(ft.DataWarning, match="given to every tree"):
        model = ForestRegressor(size=2, oob_score=given).fit(X, NUMBERS, np.arange(80) > 0)
    known = ~np.isnan(model.oob_prediction_)
    assert not known[0]
    assert model.oob_score_ == score(NUMBERS[known], model.oob_prediction_[known])


@pytest.mark.parametrize(
    "kind", [TreeRegressor, partial(ForestRegressor, size=3), partial(BoostingRegressor, rounds=5)]
)
def test_constraints_reach_the_trees(kind):
    model = kind(monotone={1: 1}, interactions=[[0], [1]]).fit(X[:, :2], -NUMBERS)
    rows = np.column_stack([np.full(50, 0.5), np.linspace(0, 1, 50)])
    assert np.diff(model.predict(rows)).min() >= 0
    for tree in model.model_.trees if hasattr(model, "model_") else [model.tree_]:
        assert len({node.predicate.feature for node in ft.nodes(tree) if node.children}) == 1
    wrong_way = kind(monotone={1: -1}).fit(X[:, :2], -NUMBERS)
    assert np.diff(wrong_way.predict(rows)).max() <= 0


def test_bins_and_ties_reach_the_model():
    data = ft.dataset(X, NUMBERS)
    boosted = BoostingRegressor(rounds=2, bins=4).fit(X, NUMBERS).model_
    assert boosted == ft.boost(data, rounds=2, bins=4, max_depth=2, compiled=False)
    copies = np.tile(X[:, :1], 4)
    forest = ForestRegressor(size=5, max_features=None)
    assert forest.fit(copies, NUMBERS).feature_importances_[0] < 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ForestClassifier(size=5, n_estimators=5), "n_estimators is another name for size"),
        (ForestClassifier(features=2, max_features=None), "another name for features"),
        (BoostingClassifier(features=1, max_features=2), "another name for features"),
        (BoostingClassifier(rate=0.2, learning_rate=0.3), "another name for rate"),
        (BoostingClassifier(share=0.5, subsample=0.5), "another name for share"),
        (TreeClassifier(min_leaf=2, min_weight_fraction_leaf=0.1), "another name for min_leaf"),
        (ForestClassifier(max_features="auto"), "one of 'sqrt', 'log2'"),
        (ForestClassifier(class_weight="balanced", share=0.5), "turns on draw_by_weight"),
        (ForestClassifier(oob_score="yes"), "oob_score, unless"),
        (BoostingClassifier(loss="huber"), "one of 'log_loss'"),
        (TreeClassifier(criterion="poisson"), "one of 'gini'"),
        (TreeClassifier(criterion="gini", impurity=ft.entropy), "not both"),
        (TreeClassifier(ft.j48, monotone={0: 1}), "cannot honour monotone"),
        (TreeClassifier(class_weight=[1, 2]), "class_weight must be"),
        (TreeClassifier(class_weight={"high": -1}), "class_weight of 'high'"),
        (TreeClassifier(class_weight={"hihg": 2}), "not in class_weight"),
    ],
)
def test_options_that_conflict_or_mean_nothing_are_refused(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, LABELS)
