"""Numbers and weights at the edge of what floats can hold."""

import copy
import pickle
from functools import partial

import numpy as np
import pytest

import functree as ft

LEARNERS = {
    "cart": ft.cart,
    "id3": ft.id3,
    "c45": partial(ft.c45, min_leaf=1, prune=False),
    "oblique": partial(ft.oblique, prune=False),
    "brute": partial(ft.grow, splitter=ft.brute_thresholds),
    "boundaries": partial(ft.grow, splitter=ft.boundary_thresholds),
    "quantiles": partial(ft.grow, splitter=ft.quantile_intervals(2)),
    "missing": partial(ft.grow, splitter=ft.learn_missing()),
}
every_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
regressors = pytest.mark.parametrize(
    "learner", [ft.cart, LEARNERS["oblique"], partial(ft.cart, criterion=ft.absolute_error())]
)


@every_learner
@pytest.mark.parametrize(
    "x",
    [
        [1 + 2**-52, 1 + 2**-51],
        [1e308, 1.6e308],
        [-1.7e308, 1.7e308],
        [1e-9, 3e-9],
        [0, 5e-324],
        [-np.inf, 0, np.inf],
        [-np.inf, np.inf],
        [2**24, 2**24 + 1],
    ],
    ids=str,
)
def test_any_two_floats_are_separated(learner, x):
    table, y = {"x": x, "same": x}, [at % 2 for at in range(len(x))]
    tree = learner(ft.dataset(table, y))
    assert ft.predict(tree, table).tolist() == y
    assert ft.loads(ft.dumps(tree)) == tree
    assert "nan" not in str(tree)


@pytest.mark.parametrize("learner", [ft.cart, ft.id3, ft.c45, ft.j48])
@pytest.mark.parametrize("copies", [1, 100])
def test_a_value_at_the_threshold_takes_the_first_branch(learner, copies):
    tree = learner(ft.dataset({"x": [0.1] * 5 + [0.2] * 5}, [0] * 5 + [1] * 5))
    assert ft.predict(tree, {"x": [tree.predicate.value] * copies}).tolist() == [0] * copies


@regressors
@pytest.mark.parametrize(
    ("offset", "step"), [(0, 1e-9), (1e9, 1), (1e15, 1), (0, 1e-200), (0, 1e140), (1, 2**-52)]
)
def test_a_step_in_the_target_is_found_at_any_scale(learner, offset, step):
    y = offset + step * np.array([0.0, 0, 1, 1])
    tree = learner(ft.dataset({"x": [1, 2, 3, 4]}, y))
    assert (tree.size, tree.predicate.value) == (3, 2.5)
    assert [leaf.prediction for leaf in tree.children] == [y[0], y[3]]


@regressors
def test_a_constant_target_is_one_leaf(learner):
    tree = learner(ft.dataset({"x": [1, 2, 3]}, [100.1] * 3, weights=[0.1, 0.7, 3]))
    assert (tree.size, tree.prediction, tree.loss) == (1, 100.1, 0)


@pytest.mark.parametrize("x", [[0.001, 0.002, 0.003], [1e9, 1e9 + 1, 1e9 + 2], [1, 1 + 1e-12, 2]])
def test_printed_thresholds_separate_the_rows(x):
    tree = ft.cart(ft.dataset({"x": x}, [0, 1, 0]))
    low, high = sorted(
        float(line.split("<= ")[1].split()[0]) for line in str(tree).splitlines() if "<=" in line
    )
    assert x[0] <= low < x[1] <= high < x[2]


@pytest.mark.slow
def test_a_tree_of_depth_4999_does_all_that_a_tree_does():
    table = {"x": np.arange(5000)}
    data = ft.dataset(table, table["x"] % 2)
    tree = ft.cart(data)
    assert ft.depth(tree) == 4999
    assert (ft.predict(tree, table) == data.y).all()
    assert ft.predict_proba(tree, {"x": [None]}) == pytest.approx(np.array([[0.5, 0.5]]))
    for twin in (pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree), ft.loads(ft.dumps(tree))):
        assert twin == tree
        assert hash(twin) == hash(tree)
    assert ft.equivalent(ft.refit(tree, data), tree)
    assert repr(tree).count("Split") == 4999
    assert len(str(tree).splitlines()) == 9999
    assert ft.repeated_subtrees(tree) == ()
    assert ft.depth(ft.cut(tree, [1] * 4000)) == 4000
    for keeps in (ft.prune.reduced_error(data), ft.prune.cost_complexity(0), ft.prune.mdl()):
        assert keeps(tree) is tree
    for cuts in (ft.prune.pessimistic(1), ft.prune.error_based(data)):
        assert cuts(tree).size < tree.size


def test_limits_count_weight():
    tree = ft.cart(ft.dataset({"x": [0, 1]}, [0, 1], weights=[3, 3]), min_leaf=2)
    assert tree == ft.cart(ft.dataset({"x": [0, 1] * 3}, [0, 1] * 3), min_leaf=2)
    assert tree.size == 3


@every_learner
def test_a_row_of_no_weight_moves_no_threshold(learner):
    tree = learner(ft.dataset({"x": [0, 1, 10]}, [0, 1, 1], weights=[1, 0, 1]))
    assert ft.predict(tree, {"x": [5, 5.001]}).tolist() == [0, 1]


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1e9, 1e290])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_weights_of_any_size_give_the_same_tree(scale, task):
    rng = np.random.default_rng(0)
    data = ft.dataset(rng.random((40, 3)), rng.integers(3, size=40), task=task)
    assert ft.equivalent(ft.cart(data.reweight(data.weights * scale)), ft.cart(data))


def test_a_light_row_beside_a_heavy_one_still_gets_its_leaf():
    data = ft.dataset({"x": [0, 1, 2]}, [0, 0, 1], weights=[1e20, 1e20, 1e-3])
    assert ft.predict(ft.cart(data), data).tolist() == [0, 0, 1]


def test_absolute_error_counts_weight():
    data = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 4, 1, 9], weights=[1, 3, 3, 1])
    cuts = [ft.Threshold("x", value) for value in (1.5, 2.5, 3.5)]
    scores = np.array(ft.score(data, ft.absolute_error(), cuts).scores)
    tree = ft.cart(data, criterion=ft.absolute_error())
    assert tree.loss - scores * data.weight == pytest.approx([14, 12, 10])
    assert tree.predicate.value == 3.5


@pytest.mark.parametrize(
    ("weights", "fault"),
    [
        ([1, -1], "row 1 is negative"),
        ([0, -0.5], "row 1 is negative"),
        ([np.nan, 1], "row 0 is NaN"),
        ([1, np.inf], "row 1 is infinite"),
        ([0, 0], "All weights are zero"),
        ([1e308, 1e308], "too large"),
    ],
)
def test_a_bad_weight_is_named(weights, fault):
    with pytest.raises(ft.DataError, match=fault):
        ft.dataset({"x": [0, 1]}, [0, 1], weights=weights)
    with pytest.raises(ft.DataError, match=fault):
        ft.dataset({"x": [0, 1]}, [0, 1]).reweight(weights)
