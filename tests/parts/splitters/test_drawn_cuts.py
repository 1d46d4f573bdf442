"""`random_cuts` with a `count`."""

from collections import Counter
from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import random_cuts
from tests.helpers import noisy

GINI = ft.gain(ft.gini)


def drawn(view, count, seed=0):
    return [each.predicate for each in random_cuts(seed, count=count)(view, GINI)]


def test_each_feature_that_varies_gets_so_many_tests():
    columns = {"x": [1, 2, 3], "flat": [1, 1, None], "colour": list("rgb")}
    tests = drawn(ft.dataset(columns, list("aab")), 4)
    assert [test.feature for test in tests] == ["x"] * 4 + ["colour"] * 4


def test_thresholds_are_uniform_over_the_range_at_the_node():
    data = ft.dataset({"x": [-50, 10, 10.1, 10.2, 20, None, 90]}, list("abababa"))
    node = data.filter(~np.isin(data.rows, [0, 6]))
    cuts = np.sort([test.value for test in drawn(node, 1000)])
    assert 10 <= cuts[0] <= cuts[-1] < 20
    assert cuts == pytest.approx(np.linspace(10, 20, 1000), abs=0.5)


def test_every_division_of_the_levels_present_is_as_likely():
    data = ft.dataset({"x": list("pqrs")}, list("abab"))
    node = data.filter(data["x"] != "q")
    counts = Counter(tuple(test(node)) for test in drawn(node, 900))
    assert counts == pytest.approx({(0, 0, 1): 300, (0, 1, 0): 300, (0, 1, 1): 300}, abs=50)


def test_an_ordinal_cut_is_uniform_between_the_first_and_last_levels_present():
    data = ft.dataset({"x": list("pqrst")}, list("ababa"), ordinal={"x": list("pqrst")})
    node = data.filter(np.isin(data["x"], ["q", "s"]))
    counts = Counter(tuple(test(data)) for test in drawn(node, 600))
    assert counts == pytest.approx({(0, 0, 1, 1, 1): 300, (0, 0, 0, 1, 1): 300}, abs=50)


@pytest.mark.parametrize(
    "values", [[1, np.nextafter(1, 2)], [-1.7e308, 1.7e308], [0, 5e-324], [-np.inf, np.inf]]
)
def test_every_cut_separates_even_extreme_values(values):
    view = ft.dataset({"x": values}, ["a", "b"])
    assert [test(view).tolist() for test in drawn(view, 20)] == [[0, 1]] * 20


def test_the_draws_depend_on_the_seed_the_path_and_the_feature():
    view = ft.dataset({"x": [0, 1, 0, 1], "y": [0, 1, 0, 1], "side": [0, 0, 1, 1]}, list("abab"))
    left, right = view.partition(ft.Threshold("side", 0.5))
    along_x, along_y, _ = drawn(view, 1)
    assert drawn(view, 1) == drawn(view.reweight(view.weights * 2), 1)
    assert drawn(view, 1) != drawn(view, 1, seed=1)
    assert along_x.value != along_y.value
    assert along_x != drawn(left, 1)[0] != drawn(right, 1)[0]


def test_the_trees_of_a_forest_draw_differently():
    learner = partial(ft.cart, splitter=random_cuts(count=1), max_depth=1)
    model = ft.forest(noisy(columns=1), learner, size=5, share=1, compiled=False)
    assert len({tree.predicate for tree in model.trees}) == 5


def test_many_draws_find_the_best_cut():
    view = ft.dataset({"x": range(10)}, list("aaabbbbbbb"))
    tree = ft.cart(view, splitter=random_cuts(count=200))
    assert [child.weight for child in tree.children] == [3, 7]


@pytest.mark.parametrize("count", [0, 1.5, "1"])
def test_a_bad_count_is_refused(count):
    with pytest.raises(ft.ArgumentError, match="count"):
        random_cuts(count=count)
