"""A seed must give the same forest in every release, so these hashes may never change."""

import pytest

import functree as ft
from functree.core.context import Draw
from functree.core.hashing import mix
from functree.core.view import in_context


def test_the_hash_of_a_node():
    assert [mix(0, 0), mix(2**32 - 1, 7)] == [1684164658, 1229560074]
    assert [Draw(1, seed).key([1, 0]) for seed in (0, 5, 2**32, 2**64 - 1)] == [
        1892022927,
        1226671605,
        2866479401,
        3327572847,
    ]


def test_the_features_that_are_drawn():
    assert sorted(Draw(3, 9).choose(Draw(3, 9).key([0, 1]), 20, lambda at: at % 2)) == [7, 11, 17]
    assert Draw(3, 9).choose(5, 20, lambda at: at == 4) == [4]


def test_the_generator_of_a_node_in_a_forest():
    assert in_context(ft.datasets.weather(), draw=Draw(1, 4)).rng(3).integers(10**6) == 776598


@pytest.mark.parametrize(("fractional", "offered"), [(True, ("x",)), (False, ("gappy", "x"))])
def test_only_columns_that_vary_are_drawn_and_a_gap_that_is_not_divided_varies(fractional, offered):
    table = {"same": [1, 1, 1, 1], "gappy": [1, 1, None, None], "x": [1, 2, 3, 4]}
    view = in_context(ft.dataset(table, list("aabb")), draw=Draw(2, 0), fractional=fractional)
    assert view.offered().schema.names == offered
