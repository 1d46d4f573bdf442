"""Gaps, unseen values, and tables as people bring them."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import functree as ft

recipes = pytest.mark.parametrize("learner", [ft.cart, ft.id3, ft.c45, ft.j48, ft.oblique])
TABLE = {"x": [1.0, 2, 3, 4] * 5, "c": list("abab") * 5, "y": ["no", "no", "no", "yes"] * 5}


@recipes
@pytest.mark.parametrize(
    "gap", [None, np.nan, pd.NA, pd.NaT, np.datetime64("NaT", "s"), Decimal("NaN")]
)
def test_a_column_of_gaps_gives_one_leaf(learner, gap):
    tree = learner(ft.dataset({"x": [gap] * 3}, [0, 1, 1]))
    assert tree.size == 1
    assert ft.predict_proba(tree, {"x": [gap]}).tolist() == [[1 / 3, 2 / 3]]


@pytest.mark.parametrize("gap", [None, np.nan])
@pytest.mark.parametrize("cell", ["text", 1.5, dt.date(2020, 1, 1)])
def test_a_column_that_held_only_gaps_may_hold_anything_later(gap, cell):
    tree = ft.cart(ft.dataset({"x": [1, 2], "notes": [gap, gap]}, [0, 1]))
    assert ft.predict(tree, {"x": [2], "notes": [cell]}).tolist() == [1]


@recipes
@pytest.mark.parametrize("cell", ["z", None, np.nan, pd.NA])
def test_an_unknown_level_goes_down_every_branch(learner, cell):
    tree = learner(ft.dataset({"c": list("aaabb") * 4}, [0, 0, 0, 1, 1] * 4))
    assert tree.size == 3
    assert ft.predict_proba(tree, {"c": [cell]}) == pytest.approx(np.array([[0.6, 0.4]]))


def test_missingness_itself_can_be_tested():
    data = ft.dataset({"x": [7, 7, np.nan, np.nan]}, [0, 0, 1, 1])
    assert "x is missing -> 1" in str(ft.grow(data, splitter=ft.learn_missing()))


def test_rows_without_a_target_are_counted_and_left_out():
    with pytest.warns(ft.DataWarning, match="2 of 4 rows have no target") as caught:
        data = ft.dataset({"x": [1, 2, 3, 4]}, ["a", None, "b", np.nan])
    assert data["x"].tolist() == [1, 3]
    assert caught[0].filename == __file__


def gappy(rows, columns, share):
    rng = np.random.default_rng(0)
    x = rng.random((rows, columns))
    y = x[:, :3].sum(axis=1) + rng.normal(0, 0.2, rows) > 1.5
    return ft.dataset(np.where(rng.random(x.shape) < share, np.nan, x), y)


@pytest.mark.slow
def test_fractions_of_rows_do_not_multiply_in_cart():
    assert 100 < len(ft.leaves(ft.cart(gappy(5000, 20, 0.3)))) <= 5000


def test_id3_refuses_when_they_do_and_names_the_remedy():
    data = gappy(300, 20, 0.3)
    with pytest.raises(ft.LimitError, match=r"min_leaf.*max_splits"):
        ft.id3(data, max_splits=400)
    assert len(ft.leaves(ft.id3(data, max_splits=400, min_leaf=1))) <= 300


@recipes
def test_prediction_reads_columns_by_name(learner):
    frame = pd.DataFrame(TABLE).sample(frac=1, random_state=0)
    tree = learner(ft.dataset(frame, "y"))
    shuffled = frame[["y", "c", "x"]].assign(notes=[[1]] * 20)
    for rows in (shuffled, shuffled.to_dict("records"), frame[["x", "c"]].to_numpy()):
        assert ft.predict(tree, rows).tolist() == frame["y"].tolist()
    assert ft.predict(tree, frame[:0]).shape == (0,)
    with pytest.raises(ft.DataError, match="no column 'x'"):
        ft.predict(tree, frame[["c"]])
    with pytest.raises(ft.DataError, match=r"3 columns.*grown on 2"):
        ft.predict(tree, np.zeros((1, 3)))


def test_an_array_of_the_wrong_width_is_refused_on_the_quick_path_too():
    with pytest.raises(ft.DataError, match=r"3 columns.*grown on 2"):
        ft.predict(ft.cart(ft.dataset(np.eye(2), [0, 1])), np.zeros((1, 3)))


@recipes
@pytest.mark.parametrize("names", [[2, 0, 1], [("a", 1), ("a", 2), ("b", 1)], [0.5, "c", -1]])
def test_names_need_not_be_text(learner, names):
    frame = pd.DataFrame(dict(zip(names, TABLE.values(), strict=True)))
    tree = ft.loads(ft.dumps(learner(ft.dataset(frame, names[2]))))
    assert tree.predicate.feature == names[0]
    assert ft.predict(tree, frame[names[::-1]]).tolist() == TABLE["y"]


@pytest.mark.parametrize(
    ("cells", "sample", "remedy"),
    [
        (["1.5", "?", "2"], "?", "na_values"),
        (["1", "n/a", "2"], "n/a", "na_values"),
        (["1", " - ", "2"], " - ", "na_values"),
        (["1,5", "2", "3"], "1,5", "decimal="),
        (["1,200,000", "7", "30"], "1,200,000", "thousands="),
        (["1\u00a0200", "7", "30"], "1\\xa0200", "thousands="),
        (["$5", "$7", "$30"], "$30", "Convert"),
        (["5%", "7%", "30%"], "30%", "Convert"),
        (["\uff15.\uff11", "7", "9"], "\uff15.\uff11", "Convert"),
        ([1.5, "?", 2], "?", "Convert"),
        ([*map(str, range(20)), "Total"], "Total", "row of totals"),
    ],
)
def test_numbers_as_text_are_refused_unless_declared_nominal(cells, sample, remedy):
    y = [at % 2 for at in range(len(cells))]
    with pytest.raises(ft.DataError) as caught:
        ft.dataset({"price": cells}, y)
    assert all(part in str(caught.value) for part in ("'price'", f"'{sample}'", remedy))
    assert ft.dataset({"price": cells}, y, nominal=["price"])["price"].tolist() == cells


@pytest.mark.parametrize(
    "cells", [["2", "4", "more"], ["0-9", "10-19", "20-29"], ["none", "half", "full"], list("+-+")]
)
def test_ordinary_levels_raise_no_complaint(cells):
    assert ft.dataset({"c": cells}, [0, 1, 1]).feature("c").kind == "nominal"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["y", "n", "?"], r"'\?'.*na_values"),
        (["y", "n", " "], "''.*na_values"),
        (["Red", "red", "blue"], r"\['Red', 'red'\]"),
        ([">50K", ">50K.", "<=50K"], r"\['>50K', '>50K.'\]"),
        (["e", "\uff45", "a"], "differ only by"),
    ],
)
def test_doubtful_levels_are_pointed_out_and_doubtful_classes_are_refused(cells, message):
    table = {"c": cells, "other": [0, 1, 1]}
    with pytest.warns(ft.DataWarning, match=f"'c'.*{message}"):
        ft.dataset(table, "other")
    with pytest.raises(ft.DataError, match=f"'c'.*{message}.*classes="):
        ft.dataset(table, "c", task="classification")
    assert ft.dataset(table, "c", classes=cells).y.tolist() == cells


@recipes
def test_a_column_that_changes_type_at_prediction_is_named(learner):
    tree = learner(ft.dataset(TABLE, "y"))
    with pytest.raises(ft.DataError, match=r"'x' held numbers.*now holds text"):
        ft.predict(tree, {"x": ["1"], "c": ["a"]})
    with pytest.raises(ft.DataError, match=r"'c' held text.*now holds numbers"):
        ft.predict(tree, {"x": [1], "c": [1]})
    with pytest.raises(ft.DataError, match=r"'x' held numbers.*now holds dates"):
        ft.predict(tree, {"x": [dt.date(2020, 1, 1)], "c": ["a"]})


@recipes
def test_an_integer_and_its_float_are_one_level(learner):
    tree = learner(ft.dataset({"c": [1, 2] * 9}, ["a", "b"] * 9, nominal=["c"]))
    for rows in (
        {"c": [2.0, 1.0]},
        np.array([[2.0], [1.0]]),
        ft.dataset({"c": [2.0, 1.0]}, [0, 0]),
    ):
        assert ft.predict(tree, rows).tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        (pd.to_datetime(["2024-03-01", "2024-03-03"]), "x <= 2024-03-02 "),
        ([dt.date(1600, 1, 1), dt.date(1600, 1, 2)], "x <= 1600-01-01 12:00:00 "),
        (np.array([1, 3], "m8[h]"), "x <= 2:00:00 "),
        ([Decimal("0.10"), Decimal("0.30")], "x <= 0.2 "),
    ],
)
def test_dates_spans_and_decimals_are_continuous_and_print_as_such(cells, text):
    assert text in str(ft.cart(ft.dataset({"x": cells}, [0, 1])))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (["x;y"], "separator may be ';'"),
        (["x", " Y"], "Did you mean ' Y'"),
        (["Survey 2024", "Unnamed: 1"], "title row"),
    ],
)
def test_an_absent_target_shows_the_columns_and_the_likely_cause(columns, cause):
    with pytest.raises(ft.DataError, match=f"no target column 'y'.*{columns[0]}.*{cause}"):
        ft.dataset({name: [1, 2] for name in columns}, "y")


@pytest.mark.parametrize("learner", [ft.id3, ft.c45, ft.j48])
def test_a_float_target_is_refused_by_the_classifiers(learner):
    with pytest.raises(ft.DataError, match='task="classification"'):
        learner(ft.dataset({"x": [1, 2]}, [0.0, 1.0]))


@pytest.mark.parametrize(
    ("y", "message"), [([0, np.nan, 1.0], "task="), ([1, "a", "a"], "mixes numbers and text")]
)
def test_a_doubtful_target_is_refused_with_what_to_pass(y, message):
    with pytest.raises(ft.DataError, match=message):
        ft.dataset({"x": [1, 2, 3]}, y)


@recipes
@pytest.mark.parametrize(
    "labels", [[False, True], [-7, 2**40], [0, 2**70], ["1", "2"], ["a", "bb"]]
)
def test_labels_come_back_with_their_type(learner, labels):
    tree = learner(ft.dataset({"x": [0, 1] * 9}, labels * 9))
    assert repr(ft.predict(tree, {"x": [0, 1, None]}).tolist()) == repr([*labels, labels[0]])
    assert repr(ft.classes(tree).tolist()) == repr(labels)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"x": [], "y": []}, "no rows"),
        ({"y": [0, 1]}, "no features"),
        (pd.DataFrame([[1, 2, 0]], columns=["x", "x", "y"]), "duplicate column names: 'x'"),
        ({"x": [1], "y": [0, 1]}, "unequal lengths"),
        ({"x": [[1], [2]], "y": [0, 1]}, "'x' has nested cells"),
        (pd.DataFrame({"x": [{}, {}], "y": [0, 1]}), "'x' has nested cells"),
        ({"x": [1j, 2j], "y": [0, 1]}, "'x' has complex"),
        (sparse.eye(2), "Sparse"),
        (sparse.dok_array(np.eye(2)), "Sparse"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(table, cause):
    with pytest.raises(ft.DataError, match=cause):
        ft.dataset(table, "y")


@recipes
@pytest.mark.parametrize(
    "table",
    [
        {"x": [1], "y": [0]},
        {"x": [1, 2, 3], "z": [3, 1, 2], "y": [0, 0, 0]},
        {"x": [1] * 4, "z": [2] * 4, "c": ["a"] * 4, "y": [0, 1, 0, 1]},
    ],
)
def test_nothing_to_learn_gives_one_leaf(learner, table):
    assert ft.predict(tree := learner(ft.dataset(table, "y")), table)[0] == 0
    assert tree.size == 1
