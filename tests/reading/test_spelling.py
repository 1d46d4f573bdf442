"""Levels and classes that differ only by spaces or case."""

import pytest

import functree as ft

CLEAN = {"c": ["Yes", "No", "Not sure", "Yes"], "y": ["good", "bad", "bad", "good"]}
TREE = ft.id3(ft.dataset(CLEAN, "y"))


@pytest.mark.parametrize("options", [{}, {"classes": ["bad", "good"]}])
def test_spaces_make_no_difference(options):
    table = {"c": [" Yes", "No\u00a0", " Not sure", "Yes"], "y": ["good ", " bad", "bad", "good"]}
    assert ft.id3(ft.dataset(table, "y", **options)) == TREE


def test_spaces_within_a_level_join_it_to_its_twin_and_are_otherwise_kept():
    data = ft.dataset({"c": ["a  b", "a b", "c  d"]}, [0, 0, 1])
    assert data["c"].tolist() == ["a b", "a b", "c  d"]


def test_an_accent_is_the_same_however_it_is_coded():
    assert ft.dataset({"c": ["\u00e9", "e\u0301"]}, [0, 1]).feature("c").levels == ("\u00e9",)


def test_a_level_to_predict_is_the_one_that_fits():
    table = {"c": [" Yes", "YES", "not  sure", "Yes", "no"]}
    y = ["good", "good", "bad", "good", "bad"]
    view = ft.dataset(table, y, nominal=["c"])
    for rows in table, view:
        assert ft.predict_proba(TREE, rows)[:, 1].tolist() == [1, 1, 0, 1, 0]
    assert ft.error(TREE, view) == 0
    assert [leaf.weight for leaf in ft.leaves(ft.refit(TREE, view))] == [1, 1, 3]


def test_a_level_that_fits_several_is_unknown_unless_its_case_settles_it():
    tree = ft.id3(ft.dataset({"c": ["AA", "Aa"]}, [0, 1], nominal=["c"]))
    assert ft.predict_proba(tree, {"c": ["Aa "]}).tolist() == [[0, 1]]
    with pytest.warns(ft.DataWarning, match="'aa', which fits several"):
        assert ft.predict_proba(tree, {"c": ["aa"]}).tolist() == [[0.5, 0.5]]


def test_a_tree_whose_levels_and_classes_have_spaces_is_measured_on_the_same_table():
    table = {"c": [" p", " q"], "y": [" no", " yes"]}
    tree = ft.cart(ft.dataset(table, "y", nominal=["c"], classes=table["y"]))
    assert ft.error(tree, ft.dataset(table, "y")) == 0


@pytest.mark.parametrize("good", ["Good", "good."])
def test_held_out_classes_in_another_spelling_are_refused(good):
    with pytest.raises(ft.DataError, match=f"has '{good}'.*unify"):
        ft.error(TREE, ft.dataset({"c": ["Yes", "No"]}, [good, "bad"]))


def test_one_row_may_be_a_dict_of_cells():
    assert ft.predict(TREE, {"c": "yes", "notes": None}).tolist() == ["good"]
