"""Reading rows costs what the tests need, however many columns and levels there are."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import functree as ft

NAMES = [f"c{at}" for at in range(100)]


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_only_the_tested_columns_of_a_wide_table_are_converted(frame):
    tree = ft.cart(ft.dataset({name: [0, 0] for name in NAMES} | {"c7": [1, 2]}, ["a", "b"]))
    unreadable = {name: [[1, 2]] for name in NAMES}
    assert ft.predict(tree, frame(unreadable | {"c7": [2]})).tolist() == ["b"]
    with pytest.raises(ft.DataError, match="'c7' held numbers"):
        ft.predict(tree, frame(unreadable | {"c7": ["2"]}))
    with pytest.raises(ft.DataError, match="no column 'c0'"):
        ft.predict(tree, frame({"c7": [2]}))


def test_a_frame_of_many_dtypes_gives_what_its_columns_give():
    dtypes = ["float64", "int8", "float32", "Int64", "category", "uint64", "bool", "float64"] * 3
    rng = np.random.default_rng(0)
    series = {at: pd.Series(rng.integers(9, size=6)).astype(x) for at, x in enumerate(dtypes)}
    frame = pd.DataFrame(series)
    whole, apart = (ft.dataset(table, 1) for table in (frame, series))
    frame.iloc[0, 0] = -1
    assert whole.schema == apart.schema
    assert all(np.array_equal(whole[name], apart[name]) for name in whole.schema.names)


class Level:
    """Counts how often levels are looked up."""

    hashed = 0

    def __hash__(self):
        Level.hashed += 1
        return id(self)


@pytest.mark.parametrize("learner", [ft.cart, ft.id3])
def test_one_row_does_not_go_through_the_levels_again(learner):
    levels = [Level() for _ in range(500)]
    tree = learner(ft.dataset({"c": levels}, [0, 1] * 250, nominal={"c": levels}))
    for first, later in (levels[0], levels[1]), (Level(), Level()):
        ft.predict(tree, {"c": [first]})
        before = Level.hashed
        assert ft.predict(tree, {"c": [later]}).item() == (later is levels[1])
        assert Level.hashed - before < 30
