import numpy as np
import pytest

import functree as ft
from functree.ensemble import regularised_subsets
from tests.helpers import GINI

VARIANCE = ft.gain(ft.variance)


def test_a_column_of_few_levels_is_searched_as_subsets_does():
    melons = ft.datasets.watermelon_2()
    assert list(regularised_subsets()(melons, GINI)) == list(ft.subsets()(melons, GINI))


def test_rare_levels_go_together():
    levels = [*"aabb" * 5, *"cdefghij"]
    data = ft.dataset({"x": levels}, [0.0, 0, 9, 9] * 5 + [0, 9, 9, 9] * 2)
    (found,) = regularised_subsets()(data, VARIANCE)
    assert found.predicate.groups == (("a",), tuple("bcdefghij"))
    assert found.tried == 2
    assert ft.subsets()(data, VARIANCE)[0].predicate.groups[0] == tuple("acg")


def test_levels_that_are_all_rare_are_not_pooled():
    data = ft.dataset({"x": list("abcdefghij" * 4)}, [0, 1] * 20)
    assert regularised_subsets()(data, GINI)[0].predicate.groups == (tuple("acegi"), tuple("bdfhj"))


def test_the_score_is_the_gain_less_the_penalty():
    rng = np.random.default_rng(0)
    data = ft.dataset({"x": np.arange(200) % 20}, rng.random(200), nominal=["x"])
    (found,) = regularised_subsets(penalty=0.5)(data, VARIANCE)
    (gain,) = ft.score(data, VARIANCE, [found.predicate]).scores
    assert found.score == pytest.approx(gain - 0.5 * 19 * data.y.var() / 200)


def test_smoothing_keeps_a_light_level_from_the_end_of_the_order():
    levels = list("a" * 5 + "b" * 100 + "cdefghij" * 20)
    data = ft.dataset({"x": levels}, [0.0] * 5 + [1] * 100 + [3] * 160)

    def lightest_first(table):
        return -table.weights[:, 0]

    plain = regularised_subsets(smoothing=0)(data, lightest_first)[0]
    smoothed = regularised_subsets()(data, lightest_first)[0]
    assert (plain.predicate.groups[0], smoothed.predicate.groups[0]) == (("a",), ("b",))


def test_rounding_does_not_order_levels_whose_means_are_equal():
    weights = np.random.default_rng(0).uniform(1, 3, 120)
    slopes = np.tile([0.1, 1.0], (120, 1))
    data = ft.dataset({"x": np.arange(120) % 12}, slopes, nominal=["x"], weights=weights)

    def most_even(table):
        return -abs(table.weights[:, 0] - table.weights[:, 1])

    (found,) = regularised_subsets()(data.as_root(ft.ensemble.Newton()), most_even)
    assert found.predicate.groups == (tuple(range(6)), tuple(range(6, 12)))
