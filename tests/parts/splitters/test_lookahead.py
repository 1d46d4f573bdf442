import pytest

import functree as ft
from tests.helpers import GINI, noisy


def test_the_score_is_the_gain_of_the_best_tree_of_depth_two():
    data = noisy(20, weighted=True)
    for each in ft.thresholds(data, ft.lookahead(GINI)):
        tree = ft.force(data, each.predicate, lambda view: ft.cart(view, max_depth=1))
        assert each.score == pytest.approx(
            GINI([leaf.counts for leaf in ft.leaves(tree)]), rel=2e-6
        )


def test_a_split_that_finishes_the_job_beats_one_that_prepares_it():
    data = ft.dataset({"idle": [0, 1, 0, 1], "x": [0, 0, 1, 1]}, [0, 0, 1, 1])
    assert ft.cart(data, criterion=ft.lookahead(GINI)).size == 3


def test_a_child_that_cannot_be_split_adds_nothing():
    data = ft.dataset({"x": [0, 0, 1]}, [0, 1, 1])
    assert ft.thresholds(data, ft.lookahead(GINI)).scores == [pytest.approx(1 / 9, rel=2e-6)]
