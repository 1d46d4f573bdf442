"""Columns that name or number the rows are kept, but not as features."""

import numpy as np
import pandas as pd
import pytest

import functree as ft

ROWS = np.arange(500)
NAMES = [f"T{row}" for row in ROWS]


def read(name, cells, **options):
    return ft.dataset({name: cells, "x": ROWS % 7}, ROWS < 250, **options)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("plate", NAMES),
        ("ticket", [f"T{row % 400}" for row in ROWS]),
        ("owner", NAMES[:400] + ["nobody"] * 100),
        ("id", ROWS.astype(str)),
        ("Unnamed: 0", ROWS % 100),
        ("", ROWS),
        ("rownames", ROWS + 1.0),
        ("id", ROWS * 17),
        ("PassengerId", ROWS[::-1]),
        ("user_id", ROWS + 2**60),
        ("No.", ROWS + 1),
    ],
)
def test_an_identifier_is_an_extra_unless_it_is_declared(name, cells):
    with pytest.warns(ft.DataWarning, match=f"'{name}'.*identifier.*drop=") as caught:
        data = read(name, cells)
    assert len(caught) == 1
    assert data.schema.names == ("x",)
    assert data[name].tolist() == list(cells)
    assert read(name, cells, extras=[name]).schema.names == ("x",)
    assert read(name, cells, nominal=[name]).schema.names == (name, "x")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", ROWS + 1500),
        ("paid", ROWS * 17),
        ("store_id", ROWS % 20),
        ("index", ROWS / 3),
        ("town", [f"town {n}" for n in np.random.default_rng(0).zipf(1.5, 500)]),
        ("job", NAMES[:250] + NAMES[:10] * 25),
        ("cabin", NAMES[:100] + [None] * 400),
    ],
)
def test_a_real_feature_is_no_identifier(name, cells):
    assert read(name, cells).schema.names == (name, "x")


def test_a_categorical_is_declared_but_pointed_out():
    with pytest.warns(ft.DataWarning, match="'plate' has 500 levels in 500 rows.*drop="):
        assert read("plate", pd.Categorical(NAMES)).schema.names == ("plate", "x")


@pytest.mark.parametrize("place", [0, 1])
def test_rows_without_names_are_predicted_as_they_were_read(place):
    rows = [np.roll(np.array([NAMES[row], row], object), place).tolist() for row in range(20)]
    y = [row > 9 for row in range(20)]
    with pytest.warns(ft.DataWarning, match="identifier"):
        tree = ft.cart(ft.dataset(rows, y))
    assert ft.predict(tree, rows).tolist() == y


def test_a_table_of_only_an_identifier_has_no_features():
    with (
        pytest.warns(ft.DataWarning, match="nominal="),
        pytest.raises(ft.DataError, match=r"no features.*'plate'"),
    ):
        ft.dataset({"plate": NAMES}, ROWS % 2)
