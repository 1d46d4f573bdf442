import copy
import pickle

import pytest
from hypothesis import given

import functree as ft
from functree.testing.strategies import trees
from tests.helpers import stump

TEST = ft.Threshold("x", 0)


@given(trees())
def test_a_tree_is_a_value(tree):
    before = pickle.dumps(tree)
    for twin in (pickle.loads(before), copy.deepcopy(tree), ft.loads(ft.dumps(tree))):
        assert (twin, hash(twin), repr(twin)) == (tree, hash(tree), repr(tree))
    ft.predict(tree, [dict.fromkeys(tree.schema.names)])
    assert pickle.dumps(tree) == before
    assert not tree.children or tree != tree.leaf


def test_equality_is_exact_and_sees_every_node():
    assert stump((1, 0), (0, 1)) == stump((1, 0), (0, 1)) != stump((1, 0), (0, 1 + 1e-15))
    assert stump((1, 0), (0, 1)) != ft.Split(ft.Threshold("x", 1), stump((1, 0), (0, 1)).children)


def test_a_split_written_by_hand_pools_its_children():
    assert stump((3, 1), (1, 5)).leaf == ft.Leaf.from_counts({"a": 4, "b": 6})
    numbers = ft.Split(TEST, [ft.Leaf(0.0, weight=3, loss=1), ft.Leaf(4.0)])
    assert (numbers.prediction, numbers.weight, numbers.loss) == (1, 4, 13)
    assert numbers.shares == [0.75, 0.25]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ft.Leaf({"a": 1}), "from_counts"),
        (lambda: ft.Leaf("a", loss=1), "from_counts"),
        (lambda: ft.Leaf("a", weight=-1), "weight"),
        (lambda: ft.Leaf.from_counts({"a": -1}), "class 'a'"),
        (lambda: ft.Split(TEST, [ft.Leaf("a")] * 3), "one child for each branch"),
        (lambda: ft.Split(TEST, ["a", "b"]), "must be a Leaf or a Split"),
        (lambda: ft.Split("x", [ft.Leaf("a")] * 2), "predicate"),
        (lambda: ft.Split(TEST, [ft.Leaf(1), ft.Leaf(2.5)]), "mix labels and floats"),
    ],
)
def test_a_badly_written_node_is_refused(make, message):
    with pytest.raises(ft.FunctreeError, match=message):
        make()
