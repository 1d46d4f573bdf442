import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.missing import undivided
from functree.testing import strategies


def by_definition(tree):
    """The same, node by node."""
    if not tree.children:
        return tree
    test = tree.predicate
    if not isinstance(test, ft.MissingTo | ft.IsMissing):
        weights = np.array([child.weight for child in tree.children])
        test = ft.MissingTo(test, int(np.argmax(weights >= weights.max() * (1 - 1e-10))))
    return ft.Split(test, [by_definition(child) for child in tree.children], tree.leaf)


@given(st.data())
def test_each_split_sends_unknown_rows_down_its_heaviest_branch(data):
    view = data.draw(strategies.views())
    tree = data.draw(strategies.trees(view))
    whole, expected = undivided(tree), by_definition(tree)
    assert whole == expected
    np.testing.assert_array_equal(ft.predict(whole, view), ft.predict(expected, view))
    assert undivided(whole) is whole


@pytest.mark.parametrize("compiled", [False, None])
def test_a_grown_tree_changes_only_for_rows_that_were_divided(compiled):
    rng = np.random.default_rng(0)
    table = {"x": rng.random(1000), "town": rng.choice(list("abcde"), 1000)}
    y = table["x"] + (table["town"] == "b") + rng.normal(0, 0.2, 1000)
    tree = ft.cart(ft.dataset(table, y, compiled=compiled), max_depth=4, keep_scores=True)
    gaps = {"x": [None, 0.5, None], "town": ["a", "new", None]}
    before = ft.predict(tree, gaps)
    whole = undivided(tree)
    assert (ft.predict(whole, table) == ft.predict(tree, table)).all()
    assert set(ft.predict(whole, gaps)) <= {leaf.prediction for leaf in ft.leaves(tree)}
    assert (ft.predict(tree, gaps) == before).all()
    assert whole == by_definition(tree) == ft.loads(ft.dumps(whole))
    assert whole.notes == tree.notes


def test_an_ensemble_keeps_its_settings_and_its_samples():
    data = ft.datasets.watermelon_3()
    forest = ft.forest(data, ft.c45, size=30, compiled=False)
    boosted = ft.boost(data, rounds=3, min_hessian=0, missing=ft.missing.fractions, compiled=False)
    for model in forest, boosted:
        assert undivided(model).trees == tuple(map(by_definition, model.trees)) != model.trees
        assert (ft.predict_proba(undivided(model), data) == ft.predict_proba(model, data)).all()
    assert (ft.out_of_bag(undivided(forest), data) == ft.out_of_bag(forest, data)).all()


def test_surrogates_and_hand_written_tests():
    with_surrogates = ft.rpart(ft.datasets.watermelon_2a(), min_split=2)
    assert with_surrogates.children
    assert undivided(with_surrogates) is with_surrogates
    leaves = ft.Leaf(1.0), ft.Leaf(2.0, weight=3)
    own = ft.Split(lambda view: np.full(len(view), -1), leaves)
    assert ft.predict(undivided(own), {"x": [0]}).tolist() == [2]
    for_gaps = ft.Split(ft.IsMissing("x"), leaves)
    assert undivided(for_gaps) is for_gaps
    with pytest.raises(ft.PartError, match="branches = 3"):
        undivided(ft.Split(own.predicate, [*leaves, ft.Leaf(3.0)]))


def test_a_model_of_your_own_is_refused_by_name():
    class Vote(ft.ensemble.Model):
        schema = ft.datasets.weather().schema

    with pytest.raises(ft.PartError, match="another Vote"):
        undivided(Vote())
