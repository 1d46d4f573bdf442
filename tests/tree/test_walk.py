import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import trees, views


@given(trees())
def test_unfold_and_fold_can_each_rebuild_a_tree(tree):
    def step(node):
        return ft.Fork(node.predicate, node.children, node.leaf) if node.children else node

    assert ft.unfold(step, tree) == ft.unfold(step, tree, size=lambda node: -node.size) == tree
    assert ft.fold(ft.with_children, tree) is tree


@given(trees())
def test_the_walks_agree(tree):
    paths, nodes = zip(*ft.paths(tree), strict=True)
    assert list(paths) == sorted(paths)
    assert nodes == tuple(ft.nodes(tree)) == tuple(ft.subtree(tree, path) for path in paths)
    assert ft.leaves(tree) == ft.fold(lambda node, below: sum(below, ()) or (node,), tree)
    assert (ft.depth(tree), tree.size) == (max(map(len, paths)), len(paths))


@given(views(), st.data())
def test_route_gives_each_node_its_training_weight(view, data):
    tree = data.draw(trees(view))
    reached = {at: rows.weight for at, _, rows in ft.route(tree, view)}
    expected = {at: node.weight for at, node in enumerate(ft.nodes(tree)) if node.weight}
    assert reached == pytest.approx(expected, rel=1e-9, abs=0)
