import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.tools.show.text import wrap
from tests.tools.show.zoo import AWKWARD, KINDS, chain, each_kind, in_circle, named


@each_kind
def test_one_line_for_each_node(tree, data):
    lines = str(tree).splitlines()
    assert len(lines) == tree.size
    assert sum(" -> " in line for line in lines) == len(ft.leaves(tree))


@pytest.mark.parametrize("text", AWKWARD)
def test_text_appears_as_typed(text):
    assert f"{text} = {text} -> {text} (" in str(named(text)[0])


def test_an_empty_leaf_prints_what_it_predicts():
    tree, _ = KINDS["empty by hand"]
    assert ft.predict(tree, {"a": [-1]}).tolist() == ["up"]
    assert "a <= 0 -> up (weight 0" in str(tree)


def test_close_predictions_are_told_apart():
    tree = ft.cart(ft.dataset({"x": [1, 2]}, [1e9, 1e9 + 1]))
    assert "-> 1000000000 " in str(tree) and "-> 1000000001 " in str(tree)


def test_a_function_prints_by_its_name():
    assert str(ft.Leaf(in_circle)) == "all rows -> in_circle (weight 1, squared error 0)"


def test_a_deep_line_gives_its_depth_as_a_number():
    lines = str(chain()).splitlines()
    assert "[4999] x > 4998.5 -> 1" in lines[-1]
    assert max(map(len, lines)) < 130


@given(st.text(" ,+-ab", max_size=80))
def test_wrapping_only_turns_spaces_into_breaks(text):
    assert wrap(text, 10).replace("\n", " ") == text


def test_wrapping_keeps_a_name_whole():
    assert wrap("a long name of a column in {p, q}", 8) == "a long name of a column in {p,\nq}"


def test_control_characters_are_spelt_out():
    assert r'-> "a\x00b\r\nc\x1b" (' in str(ft.Leaf("a\0b\r\nc\x1b"))


def test_the_first_tree_of_a_boosted_model_prints_six_digits():
    data = ft.dataset({"x": range(7)}, [0.1, 0.2, 0.4, 1.3, 1.7, 1.9, 2.3])
    tree = ft.boost(data, rounds=1, max_depth=1).trees[0]
    assert -1e-20 < tree.loss < 0
    assert ft.to_text(tree).count(f"{ft.leaves(tree)[0].prediction:.6g} ") == 1
