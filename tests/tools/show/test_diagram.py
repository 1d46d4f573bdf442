import subprocess
import sys

import numpy as np
import pytest
from matplotlib import font_manager, pyplot

import functree as ft
from tests.tools.show.zoo import AWKWARD, KINDS, chain, each_kind, fan, named


def texts(ax):
    return [text.get_text() for text in ax.texts]


@each_kind
def test_each_leaf_has_a_box(tree, data, ax):
    tree = ft.cut(tree, [1]) if tree.size > 31 else tree
    assert ft.plot_tree(tree, max_nodes=None, ax=ax) is ax
    assert sum(text.startswith("→") for text in texts(ax)) == len(ft.leaves(tree))


@pytest.mark.parametrize("inches", [(4, 3), (12, 9)])
def test_text_stays_in_its_box_at_any_size(ax, inches):
    ft.plot_tree(ft.id3(ft.datasets.weather()), ax=ax)
    ax.figure.set_size_inches(inches)
    ax.figure.canvas.draw()
    boxes = [path.get_extents(ax.transData) for path in ax.collections[1].get_paths()]
    for text in ax.texts:
        corners = text.get_window_extent().corners()
        assert any(all(box.contains(*corner) for corner in corners) for box in boxes)


@pytest.mark.parametrize("text", AWKWARD)
def test_text_appears_as_typed(text, ax):
    if not text.isascii() and not any("CJK" in f.name for f in font_manager.fontManager.ttflist):
        pytest.skip("no font has these letters")
    ft.plot_tree(named(text)[0], ax=ax)
    ax.figure.canvas.draw()  # A missing letter would warn, and bad mathematics would raise.
    key = ax.get_legend().get_texts()
    assert f"{text} = {text}" in texts(ax) and text in [label.get_text() for label in key]
    assert not any(label.get_parse_math() for label in [*ax.texts, *key])


def test_a_deep_tree_says_what_it_hides(ax):
    ft.plot_tree(chain(), ax=ax)
    assert sum(text.endswith("9,968 more nodes not shown") for text in texts(ax)) == 1


def test_every_node_gives_its_classes_even_where_the_tree_is_cut_short(ax):
    ft.plot_tree(ft.id3(ft.datasets.weather()), max_depth=1, ax=ax)
    assert {"yes: 9, no: 5", "yes: 2, no: 3", "yes: 4", "yes: 3, no: 2"} <= set(texts(ax))


def test_of_many_classes_the_largest_are_named_unless_all_are_asked_for(ax):
    leaf = ft.Leaf.from_counts({"a": 1, "b": 5, "c": 2, "d": 4, "e": 3})
    assert "b: 5, d: 4, e: 3, 2 more" in texts(ft.plot_tree(leaf, ax=ax))
    assert "a: 1, b: 5, c: 2, d: 4, e: 3" in texts(ft.plot_tree(leaf, full=True, ax=ax))


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, {"mean 8", "mean 2"}), ({"criterion": ft.absolute_error()}, {"median 2"})],
)
def test_a_split_gives_its_mean_even_where_the_tree_is_cut_short(options, expected, ax):
    tree = ft.cart(ft.dataset({"x": range(5)}, [1.0, 3.0, 2.0, 2.0, 32.0]), **options)
    ft.plot_tree(tree, max_depth=1, ax=ax)
    assert expected <= set(texts(ax))


def test_a_new_figure_suits_a_page():
    pyplot.switch_backend("agg")
    small, wide = (ft.plot_tree(fan(count)).figure for count in (3, 15))
    pyplot.close(small), pyplot.close(wide)
    assert np.subtract(*small.get_size_inches()) > 0 > np.subtract(*wide.get_size_inches())


def test_an_array_of_axes_is_refused(ax):
    with pytest.raises(ft.PartError, match="one matplotlib Axes, not ndarray"):
        ft.plot_tree(KINDS["cart"][0], ax=np.array([ax, ax]))


def test_matplotlib_is_imported_only_to_plot():
    script = """
import sys, functree as ft
ft.to_html(ft.Leaf("a")), ft.to_dot(ft.Leaf("a"))
assert "matplotlib" not in sys.modules
sys.modules["matplotlib"] = None
ft.plot_tree(ft.Leaf("a"))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "functree's 'plot' extra" in run.stderr
