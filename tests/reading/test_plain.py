"""A row that skips reading gets the answer, or the complaint, that reading gives."""

import warnings
from functools import cache

import numpy as np
import pytest

import functree as ft
from functree.reading.plain import cells_of_row

ROW = {"x": 1.5, "text": "b", "flag": True, "code": 2, "grade": "low"}
CELLS = [None, np.nan, 0, 1, 2, 2.0, -1.5, np.inf, 2**60, 10**400, True, np.float64(3), np.int64(1)]
CELLS += ["a", " A", "new", "high", "2", "", (1,), np.datetime64("2020-01-01")]


@cache
def models():
    rng = np.random.default_rng(0)
    columns = {
        "x": rng.normal(size=200),
        "text": rng.choice(list("abc"), 200),
        "flag": rng.random(200) < 0.5,
        "code": rng.integers(3, size=200),
        "grade": rng.choice(["low", "high"], 200),
    }
    data = ft.dataset(
        columns, rng.random(200), nominal=["code"], ordinal={"grade": ["low", "high"]}
    )
    return ft.cart(data), ft.boost(data, rounds=5), ft.forest(data, size=3)


def outcome(model, table):
    with warnings.catch_warnings(action="error"):
        try:
            return ft.predict(model, table).tolist()
        except Exception as error:
            return repr(error)


def test_an_ordinary_row_is_plain():
    schema = models()[0].schema
    for table in ROW, [ROW], [ROW | {"other": "column"}]:
        assert cells_of_row(table, schema).tolist() == [[1.5, 1, 1, 2, 0]]


@pytest.mark.parametrize("name", ROW)
def test_any_cell_is_treated_as_in_a_table(name):
    rows = [ROW | {name: cell} for cell in CELLS]
    rows.append({other: cell for other, cell in ROW.items() if other != name})
    for model in models():
        for row in rows:
            assert outcome(model, [row]) == outcome(model, (row,)), row  # A tuple is always read.


def test_a_model_can_still_read_any_column():
    class Peeking(ft.ensemble.Model):
        schema = models()[0].schema

        def predict(self, view):
            return view["x"] + view["extra"] * (view["text"] == "b")

    assert ft.predict(Peeking(), [ROW | {"extra": 2}]).tolist() == [3.5]
