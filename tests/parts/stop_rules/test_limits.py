from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree import stop
from functree.testing.strategies import views
from tests.helpers import GINI, noisy

TENTHS = ft.dataset({"x": [0] * 10 + [1] * 10}, [0] * 10 + [1] * 10, weights=[0.1] * 20)


def splits(view, rule, splitter=ft.binary):
    return ft.grow(view, splitter=splitter, stop=rule).size > 1


@pytest.mark.parametrize(
    ("rule", "limit"), [(stop.min_split, 2), (stop.min_leaf, 1), (stop.min_branches, 1)]
)
def test_a_weight_that_is_at_the_limit_but_for_rounding_passes(rule, limit):
    assert splits(TENTHS, rule(limit * (1 + 1e-12)))
    with pytest.raises(ft.DataError, match="too little to split"):
        splits(TENTHS, rule(limit * (1 + 1e-6)))


@given(views(), st.sampled_from([0.5, 2, 5]), st.integers(0, 3))
def test_no_node_breaks_a_limit(view, least, depth):
    tree = ft.cart(view, min_leaf=least, min_split=3 * least, max_depth=depth)
    assert ft.depth(tree) <= depth
    for node in ft.nodes(tree):
        assert not node.children or node.weight >= 3 * least * (1 - 1e-8)
        assert all(child.weight >= least * (1 - 1e-8) for child in node.children)


def test_min_leaf_counts_unknown_rows_and_min_branches_does_not():
    data = ft.dataset({"x": [0, 1, None, None]}, [0, 1, 0, 1])
    assert splits(data, stop.min_leaf(2))
    assert not splits(data, stop.min_branches(2))
    assert splits(data, stop.min_rows(leaf=3))
    assert not splits(data, stop.min_rows(leaf=4))


def test_an_empty_branch_breaks_no_limit_and_c45_allows_a_light_one():
    data = ft.dataset({"c": list("aabbc")}, [0, 0, 1, 1, 0], nominal={"c": "abcd"})
    assert splits(data, stop.min_leaf(1) | stop.min_rows(leaf=1), ft.multiway)
    assert splits(data, stop.min_branches(2), ft.multiway)
    assert not splits(data, stop.min_leaf(2), ft.multiway)
    assert not splits(data, stop.min_branches(2.5), ft.multiway)


def test_min_rows_ignores_weight():
    assert splits(TENTHS, stop.min_rows(split=20, leaf=10))
    assert not splits(TENTHS, stop.min_rows(split=21))
    assert not splits(TENTHS, stop.min_rows(leaf=11))


def test_min_gain_must_be_exceeded_by_the_nodes_own_gain():
    assert splits(TENTHS, stop.min_gain(0.5 - 1e-6))
    assert not splits(TENTHS, stop.min_gain(0.5 - 1e-12))
    lopsided = ft.dataset({"x": range(100)}, [0] * 97 + [1, 1, 0])
    assert ft.cart(lopsided, min_gain=0.02).size == 5


@pytest.mark.parametrize("gaps", [0.2, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_whole_rows_vetoes_just_the_splits_that_leave_a_branch_without_one(gaps, seed):
    rule, data = stop.whole_rows(), noisy(25, seed, gaps=gaps)

    def checked(table):
        vetoes = rule.vetoes(table)
        for at in range(len(table)):
            arrived = [1 if c.fractions is None else c.fractions.max() for c in table.children(at)]
            assert (vetoes is not None and vetoes[at]) == (min(arrived) <= 0.5 + 1e-9)
        return GINI(table)

    assert ft.cart(data, criterion=checked).size > 3


def test_whole_rows_stops_a_node_that_has_fewer_than_two():
    def arriving(share, unknown):
        branches = np.where(np.arange(20) < unknown, -1, 0)
        return TENTHS.partition(lambda _: branches, shares=[share, 1 - share])[0]

    cases = [(0.5, 18), (0.5, 19), (0.51, 20)]
    assert [stop.whole_rows().before(arriving(*case)) for case in cases] == [False, True, False]


def test_a_score_without_a_scale_must_exceed_min_gain():
    def constant(table):
        return np.full(len(table.weights), 0.5)

    data = ft.dataset({"x": [1, 2]}, [0, 1])
    stops = map(ft.stop.min_gain, [0.5, 0.499])
    assert [ft.grow(data, criterion=constant, stop=stop).size for stop in stops] == [1, 3]


@pytest.mark.parametrize(
    ("rows", "weight", "needed", "refused"),
    [(10, 1, 5, True), (9, 1, 5, False), (20, 5, 6, True), (20, 5.1, 6, False), (20, 1, 21, False)],
)
def test_only_a_root_of_many_light_rows_is_refused(rows, weight, needed, refused):
    data = ft.dataset({"x": range(rows)}, np.arange(rows) % 2, weights=[weight / rows] * rows)
    with pytest.raises(ft.DataError, match="too little") if refused else nullcontext():
        assert stop.min_split(needed).before(data)


@pytest.mark.parametrize(
    ("rule", "least"), [(stop.min_split(3), 3), (stop.min_leaf(3), 6), (stop.min_branches(3), 6)]
)
def test_the_kernel_is_told_the_weight_at_which_a_node_stops(rule, least):
    limit = rule.kernel_form.min_weight
    assert limit == pytest.approx(least * (1 - 1e-9), rel=1e-14)
    assert [
        rule.before(ft.dataset({"x": [1]}, [0], weights=[limit * f])) for f in (1 - 1e-12, 1)
    ] == [True, False]


def test_an_empty_branch_needs_no_whole_row():
    data = ft.dataset({"c": list("aab")}, [0, 0, 1], nominal={"c": "abz"})
    arrived, _ = data.partition(lambda _: np.array([0, -1, 0]), shares=[0.3, 0.7])
    assert splits(arrived, stop.whole_rows(), ft.multiway)


def test_on_a_scale_of_nothing_a_gain_is_compared_exactly():
    winners = (ft.Candidate(ft.Threshold("x", 0), score, TENTHS, 0.0) for score in (0, 1e-30))
    assert [stop.min_gain().after(TENTHS, winner) for winner in winners] == [True, False]
