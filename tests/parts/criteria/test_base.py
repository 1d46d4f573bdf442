import numpy as np
import pytest

import functree as ft
from functree.parts.criteria.base import scale_of
from tests.helpers import GINI, VARIANCE, noisy


def test_a_scorer_takes_one_split_or_many_and_prints_its_settings():
    assert GINI([[2, 0], [0, 2]]) == 0.5
    assert type(GINI([[2, 0], [0, 2]])) is float
    assert GINI([[[2, 0], [0, 2]], [[1, 1], [1, 1]]]).tolist() == [0.5, 0]
    assert GINI([[[2, 0], [0, 2]], [[3, 0], [0, 1]]]).tolist() == [0.5, 0.375]  # Of two nodes.
    assert repr(ft.ratio(ft.gain(ft.tsallis(2)))) == "ratio(gain(tsallis(q=2)))"
    assert repr(ft.twoing()) == "twoing()"


def test_the_default_scale_is_the_largest_finite_score_in_size():
    table = ft.Counts([[1, 0], [0, 1]])
    assert scale_of(len, table, np.array([-np.inf, -3, 2])) == 3
    assert scale_of(ft.ratio(len), table, np.array([-np.inf])) == 0
    assert scale_of(ft.ratio(GINI), table, np.array([9.0])) == 0.5


def test_a_veto_leaves_the_other_scores_and_the_declarations():
    table = ft.Counts([[[2, 0], [0, 2]]] * 2)
    assert ft.vetoed(GINI, lambda _: np.array([True, False]))(table).tolist() == [-np.inf, 0.5]
    assert ft.vetoed(GINI, lambda _: None)(table).tolist() == [0.5, 0.5]
    assert ft.vetoed(GINI, len).convex
    assert not ft.vetoed(len, len).convex
    assert ft.vetoed(ft.absolute_error(), len).target == ft.Median()
    assert (ft.vetoed(len, len).target, ft.vetoed(len, len).task) == (None, "classification")


def test_the_slow_path_grows_the_same_tree():
    def fall_in_variance(parent, children):
        return (parent.summary.loss - sum(c.summary.loss for c in children)) / parent.weight

    data = noisy(20, classes=0)
    assert ft.cart(data, criterion=ft.on_views(fall_in_variance)) == ft.cart(
        data, criterion=VARIANCE
    )


def test_whole_and_negative_scores_work():
    tree = ft.cart(noisy(8), criterion=lambda table: -abs(table.weights @ [1, -1]).astype(int) - 5)
    assert tree.shares == [0.5, 0.5]


def constant(value):
    def mine(table):
        return np.full(len(table), value)

    return mine


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        (constant(np.nan), "mine gave NaN"),
        (constant(np.inf), r"mine gave NaN or \+inf"),
        (constant("a"), "mine must give one score for each candidate"),
        (lambda table: 1.0, r"shape \(177,\), but gave float64 of shape \(\)"),
        (ft.gini, r"impurity gini; pass ft.gain\(gini\)"),
        (ft.twoing, "call it"),
    ],
)
def test_a_bad_criterion_is_named(criterion, message):
    with pytest.raises(ft.PartError, match=message):
        ft.cart(noisy(), criterion=criterion)


def test_a_plain_impurity_given_as_a_criterion_gets_a_hint():
    with pytest.raises(TypeError, match=r"wrap it in ft\.gain"):
        ft.cart(noisy(), criterion=lambda p: 1 - (p**2).sum(axis=-1))
    with pytest.raises(TypeError) as caught:
        ft.cart(noisy(), criterion=lambda table: 1 + "1")
    assert caught.value.__notes__ == ["Raised by the criterion <lambda>."]


def test_a_criterion_that_vetoes_everything_gives_a_leaf():
    assert ft.cart(ft.datasets.weather(), criterion=constant(-np.inf)).size == 1


def test_a_criterion_on_views_prints_by_the_name_of_its_function():
    assert repr(ft.on_views(max)) == "on_views(max)"


def test_a_veto_of_numbers_is_refused_though_its_shape_is_right():
    with pytest.raises(ft.PartError, match="one boolean for each"):
        ft.vetoed(GINI, lambda table: np.ones(len(table)))([[2, 0], [0, 2]])
