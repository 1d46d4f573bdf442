import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chi2_contingency

import functree as ft
from functree.testing.strategies import tables
from tests.helpers import GINI, noisy, tables_seen

COUNTS = np.array([[4, 1, 0], [1, 2, 3], [0, 5, 1]])
CRITERIA = [ft.twoing(), ft.hellinger(), ft.chi_square()]


@given(tables(classes=2))
def test_twoing_on_two_classes_is_half_the_gini_gain(table):
    assert ft.twoing()(table) == pytest.approx(GINI(table) / 2, abs=1e-12)


def test_twoing_on_three_classes():
    distance = abs(COUNTS[0] / 5 - COUNTS[1] / 6).sum()
    assert ft.twoing()(COUNTS[:2]) == pytest.approx(5 / 11 * 6 / 11 / 4 * distance**2)


def test_hellinger_is_the_largest_distance_of_a_class_from_the_rest():
    def distance(own, rest):
        return np.linalg.norm(np.sqrt(own / own.sum()) - np.sqrt(rest / rest.sum()))

    expected = max(distance(own, COUNTS.sum(axis=1) - own) for own in COUNTS.T)
    assert ft.hellinger()(COUNTS) == pytest.approx(expected)
    assert ft.hellinger()(ft.Counts(COUNTS, unknown=[17, 0, 0])) == pytest.approx(expected / 2)


def test_hellinger_ignores_skew_and_absent_classes():
    even = ft.hellinger()([[3, 2], [2, 3]])
    assert ft.hellinger()([[0.003, 200, 0], [0.002, 300, 0]]) == pytest.approx(even)
    assert ft.hellinger()([[3, 0], [2, 0]]) == 0


def test_chi_square_is_pearsons():
    assert ft.chi_square()(COUNTS) == pytest.approx(chi2_contingency(COUNTS).statistic)
    assert ft.chi_square()(COUNTS / 100) == pytest.approx(ft.chi_square()(COUNTS) / 100)


def test_their_scales_and_declarations():
    table = ft.Counts([[3, 0], [0, 1]])
    assert [criterion.scale(table) for criterion in CRITERIA] == [0.375, 1, 4]
    assert all(criterion.convex for criterion in CRITERIA)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_regression_is_refused(criterion):
    with pytest.raises(ft.PartError, match="is for classification"):
        ft.cart(noisy(classes=0), criterion=criterion)


@pytest.mark.parametrize("criterion", CRITERIA, ids=repr)
def test_a_batch_scores_as_its_candidates_do_alone(criterion):
    (table,) = tables_seen(ft.thresholds, noisy(12, classes=3))
    assert criterion(table) == pytest.approx([criterion(sums) for sums in table.sums])
