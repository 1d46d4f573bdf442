"""scikit-learn's names for the estimators' options."""

from functools import partial

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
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
    ("given", "meant"), [(None, 9), ("sqrt", 3), ("log2", 3), (0.5, 4), (1, 1), (99, 9)]
)
def test_max_features_means_what_it_does_there(kind, given, meant):
    theirs = kind(n_estimators=2, max_features=given).fit(X, NUMBERS)
    data = ft.dataset(X, NUMBERS, compiled=False)
    if kind is ForestRegressor:
        ours = ft.forest(data, partial(ft.cart, max_depth=2), size=2, features=meant)
    else:
        ours = ft.boost(data, max_depth=2, rounds=2, features=meant)
    assert theirs.model_ == ours


def test_the_defaults_are_real_values_and_those_of_the_functions():
    forest = estimators.ForestClassifier()
    assert (forest.n_estimators, forest.max_features) == (100, "sqrt")
    assert estimators.BoostingRegressor().learning_rate == 0.1
    for kind, y in (estimators.ForestClassifier, LABELS), (estimators.ForestRegressor, NUMBERS):
        assert kind(n_estimators=2).fit(X, y).model_ == ft.forest(ft.dataset(X, y), size=2)
    for kind, y in (estimators.BoostingClassifier, LABELS), (estimators.BoostingRegressor, NUMBERS):
        assert kind(n_estimators=2).fit(X, y).model_ == ft.boost(ft.dataset(X, y), rounds=2)


def test_boostings_names_and_losses():
    theirs = BoostingRegressor(n_estimators=3, learning_rate=0.5, subsample=0.7, loss="huber")
    data = ft.dataset(X, NUMBERS, compiled=False)
    ours = ft.boost(data, rounds=3, rate=0.5, share=0.7, max_depth=2, loss=ft.ensemble.Huber())
    assert theirs.fit(X, NUMBERS).model_ == ours
    search = GridSearchCV(BoostingClassifier(loss="log_loss"), {"n_estimators": [0, 9]}, cv=2)
    assert len(search.fit(X, LABELS).best_estimator_.model_.trees) == 9


def test_the_size_of_a_boosted_tree():
    def leaves(weights=None, **options):
        model = estimators.BoostingRegressor(n_estimators=1, compiled=False, **options)
        return ft.leaves(model.fit(X, NUMBERS, weights).model_.trees[0])

    assert len(leaves()) <= 8
    assert len(leaves(max_leaf_nodes=12, l2=0)) == 12
    assert len(leaves(max_leaf_nodes=12, max_depth=2)) == 4
    assert min(leaf.weight for leaf in leaves()) < 12
    for weight, limit in (1, 12), (1, 0.15), (10, 12):
        weights = [leaf.weight for leaf in leaves(weight, min_samples_leaf=limit)]
        assert len(weights) > 2
        assert min(weights) >= 12 * weight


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
        (LABELS, {"min_samples_leaf": 0.21}),
        (LABELS, {"min_samples_split": 0.61}),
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
    kinds = (
        (TreeClassifier, DecisionTreeClassifier)
        if y is LABELS
        else (TreeRegressor, DecisionTreeRegressor)
    )
    ours, theirs = (
        kind(max_depth=2, random_state=0, **options).fit(X, y, weights) for kind in kinds
    )
    method = "predict_proba" if y is LABELS else "predict"
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


def test_a_forests_importances_are_the_mean_of_its_trees_under_its_criterion():
    theirs = RandomForestClassifier(5, criterion="entropy", random_state=0).fit(X, LABELS)
    ours = ForestClassifier(n_estimators=1, criterion="entropy").fit(X, LABELS)
    ours.model_ = ft.exchange.from_model(theirs)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_the_least_weight_of_a_leaf_is_a_share_of_its_trees_sample():
    model = ForestRegressor(
        n_estimators=3, max_depth=None, share=0.25, min_weight_fraction_leaf=0.2
    )
    for tree in model.fit(X, NUMBERS).model_.trees:
        assert tree.weight == 20
        assert tree.size > 3
        assert min(leaf.weight for leaf in ft.leaves(tree)) >= 4
    both = TreeRegressor(min_leaf=30, min_weight_fraction_leaf=0.1).fit(X, NUMBERS)
    assert both.tree_ == TreeRegressor(min_leaf=30).fit(X, NUMBERS).tree_


def test_balanced_subsample_balances_each_trees_own_sample():
    model = ForestClassifier(n_estimators=25, class_weight="balanced_subsample", oob_score=True)
    for tree in model.fit(X, LABELS).model_.trees:
        assert tree.counts == pytest.approx((40, 40))
    assert model.oob_score_ > 0.6


def test_a_named_criterion_reaches_a_learner_that_takes_no_impurity():
    tree = TreeClassifier(ft.grow, criterion="entropy").fit(X, LABELS).tree_
    assert tree == ft.grow(ft.dataset(X, LABELS), criterion=ft.gain(ft.entropy))


def test_a_forest_draws_the_rows_by_their_weights():
    weights = np.where(LABELS == "high", 9, 1)
    weighted = ft.dataset(X, LABELS, weights=weights, compiled=False)
    grow = partial(ft.forest, weighted, partial(ft.cart, max_depth=2), size=3)
    model = ForestClassifier(n_estimators=3, class_weight={"high": 9})
    assert model.fit(X, LABELS).model_ == grow(draw_by_weight=True) != grow(draw_by_weight=False)
    assert ForestClassifier(n_estimators=3).fit(X, LABELS, weights).model_ == model.model_
    model.set_params(draw_by_weight=False)
    assert model.fit(X, LABELS).model_ == grow(draw_by_weight=False)


def test_weighting_a_rare_class_raises_its_recall_in_a_fully_grown_forest():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(3000, 10))
    rare = rows[:, :5].sum(axis=1) + rng.normal(size=3000) > 2

    def recall(**options):
        model = estimators.ForestClassifier(n_estimators=15, **options).fit(rows[:500], rare[:500])
        return model.predict(rows[500:])[rare[500:]].mean()

    assert recall(class_weight={True: 10}) > recall() + 0.15
    assert recall(class_weight={True: 10}, share=0.5) > recall(share=0.5) + 0.15
    assert recall(class_weight={True: 10}, draw_by_weight=False) < recall() + 0.05


@pytest.mark.parametrize(
    ("kind", "y"), [(BoostingClassifier, LABELS), (BoostingRegressor, NUMBERS)]
)
def test_boosting_stops_early_on_a_share_of_the_rows(kind, y):
    model = kind(learning_rate=0.5, n_iter_no_change=3, validation_fraction=0.25, random_state=2)
    train, held = ft.holdout(ft.dataset(X, y, compiled=False), 0.25, seed=2)
    expected = ft.boost(train, rate=0.5, max_depth=2, validation=held, patience=3, seed=2)
    assert model.fit(X, y).model_ == expected
    assert 0 < model.n_estimators_ == len(expected.trees) < 50


def test_scores_out_of_bag():
    model = ForestClassifier(n_estimators=25, oob_score=True).fit(X, LABELS)
    data = ft.dataset(X, LABELS)
    assert model.oob_score_ == np.mean(ft.out_of_bag(model.model_, data) == LABELS)
    proportions = ft.out_of_bag(model.model_, data, proba=True)
    np.testing.assert_array_equal(model.oob_decision_function_, proportions)
    assert not hasattr(
        model.set_params(oob_score=False, n_estimators=1).fit(X, LABELS), "oob_score_"
    )


@pytest.mark.parametrize(("given", "score"), [(True, r2_score), (mean_absolute_error,) * 2])
def test_rows_without_an_answer_out_of_bag_are_left_out(given, score):
    with pytest.warns(ft.DataWarning, match="given to every tree"):
        model = ForestRegressor(n_estimators=2, oob_score=given).fit(X, NUMBERS, np.arange(80) > 0)
    known = ~np.isnan(model.oob_prediction_)
    assert not known[0]
    assert model.oob_score_ == score(NUMBERS[known], model.oob_prediction_[known])


@pytest.mark.parametrize(
    "kind",
    [
        TreeRegressor,
        partial(ForestRegressor, n_estimators=3),
        partial(BoostingRegressor, n_estimators=5),
    ],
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
    boosted = BoostingRegressor(n_estimators=2, max_bins=4).fit(X, NUMBERS).model_
    assert boosted == ft.boost(data, rounds=2, bins=4, max_depth=2, compiled=False)
    copies = np.tile(X[:, :1], 4)
    forest = ForestRegressor(n_estimators=5, max_features=None)
    assert forest.fit(copies, NUMBERS).feature_importances_[0] < 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ForestClassifier(n_estimators=0), "n_estimators must be"),
        (BoostingClassifier(learning_rate=0), "learning_rate must be"),
        (BoostingClassifier(n_iter_no_change=0), "n_iter_no_change must be"),
        (BoostingClassifier(n_iter_no_change=2, validation_fraction=1), "validation_fraction must"),
        (BoostingClassifier(subsample=2), "subsample must be"),
        (TreeClassifier(min_samples_leaf=2.5), "min_samples_leaf, as a share"),
        (TreeClassifier(class_weight="balanced_subsample"), "in a forest"),
        (ForestClassifier(class_weight="balanced_subsample", honest=True), "honest tree"),
        (ForestClassifier(max_features="auto"), "one of 'sqrt', 'log2'"),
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
