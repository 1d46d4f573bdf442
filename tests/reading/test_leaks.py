"""A target that is given as values never stays among the features."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import functree as ft

TABLE = {"x": [4.0, 1, 3, 2], "w": [1.0, 2, 3, 5], "e": [1, 0, 1, 1], "y": [*"baba"]}
frames = pytest.mark.parametrize("frame", [pd.DataFrame(TABLE), pl.DataFrame(TABLE)])


@frames
@pytest.mark.parametrize(
    ("role", "name"), [("target", "y"), ("weights", "w"), ("counts", "w"), ("event", "e")]
)
def test_a_named_series_is_read_as_its_name(frame, role, name):
    by_name = ft.dataset(frame, **{"target": "x", role: name})
    as_series = ft.dataset(frame, **{"target": "x", role: frame[name]})
    assert name not in as_series.schema.names
    assert as_series.schema == by_name.schema
    assert as_series.weight == by_name.weight


@frames
def test_declaring_the_kind_of_the_target_does_not_make_it_a_feature(frame):
    assert "y" not in ft.dataset(frame, frame["y"], nominal=["y"]).schema.names
    assert "w" in ft.dataset(frame, "y", weights=frame["w"], continuous=["w"]).schema.names


@frames
def test_a_target_that_was_made_from_a_feature_is_refused(frame):
    with pytest.raises(ft.DataError, match=r"named 'w'.*drop=\['w'\]"):
        ft.dataset(frame, frame["w"] * 2)
    assert "w" not in ft.dataset(frame, frame["w"] * 2, drop=["w"]).schema.names
    assert "w" in ft.dataset(frame, frame["w"] * 2, continuous=["w"]).schema.names
    assert "w" in ft.dataset(frame, "y", weights=frame["w"] * 2).schema.names


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("copy", [list, np.array, pd.Series, lambda x: pd.Series(x, name="z")])
@pytest.mark.parametrize("name", ["y", "w"])
def test_an_unnamed_copy_is_refused(library, copy, name):
    with pytest.raises(ft.DataError, match=f"copy of the column '{name}'.*target='{name}'"):
        ft.dataset(library(TABLE), copy(TABLE[name]))
    assert len(ft.dataset(library(TABLE), copy(TABLE[name]), drop=[name])) == 4


def test_a_column_that_differs_in_one_row_or_agrees_by_chance_is_a_feature():
    y = np.arange(100) % 2
    assert ft.dataset(pd.DataFrame({"x": [*y[:-1], 0]}), y).schema.names == ("x",)
    assert ft.dataset(pd.DataFrame({"x": y[:4]}), y[:4]).schema.names == ("x",)
    with pytest.raises(ft.DataError, match="copy of the column 'x'"):
        ft.dataset(pd.DataFrame({"x": y > 0}), y)
