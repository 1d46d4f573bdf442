"""Every kind of table gives the same view."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import functree as ft
from tests import references


def as_rows(table):
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


MAKERS = {
    "pandas": pd.DataFrame,
    "pandas, nullable": lambda table: pd.DataFrame(table).convert_dtypes(),
    "pandas, objects": lambda table: pd.DataFrame(table, dtype=object),
    "pandas on Arrow": lambda table: pa.table(table).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "pyarrow": pa.table,
    "record batch": pa.record_batch,
    "rows": as_rows,
    "series": lambda table: {name: pl.Series(cells) for name, cells in table.items()},
    "Arrow arrays": lambda table: {name: pa.array(cells) for name, cells in table.items()},
}
DAY = dt.datetime(2024, 3, 1)
EVERY_TYPE = {
    "float": [0.5, 1.5, None, 2.5],
    "int": [1, 2, None, 3],
    "bool": [True, True, None, False],
    "text": ["a", "a", None, "b"],
    "date": [DAY.date(), DAY.date(), None, dt.date(2024, 3, 5)],
    "datetime": [DAY, DAY, None, DAY.replace(hour=3)],
    "zoned": [d and d.replace(tzinfo=dt.UTC) for d in (DAY, DAY, None, DAY.replace(hour=3))],
    "span": [dt.timedelta(1), dt.timedelta(1), None, dt.timedelta(2)],
    "decimal": [Decimal("0.1"), Decimal("0.2"), None, Decimal("0.4")],
    "time": [dt.time(1), dt.time(1), None, dt.time(2)],
}


@pytest.mark.slow
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
@pytest.mark.parametrize("name", ["labor", "vote"])
def test_a_real_table_gives_equal_trees_and_predictions(make, name):
    results, table = references.load("j48", name)
    data, plain = (ft.dataset(each, results["target"]) for each in (make(table), table))
    for learner in (ft.cart, ft.c45):
        assert (tree := learner(data)) == learner(plain)
        assert (ft.predict_proba(tree, make(table)) == ft.predict_proba(tree, plain)).all()


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
@pytest.mark.parametrize("name", EVERY_TYPE)
def test_every_type_of_column_reads_alike_with_its_gaps(make, name):
    table, y = {name: EVERY_TYPE[name]}, [0, 0, 0, 1]
    data, plain = ft.dataset(make(table), y), ft.dataset(table, y)
    assert data.unknown(name).tolist() == [False, False, True, False]
    assert (tree := ft.cart(plain)) == ft.cart(data)
    assert ft.predict(tree, make(table)).tolist() == y


CELLS, LEVELS = ["M", None, "S"], ["S", "M", "L"]
INDICES = pa.array([1, None, 0])


@pytest.mark.parametrize(
    ("frame", "kind"),
    [
        (pd.DataFrame({"c": pd.Categorical(CELLS, LEVELS)}), "nominal"),
        (pd.DataFrame({"c": pd.Categorical(CELLS, LEVELS, ordered=True)}), "ordinal"),
        ({"c": pd.Categorical(CELLS, LEVELS, ordered=True)}, "ordinal"),
        (pl.DataFrame({"c": pl.Series(CELLS, dtype=pl.Enum(LEVELS))}), "nominal"),
        (pa.table({"c": pa.DictionaryArray.from_arrays(INDICES, LEVELS)}), "nominal"),
        (pa.table({"c": pa.DictionaryArray.from_arrays(INDICES, LEVELS, ordered=True)}), "ordinal"),
    ],
)
def test_a_categorical_declares_its_levels_and_their_order(frame, kind):
    data = ft.dataset(frame, [0, 1, 1])
    assert data.feature("c") == ft.Feature("c", kind, LEVELS)
    assert data["c"].tolist() == CELLS


def test_a_polars_categorical_has_only_its_own_levels():
    frame = pl.DataFrame({"c": ["y", "x"], "d": ["q", "p"]}).cast(pl.Categorical)
    assert ft.dataset(frame, [0, 1]).feature("d").levels == ("p", "q")


def test_chunks_with_different_dictionaries_keep_their_meaning():
    chunks = [pa.array(cells).dictionary_encode() for cells in (["a", "b"], ["c", None, "a"])]
    data = ft.dataset(pa.table({"c": pa.chunked_array(chunks)}), [0, 1, 1, 0, 0])
    assert data["c"].tolist() == ["a", "b", "c", None, "a"]


@pytest.mark.parametrize(
    "array",
    [
        np.array([[1, 5], [2, 6]]),
        np.asfortranarray([[1, 5], [2, 6]], np.float32),
        np.array([[1, 5], [2, 6]], object),
        [[1, 5], [2, 6]],
        ((1, 5), (2, 6)),
    ],
)
def test_an_arrays_columns_are_numbered(array):
    data = ft.dataset(array, [0, 1])
    assert data.schema.continuous == (0, 1)
    assert data[1].tolist() == [5, 6]


def test_a_masked_cell_is_missing_and_a_record_array_has_names():
    assert ft.dataset(np.ma.masked_equal([[1], [-9]], -9), [0, 1]).unknown(0).tolist() == [0, 1]
    records = np.rec.fromrecords([(1.5, "a"), (2.5, "b")], names="x,y")
    assert ft.predict(ft.cart(ft.dataset(records, "y")), records).tolist() == ["a", "b"]


@pytest.mark.parametrize("column", [list, np.array, pl.Series, lambda x: pd.array(x, "Int64")])
def test_integers_that_float64_would_merge_are_refused_unless_declared(column):
    table = {"stamp": column([2**53, 2**53 + 1]), "x": [1, 2]}
    with pytest.raises(ft.DataError, match=r"'stamp'.*too close.*nominal="):
        ft.dataset(table, [0, 1])
    with pytest.raises(ft.DataError, match=r"'stamp'.*too close"):
        ft.dataset(table, "stamp", task="regression")
    for option in "nominal", "extras":
        data = ft.dataset(table, [0, 1], **{option: ["stamp"]})
        assert data["stamp"].tolist() == [2**53, 2**53 + 1]
    assert ft.dataset({"stamp": column([2**60, 2**61])}, [0, 1]).schema.continuous == ("stamp",)


def test_times_that_float64_would_merge_are_pointed_out():
    with pytest.warns(ft.DataWarning, match="'stamp'.*too close"):
        ft.dataset({"stamp": np.array([2**60, 2**60 + 1], "M8[ns]")}, [0, 1])


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_a_polars_column_may_be_named_like_a_pattern(name):
    frame = pl.DataFrame({"a": EVERY_TYPE[name], "x": [0] * 4}).rename({"a": "^x$"})
    tree = ft.cart(ft.dataset(frame, [0, 0, 0, 1]))
    assert tree.predicate.feature == "^x$"
    assert ft.predict(tree, frame).tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_a_view_as_a_frame_is_read_back_as_it_was(name):
    table = {name: EVERY_TYPE[name], ("size", 1): list("SMSL"), "aside": range(4)}
    data = ft.dataset(table, [0, 0, 0, 1], ordinal={("size", 1): "SML"}, extras=["aside"])
    again = ft.dataset(data.to_frame(), data.y)
    assert again.schema == data.schema
    for feature in data.schema.names:
        np.testing.assert_array_equal(again[feature], data[feature])


def test_a_view_as_a_frame_has_the_tables_index_and_zone():
    times = pd.date_range("2024-03-30 12:00:00.25", periods=3, tz="Europe/Paris", unit="us")
    frame = pd.DataFrame({"t": times, "c": pd.Categorical(CELLS, LEVELS)}, index=list("pqr"))
    data = ft.dataset(frame, [0, 1, 1])
    pd.testing.assert_frame_equal(data.filter(data.y == 1).to_frame(), frame[1:])


@pytest.mark.parametrize("index", [pd.Index([5, 3, 9]), pd.Index([5, 3, 9], name="key")])
def test_the_index_that_arrow_keeps_is_no_column(index):
    table = pa.Table.from_pandas(pd.DataFrame({"x": [1, 2, 3]}, index=index))
    kept = table.column_names[-1]
    assert list(ft.dataset(table, [0, 1, 1]).store.columns) == ["x"]
    assert ft.dataset(table, [0, 1, 1], extras=[kept])[kept].tolist() == [5, 3, 9]


@pytest.mark.parametrize("table", ["melons.csv", None, pl.LazyFrame({"x": [1]}), np.zeros(3)])
def test_what_is_no_table_is_refused(table):
    with pytest.raises(ft.DataError, match=r"A table is|rows by columns"):
        ft.dataset(table, [0])


def test_a_block_of_numbers_among_other_columns_is_read_as_its_columns_are():
    rng = np.random.default_rng(0)
    kinds = [float, np.int8, "category"] * 12
    table = {f"c{at}": pd.Series(rng.integers(9, size=30)).astype(x) for at, x in enumerate(kinds)}
    y = rng.random(30)
    tree = ft.cart(ft.dataset(pd.DataFrame(table), y))
    assert tree == ft.cart(ft.dataset(table, y))
    assert ft.predict(tree, pd.DataFrame(table).iloc[:, ::-1]) == pytest.approx(y)
