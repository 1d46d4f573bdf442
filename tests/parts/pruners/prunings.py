"""Every pruning of a small tree, as an oracle."""

from itertools import product

from hypothesis import strategies as st

import functree as ft
from functree.testing.strategies import trees, views


def prunings(tree):
    below = product(*map(prunings, tree.children)) if tree.children else ()
    return [tree.leaf, *(ft.with_children(tree, children) for children in below)]


def is_pruning(small, large):
    if not small.children:
        return small == large.leaf
    same = large.children and (small.predicate, small.leaf) == (large.predicate, large.leaf)
    return same and all(map(is_pruning, small.children, large.children))


@st.composite
def small_trees(draw, task=None):
    """A tree grown on some rows of a table, and a view of the others."""
    view = draw(views(task=task, min_rows=8, max_rows=30).filter(lambda view: len(view) > 3))
    train, held = ft.holdout(view)
    return draw(trees(train, max_splits=6)), held
