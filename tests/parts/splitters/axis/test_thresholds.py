import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import views
from tests.helpers import ENTROPY, GINI, VARIANCE, noisy

SEARCHES = [ft.brute_thresholds, ft.thresholds, ft.boundary_thresholds]


def assert_agree(view, criterion, same_cut=True):
    brute, *others = (search(view, criterion) for search in SEARCHES)
    for found in others:
        assert list(found.features) == list(brute.features)
        assert list(found.scores) == pytest.approx(list(brute.scores), abs=2e-9 * brute.scale)
        for ours, theirs in zip(found, brute, strict=True):
            assert not same_cut or ours.predicate == theirs.predicate
    assert list(others[0].tried) == list(brute.tried)


@pytest.mark.parametrize("impurity", [ft.gini, ft.entropy, ft.classification_error])
@given(views(task="classification", kinds=["continuous"]), st.sampled_from([0, 2, 3.5]))
def test_the_three_searches_agree(impurity, view, least):
    criterion = ft.vetoed(ft.gain(impurity), ft.stop.min_leaf(least).vetoes)
    assert_agree(view, criterion, same_cut=impurity is not ft.classification_error)


@given(views(task="regression", kinds=["continuous"]), st.sampled_from([0, 2]))
def test_they_agree_for_regression(view, least):
    assert_agree(view, ft.vetoed(VARIANCE, ft.stop.min_leaf(least).vetoes))


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_they_agree_on_tables_large_enough_for_blocks_and_fixed_point(classes, gaps):
    view = noisy(300, classes=classes, columns=30, gaps=gaps, weighted=True)
    assert_agree(view, ENTROPY if classes else VARIANCE)


def test_only_boundaries_are_scored_and_only_if_the_criterion_allows():
    data = ft.dataset(
        {"x": range(12), "z": [0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9, 10]}, [0] * 5 + [1] * 7
    )
    assert ft.boundary_thresholds(data, GINI).tried == [3, 4]
    assert ft.boundary_thresholds(data.reweight(range(1, 13)), GINI).tried == [3, 4]
    assert ft.boundary_thresholds(data, lambda table: GINI(table)).tried == [11, 10]


@pytest.mark.parametrize(("y", "cut"), [([1] + [0] * 9, 2.5), ([0] * 9 + [1], 6.5)])
def test_a_leaf_limit_can_put_the_best_cut_inside_a_run(y, cut):
    data = ft.dataset({"x": range(10)}, y)
    tree = ft.grow(data, splitter=ft.boundary_thresholds, stop=ft.stop.min_leaf(3))
    assert tree.predicate.value == cut


def test_a_feature_is_cut_again_lower_down():
    tree = ft.cart(ft.dataset({"x": [1, 2, 4]}, [0, 1, 0]))
    cuts = [node.predicate for node in ft.nodes(tree) if node.children]
    assert [(cut.value, cut.margin) for cut in cuts] == [(1.5, 0.5), (3, 1)]


def test_children_inherit_an_order_that_is_sorted():
    data = noisy(4000, columns=10, gaps=0.1)
    for size in (5, 100, 3000):
        assert data.order is not None
        part = data.filter(data.rows < size).select([7, 2])
        expected = np.sort([part[7], part[2]])
        assert np.array_equal(part.order.values(slice(None)), expected, equal_nan=True)


@pytest.mark.parametrize(("vetoed", "tried"), [(0.5, 5), (4.5, 8), (8.5, 5)])
def test_a_vetoed_end_has_just_the_runs_beside_it_scored(vetoed, tried):
    data = ft.dataset({"x": range(10)}, [0] * 5 + [1] * 5)
    criterion = ft.vetoed(GINI, lambda table: table.thresholds == vetoed)
    assert ft.boundary_thresholds(data, criterion).tried == [tried]
