import datetime as dt

import numpy as np
import pytest

import functree as ft
from functree.evaluation import partial_dependence
from tests.helpers import noisy, table_of

WEATHER = ft.datasets.weather()


def by_definition(model, view, name, grid):
    answer = ft.predict_proba if model.schema.classes else ft.predict
    tables = [table_of(view) | {name: [value] * len(view)} for value in grid]
    return np.array([np.average(answer(model, table), 0, view.weights) for table in tables])


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("classes", [0, 3])
def test_it_is_the_weighted_mean_answer(classes, compiled):
    data = noisy(classes=classes, gaps=0.1, weighted=True)
    held = ft.holdout(ft.compiled(data) if compiled else data)[1]
    grid = [0.1, 0.5, None, 0.9]
    for model in ft.cart(data), ft.boost(data, rounds=3, compiled=compiled):
        found = partial_dependence(model, held, 1, grid=grid)
        np.testing.assert_allclose(found, by_definition(model, held, 1, grid))
        assert np.ptp(found, axis=0).all()


def test_levels_may_be_known_new_or_missing_and_rows_any_table():
    tree = ft.id3(WEATHER)
    grid = ["rainy", "overcast", "foggy", None]
    expected = by_definition(tree, WEATHER, "outlook", grid)
    reordered = ft.dataset(table_of(WEATHER), WEATHER.y)
    for rows in WEATHER, reordered, table_of(WEATHER):
        np.testing.assert_allclose(partial_dependence(tree, rows, "outlook", grid=grid), expected)


def test_dates_and_several_outputs():
    days = [dt.datetime(2020, 1, day) for day in (1, 2, 3, 4)]
    data = ft.dataset({"day": days}, np.array([[0.0, 5], [0, 5], [2, 7], [2, 7]]))
    found = partial_dependence(ft.cart(data), data, "day", grid=days[::3])
    assert found.tolist() == [[0, 5], [2, 7]]


def test_a_formula_follows_its_input():
    data = ft.dataset({"a": [0, 1, 2, 3], "b": [1, 1, 1, 1]}, [0.0, 0.0, 4.0, 4.0])
    tree = ft.cart(data.select([ft.Formula("+", ["a", "b"])]))
    assert partial_dependence(tree, data, "b", grid=[-9, 1, 9]).tolist() == [0, 2, 4]


def test_a_tree_written_by_hand():
    tree = ft.Split(ft.Threshold("x", 0), [ft.Leaf(1.0), ft.Leaf(3.0)])
    assert partial_dependence(tree, {"x": [5, 6]}, "x", grid=[-1, 1]).tolist() == [1, 3]


@pytest.mark.parametrize(
    ("name", "grid", "message"),
    [
        ("humidty", [1], "Did you mean 'humidity'"),
        ("humidity", [], "grid must list"),
        ("humidity", 20, "grid must list"),
        ("outlook", "sunny", "grid must list"),
        ("humidity", ["high"], "now holds text"),
    ],
)
def test_bad_arguments_are_refused(name, grid, message):
    with pytest.raises(ft.FunctreeError, match=message):
        partial_dependence(ft.id3(WEATHER), WEATHER, name, grid=grid)


def test_each_row_keeps_its_offset():
    table = {"x": [0, 0, 1, 1] * 10, "exposure": np.log([1, 3, 1, 3] * 10)}
    data = ft.dataset(table, [1.0, 3.0, 5.0, 15.0] * 10, extras=["exposure"])
    model = ft.boost(data, loss=ft.ensemble.Poisson(), offset="exposure", rate=0.5)
    for rows in data, table:
        found = ft.evaluation.partial_dependence(model, rows, "x", grid=[0, 1])
        assert found == pytest.approx([2, 10])
