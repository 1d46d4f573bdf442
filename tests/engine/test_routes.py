import numpy as np
import pytest

import functree as ft
from functree.tree.arrays import TreeArrays


def test_a_view_that_codes_its_levels_otherwise_is_routed_by_their_names():
    tree = ft.cart(ft.compiled(ft.dataset({"c": list("bbcd")}, [0, 0, 1, 2])))
    for cells in list("dcb"), list("dcba"):
        other = ft.dataset({"c": cells}, np.arange(len(cells)) % 3)
        assert ft.predict(tree, other).tolist()[:3] == [2, 1, 0]


class uncut(ft.Threshold):
    exact_cut = None


def test_a_threshold_with_no_exact_cut_is_left_to_python():
    data = ft.dataset({"x": [1.0, 2.0, 3.0, 4.0]}, [0, 0, 1, 1])

    def splitter(view, criterion):
        return ft.score(view, criterion, [uncut("x", 2.5)])

    tree = ft.grow(data, splitter=splitter)
    assert ft.predict(tree, ft.compiled(data)).tolist() == [0, 0, 1, 1]


class backwards(ft.Levels):
    def __call__(self, view):
        return 1 - super().__call__(view)


MIXED = ft.dataset(
    {"u": [3, 2, 1], "c": list("abc"), "x": [1, 2, 3]}, [0, 1, 1], nominal={"c": "abc"}
)
NUMBERED = ft.dataset({"c": [10, 20, 30], "x": [1, 2, 3]}, [0, 1, 1], nominal=["c"])


@pytest.mark.parametrize(
    ("view", "test", "routed"),
    [
        (MIXED, ft.Threshold("x", 1.5), True),
        (MIXED, ft.Levels("c", [["a"], ["c", "b"]]), True),
        (MIXED, ft.MissingTo(ft.Levels.each("c", "ab"), 0), True),
        (MIXED.select(["c"]), ft.Threshold("x", 1.5), True),
        (MIXED, backwards("c", [["a"], ["b", "c"]]), False),
        (MIXED, ft.Levels("c", [["a", "z"], ["b", "c"]]), False),
        (NUMBERED, ft.Threshold("c", 15), False),
    ],
)
def test_the_kernel_routes_just_the_tests_that_it_knows(view, test, routed):
    tree, fast = ft.force(view, test, ft.Leaf.of), ft.compiled(view)
    assert TreeArrays.of(tree).needs_python != routed
    assert ft.predict_proba(tree, fast).tolist() == ft.predict_proba(tree, view).tolist()


def test_a_column_is_read_as_the_tree_knows_it_whatever_the_view_holds():
    tree = ft.cart(ft.compiled(NUMBERED.select(["c"])))
    as_numbers = ft.dataset({"c": [30, 10, 20]}, [0, 1, 1])
    assert ft.predict(tree, as_numbers).tolist() == [1, 0, 1]
    by_number = ft.cart(ft.compiled(as_numbers))
    assert ft.predict(by_number, NUMBERED).tolist() == [1, 1, 0]


def test_only_the_columns_that_are_tested_are_read():
    tree = ft.cart(ft.compiled(MIXED.select(["x", "u", "c"])))
    assert TreeArrays.of(tree).tested == (0,)
