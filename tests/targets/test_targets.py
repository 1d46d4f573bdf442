from functools import partial

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import functree as ft
from tests.helpers import noisy

RNG = np.random.default_rng(0)
X = RNG.random((200, 4))
Y = X[:, :3] * [1, 2, 3] + RNG.normal(0, 0.2, (200, 3))


class Quantile(ft.targets.Target):
    def statistics(self, view):
        return ft.Mean().statistics(view)

    def fit(self, view):
        return float(np.quantile(view.y, 0.9))

    def losses(self, prediction, view):
        return np.maximum(0.9 * (view.y - prediction), 0.1 * (prediction - view.y))


class Range(ft.targets.Target):
    statistics = Quantile.statistics

    def fit(self, view):
        return range(len(view))


@pytest.mark.parametrize("options", [{"max_depth": 4}, {"max_leaves": 12}])
def test_several_outputs_give_scikit_learns_predictions(options):
    peer = DecisionTreeRegressor(
        max_depth=options.get("max_depth"), max_leaf_nodes=options.get("max_leaves")
    )
    tree = ft.cart(ft.dataset(X, Y), **options)
    assert ft.predict(tree, X) == pytest.approx(peer.fit(X, Y).predict(X))
    assert ft.squared_error(tree, ft.dataset(X, Y)) == pytest.approx(
        3 * np.mean((Y - peer.predict(X)) ** 2)
    )


def test_a_users_regression_impurity_is_added_over_the_outputs():
    own = ft.impurity(task="regression")(lambda m: m[..., 2] - m[..., 1] ** 2)
    assert ft.cart(ft.dataset(X, Y), impurity=own) == ft.cart(ft.dataset(X, Y))


def test_without_a_target_cart_reduces_the_variance_of_the_columns():
    tree = ft.cart(ft.dataset(X, task="unsupervised"), max_depth=4)
    assert ft.predict(tree, X) == pytest.approx(
        ft.predict(ft.cart(ft.dataset(X, X), max_depth=4), X)
    )
    assert ft.loads(ft.dumps(tree)) == tree


def test_statistics_of_its_own_keep_a_constant_target_from_being_pure():
    class OnColumn(ft.Mean):
        def statistics(self, view):
            return view.weights[:, None] * view[0][:, None] ** [0, 1, 2]

    assert ft.cart(ft.dataset(X, np.zeros(200)), target=OnColumn(), max_depth=2).size == 7


def test_pruning_validation_and_importances_use_the_targets_own_loss():
    data, learner = (
        noisy(120, classes=0),
        partial(ft.cart, target=Quantile(), impurity=ft.variance, min_leaf=5),
    )
    tree = learner(data)

    def pinball(model, held):
        return Quantile().losses(ft.predict(model, held), held).mean()

    assert ft.estimate.resubstitution()(tree) == pytest.approx(pinball(tree, data))
    own, given = (ft.cross_validate(learner, data, folds=3, metric=m) for m in (None, pinball))
    assert own.errors == pytest.approx(given.errors)
    assert 1 < ft.prune.cost_complexity(5e-4)(tree).size < tree.size
    assert sum(ft.importances(tree).values()) == pytest.approx(1)


def test_a_target_without_a_loss_says_so():
    data, learner = noisy(classes=0), partial(ft.cart, target=Range(), impurity=ft.variance)
    tree = learner(data)
    pruners = ft.prune.cost_complexity(0), ft.prune.pessimistic(), ft.prune.reduced_error(data)
    for use in (*pruners, ft.importances, lambda _: ft.cross_validate(learner, data)):
        with pytest.raises(ft.PartError, match=r"Range has (none|no loss)"):
            use(tree)
    with pytest.raises(ft.PartError, match="pass a criterion"):
        ft.cart(data, target=Range())


def test_a_leaf_that_declines_answers_as_its_parent():
    class Shy(ft.Mean):
        def fit(self, view):
            return super().fit(view) if len(view) > 2 else None

    data = ft.dataset({"x": range(4)}, [0.0, 0.0, 0.0, 8.0])
    tree = ft.cart(data, target=Shy())
    assert [(x.prediction, x.weight, x.loss) for x in ft.leaves(tree)] == [(0, 3, 0), (2, 1, 36)]
    with pytest.raises(ft.PartError, match="declined to fit the root"):
        ft.cart(data.filter(data["x"] < 2), target=Shy())


def test_apply_averages_over_fractions_and_passes_an_ancestor_for_an_empty_leaf():
    data = ft.dataset({"c": list("aaab")}, [0, 0, 0, 1], nominal={"c": list("abz")})
    rows = {"c": ["a", "z", None]}
    assert ft.apply(ft.id3(data), rows, lambda leaf: leaf.weight).tolist() == [3, 4, 2.5]
    assert ft.apply(ft.id3(data), rows, lambda leaf: leaf.counts).tolist() == [
        [3, 0],
        [3, 1],
        [2.25, 0.25],
    ]
    with pytest.raises(ft.PartError, match="must give a number"):
        ft.apply(ft.id3(data), rows, repr)


def test_without_gives_the_rows_that_a_sample_missed():
    data = noisy()
    sample = ft.bootstrap(data)
    assert sorted([*sample.rows, *data.without(sample).rows]) == data.rows.tolist()
    with pytest.raises(ft.ArgumentError, match="same call"):
        data.without(noisy())
