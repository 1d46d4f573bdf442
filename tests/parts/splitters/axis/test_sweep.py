import math

import numpy as np
import pytest

import functree as ft
from functree.parts.splitters.axis.sweep import margin_between
from tests.helpers import GINI, noisy, tables_seen


def gap(*where):
    return where


def test_any_values_can_be_swept():
    data = ft.dataset({"x": [0] * 4}, [0, 0, 1, 1])
    found = ft.sweep(data, GINI, gap, values=[[1, 2, 3, 5], [7, 7, 7, 7], [9, np.nan, 4, 4]])
    assert [(each.predicate, each.tried) for each in found] == [((0, 2, 3), 3), ((2, 4, 9), 1)]
    assert found.features == [None, None]
    assert len(ft.sweep(data, GINI, gap, values=[])) == 0
    assert len(ft.sweep(data.filter(data.rows == 0), GINI, gap)) == 0
    with pytest.raises(ft.ArgumentError, match=r"shape \(k, 4\)"):
        ft.sweep(data, GINI, gap, values=[1, 2, 3, 4])


@pytest.mark.parametrize(("excess", "low"), [(0, 0), (0.9e-9, 0), (1.1e-9, 1)])
@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_scores_tie_within_a_billionth_of_their_scale(excess, low, scale):
    data = ft.dataset({"x": [0, 1, 2]}, [0, 1, 0])
    (found,) = ft.sweep(data, lambda _: scale * np.array([1, 1 + excess]), gap)
    assert found.predicate == (0, low, low + 1)


def test_a_picker_of_your_own_chooses_the_cut():
    (found,) = ft.sweep(noisy(9, columns=1), GINI, gap, pick=lambda scores, _: np.array([7]))
    assert found.predicate[2] == noisy(9, columns=1)[0].max()


def test_a_table_knows_the_neighbours_of_each_cut():
    (table,) = tables_seen(ft.thresholds, ft.dataset([[3, 5], [1, 5], [2, 8]], [0, 1, 0]))
    assert np.array(table.neighbours).tolist() == [[1, 2, 5], [2, 3, 8]]


def test_midpoints_and_margins_at_the_edges():
    assert ft.midpoint(-math.inf, math.inf) == -math.inf
    assert ft.midpoint(1.0, math.nextafter(1, 2)) == 1
    assert ft.midpoint(-1.6e308, -1e308) == -1.3e308
    assert [margin_between(*ends) for ends in [(1, 4), (0, math.inf), (-math.inf, 0)]] == [
        1.5,
        0,
        0,
    ]


@pytest.mark.parametrize("shape", [(1, 59), (1, 61), (60,), (1, 60, 1)])
def test_values_of_another_shape_are_refused(shape):
    with pytest.raises(ft.ArgumentError, match=r"shape \(k, 60\)"):
        ft.sweep(noisy(60), GINI, gap, values=np.ones(shape))


def test_a_midpoint_is_the_nearest_float_to_the_middle():
    assert [
        ft.midpoint(low * 5e-324, high * 5e-324) for low, high in [(1, 5), (-3, 1), (1, 3)]
    ] == [3 * 5e-324, -5e-324, 2 * 5e-324]


def test_a_margin_is_to_the_nearer_neighbour():
    assert margin_between(1, 1 + 2**-52) == 0
    assert margin_between(4, 4 + 3 * 2**-50) == margin_between(4 + 2**-50, 4 + 4 * 2**-50) == 2**-50


def test_without_a_declared_scale_each_column_has_its_own():
    def steeper(table):
        return np.where(table.thresholds < 10, 1e-12, 1) * table.thresholds

    data = ft.dataset({"small": [1, 2, 3], "same": [0] * 3, "large": [10, 20, 30]}, [0, 1, 0])
    found = ft.thresholds(data, steeper)
    assert ([each.predicate.value for each in found], found.scale) == ([2.5, 25], 25)
    assert ft.thresholds(data.select(["same"]), steeper).scale == 0
