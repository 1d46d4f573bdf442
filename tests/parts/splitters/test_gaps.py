import numpy as np
import pytest

import functree as ft
from tests.helpers import GINI, noisy


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("cells", [[1, 2, 3, 4], list("aabb")])
def test_missing_rows_join_the_side_that_they_resemble(side, cells):
    data = ft.dataset({"x": [*cells, None, None]}, [0, 0, 1, 1, side, side])
    tree = ft.grow(data, splitter=ft.learn_missing())
    assert (tree.size, tree.predicate.branch, ft.error(tree, data)) == (3, side, 0)
    assert str(tree).splitlines()[1 + side].count("or missing") == 1


def test_the_best_of_every_cut_and_side_is_found():
    data = noisy(40, columns=1, gaps=0.3, weighted=True)
    cuts = [ft.Threshold(0, value) for value in np.unique(data[0])[:-2]]
    tried = ft.score(data, GINI, [ft.MissingTo(cut, side) for cut in cuts for side in (0, 1)])
    sided, apart = ft.learn_missing()(data, GINI)
    assert (sided.score, sided.tried) == (pytest.approx(max(tried.scores)), len(tried))
    assert apart.predicate == ft.IsMissing(0)


def test_complete_data_gives_the_usual_tree():
    assert ft.grow(noisy(), splitter=ft.learn_missing()) == ft.grow(noisy())


@pytest.mark.parametrize("classes", [2, 3])
def test_the_engine_gives_the_same_tree(classes):
    pytest.importorskip("numba")
    data, splitter = noisy(classes=classes, gaps=0.3), ft.learn_missing()
    assert ft.grow(ft.compiled(data), splitter=splitter) == ft.grow(data, splitter=splitter)


def test_a_criterion_sees_the_same_cut_whichever_side_the_missing_rows_join():
    data = ft.dataset({"x": [1, 2, 4, None]}, [0, 0, 1, 1])
    (found,) = ft.learn_missing()(data, lambda table: np.nan_to_num(table.thresholds))[:1]
    assert (found.predicate.predicate.value, found.score) == (3, 3)


def test_a_rule_about_neighbours_holds_where_values_are_missing():
    data = ft.dataset({"x": [0, 1e-6, 1, None]}, [0, 1, 1, 1])
    tree = ft.grow(data, splitter=ft.learn_missing(), stop=ft.weka.min_gap() | ft.stop.max_depth(1))
    assert tree.predicate.predicate.value == pytest.approx(0.5, abs=1e-6)
