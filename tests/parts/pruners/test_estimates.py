import math

import pytest
from scipy.stats import binomtest

import functree as ft
from functree import estimate
from tests.helpers import noisy, stump

TREE = stump((5, 2), (1, 8))


def test_the_formulas():
    assert estimate.resubstitution()(TREE) == 3 / 16
    assert estimate.pessimistic()(TREE) == 4 / 16
    assert estimate.pessimistic(2)(TREE) == 7 / 16
    assert estimate.mdl(8)(TREE) == 3 + 2 * 1 + 3 * 4


def test_mdl_takes_the_number_of_attributes_from_a_grown_tree():
    tree = ft.cart(noisy(columns=5))
    assert estimate.mdl()(tree) == estimate.mdl(5)(tree)
    with pytest.raises(ft.ArgumentError, match="attributes="):
        estimate.mdl()(TREE)
    assert estimate.mdl()(ft.Leaf.from_counts({"a": 0.25, "b": 0.25})) == 1  # Never below zero.


def wilson(errors, rows, level):
    return binomtest(errors, rows).proportion_ci(1 - level, "wilson").high


@pytest.mark.parametrize("level", [0.05, 0.25])
def test_the_upper_bound_is_wilsons(level):
    expected = (7 * wilson(2, 7, level) + 9 * wilson(1, 9, level)) / 16
    assert estimate.upper_bound(level)(TREE) == pytest.approx(expected)


def test_c45s_bound_in_each_of_its_ranges():
    def errors(wrong, right):
        return (wrong + right) * estimate.c45_bound()(ft.Leaf.from_counts({"a": right, "b": wrong}))

    assert errors(0, 6) == pytest.approx(6 * (1 - 0.25 ** (1 / 6)))
    assert errors(1, 15) == pytest.approx(2.475715, abs=1e-5)
    assert errors(0.25, 15.75) == pytest.approx(0.75 * errors(0, 16) + 0.25 * errors(1, 15))
    assert errors(0.6, 0.6) == pytest.approx(0.4 * errors(0, 1.2) + 0.6 * 1.2)
    assert errors(0.25, 0.25) == pytest.approx(0.75 * errors(0, 0.5) + 0.25 * 1)


@pytest.mark.parametrize("bound", [estimate.upper_bound(), estimate.c45_bound()])
def test_an_empty_leaf_costs_nothing_and_no_weight_overflows(bound):
    assert bound(stump((5, 2), (0, 0))) == bound(ft.Leaf.from_counts({"a": 5, "b": 2}))
    assert bound(ft.Leaf("a", weight=0)) == 0
    assert bound(ft.Leaf.from_counts({"a": 3e290, "b": 1e290})) == pytest.approx(0.25)


def test_validation_judges_each_fraction_by_its_own_leaf():
    held = ft.dataset({"x": [-1, 1, None]}, ["a", "a", "b"], weights=[1, 2, 4])
    assert estimate.validation(held)(TREE) == pytest.approx((2 + 4 * 7 / 16) / 7)
    assert ft.error(TREE, held) == pytest.approx(2 / 7)


@pytest.mark.parametrize(("classes", "measure"), [(0, ft.squared_error), (3, ft.error)])
def test_on_complete_rows_validation_is_the_error_of_predict(classes, measure):
    train, held = ft.holdout(noisy(classes=classes, weighted=True))
    tree = ft.cart(train, max_depth=2)
    assert estimate.validation(held)(tree) == pytest.approx(measure(tree, held))
    assert estimate.resubstitution()(tree) == pytest.approx(measure(tree, train))


def test_a_class_that_the_tree_never_saw_is_an_error_of_the_trees():
    assert estimate.validation(ft.dataset({"x": [1, 1]}, ["b", "A b"]))(TREE) == 0.5
    with pytest.raises(ft.DataError, match="only by case"):
        estimate.validation(ft.dataset({"x": [1, 1]}, ["b", "A"]))(TREE)


@pytest.mark.parametrize("counting", [estimate.mdl(), estimate.upper_bound(), estimate.c45_bound()])
def test_those_that_count_errors_refuse_regression_and_costs(counting):
    with pytest.raises(ft.DataError, match="is for regression"):
        counting(ft.Leaf(math.pi))
    with pytest.raises(ft.DataError, match="has costs"):
        counting(ft.cart(noisy(), target=ft.Costs([[0, 1], [2, 0]])))


def test_each_node_costs_something_as_a_leaf_and_only_a_split_has_a_test():
    assert estimate.mdl(8).costs(TREE) == [(1 + 6 * 4, 3), (1 + 2 * 4, 0), (1 + 4, 0)]
