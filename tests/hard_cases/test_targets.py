"""Targets that are matched by name, and messages that name what is wrong with one."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import functree as ft

X = np.arange(12.0)
TABLE = pd.DataFrame({"x": X, "p": X // 3, "q": 100 - X // 2})


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
def test_outputs_are_matched_by_name(frame):
    table = frame(TABLE)
    data = ft.dataset(table, ["p", "q"])
    tree = ft.cart(data)
    for swapped in (
        ft.dataset(table, ["q", "p"]),
        ft.dataset(table[["x"]], table[["q", "p"]]),
        data.assign(target=table[["q", "p"]]),
    ):
        assert swapped.schema.outputs == ("q", "p")
        assert ft.squared_error(tree, swapped) == 0
        assert ft.prune.reduced_error(swapped)(tree) == tree
        assert ft.refit(tree, swapped) == tree


def test_a_forest_matches_outputs_by_name():
    data = ft.dataset(TABLE, ["p", "q"])
    model = ft.forest(data, size=3, compiled=False)
    assert ft.squared_error(model, ft.dataset(TABLE, ["q", "p"])) == ft.squared_error(model, data)


def test_a_saved_tree_matches_outputs_by_name():
    tree = ft.loads(ft.dumps(ft.cart(ft.dataset(TABLE, ["p", "q"]))))
    assert ft.squared_error(tree, ft.dataset(TABLE, ["q", "p"])) == 0


def test_other_names_are_refused_and_values_without_names_go_by_position():
    tree = ft.cart(ft.dataset(TABLE, ["p", "q"]))
    renamed = ft.dataset(TABLE.rename(columns={"q": "r"}), ["p", "r"])
    with pytest.raises(ft.DataError, match="outputs are 'p', 'q', but view has 'p', 'r'"):
        ft.squared_error(tree, renamed)
    values = TABLE[["p", "q"]].to_numpy()
    for target in values, pd.DataFrame(values):
        data = ft.dataset({"x": X}, target)
        assert ft.squared_error(tree, data) == 0
        assert ft.cart(data) == tree


def test_assign_keeps_the_names_only_with_the_outputs():
    data = ft.dataset(TABLE, ["p", "q"])
    assert data.assign(extras={"z": X}, task="regression").schema.outputs == ("p", "q")
    assert data.assign(target=data.y[:, ::-1]).schema.outputs == ()


@pytest.mark.parametrize(
    ("text", "outputs", "cause"),
    [
        ("x,width,depth\n", ["width", "depht"], "column 'depht'.*Did you mean 'depth'"),
        ("x,width,depth\n", ["widht", "depth"], "column 'widht'.*Did you mean 'width'"),
        ("x;width;depth\n", ["width", "depth"], "separator may be ';'"),
        ("Survey,,\nx,width,depth\n", ["width", "depth"], "a title row"),
    ],
)
def test_outputs_that_are_no_columns_are_told_as_one_target_is(text, outputs, cause):
    row = "1;2;3\n" if ";" in text else "1,2,3\n"
    with pytest.raises(ft.DataError, match=cause):
        ft.dataset(pd.read_csv(io.StringIO(text + 5 * row)), outputs)


def test_the_one_bad_cell_is_named_however_late_it_comes():
    cells = [*map(str, range(11)), "oops"]
    table = TABLE.assign(bad=cells)
    for options in (
        {"target": "bad", "task": "regression"},
        {"target": ["p", "bad"]},
        {"target": "bad", "event": X > 3},
        {"target": "p", "event": "bad"},
        {"target": "p", "weights": "bad"},
        {"target": "p", "continuous": ["bad"]},
    ):
        with pytest.raises(ft.DataError, match=r"but has 'oops'[;.]"):
            ft.dataset(table, **options)
    with pytest.raises(ft.DataError, match="such as 'oops'"):
        ft.predict(ft.cart(ft.dataset({"x": X}, X)), {"x": cells})


@pytest.mark.parametrize(
    ("codes", "remedy"), [([1, 2], "`status == 2`"), (["alive", "dead"], "`status == code`")]
)
def test_events_in_another_code_are_told_how_to_convert(codes, remedy):
    with pytest.raises(ft.DataError, match=remedy):
        ft.dataset({"x": [1, 2], "time": [3, 4], "status": codes}, "time", event="status")


def test_an_infinite_time_is_told_to_be_censored():
    with pytest.raises(ft.DataError, match=r"infinite value.*last time at which it was seen"):
        ft.dataset({"x": [1, 2]}, [3, np.inf], event=[1, 0])


def test_lines_that_end_in_a_carriage_return_are_told_and_the_remedy_works():
    text = b"x,p,q\r1,2,3\r4,5,6\r7,8,9\r"
    with pytest.raises(ft.DataError, match=r"eol_char='\\r'"):
        ft.dataset(pl.read_csv(text), ["p", "q"])
    assert len(ft.dataset(pl.read_csv(text, eol_char="\r"), ["p", "q"])) == 3


@pytest.mark.parametrize("holder", [lambda array: array, pd.arrays.ArrowExtensionArray])
def test_nan_in_an_arrow_dictionary_is_a_gap(holder):
    cells = pa.DictionaryArray.from_arrays([0, 1, 2, 3], [1.0, np.nan, 2.0, 1.0])
    data = ft.dataset({"c": holder(cells)}, list("abba"))
    assert data.feature("c").levels == (1.0, 2.0)
    assert data.codes("c").tolist() == [0, -1, 1, 0]
    assert ft.loads(ft.dumps(ft.id3(data))) == ft.id3(data)


def test_nan_among_declared_levels_is_no_level():
    cells = pd.Series([1.0, np.nan, 2.0])
    data = ft.dataset({"c": cells}, list("abb"), nominal={"c": cells.unique()})
    assert data.feature("c").levels == (1.0, 2.0)
