import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import trees, views

MELONS = ft.datasets.watermelon_2()
TREE = ft.id3(MELONS)


@given(trees(), st.data())
def test_cutting_and_putting_back_gives_the_tree(tree, data):
    path, node = data.draw(st.sampled_from(list(ft.paths(tree))))
    smaller = ft.cut(tree, path)
    assert (ft.subtree(smaller, path), smaller.size) == (node.leaf, tree.size - node.size + 1)
    assert ft.replace(smaller, path, node) == tree


def test_an_edit_shares_what_it_leaves_alone():
    assert ft.cut(TREE, [0, 1]).children[1] is TREE.children[1]


@given(views())
def test_refitting_on_the_training_rows_changes_nothing(view):
    assert ft.refit(tree := ft.cart(view), view) == tree


def test_after_refitting_an_empty_leaf_answers_as_its_parent():
    refitted = ft.refit(TREE, MELONS.filter(MELONS["texture"] == "clear"))
    assert [(child.weight, child.prediction) for child in refitted.children[1:]] == [(0, "yes")] * 2
    assert set(ft.predict(refitted, MELONS.filter(MELONS["texture"] != "clear"))) == {"yes"}


def test_growth_goes_on_beneath_a_forced_split():
    assert ft.force(MELONS, TREE.predicate, ft.id3) == TREE
    touch = ft.Levels.each("touch", ["hard", "soft"])
    edited = ft.replace(TREE, [0], ft.force(ft.view_at(TREE, MELONS, [0]), touch, ft.id3))
    assert (edited.children[0].predicate, ft.error(edited, MELONS)) == (touch, 0)


@pytest.mark.parametrize(
    ("path", "new", "message"),
    [
        ([3], TREE, "Step 1 of the path"),
        ([-1], TREE, "Step 1 of the path"),
        ([2, 0], TREE, "meets a leaf after 1"),
        (0, TREE, "sequence of branch numbers"),
        ([0], ft.Leaf("maybe"), "class 'maybe'"),
        ([0], ft.Leaf(0.5), "regression"),
    ],
)
def test_a_bad_edit_is_refused(path, new, message):
    with pytest.raises(ft.ArgumentError, match=message):
        ft.replace(TREE, path, new)
