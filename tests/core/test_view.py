import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import predicates, views
from tests.helpers import noisy

WEATHER = ft.datasets.weather()


@given(views(), st.data())
def test_a_partition_shares_out_all_of_each_row(view, data):
    predicate = data.draw(predicates(view))
    parts, branches = view.partition(predicate), predicate(view)
    arrived = np.zeros((len(parts), view.rows.max() + 1))
    for branch, part in enumerate(parts):
        arrived[branch, part.rows] = part.weights
        assert (part.depth, part.store) == (1, view.store)
        assert (np.diff(part.rows) > 0).all()
    assert np.allclose(arrived.sum(axis=0)[view.rows], view.weights, 1e-12, 0)
    known = branches >= 0
    assert (arrived[branches[known], view.rows[known]] == view.weights[known]).all()


def test_many_branches_partition_as_few_do():
    data = ft.dataset({"c": [*range(30), None, 7]}, [0] * 32, nominal=["c"])
    parts = data.partition(ft.Levels.each("c", range(31)))
    assert (parts[7].rows.tolist(), len(parts[30])) == ([7, 30, 31], 0)
    assert parts[7].fractions.tolist() == [1, 2 / 31, 1]


def test_filter_reweight_and_select_share_the_columns():
    windy = WEATHER.filter(lambda view: view["windy"].astype(bool))
    heavy = windy.reweight([0, 2, 2, 2, 2, 2]).select(["id", "outlook"])
    assert (len(windy), len(heavy), heavy.weight) == (6, 5, 10)
    assert (heavy.schema.names, heavy.store) == (("id", "outlook"), WEATHER.store)


def test_a_pickled_view_grows_the_same_tree_and_stays_read_only():
    data = noisy(gaps=0.1).partition(ft.Threshold(0, 0.5))[0]
    twin = pickle.loads(pickle.dumps(data))
    assert ft.cart(twin) == ft.cart(data)
    assert not (twin.weights.flags.writeable or twin.store.matrix.values.flags.writeable)


def test_a_column_that_is_read_cannot_change_the_view():
    WEATHER["humidity"][:] = 0
    assert WEATHER["humidity"].min() == 65


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: WEATHER.filter([0, 1]), "one boolean for each of the 14 rows"),
        (lambda: WEATHER.reweight([1]), "14 rows"),
        (lambda: WEATHER.select(["windy", "windy"]), "twice"),
        (lambda: WEATHER.select(["wind"]), "Did you mean 'windy'"),
        (lambda: WEATHER.select("windy"), "list of names"),
        (lambda: WEATHER.codes("humidity"), "no levels"),
        (lambda: WEATHER.partition(lambda view: view.codes("outlook")), "attribute `branches`"),
        (lambda: ft.cart(WEATHER, target=ft.Median()), "is for regression"),
        (lambda: ft.cart(WEATHER, target="play"), "must be a Majority or a Mean"),
        (lambda: ft.cart(WEATHER.filter([False] * 14)), "no rows"),
        (lambda: ft.cart({"x": [1]}), r"ft\.dataset"),
    ],
)
def test_misuse_is_explained(use, message):
    with pytest.raises(ft.FunctreeError, match=message):
        use()


def test_an_extra_that_is_assigned_anew_is_sorted_anew():
    x = np.arange(40.0)
    data = ft.dataset({"x": x, "e": x % 7}, x > 9, extras=["e"]).select(["e", "x"])
    ft.cart(data)
    assert data.order.names == ("e", "x")
    renewed = data.select(["x"]).assign(extras={"e": -x}).select(["e"])
    assert ft.cart(renewed).predicate == ft.Threshold("e", -9.5)


def test_a_view_prints_a_summary_and_not_its_rows():
    data = ft.dataset({"x": [1, 2]}, ["a", "b"], weights=[1, 2])
    assert repr(data) == "<View of 2 rows, weight 3, classification: 'x'>"
