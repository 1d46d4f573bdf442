import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from tests.tools.show.zoo import AWKWARD, KINDS, ROWS, by_hand, chain, each_kind, named, trees


@given(trees(3), st.integers(0, len(ROWS) - 1))
def test_steps_are_the_route_of_the_row(tree, at):
    data = ft.dataset(ROWS, ["no"] * len(ROWS))
    _, *route = ft.route(tree, data.filter(data.rows == at))
    steps = ft.explain(tree, ROWS[at]).steps
    assert [step.share for step in steps] == pytest.approx([rows.weight for _, _, rows in route])
    assert [(step.depth, step.is_leaf) for step in steps] == [
        (rows.depth, not node.children) for _, node, rows in route
    ]


@each_kind
def test_it_gives_the_trees_prediction(tree, data):
    for at in range(4):
        explanation = ft.explain(tree, data.filter(np.arange(len(data)) == at))
        assert np.all(explanation.prediction == ft.predict(tree, data)[at])
    copied = pickle.loads(pickle.dumps(explanation))
    assert copied == explanation and hash(copied) == hash(explanation)


FRAME = pd.DataFrame({"b": [2.0], "a": [1.0]})


@pytest.mark.parametrize(
    "row",
    [
        *([1, 2], (1, 2), np.array([1, 2]), np.array([[1, 2]]), [[1, 2]]),
        *({"a": [1], "b": [2]}, [{"a": 1, "b": 2}], pl.DataFrame({"a": [1], "b": [2]})),
        *(FRAME, FRAME.iloc[0], next(FRAME.itertuples())),
    ],
)
def test_a_row_may_come_in_any_form(row):
    tree, _ = KINDS["oblique"]
    assert ft.explain(tree, row) == ft.explain(tree, {"a": 1, "b": 2})
    assert ft.explain(tree, row).steps[0].values == (("a", 1.0), ("b", 2.0))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"a": [1, 2], "b": [1, 2]}, "one row, but was given 2"),
        ({"a": 1}, "no column 'b'"),
        ([1, 2, 3], "has 3 columns"),
        (0, "row must be"),
        ("ab", "row must be"),
    ],
)
def test_a_bad_row_is_refused(row, message):
    with pytest.raises(ft.DataError, match=message):
        ft.explain(KINDS["cart"][0], row)


def test_reasons():
    assert "so the sum is 2]" in str(ft.explain(KINDS["oblique"][0], [1, 2]))
    assert "c is z, unknown to this test; 50% of the row" in str(
        ft.explain(by_hand(ft.Levels.each("c", "pq"), "a", "b"), {"c": "z"})
    )
    tree, data = KINDS["dates"]
    assert "[day is 2024-01-01]" in str(ft.explain(tree, data.filter(data.rows == 0)))


@pytest.mark.parametrize(
    "test", [ft.Threshold("x", 1), ft.Intervals("x", [1]), ft.MissingTo(ft.Threshold("x", 1), 0)]
)
def test_a_value_is_never_rounded_onto_the_threshold(test):
    tree = by_hand(test, "a", "b")
    assert "x > 1 [x is 1.000000001]" in str(ft.explain(tree, {"x": 1 + 1e-9}))
    assert "[x is 3.14159]" in str(ft.explain(tree, {"x": np.pi}))


@pytest.mark.parametrize("text", AWKWARD)
def test_text_appears_as_typed(text):
    assert f"[{text} is {text}] -> {text} (" in str(ft.explain(named(text)[0], [text, 1]))


def test_a_deep_path():
    explanation = ft.explain(chain(), {"x": 4999})
    assert (explanation.prediction, len(explanation.steps)) == (1, 4999)
