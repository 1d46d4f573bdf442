import datetime as dt

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.dates import date2num

import functree as ft
from functree.tools.show.colours import PALETTE
from tests.tools.show.zoo import KINDS, by_hand, chain, each_kind, named

CUBE = ft.dataset({"a": [0, 1, 2], "b": [0, 2, 1], "c": [0, 1, 9]}, ["down", "up", "up"])


def middles(image):
    left, right, bottom, top = image.get_extent()
    steps = (np.arange(len(image.get_array())) + 0.5) / len(image.get_array())
    return np.meshgrid(left + steps * (right - left), bottom + steps * (top - bottom))


def is_second_class(ax):
    return np.isclose(ax.images[0].get_array()[..., :3], to_rgb(PALETTE[1])).all(axis=-1)


@each_kind
def test_every_row_is_drawn_over_the_regions(tree, data, ax):
    assert ft.plot_regions(tree, data, resolution=12, ax=ax) is ax
    assert sum(len(dots.get_offsets()) for dots in ax.collections) == len(data)
    assert [image.get_array().shape[:2] for image in ax.images] == [(12, 12)] * 2


# The grid of a wide table comes in several blocks.
@pytest.mark.parametrize("unused", [0, pytest.param(5000, marks=pytest.mark.slow)])
def test_an_oblique_boundary_lies_where_the_test_puts_it(unused, ax):
    tree, data = KINDS["oblique"]
    data = data.assign(extras={f"unused {at}": np.zeros(len(data)) for at in range(unused)})
    ft.plot_regions(tree, data, ["b", "a"], resolution=50, ax=ax)
    b, a = middles(ax.images[0])
    assert (is_second_class(ax) == (a + 0.5 * b > 0)).all()
    border = ax.images[1].get_array()[..., 3] > 0
    assert border.sum() >= 50 and abs(a + 0.5 * b)[border].max() < 0.15


def test_regression_shows_the_predictions(ax):
    tree, data = KINDS["models"]
    ft.plot_regions(tree, data, resolution=20, ax=ax)
    a, b = (mesh.ravel() for mesh in middles(ax.images[0]))
    np.testing.assert_allclose(ax.images[0].get_array().ravel(), ft.predict(tree, {"a": a, "b": b}))


@pytest.mark.parametrize("kind", ["cart", "regression", "survival"])
def test_a_forest_is_coloured_by_its_own_predictions(kind, ax):
    data = KINDS[kind][1].select(["a", "b"])
    model = ft.forest(data, size=3, compiled=False)
    (image,) = ft.plot_regions(model, data, resolution=10, ax=ax).images
    a, b = (mesh.ravel() for mesh in middles(image))
    predicted = ft.predict(model, {"a": a, "b": b})
    if kind == "cart":
        assert (is_second_class(ax).ravel() == (predicted == ft.classes(model)[1])).all()
    else:
        np.testing.assert_allclose(image.get_array().ravel(), predicted.clip(*image.get_clim()))


def test_a_boosted_model_and_a_model_without_trees_can_be_drawn(ax):
    class Sum(ft.ensemble.Model):
        schema = KINDS["regression"][1].schema

        def predict(self, view):
            return view["a"] + view["b"]

    data = KINDS["regression"][1]
    for model in ft.boost(data, rounds=3, compiled=False), Sum():
        image = ft.plot_regions(model, data, resolution=6, ax=ax).images[-1]
        a, b = (mesh.ravel() for mesh in middles(image))
        np.testing.assert_allclose(image.get_array().ravel(), ft.predict(model, {"a": a, "b": b}))


def test_a_model_of_other_answers_is_refused():
    tree, data = KINDS["any value"]
    with pytest.raises(ft.ArgumentError, match="classes or numbers"):
        ft.plot_regions(ft.ensemble.Forest([tree]), data, resolution=4)


@pytest.mark.parametrize(
    ("at", "title", "up"),
    [
        (None, "at c = 1", False),
        ({"c": 7}, "at c = 7", True),
        ({"c": None}, "at c = unknown", True),
    ],
)
def test_other_columns_are_held_fixed(ax, at, title, up):
    tree = by_hand(ft.Threshold("c", 5), "down", ft.Leaf("up", weight=2))
    ft.plot_regions(tree, CUBE, ["a", "b"], at=at, resolution=4, ax=ax)
    assert ax.get_title() == title and (is_second_class(ax) == up).all()


def test_the_default_columns_are_the_important_ones(ax):
    ft.plot_regions(
        by_hand(ft.Linear({"c": 1, "b": 1}, 1), "down", "up"), CUBE, resolution=4, ax=ax
    )
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("b", "c")


def test_dates_lie_on_matplotlibs_own_scale(ax):
    ft.plot_regions(*KINDS["dates"], resolution=20, ax=ax)
    ax.figure.canvas.draw()
    days, _ = middles(ax.images[0])
    start, end = date2num([dt.datetime(2024, 1, 4), dt.datetime(2024, 1, 12)])
    assert (is_second_class(ax) == ((start < days) & (days <= end))).all()


def test_a_date_can_be_held_fixed(ax):
    days = [dt.date(2024, 1, n) for n in (1, 2, 3)]
    data = ft.dataset({"day": days, "a": [1, 1, 1], "b": [2, 2, 2]}, [0, 1, 1])
    ft.plot_regions(ft.cart(data), data, ["a", "b"], resolution=4, ax=ax)
    assert ax.get_title().startswith("at day = 2024-01-02") and is_second_class(ax).all()


@pytest.mark.parametrize("text", ["$\\bad{$", "_x"])
def test_text_appears_as_typed(text, ax):
    ft.plot_regions(*named(text), resolution=4, ax=ax)
    ax.figure.canvas.draw()
    assert ax.get_xlabel() == ax.get_xticklabels()[0].get_text() == text
    assert ax.get_legend().get_texts()[0].get_text() == text


def test_a_deep_tree(ax):
    ft.plot_regions(chain(), ft.dataset({"x": [0, 4999], "y": [0, 1]}, [0, 1]), resolution=8, ax=ax)
    x, _ = middles(ax.images[0])
    assert (is_second_class(ax) == x.clip(0, 4999).round() % 2).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": {"a": [1]}}, "view must be a view"),
        ({"view": KINDS["regression"][1]}, "is for regression"),
        ({"view": ft.dataset({"a": [1]}, ["up"])}, "needs two columns"),
        ({"view": ft.dataset({"a": [1], "b": [np.inf]}, ["up"])}, "'b' has no finite value"),
        ({"view": ft.dataset({"a": [1], "b": [1e308]}, ["up"])}, "too large"),
        ({"columns": "ab"}, "pair of different names"),
        ({"columns": ["a", "a"]}, "pair of different names"),
        ({"columns": ["a", "z"]}, "no column 'z'"),
        ({"columns": ["a", ft.Formula("+", "ab")]}, "formula"),
        ({"at": {"z": 1}}, "no column 'z'"),
        ({"at": {"a": 1}}, "is an axis"),
        ({"at": [1]}, "at must be a dict"),
        ({"resolution": 1}, "resolution"),
        ({"ax": "left"}, "ax must be"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.plot_regions(ft.Leaf("up"), **{"view": CUBE, "resolution": 4, **options})
