import numpy as np
import pytest

import functree as ft

DATA = ft.dataset({"x": [1, 2, 3, None], "y": [None, 0, 1, 1], "c": ["a", "b", "c", None]}, [0] * 4)


@pytest.mark.parametrize(
    ("predicate", "branches", "words"),
    [
        (ft.Threshold("x", 2), [0, 0, 1, -1], ["x <= 2", "x > 2"]),
        (ft.Intervals("x", [1, 2.5]), [0, 1, 2, -1], ["x <= 1", "1 < x <= 2.5", "x > 2.5"]),
        (ft.Levels("c", [["b"], ["a", "z"]]), [1, 0, -1, -1], ["c = b", "c in {a, z}"]),
        (ft.Levels.each("x", [3, 1]), [1, -1, 0, -1], ["x = 3", "x = 1"]),
        (ft.IsMissing("c"), [0, 0, 0, 1], ["c is known", "c is missing"]),
        (ft.MissingTo(ft.Threshold("x", 1), 0), [0, 1, 1, 0], ["x <= 1 or missing", "x > 1"]),
        (ft.Linear({"x": -1, "y": 2}, -2), [-1, 0, 1, -1], ["-x + 2 * y <= -2", "-x + 2 * y > -2"]),
        (ft.Linear({"x": 1, "y": 0}, 1), [0, 1, 1, -1], ["x <= 1", "x > 1"]),
    ],
)
def test_each_predicate_routes_and_describes(predicate, branches, words):
    assert predicate(DATA).tolist() == branches
    assert [ft.describe(predicate, b, DATA.schema) for b in range(predicate.branches)] == words


def test_a_line_sums_alike_alone_and_in_a_batch():
    data = ft.dataset(np.random.default_rng(0).normal(size=(50, 40)), [0] * 50)
    line = ft.Linear(enumerate(np.linspace(0.1, 3, 40)), 0)
    alone = [line.project(data.filter(data.rows == row)).item() for row in data.rows]
    assert alone == line.project(data).tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda: ft.Threshold("x", np.nan),
        lambda: ft.Threshold("x", "2"),
        lambda: ft.Intervals("x", [2, 1]),
        lambda: ft.Levels("c", ["a", "b"]),
        lambda: ft.Levels("c", [["a"], ["a"]]),
        lambda: ft.MissingTo(ft.IsMissing("c"), 2),
        lambda: ft.Linear({"x": 0}, 1),
        lambda: ft.Linear({"x": np.inf}, 1),
    ],
)
def test_a_senseless_predicate_is_refused(make):
    with pytest.raises(ft.ArgumentError):
        make()


@pytest.mark.parametrize("predicate", [ft.Threshold("c", 1), ft.Levels.each("x", "ab")])
def test_a_column_of_the_wrong_kind_is_named(predicate):
    with pytest.raises(ft.DataError, match=f"Column {predicate.feature!r}"):
        predicate(DATA)
