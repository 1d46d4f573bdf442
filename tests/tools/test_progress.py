import io
import re
import sys
from functools import partial

import pytest

import functree as ft
from functree.tools.progress import progress_bar


def shown(screen):
    """The count on the bar as it was left."""
    return int(re.findall(r"(\d+) splits \[", screen.getvalue())[-1])


@pytest.mark.parametrize("learner", [ft.grow, ft.cart, ft.id3, partial(ft.c45, prune=False)])
@pytest.mark.parametrize(
    "stop",
    [None, ft.stop.max_depth(1), ft.stop.min_leaf(4), lambda view, candidate: len(view) < 10],
    ids=["none", "before", "vetoes", "after"],
)
def test_the_bar_counts_the_splits_and_changes_no_tree(learner, stop):
    data = ft.datasets.watermelon_3()
    screen = io.StringIO()
    with progress_bar(stop, file=screen) as watched:
        tree = learner(data, stop=watched)
    assert tree == learner(data, stop=stop)
    assert shown(screen) == tree.size - len(ft.leaves(tree)) > 0


def test_the_bar_is_closed_when_growth_fails():
    screen = io.StringIO()
    with pytest.raises(ft.LimitError), progress_bar(file=screen) as stop:
        ft.id3(ft.datasets.watermelon_2(), stop=stop, max_splits=2)
    assert screen.getvalue().endswith("\n")


def test_what_is_no_stop_rule_is_refused():
    with pytest.raises(ft.PartError, match="stop rule must be a function"), progress_bar(3):
        pass


def test_without_tqdm_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    with pytest.raises(ImportError, match="'progress' extra"), progress_bar():
        pass
