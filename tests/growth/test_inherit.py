"""The state that a split hands to its children."""

import numpy as np
import pytest

import functree as ft
from tests.helpers import noisy


def numbered(view, winner):
    """Number the nodes as a heap does, and keep their depth."""
    number, depth = view.state
    return [(2 * number + branch, depth + 1) for branch in (0, 1)]


class SaysState(ft.Mean):
    def fit(self, view):
        return tuple(view.state.tolist()) if len(view.state) else 0.0

    def losses(self, prediction, view):
        return (view.y - view.y.mean()) ** 2


@pytest.mark.parametrize("limit", [{"max_depth": 4}, {"max_leaves": 9}])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_each_node_has_the_state_of_its_branch(limit, gaps):
    data = noisy(classes=0, gaps=gaps)
    tree = ft.cart(data, target=SaysState(), inherit=numbered, state=[1, 0], **limit)
    assert ft.depth(tree) > 2
    for path, node in ft.paths(tree):
        number = int("".join(map(str, [1, *path])), 2)
        assert node.prediction == (number, len(path))


def test_without_inherit_every_node_has_the_state_of_the_root():
    tree = ft.cart(noisy(classes=0), target=SaysState(), state=[7, 8], max_depth=3)
    assert {node.prediction for node in ft.nodes(tree)} == {(7, 8)}


def test_every_part_reads_the_same_read_only_floats():
    seen = []

    def criterion(table):
        seen.append((table.state, table.depth))
        return ft.gain(ft.gini)(table)

    def stop(view, winner):
        seen.append((view.state, view.depth))
        return view.depth == 3

    ft.grow(noisy(), criterion=criterion, stop=stop, inherit=numbered, state=[1, 0])
    assert {depth for _, depth in seen} == {0, 1, 2, 3}
    for state, depth in seen:
        assert state[1] == depth
        assert state.dtype == float
        assert not state.flags.writeable


def test_a_veto_can_read_it():
    def count_uses(view, winner):
        return [view.state + (winner.predicate.feature == "x")] * 2

    once = ft.vetoed(ft.gain(ft.gini), lambda table: (table.features == "x") & (table.state[0] > 0))
    data = ft.dataset({"x": range(6)}, list("aabbaa"))
    assert ft.depth(ft.cart(data, criterion=once, state=[0])) == 2
    assert ft.depth(ft.cart(data, criterion=once, inherit=count_uses, state=[0])) == 1


def test_it_is_asked_once_a_split_with_the_test_that_the_split_holds():
    tests = []

    def inherit(view, winner):
        tests.append(winner.predicate)
        return [(), ()]

    data = noisy(gaps=0.2)
    tree = ft.cart(data, inherit=inherit, missing=ft.missing.heaviest, max_leaves=6)
    splits = [node.predicate for node in ft.nodes(tree) if isinstance(node, ft.Split)]
    assert sorted(map(repr, tests)) == sorted(map(repr, splits))
    assert tree == ft.cart(data, missing=ft.missing.heaviest, max_leaves=6)


def test_a_multiway_test_gives_each_branch_its_own():
    data = ft.dataset({"x": list("abc")}, [1.0, 2.0, 3.0])
    options = {"target": SaysState(), "splitter": ft.multiway, "state": [0]}
    tree = ft.grow(data, inherit=lambda view, winner: [[5], [6], [7]], **options)
    assert [leaf.prediction for leaf in tree.children] == [(5,), (6,), (7,)]


def test_the_callers_arrays_are_copied():
    state = np.zeros(1)
    states = np.ones((2, 1))
    ft.cart(noisy(), inherit=lambda view, winner: states, state=state, max_depth=1)
    assert state.flags.writeable
    assert states.flags.writeable


def test_a_tree_grown_inside_a_part_starts_with_no_state():
    lengths = []

    def inner_stop(view, winner):
        lengths.append(len(view.state))
        return True

    def stop(view, winner):
        return ft.grow(view, stop=inner_stop).weight < 30

    ft.cart(noisy(), stop=stop, inherit=numbered, state=[1, 0])
    assert set(lengths) == {0}


@pytest.mark.parametrize("answer", [None, [0, 0], [[0]], [[0, 0], [0, 0]], [[0], []], [["a"], [0]]])
def test_an_answer_of_the_wrong_shape_is_refused(answer):
    with pytest.raises(ft.PartError, match="each of 2 branches a state of 1"):
        ft.cart(noisy(), inherit=lambda view, winner: answer, state=[0])


@pytest.mark.parametrize("state", [1.0, [[1.0]], ["a"], None])
def test_the_state_of_the_root_must_be_a_list_of_numbers(state):
    with pytest.raises(ft.ArgumentError, match="state must be a list of numbers"):
        ft.grow(noisy(), state=state)
