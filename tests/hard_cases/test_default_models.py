"""The plainest call of `forest` and `boost` gives the right answer."""

from functools import partial

import numpy as np
import pytest

import functree as ft

pytest.importorskip("numba")

FOREST = partial(ft.forest, size=20)


def held_out(cells, y):
    return ft.holdout(ft.dataset(cells, y), seed=0)


def r_squared(model, view):
    return 1 - np.mean((ft.predict(model, view) - view.y) ** 2) / view.y.var()


@pytest.mark.parametrize("fit", [FOREST, ft.boost])
@pytest.mark.parametrize("known", ["numbers", "one number", "levels"])
def test_the_class_is_whether_a_cell_is_blank(fit, known):
    rng = np.random.default_rng(0)
    blank = rng.random(600) < 0.5
    x = {"numbers": rng.random(600), "one number": [7] * 600, "levels": list("abc" * 200)}[known]
    cells = {"x": np.where(blank, None, x), "a": rng.random(600), "b": rng.random(600)}
    train, test = held_out(cells, blank)
    assert ft.error(fit(train), test) < 0.02


@pytest.mark.parametrize("fit", [FOREST, ft.boost])
def test_an_ensemble_never_divides_a_row(fit):
    model = fit(ft.datasets.watermelon_3())
    blank = {name: [None] for name in model.schema.names} | {"texture": ["new"]}
    for tree in model.trees:
        reached = ft.apply(tree, blank, lambda leaf: leaf.weight).item()
        assert reached in [leaf.weight for leaf in ft.leaves(tree)]


def test_a_learner_that_names_its_own_way_with_gaps_keeps_it():
    melons = ft.datasets.watermelon_2a()
    learner = partial(ft.cart, missing=ft.missing.fractions)
    (tree,) = ft.forest(melons, learner, size=1, share=1, features=1.0).trees
    assert any(leaf.weight % 1 for leaf in ft.leaves(tree))


def test_under_a_splitter_that_cannot_learn_a_side_gaps_take_the_heaviest_branch():
    data = ft.dataset({"x": [1, 2, 3, None]}, list("abba"))
    learner = partial(ft.cart, splitter=lambda *given: ft.binary(*given), max_depth=1)
    sides = [
        ft.forest(data, each, size=1, share=1).trees[0].predicate.branch
        for each in (learner, ft.cart)
    ]
    assert sides == [1, 0]


def test_a_column_of_noise_with_many_levels_hardly_matters():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 3))
    y = x.sum(axis=1) + rng.logistic(size=4000) > 0
    cells = dict(zip("abc", x.T, strict=True))
    noise = {"noise": [f"level {at}" for at in rng.integers(150, size=4000)]}
    found = []
    for table in cells, cells | noise:
        train, test = held_out(table, y)
        model = ft.boost(train)
        found.append(ft.auc(model, test))
    assert found[1] > found[0] - 0.005
    assert ft.importances(model)["noise"] < 0.1


def test_a_forest_searches_many_levels_with_restraint():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 4))
    noise = {"noise": [f"level {at}" for at in rng.integers(150, size=3000)]}
    cells = dict(zip("abcd", x.T, strict=True)) | noise
    train, test = held_out(cells, x.sum(axis=1) + rng.logistic(size=3000) > 0)
    wary, free = FOREST(train), FOREST(train, partial(ft.cart, splitter=ft.binary))
    assert ft.auc(wary, test) > ft.auc(free, test) + 0.02
    assert ft.importances(wary)["noise"] < 0.15 < ft.importances(free)["noise"]


@pytest.mark.parametrize("fit", [FOREST, ft.boost])
def test_levels_of_three_rows_each_are_still_learned(fit):
    data = ft.dataset({"x": [f"level {at}" for at in range(100)] * 3}, np.arange(300) % 2)
    assert ft.error(fit(data), data) < 0.02


def test_bins_lose_nothing_on_a_column_that_is_nearly_all_zeros():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(30_000) < 0.98, 0, rng.random(30_000))
    train, test = held_out({"x": x}, np.sin(12 * x))
    assert r_squared(ft.boost(train), test) > r_squared(ft.boost(train, bins=None), test) - 0.005


def test_max_leaves_lifts_the_default_depth():
    x = np.random.default_rng(0).random((500, 4))
    fit = partial(ft.boost, ft.dataset(x, x.sum(axis=1)), rounds=1, l2=0)

    def shape(**options):
        (tree,) = fit(**options).trees
        return len(list(ft.leaves(tree))), ft.depth(tree)

    assert shape() == shape(max_leaves=31, max_depth=3) == (8, 3)
    assert shape(max_leaves=31)[0] == 31
    assert shape(max_depth=None)[0] > 100
    assert min(leaf.weight for leaf in ft.leaves(fit(max_depth=9, min_leaf=20).trees[0])) == 20


def test_pairs_in_interactions_leave_a_forest_its_trees():
    x = np.random.default_rng(0).random((1500, 10))
    train, test = held_out(x, x[:, 0] * x[:, 1] * 4 + x[:, 2] * x[:, 3] * 0.5)
    learner = partial(ft.cart, interactions=np.arange(10).reshape(5, 2).tolist())
    model = ft.forest(train, learner)
    assert min(tree.size for tree in model.trees) > 1000
    assert r_squared(model, test) > 0.65
