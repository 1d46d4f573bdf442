"""Several targets, censored times, and no target at all."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import functree as ft

TABLE = {"x": [1, 2, 3, 4], "h": [1.0, 1.0, 5.0, 7.0], "w": [0, 2, 4, 4], "died": [1, 0, 1, 1]}
OUTPUTS = [[1, 0], [1, 2], [5, 4], [7, 4]]
X = {"x": TABLE["x"]}
frames = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])


@frames
def test_several_targets_by_name_or_as_a_frame(frame):
    by_name = ft.dataset(frame(TABLE), ["h", "w"], drop=["died"])
    apart = ft.dataset(X, frame({"h": TABLE["h"], "w": TABLE["w"]}))
    assert by_name.y.tolist() == apart.y.tolist() == OUTPUTS
    assert by_name.schema == apart.schema
    assert ft.predict(ft.cart(by_name), X).tolist() == OUTPUTS
    both = ft.dataset(frame(TABLE), frame({"h": TABLE["h"], "w": TABLE["w"]}), drop=["died"])
    assert both.schema == by_name.schema


@pytest.mark.parametrize("y", [OUTPUTS, [*map(tuple, OUTPUTS)], np.array(OUTPUTS)])
def test_several_targets_as_rows(y):
    assert ft.dataset(X, y).y.tolist() == OUTPUTS


@pytest.mark.parametrize("y", [["h"], np.array([TABLE["h"]]).T, pd.DataFrame({"z": TABLE["h"]})])
def test_a_list_or_a_table_of_one_target_is_that_target(y):
    assert ft.dataset(TABLE, y).y.tolist() == TABLE["h"]


def test_a_list_as_long_as_the_table_stays_labels():
    table = {name: cells[1:3] for name, cells in TABLE.items()}
    with pytest.warns(ft.DataWarning, match="one label for each row"):
        assert ft.dataset(table, ["h", "w"]).schema.classes == ("h", "w")
    assert ft.dataset(table, ["h", "other"]).schema.classes == ("h", "other")
    assert ft.dataset(np.eye(2), [0, 1]).schema.classes == (0, 1)
    assert ft.dataset(np.eye(3), [2, 0]).y.tolist() == [[0, 1], [0, 0], [1, 0]]


@pytest.mark.parametrize(
    "options",
    [
        {"target": [[1, 0], [1, None], [5, 4], [7, 4]]},
        {"target": np.ma.masked_equal(OUTPUTS, 2)},
        {"target": pl.DataFrame({"a": [1, None, 5, 7], "b": TABLE["w"]})},
        {"target": [1, None, 5, 7], "event": TABLE["died"]},
        {"target": TABLE["h"], "event": np.ma.masked_equal(TABLE["died"], 0)},
        {"target": TABLE["h"], "event": pd.array([True, None, True, False])},
        {"target": TABLE["h"], "event": pa.array([1, None, 1, 0])},
    ],
)
def test_a_gap_in_any_part_of_the_target_leaves_the_row_out(options):
    with pytest.warns(ft.DataWarning, match="1 of 4 rows have no target"):
        view = ft.dataset(X, **options)
    assert view.rows.tolist() == ft.dataset(X, weights=[1, 0, 1, 1], **options).rows.tolist()
    assert view.rows.tolist() == [0, 2, 3]
    assert ft.cart(view, impurity=ft.variance, max_depth=0).weight == 3


@frames
@pytest.mark.parametrize("died", [[1, 0, 1, 1], [True, False, True, True], [1.0, 0.0, 1.0, 1.0]])
def test_events_by_name_or_as_values(frame, died):
    table = frame(TABLE | {"died": died})
    for view in (
        ft.dataset(table, "w", event="died"),
        ft.dataset(X, table["w"], event=table["died"]),
    ):
        assert (view.schema.task, view.y.tolist()) == ("survival", TABLE["w"])
        assert view.events.tolist() == [True, False, True, True]
        assert not {"w", "died"} & set(view.schema.names)


def test_a_row_of_no_weight_may_hold_any_time_or_event():
    view = ft.dataset(X, [-1, np.inf, 2, 3], event=[7, 1, 0, 0], weights=[0, 0, 1, 1])
    assert (view.y.tolist(), view.events.tolist()) == ([2, 3], [False, False])


def test_without_a_target_the_continuous_features_are_clustered():
    table = {"a": [0, 0, None, 1, 50], "c": [*"ppqqq"], "b": [1, 1, 8, 8, 50], "id": range(5)}
    view = ft.dataset(table, task="unsupervised", weights=[1, 1, 1, 1, 0], extras=["id"])
    assert [leaf.prediction for leaf in ft.leaves(ft.cart(view))] == [(0, 1), (1, 8)]
    with pytest.raises(ft.DataError, match="no target"):
        _ = view.y
    with pytest.raises(ft.DataError, match="no continuous column"):
        ft.cart(view.select(["c"]).assign(task="unsupervised"))


@pytest.mark.parametrize(
    ("options", "answer"),
    [({"target": [[2, 3]]}, [[2, 3]]), ({"task": "unsupervised"}, [[1]])],
)
def test_one_row(options, answer):
    assert ft.predict(ft.cart(ft.dataset({"x": [1]}, **options)), {"x": [5]}).tolist() == answer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Pass target="),
        ({"target": ["h", "h"]}, "names a column twice"),
        ({"target": ["h", "W"]}, "no target column 'W'.*Did you mean 'w'"),
        ({"target": [0, 1, 0]}, "3 values of the target, but 4 rows"),
        ({"target": np.zeros((3, 2))}, r"shape \(3, 2\)"),
        ({"target": np.zeros((4, 0))}, r"shape \(4, 0\)"),
        ({"target": np.zeros((4, 2, 2))}, "shape"),
        ({"target": [["a", "b"]] * 4}, "must hold numbers"),
        ({"target": ["h", "w"], "task": "classification"}, "several targets"),
        ({"target": ["h", "w"], "classes": [0, 1]}, "classes cannot go with"),
        ({"target": ["h", "w"], "event": "died"}, "one target, the time"),
        ({"target": "h", "event": "w"}, "must be 1, or 0 where censored, but has 2, 4"),
        ({"target": "h", "event": [*"ynyy"]}, "must be 1, or 0"),
        ({"target": "h", "event": "h"}, "both the target and the event"),
        ({"target": "h", "event": "died", "weights": "died"}, "both the event and the weights"),
        ({"target": [-1, 1, 2, 3], "event": "died"}, "cannot be negative"),
        ({"target": np.arange(4).astype("M8[D]"), "event": "died"}, "holds dates"),
        ({"target": "h", "event": "died", "task": "regression"}, "event= is given"),
        ({"target": "h", "task": "survival"}, "needs event="),
        ({"target": "h", "task": "unsupervised"}, "takes no target"),
        ({"task": "unsupervised", "event": "died"}, "event= is given"),
        ({"task": "unsupervised", "weights": [0] * 4}, "All weights are zero"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_cause(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.dataset(TABLE, **options)
