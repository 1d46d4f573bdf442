import numpy as np
import pytest
from hypothesis import given

import functree as ft
from functree.testing.strategies import tables, views
from tests.helpers import ENTROPY, GINI, VARIANCE, noisy


@given(tables())
def test_gain_is_that_of_the_known_rows_times_their_share(table):
    for sums, score in zip(table.sums, ENTROPY(table), strict=True):
        known = sums.sum()
        after = sum(b.sum() / known * ft.entropy(b) for b in sums if b.any())
        expected = known / table.weight * (ft.entropy(sums.sum(axis=0)) - after)
        assert score == pytest.approx(expected, abs=1e-9)
    assert ENTROPY.scale(table) == pytest.approx(ft.entropy(table.parent))


def test_two_gains_of_one_table_keep_their_own_scales():
    table = ft.Counts([[3, 0], [0, 3]])
    assert [gain(table).item() for gain in (GINI, ENTROPY, GINI)] == [0.5, 1, 0.5]


def test_regression_takes_plain_sums():
    assert VARIANCE([[2, 0, 0], [2, 4, 8]]) == 1
    assert ft.ratio(VARIANCE)([[2, 0, 0], [2, 4, 8]]) == 1


def test_the_missing_weight_is_a_branch_in_split_information():
    assert ft.split_information(ft.Counts([[1, 0], [0, 1]], unknown=[1, 1])).tolist() == [1.5]


def test_ratio_keeps_vetoes_and_signs_and_makes_no_gain_of_rounding_error():
    table = ft.Counts([[[1, 0], [3, 0]]] * 4)
    ratios = ft.ratio(lambda _: np.array([-np.inf, 1e-12, -1, 1]))(table)
    assert ratios.tolist() == [-np.inf, 0, -1 / ft.entropy([1, 3]), 1 / ft.entropy([1, 3])]
    assert ft.ratio(lambda _: np.ones(1))([[1, 1], [0, 0]]) == 0


@given(views(task="classification"))
def test_an_impurity_only_ever_sees_proportions(view):
    def strict(p):
        assert ((p >= 0) & (p <= 1 + 1e-12)).all()
        assert np.allclose(p.sum(axis=-1), 1)
        return ft.entropy(p)

    splitter = ft.concat(ft.binary, ft.multiway)
    ft.grow(view, splitter=splitter, criterion=ft.gain(strict), stop=ft.stop.max_depth(3))


def test_fractional_weights_on_many_rows_never_give_a_negative_proportion():
    def tsallis(p):
        return 2 * (1 - (p**1.5).sum(axis=-1))

    data = noisy(3000, gaps=0.2, weighted=True)
    trees = (ft.cart(data, impurity=f, max_depth=4) for f in (tsallis, ft.tsallis(1.5)))
    assert ft.equivalent(*trees)


def no_axis(p):
    return 1 - (p**2).sum()


def not_finite(p):
    return np.where(p.max(axis=-1) == 1, np.nan, 0.5)


@pytest.mark.parametrize(
    ("impurity", "classes", "message"),
    [
        (no_axis, 2, r"no_axis must reduce the last axis alone \(axis=-1\)"),
        (not_finite, 2, r"not_finite must be finite.* for \[[01]\.0, [01]\.0\]"),
        (ft.variance, 2, "variance is for regression, but the task is classification"),
        (no_axis, 0, r'no_axis is for classification.*task="regression"'),
        (GINI, 2, r"given the criterion gain\(gini\); pass it as criterion="),
        ("gini", 2, "must be a function"),
        (ft.tsallis, 2, "is the class tsallis; call it"),
    ],
)
def test_a_bad_impurity_is_named(impurity, classes, message):
    with pytest.raises(ft.PartError, match=message):
        ft.cart(noisy(classes=classes), impurity=impurity)


def test_an_impurity_that_writes_to_its_argument_is_named_in_a_note():
    def scribble(p):
        p[...] = 0

    with pytest.raises(ValueError, match="read-only") as caught:
        ft.cart(noisy(), impurity=scribble)
    assert caught.value.__notes__ == ["Raised by the impurity scribble."]


def test_the_proportions_at_which_an_impurity_is_not_finite_are_shown():
    def hole(p):
        return np.where(p[..., 0] == 0.25, np.nan, 0)

    with pytest.raises(ft.PartError, match=r"hole must be finite.* \[0.25, 0.75\]"):
        ft.gain(hole)([[1, 3], [2, 2]])
