import pickle

import numpy as np
import pytest
from hypothesis import given

import functree as ft
from tests.tools.show.zoo import AWKWARD, KINDS, ROWS, by_hand, chain, each_kind, named, trees


def premises(tree):
    return [str(rule).removeprefix("if ").partition(" then ")[0] for rule in ft.rules(tree)]


@given(trees())
def test_rules_take_the_same_share_of_each_row_as_the_leaves(tree):
    data = ft.dataset(ROWS, np.arange(len(ROWS)) % 2)
    reached = np.zeros((tree.size, len(data)))
    for at, _, rows in ft.route(tree, data):
        reached[at, rows.rows] = rows.weights
    rules = ft.rules(tree)
    shares = np.array([rule.shares(data) for rule in rules])
    np.testing.assert_allclose(shares, reached[[not node.children for node in ft.nodes(tree)]])
    mixed = shares.T @ [rule.proportions for rule in rules]
    np.testing.assert_allclose(mixed, ft.predict_proba(tree, data))


@each_kind
def test_rules_reproduce_prediction(tree, data):
    def answers(rule):
        if callable(rule.prediction):
            return rule.prediction(data)[:, None]
        return np.atleast_1d(rule.proportions or rule.prediction)

    if not tree.schema.target.has_loss:  # Curves and ranges are not averaged as numbers are.
        mixed = sum(rule.shares(data) * rule.weight for rule in ft.rules(tree))
        np.testing.assert_allclose(mixed, ft.apply(tree, data, lambda leaf: leaf.weight))
        return
    mixed = sum(rule.shares(data)[:, None] * answers(rule) for rule in ft.rules(tree))
    expected = (ft.predict_proba if tree.schema.classes else ft.predict)(tree, data)
    np.testing.assert_allclose(mixed.ravel(), expected.ravel())


@each_kind
def test_rules_are_values(tree, data):
    rules = ft.rules(tree)
    copied = pickle.loads(pickle.dumps(rules))
    assert copied == rules and hash(copied) == hash(rules) and repr(copied) == repr(rules)
    assert [rule.weight for rule in rules] == [leaf.weight for leaf in ft.leaves(tree)]


def test_printed_rules_select_the_rows_of_close_thresholds():
    xs, ys = [0.001, 0.002, 0.003], [0, 1, 0]
    tree = ft.cart(ft.dataset({"x": xs}, ys))
    for premise, rule in zip(premises(tree), ft.rules(tree), strict=True):
        selected = [eval(premise, {"x": x}) for x in xs]
        assert selected == rule.covers({"x": xs}).tolist()
        assert ys[selected.index(True)] == rule.prediction


def test_levels_are_intersected():
    inner = by_hand(ft.Levels("c", [["p", "r"], ["q", "s"]]), "a", "b")
    tree = by_hand(ft.Levels("c", [["p", "q", "s"], ["r"]]), inner, "b")
    assert premises(tree) == ["c = p", "c in {q, s}", "c = r"]


def test_missing_values_are_named_where_they_take_one_side():
    gap = by_hand(ft.IsMissing("x"), "a", "b")
    other = by_hand(ft.Threshold("y", 0), "a", "b")
    assert premises(gap) == ["x is known", "x is missing"]
    sent = ft.MissingTo(ft.Threshold("x", 1), 0)
    assert premises(by_hand(sent, gap, "a")) == ["x <= 1", "x is missing", "x > 1"]
    assert premises(by_hand(sent, other, "a"))[0] == "(x <= 1 or missing) and y <= 0"


def test_dates_merge_as_dates():
    assert "2024-01-04 < day <= 2024-01-12" in premises(KINDS["dates"][0])


def test_a_lone_leaf_has_a_rule_with_no_condition():
    assert repr(ft.rules(ft.Leaf("a"))) == "always a (weight 1, errors 0)"


@pytest.mark.parametrize("text", AWKWARD)
def test_text_appears_as_typed(text):
    assert f"if {text} = {text} then {text} (" in str(ft.rules(named(text)[0]))


def test_a_subclass_that_tests_in_its_own_way_is_not_merged():
    class Strict(ft.Threshold):
        def __call__(self, view):
            return view[self.feature] >= self.value

    tree = by_hand(ft.Threshold("x", 1), by_hand(Strict("x", 1), "a", "b"), "c")
    assert [rule.covers({"x": [1]}).item() for rule in ft.rules(tree)] == [False, True, False]


def test_a_predicate_meets_only_the_rows_that_reach_it():
    def large(view):
        return np.log(view["x"]) > 1

    rules = ft.rules(by_hand(ft.Threshold("x", 0), "a", by_hand(large, "b", "c")))
    assert rules[2].covers({"x": [-1, 1, 9]}).tolist() == [False, False, True]


def test_a_deep_path_on_one_column_is_one_condition():
    rules = ft.rules(chain())
    assert {len(rule.conditions) for rule in rules} == {1}
    assert str(rules[-2]) == "if 4997.5 < x <= 4998.5 then 0 (weight 1, errors 0)"
    assert rules[-2].shares({"x": [4998, 3, None]}) == pytest.approx([1, 0, 1 / 5000])


def test_an_absent_column_is_named():
    with pytest.raises(ft.DataError, match="no column 'b'"):
        ft.rules(KINDS["cart"][0])[0].covers({"a": [1]})
