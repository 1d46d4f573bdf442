import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import functree as ft

DATA = ft.dataset({"_$x^$": [1, 1, 2, 2]}, [2, 3, 5, 8], event=[1, 1, 1, 0])


def plot(*arguments):
    ax = ft.survival.plot_curves(*arguments, ax=Figure().subplots())
    ax.figure.savefig(io.BytesIO(), format="svg")
    return ax


def test_each_leaf_has_its_steps_up_to_its_last_time_and_its_rule_as_typed():
    ax = plot(ft.cart(DATA))
    assert ax.lines[1].get_xydata().tolist() == [[0, 1], [5, 0.5], [8, 0.5]]
    assert ax.lines[1].get_drawstyle() == "steps-post"
    assert ax.get_legend().get_texts()[1].get_text() == "_$x^$ > 1.5 (weight 2)"


def test_each_row_has_its_predicted_curve():
    ax = plot(ft.cart(DATA), {"_$x^$": [None] * 30})
    assert (len(ax.lines), ax.get_legend().get_title().get_text()) == (30, "24 of 30 curves")
    assert ax.lines[0].get_ydata().tolist() == [1, 0.75, 0.5, 0.25, 0.25]


def test_without_events_the_curve_is_flat():
    tree = ft.cart(rows := DATA.filter(~DATA.events))
    for ax in plot(tree), plot(tree, rows):
        assert np.array_equal(ax.lines[0].get_xydata(), [[0, 1], [8, 1]])


def test_other_trees_are_refused():
    with pytest.raises(ft.PartError, match="needs survival curves"):
        plot(ft.cart(ft.datasets.weather()))


def test_a_forest_needs_rows():
    forest = ft.forest(DATA, size=3, compiled=False)
    times, heights = plot(forest, DATA).lines[0].get_data()
    assert heights == pytest.approx(ft.survival.curves(forest, DATA, times)[0])
    with pytest.raises(ft.ArgumentError, match="pass the rows"):
        plot(forest)
