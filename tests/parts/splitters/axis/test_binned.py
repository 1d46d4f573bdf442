"""Thresholds at the edges of quantile bins."""

import pickle

import numpy as np
import pytest

import functree as ft
from tests.helpers import noisy

GINI = ft.gain(ft.gini)


def line(values, weights=None):
    return ft.dataset({"x": values}, [at % 2 for at in range(len(values))], weights=weights)


def cuts_tried(splitter, view):
    cuts = []

    def criterion(table):
        cuts.extend(table.thresholds.tolist())
        return np.zeros(len(table))

    splitter(view, criterion)
    return cuts


def edges(view, bins):
    return cuts_tried(ft.binned(view, bins), view)


def test_edges_are_midpoints_at_the_quantiles():
    assert edges(line([0, 1, 2, 4, 8, 16, 32, 64]), 4) == [1.5, 6, 24]


def test_the_quantiles_are_weighted():
    weights = [5, 1, 1, 1, 1, 1, 2, 3]
    weighted = edges(line(range(8), weights), 3)
    assert weighted == [0.5, 5.5]
    assert weighted == edges(line(np.repeat(range(8), weights)), 3)


def test_gaps_do_not_move_the_edges():
    assert edges(line([0, 1, 2, 3, None, None, None]), 2) == [1.5]


def test_a_column_of_few_values_keeps_them_all_whatever_their_weights():
    assert edges(line([0, 1, 2, 3], [100, 1, 1, 1]), 4) == [0.5, 1.5, 2.5]


@pytest.mark.parametrize("values", [[3.0, 3.0, 3.0], [3.0, None, None]])
def test_a_column_of_one_value_has_no_edge(values):
    assert edges(line(values), 4) == []


def test_of_edges_that_divide_a_node_alike_the_lowest_is_the_threshold():
    data = line(range(8))
    node = data.filter(np.isin(data["x"], [1, 6]))
    assert ft.cart(node, splitter=ft.binned(data)).predicate == ft.Threshold("x", 1.5)


def test_rows_within_one_bin_are_not_split():
    data = line(range(8))
    assert isinstance(ft.cart(data.filter(data["x"] < 4), splitter=ft.binned(data, 2)), ft.Leaf)


def test_a_new_value_on_an_edge_goes_below_it():
    splitter = ft.binned(line([0, 2, 4]))
    assert cuts_tried(splitter, line([-9, 1, 3, 9])) == [1, 3]
    assert cuts_tried(splitter, line([0, 1])) == []


@pytest.mark.parametrize("seed", range(3))
def test_each_column_offers_the_best_of_its_edges(seed):
    view = noisy(seed=seed, classes=3, gaps=0.2, weighted=True)
    found = ft.binned(view, 6)(view, GINI)
    assert list(found.features) == list(view.schema.names)
    for name, offered in zip(view.schema.names, found, strict=True):
        cuts = edges(view.select([name]), 6)
        best = ft.best(ft.score(view, GINI, [ft.Threshold(name, cut) for cut in cuts]))
        assert len(cuts) == 5
        assert offered.predicate == best.predicate
        assert offered.score == pytest.approx(best.score)


def test_with_a_bin_for_each_value_it_divides_the_rows_as_cart_does():
    view = noisy(classes=0, weighted=True)
    tree = ft.cart(view, splitter=ft.binned(view))
    assert np.array_equal(ft.leaf_index(tree, view), ft.leaf_index(ft.cart(view), view))


def test_levels_are_searched_as_binary_does():
    view = ft.datasets.watermelon_2()
    assert ft.cart(view, splitter=ft.binned(view, 2)) == ft.cart(view)


def test_it_is_a_value_that_holds_only_its_edges():
    view = noisy(2000)
    splitter = ft.binned(view, 4)
    tree = ft.cart(view, splitter=splitter, max_depth=2)
    saved = pickle.dumps(splitter)
    copy = pickle.loads(saved)
    assert len(saved) < len(view)
    assert len({splitter, copy, ft.binned(noisy(2000), 4)}) == 1
    assert splitter != ft.binned(view, 5)
    assert ft.cart(view, splitter=copy, max_depth=2) == tree


def test_a_column_that_was_not_binned_is_refused():
    view = ft.datasets.weather()
    with pytest.raises(ft.DataError, match="'temperature' has no bins"):
        ft.cart(view, splitter=ft.binned(view.select(["humidity"])))


@pytest.mark.parametrize("bins", [1, 2.5, 2**16, None])
def test_a_bad_number_of_bins_is_refused(bins):
    with pytest.raises(ft.ArgumentError, match="bins"):
        ft.binned(noisy(), bins)
