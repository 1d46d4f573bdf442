import numpy as np
import pytest
from hypothesis import given

import functree as ft
from functree.parts.criteria.impurity import Measure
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


@pytest.mark.parametrize("outputs", [2, 3])
def test_each_of_several_outputs_has_its_own_impurity(outputs):
    @ft.impurity(task="regression")
    def deviation(moments):
        assert moments.shape[-1] == 3 and np.allclose(moments[..., 0], 1)
        return np.sqrt(abs(moments[..., 2] - moments[..., 1] ** 2))

    y = np.random.default_rng(0).random((8, outputs))
    (found,) = ft.thresholds(ft.dataset({"x": [0] * 4 + [1] * 4}, y), ft.gain(deviation))
    assert found.score == pytest.approx((y.std(0) - y[:4].std(0) / 2 - y[4:].std(0) / 2).sum())


@pytest.mark.parametrize(
    ("classes", "claims", "seen"), [(5, True, 2), (4, True, 2), (3, True, 3), (5, False, 5)]
)
def test_absent_classes_are_left_out_only_if_the_impurity_allows(classes, claims, seen):
    widths = set()

    def watched(p):
        widths.add(p.shape[-1])
        return ft.gini(p)

    impurity = ft.impurity(ignores_absent=True)(watched) if claims else watched
    data = ft.dataset({"x": [1, 2, 3]}, [0, 2, 2], classes=range(classes))
    assert ft.thresholds(data, ft.gain(impurity)).scores == [pytest.approx(4 / 9)]
    assert widths == {seen}


def test_ratio_is_vetoed_just_where_its_criterion_is():
    table = ft.Counts([[[1, 0], [0, 1]]] * 2)
    assert ft.ratio(lambda _: np.array([-np.inf, 0]))(table).tolist() == [-np.inf, 0]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: ft.gain(no_axis)(np.ones((2, 4))), r"from shape \(1, 2, 4\) to \(1, 2\), but"),
        (lambda: ft.cart(noisy(), impurity=ft.variance), r'\(task="classification"\)'),
        (
            lambda: Measure.of(ft.gini)(np.ones(2), "survival"),
            r'task is survival.*\(task="regression"\)',
        ),
    ],
)
def test_the_advice_fits_the_fault(use, message):
    with pytest.raises(ft.PartError, match=message):
        use()
