import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree.tools.show.outline import outline
from tests.tools.show.zoo import by_hand, fan, trees


@given(trees(3), st.none() | st.integers(0, 3), st.none() | st.integers(1, 12))
def test_every_node_is_shown_or_counted(tree, max_depth, max_nodes):
    entries = outline(tree, max_depth, max_nodes)
    assert len(entries) + sum(entry.hidden for entry in entries) == tree.size
    assert len(entries) <= (max_nodes or tree.size)
    assert max_depth is None or max(entry.depth for entry in entries) <= max_depth
    for entry in entries[1:]:
        assert any(entry.node is child for child in entries[entry.parent].node.children)
    if max_depth is max_nodes is None:
        assert [entry.node for entry in entries] == list(ft.nodes(tree))


def test_the_heavier_split_opens_first():
    light = by_hand(ft.Threshold("light", 0), "a", "b")
    heavy = by_hand(ft.Threshold("heavy", 0), ft.Leaf("a", weight=9), "b")
    entries = outline(by_hand(ft.Threshold("x", 0), light, heavy), max_nodes=5)
    assert [entry.condition for entry in entries[1:]] == [
        "x <= 0",
        "x > 0",
        "heavy <= 0",
        "heavy > 0",
    ]


def test_a_split_that_could_never_fit_opens_in_part():
    assert [entry.hidden for entry in outline(fan(50), max_nodes=4)] == [47, 0, 0, 0]


@pytest.mark.parametrize("show", [ft.to_html, ft.to_dot, ft.plot_tree])
@pytest.mark.parametrize(
    "options", [{"max_depth": -1}, {"max_depth": "2"}, {"max_nodes": 0}, {"max_nodes": 1.5}]
)
def test_bad_limits_are_named(show, options):
    with pytest.raises(ft.ArgumentError, match=next(iter(options))):
        show(ft.Leaf("a"), **options)


@pytest.mark.parametrize(
    "show", [ft.to_text, ft.to_html, ft.to_dot, ft.plot_tree, ft.rules, ft.importances]
)
def test_a_view_is_no_tree(show):
    with pytest.raises(ft.PartError, match=r"Leaf or a Split, (or an \S+Model, )?not View"):
        show(ft.datasets.weather())
