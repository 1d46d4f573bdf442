"""New targets and extras for the rows of a view."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import functree as ft
from tests.helpers import noisy, table_of

DATA = ft.dataset({"x": [4, 1, 3, 2, 5], "c": [*"ppqqq"]}, [*"abbaa"], weights=[1, 2, 0, 1, 1])


@pytest.mark.parametrize(
    "options",
    [
        lambda z: {"target": z},
        lambda z: {"target": z > 0},
        lambda z: {"target": (z > 0) * 1, "task": "regression"},
        lambda z: {"target": np.column_stack([z, z**2])},
        lambda z: {"target": np.zeros(len(z), int)},
    ],
)
@pytest.mark.parametrize("rows", [1, 25, 40])
def test_the_tree_is_that_of_a_new_dataset(options, rows):
    view = noisy(40, gaps=0.1, weighted=True).filter(np.arange(40)[::-1] < rows)
    given = options(np.random.default_rng(0).normal(size=rows))
    fresh = ft.dataset(table_of(view), weights=view.weights, continuous=view.schema.names, **given)
    assert ft.cart(view.assign(**given)) == ft.cart(fresh)


@pytest.mark.parametrize("column", [list, np.ma.array, pd.Series, pl.Series, pa.array])
def test_values_go_to_the_rows_that_are_in_the_view(column):
    new = DATA.assign(target=column([1.0, 2, 3, 4]), extras={"g": column([*"uvuv"])})
    again = pickle.loads(pickle.dumps(new))
    for view in new, again:
        part = view.filter(view["x"] > 1)
        assert (part.y.tolist(), part["g"].tolist()) == ([1, 3, 4], [*"uuv"])
        assert view.schema.names == ("x", "c")
    assert DATA.y.tolist() == [*"abaa"]


def test_the_values_are_copied_and_left_writable():
    z = np.arange(40.0)
    new = noisy(40).assign(target=z, extras={"h": z})
    z[:] = -1
    assert new.y.tolist() == new["h"].tolist() == list(range(40))


def test_nothing_is_sorted_again():
    view = noisy(40).select([0, ft.Formula("+", [1, 2])])
    order = view.order
    assert view.assign(target=np.ones(40)).order is order


def test_extras_may_have_gaps_and_replace_each_other():
    new = DATA.assign(extras={"g": [1, 2, 3, 4]}).assign(
        extras={"g": np.ma.masked_equal([5, 0, 6, 7], 0)}
    )
    assert new.unknown("g").tolist() == [False, True, False, False]
    assert new.schema == DATA.schema


def test_the_task_can_change():
    timed = DATA.assign(target=[3, 1, 2, 2], event=[1, 0, 0, 1])
    assert (timed.schema.task, timed.events.tolist()) == ("survival", [True, False, False, True])
    assert timed.assign(event=[0, 0, 0, 1]).y.tolist() == [3, 1, 2, 2]
    assert timed.assign(task="regression").schema.target == ft.Mean()
    assert timed.assign(task="classification").schema.classes == (1, 2, 3)
    assert timed.assign(task="unsupervised").schema.target == ft.targets.Centroid(["x"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": [1.0] * 5}, "5 values of the target, but 4 rows"),
        ({"target": "x"}, "one value for each row"),
        ({"target": np.float32(1)}, "one value for each row"),
        ({"target": [1.5, None, 2, 3]}, "missing in row 1"),
        ({"target": np.ma.masked_equal([1.5, 0, 2, 3], 0)}, "missing in row 1"),
        ({"target": [1.5, np.inf, 2, 3]}, "infinite"),
        ({"task": "regression"}, "must hold numbers"),
        ({"extras": {"x": [1, 2, 3, 4]}}, "'x' is a feature"),
        ({"extras": {"g": [1]}}, "1 values of the extra 'g'"),
        ({"extras": ["g"]}, "extras takes a dict"),
        ({"extras": pd.DataFrame({"g": [1, 2, 3, 4]})}, "extras takes a dict"),
    ],
)
def test_what_cannot_be_assigned(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        DATA.assign(**options)


def test_a_view_of_no_rows():
    with pytest.raises(ft.DataError, match="no rows"):
        DATA.filter([False] * 4).assign(target=[])


def test_a_masked_weight_is_no_weight():
    with pytest.raises(ft.DataError, match="weight of row 1 is NaN"):
        DATA.reweight(np.ma.masked_equal([1, 2, 3, 4], 2))
