import datetime as dt

import numpy as np
import pytest
from matplotlib.dates import date2num

import functree as ft
from tests.tools.show.zoo import KINDS

plot = ft.evaluation.plot_partial_dependence


@pytest.mark.parametrize("kind", ["regression", "several outputs"])
def test_each_output_has_a_curve_of_its_mean_prediction(kind, ax):
    tree, data = KINDS[kind]
    assert plot(tree, data, "a", resolution=7, ax=ax) is ax
    grid = ax.lines[0].get_xdata()
    assert (len(grid), grid[0], grid[-1]) == (7, np.nanmin(data["a"]), np.nanmax(data["a"]))
    table = {name: data[name] for name in data.schema.names}
    means = [ft.predict(tree, table | {"a": np.full(len(data), x)}).mean(axis=0) for x in grid]
    drawn = np.transpose([line.get_ydata() for line in ax.lines])
    assert drawn == pytest.approx(np.reshape(means, (7, -1)))


@pytest.mark.parametrize("zeros", [0, 5000])
def test_the_grid_and_the_axis_follow_the_rows_and_not_an_outlier(zeros, ax):
    x = np.concatenate([np.zeros(zeros), np.linspace(0, 1, 200), [1e6]])
    data = ft.dataset({"x": x}, 1.0 * (x > 0.5))
    (line,) = plot(ft.cart(data), data, "x", ax=ax).lines
    assert np.histogram(line.get_xdata(), [0, 0.5, 1, 1e6])[0].tolist() == [25, 24, 1]
    assert ax.get_xlim() == pytest.approx((-0.05, 1.05))


def test_a_constant_column_is_a_visible_point(ax):
    data = ft.dataset({"x": [3.0] * 4, "z": range(4)}, [0.0, 0.0, 5.0, 5.0])
    (line,) = plot(ft.cart(data), data, "x", ax=ax).lines
    assert (line.get_xydata().tolist(), line.get_marker()) == ([[3, 2.5]], "o")


def test_of_two_classes_the_second_is_drawn_at_each_level(ax):
    data = ft.datasets.weather()
    (line,) = plot(ft.id3(data, max_depth=1), data, "outlook", ax=ax).lines
    assert [label.get_text() for label in ax.get_xticklabels()] == ["sunny", "overcast", "rainy"]
    assert line.get_ydata() == pytest.approx([0.6, 0, 0.4])
    assert ax.get_ylabel() == "mean probability of no"


def test_dates_lie_on_matplotlibs_own_scale_and_classes_have_a_legend(ax):
    plot(*KINDS["dates"], "day", resolution=8, ax=ax)
    assert ax.lines[0].get_xdata()[0] == date2num(dt.datetime(2024, 1, 1))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "b", "c"]
    assert ax.lines[1].get_ydata()[2:6] == pytest.approx([1] * 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": {"a": [1]}}, "view must be a view"),
        ({"name": "z"}, "no column 'z'"),
        ({"resolution": 1}, "resolution"),
    ],
)
def test_bad_arguments_are_named(options, message):
    tree, data = KINDS["cart"]
    with pytest.raises(ft.FunctreeError, match=message):
        plot(tree, **{"view": data, "name": "a", **options})
