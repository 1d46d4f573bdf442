"""Both routers send rows where `ft.route` does, whatever the tests."""

import subprocess
import sys

import numpy as np
import pytest

import functree as ft
from functree.tree.arrays import TreeArrays
from functree.tree.send import send
from tests.helpers import compiled, under_each_engine


def test_a_view_that_codes_its_levels_otherwise_is_routed_by_their_names():
    tree = ft.cart(compiled(ft.dataset({"c": list("bbcd")}, [0, 0, 1, 2])))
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
    assert ft.predict(tree, compiled(data)).tolist() == [0, 0, 1, 1]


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
    tree, fast = ft.force(view, test, ft.Leaf.of), compiled(view)
    assert TreeArrays.of(tree).needs_python != routed
    assert ft.predict_proba(tree, fast).tolist() == ft.predict_proba(tree, view).tolist()


def test_a_column_is_read_as_the_tree_knows_it_whatever_the_view_holds():
    tree = ft.cart(compiled(NUMBERED.select(["c"])))
    as_numbers = ft.dataset({"c": [30, 10, 20]}, [0, 1, 1])
    assert ft.predict(tree, as_numbers).tolist() == [1, 0, 1]
    by_number = ft.cart(compiled(as_numbers))
    assert ft.predict(by_number, NUMBERED).tolist() == [1, 1, 0]


def test_only_the_columns_that_are_tested_are_read():
    tree = ft.cart(compiled(MIXED.select(["x", "u", "c"])))
    rows = {"x": [1, 3], "u": [None, None], "c": ["y", "z"]}  # All new levels would be warned of.
    assert ft.predict(tree, rows).tolist() == [0, 1]


def test_a_hand_written_tree_needs_only_the_columns_that_its_rows_come_to():
    humid = ft.Split(ft.Threshold("humidity", 75), [ft.Leaf("yes"), ft.Leaf("no")])
    tree = ft.Split(ft.Levels.each("outlook", ["sunny", "overcast"]), [humid, ft.Leaf("yes")])
    assert ft.predict(tree, {"outlook": ["overcast"]}).tolist() == ["yes"]


def table(seed, size, gaps, levels="abcd"):
    rng = np.random.default_rng(seed)
    columns = {name: rng.integers(-3, 4, size) / 10 for name in "xyz"}
    columns["c"] = np.resize(list(levels), size)
    columns = {name: np.where(rng.random(size) < gaps, None, x) for name, x in columns.items()}
    columns = {name: list(x) for name, x in columns.items()}
    return ft.dataset(columns, rng.random(size), nominal={"c": list(levels)})


def by_depth(view):
    return np.where(view.unknown("y"), -1, view["y"] > view.depth / 10 - 0.2)


HELD_AS_RECORDS = [
    ft.Threshold("x", 0),
    ft.weka.TolerantThreshold("y", 0.1 - 1e-7),
    ft.Levels("c", [["d"], ["a"], ["b"]]),
    ft.Linear({"z": 1, "x": 1, "y": 1}, 0.3),  # Some sums round to either side of the cut.
    ft.Intervals("z", [-0.1, 0, 0.2]),
    ft.IsMissing("y"),
    ft.IsMissing("c"),
]
HELD_AS_RECORDS += [ft.MissingTo(test, 1) for test in HELD_AS_RECORDS]
CALLED = [
    by_depth,
    ft.missing.WithSurrogates(
        ft.Threshold("x", 0.1), [ft.missing.Surrogate(ft.Threshold("z", 0), 0.9, 0.8)], 0
    ),
]


def random_tree(seed, tests):
    rng = np.random.default_rng(seed)

    def learner(view, depth=4):
        if not depth:
            return ft.Leaf.of(view)
        return ft.force(view, tests[rng.integers(len(tests))], lambda x: learner(x, depth - 1))

    return learner(table(seed, 80, 0.1))


@pytest.mark.parametrize("tests", [HELD_AS_RECORDS[:2], HELD_AS_RECORDS, HELD_AS_RECORDS + CALLED])
@pytest.mark.parametrize(("gaps", "levels"), [(0, "abcd"), (0.2, "abcd"), (0.2, "edcb")])
@pytest.mark.parametrize("inner", [False, True])
def test_rows_reach_the_nodes_of_route_with_its_shares(tests, gaps, levels, inner):
    for seed in range(5):
        tree = random_tree(seed, tests)
        assert CALLED[0] in tests or not TreeArrays.of(tree).needs_python
        rows = table(seed + 10, 40 if seed else 6, gaps, levels)
        expected = sorted(
            (row, place, share)
            for place, node, part in ft.route(tree, rows)
            if inner or not node.children
            for row, share in zip(part.rows, part.weights, strict=True)
        )
        for view in under_each_engine(rows):
            found = send(TreeArrays.of(tree), view, inner=inner)
            listed = np.column_stack([found.rows, found.nodes, found.shares])
            np.testing.assert_allclose(listed, expected, rtol=1e-12)


@pytest.mark.parametrize("test", HELD_AS_RECORDS)
def test_a_loaded_tree_is_routed_in_the_kernel_when_the_rows_are_compiled(test, monkeypatch):
    view = table(0, 30, 0.2)
    tree = ft.loads(ft.dumps(ft.force(view, test, ft.Leaf.of)))
    expected = ft.predict(tree, view)
    monkeypatch.setattr(ft.View, "branches", None)
    assert ft.predict(tree, compiled(view)).tolist() == expected.tolist()


def test_a_subclass_that_projects_anew_is_called():
    class Mirrored(ft.Linear):
        def project(self, view):
            return -super().project(view)

    view = table(0, 30, 0)
    test = Mirrored({"x": 1}, 0.05)
    tree = ft.force(view, test, ft.Leaf.of)
    assert ft.leaf_index(tree, compiled(view)).tolist() == test(view).tolist()


def test_a_plain_tree_with_plain_rows_does_not_import_numba():
    code = (
        "import sys, functree as ft; data = ft.datasets.weather(); tree = ft.c45(data); "
        "ft.predict(tree, data); ft.node_sums(tree, data, data.weights); ft.refit(tree, data); "
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
