"""The features that a forest offers a node, and which of them wins a tie."""

from collections import Counter

import pytest

import functree as ft
from tests.helpers import noisy

GAIN = ft.gain(ft.entropy)
COPIES = ft.dataset({name: [1, 2, 3, 4] for name in "pqrs"}, list("aabb"))

each_selector = pytest.mark.parametrize(
    "select",
    [ft.best, ft.best_ratio, lambda found: ft.best(list(found))],
    ids=["best", "best_ratio", "best of a list"],
)


def roots(data, size=200, **options):
    """The views that a forest gives its learner."""
    views = []

    def learner(view):
        views.append(view)
        return ft.Leaf.of(view)

    ft.forest(data, learner, size=size, share=1, compiled=False, **options)
    return views


def winner_of(view, select):
    return select(ft.binary(view.offered(), GAIN)).predicate.feature


def test_outside_a_forest_every_feature_is_offered_and_the_earliest_wins():
    assert COPIES.offered() is COPIES
    assert winner_of(COPIES, ft.best) == winner_of(COPIES, ft.best_ratio) == "p"


def test_a_node_is_offered_any_of_the_features_in_the_order_of_the_schema():
    offers = {"".join(view.offered().schema.names) for view in roots(COPIES, features=2)}
    assert offers == {"pq", "pr", "ps", "qr", "qs", "rs"}


def test_only_features_that_vary_are_offered():
    data = ft.dataset({"flat": [1, 1, None], "x": [1, 2, 3], "one": list("kkk")}, list("aab"))
    assert {view.offered().schema.names for view in roots(data, 20, features=2)} == {("x",)}


def test_the_offer_keeps_the_rows_and_is_drawn_again_at_each_node():
    (root,) = roots(noisy(columns=30, weighted=True), 1, features=5)
    nodes = [root, *root.partition(ft.Threshold(root.schema.names[0], 0.5))]
    assert len({node.offered().schema.names for node in nodes}) == 3
    for node in nodes:
        offered = node.offered()
        assert offered.schema == node.offered().schema
        assert offered.rows.tolist() == node.rows.tolist()
        assert offered.weights.tolist() == node.weights.tolist()
        assert offered.depth == node.depth


def test_a_recursion_on_the_offer_grows_the_trees_of_grow():
    def by_hand(view):
        winner = None if view.is_pure else ft.best(ft.binary(view.offered(), GAIN))
        if winner is None:
            return ft.Leaf.of(view)
        children = [by_hand(child) for child in view.partition(winner.predicate)]
        return ft.Split(winner.predicate, children, ft.Leaf.of(view))

    for root in roots(noisy(columns=6), 4, features=2):
        assert by_hand(root) == ft.grow(root, criterion=GAIN)


@each_selector
@pytest.mark.parametrize("features", [2, 4])
def test_a_tie_goes_to_the_feature_that_was_drawn_first(select, features):
    # A forest that draws one feature, from the same seed, shows which that is.
    first = [view.offered().schema.names[0] for view in roots(COPIES, features=1)]
    assert [winner_of(view, select) for view in roots(COPIES, features=features)] == first
    assert Counter(first) == pytest.approx(dict.fromkeys("pqrs", 50), abs=20)


@each_selector
def test_the_draw_settles_nothing_but_ties(select):
    data = ft.dataset({"weak": [1, 3, 2, 4], "strong": [1, 2, 3, 4]}, list("aabb"))
    assert {winner_of(view, select) for view in roots(data, 20, features=2)} == {"strong"}
