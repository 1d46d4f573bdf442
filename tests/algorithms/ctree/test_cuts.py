import tracemalloc

import numpy as np
import pytest

import functree as ft

cuts, GINI = ft.inference.cuts, ft.gain(ft.gini)


def test_an_ordinal_cut_follows_the_last_level_on_the_left():
    data = ft.dataset({"o": list("aaee")}, list("xxyy"), ordinal={"o": list("abcde")})
    assert cuts(data, GINI)[0].predicate.groups == (("a",), tuple("bcde"))


def test_of_tied_divisions_the_one_that_sends_the_earliest_levels_right_wins():
    data = ft.dataset({"c": list("abc")}, list("xyz"))
    assert cuts(data, GINI)[0].predicate.groups == (("a", "c"), ("b",))


def test_a_split_of_no_gain_is_not_offered():
    assert not cuts(ft.dataset({"a": [0, 0, 1, 1], "b": list("uvuv")}, [0, 1, 1, 0]), GINI)


def test_many_divisions_are_all_tried_in_little_memory():
    rng = np.random.default_rng(0)
    data = ft.dataset({"c": np.arange(400) % 20}, rng.normal(size=400), nominal=["c"])
    tracemalloc.start()
    (found,) = cuts(data, ft.gain(ft.variance))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.predicate == ft.subsets()(data, ft.gain(ft.variance))[0].predicate
    assert found.tried == 2**19 - 1
    assert peak < 10e6


@pytest.mark.parametrize(("levels", "outcomes"), [(21, 2), (44, 2), (44, 3), (44, 0)])
def test_many_levels_are_sorted(levels, outcomes):
    codes = np.arange(10 * levels) % levels
    y = codes % outcomes if outcomes else codes % 2 + 0.5
    data = ft.dataset({"c": codes}, y, nominal=["c"])
    tree = ft.ctree(data)
    assert len(ft.leaves(tree)) == (outcomes or 2)
    assert ft.predict(tree, data).tolist() == y.tolist()
