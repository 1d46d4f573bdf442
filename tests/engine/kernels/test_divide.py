"""The kernel divides rows, sums them up and applies the limits as Python does."""

import numpy as np
import pytest

import functree as ft
from tests.engine.agreement import MULTIWAY, cases, grows, mixed, same, scrambled

stop = ft.stop


@pytest.mark.parametrize(("classes", "gaps", "seed"), cases([0, -2, 3], [0, 0.1, 0.5], range(2)))
@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY])
def test_whatever_tests_win_the_rows_arrive_alike(splitter, classes, gaps, seed):
    view = mixed(seed, classes, rows=14, gaps=gaps)
    same(grows(scrambled(True), 3, splitter=splitter), view)
    same(grows(scrambled(True), 9, splitter=splitter, max_leaves=12), view)


@pytest.mark.parametrize(
    ("rule", "size"),
    [
        (stop.min_split(2), 7),
        (stop.min_split(2 / (1 - 1e-9)), 7),
        (stop.min_split(2.001), 3),
        (stop.min_rows(split=2), 7),
        (stop.min_rows(split=3), 3),
        (stop.max_depth(1), 3),
        (stop.max_depth(0), 1),
    ],
)
def test_a_node_at_a_limit(rule, size):
    assert same(grows(stop=rule), ft.dataset({"x": range(4)}, [0.0, 1, 8, 9])).size == size


@pytest.mark.parametrize(("share", "unknown"), [(0.5, 2), (0.5, 3), (0.51, 4), (0.5 + 1e-9, 3)])
def test_a_node_needs_two_rows_of_which_over_half_has_arrived(share, unknown):
    view = ft.dataset({"x": [0, 1, 0, 1]}, [0, 1, 0, 1])
    arrived, _ = view.partition(lambda rows: -1 * (rows.rows < unknown), shares=[share, 1 - share])
    same(ft.cart, arrived)
    same(ft.cart, arrived.assign(extras={"z": [0, 1, None, None]}).select(["z"]))


@pytest.mark.parametrize("seed", range(6))
def test_the_limit_on_fractions_binds_alike_below_the_root(seed):
    same(grows(scrambled(), 9, stop.whole_rows()), mixed(seed, rows=12, gaps=0.4))


@pytest.mark.parametrize("place", range(3))
def test_a_mean_is_measured_from_the_heaviest_row(place):
    y, weights = np.full(3, 1e20), np.full(3, 1e-40)
    y[place], weights[place] = 0.1, 1
    tree = same(grows(depth=1), ft.dataset({"x": range(3)}, y, weights=weights))
    assert tree.prediction == 0.1


def test_equal_values_have_exactly_their_own_mean_and_end_growth():
    view = ft.dataset({"x": range(6)}, [0.1] * 3 + [0.7] * 3, weights=[0.3, 3, 7] * 2)
    leaves = ft.leaves(same(grows(), view))
    assert [(leaf.prediction, leaf.loss) for leaf in leaves] == [(0.1, 0), (0.7, 0)]


class Total(ft.targets.Summed):
    def values(self, view):
        return np.column_stack([view.y, view.y**2])

    def prediction_of(self, sums):
        return sums[..., 1:]

    def loss_of(self, sums):
        return sums[..., 2]


@pytest.mark.parametrize(("gaps", "seed"), cases([0, 0.2], range(2)))
@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY, ft.subsets(2)])
def test_a_users_sums(splitter, gaps, seed):
    view = mixed(seed, 0, rows=16, gaps=gaps)
    view = view.assign(target=(3 * view.y).round() + 0.5)
    same(grows(scrambled(convex=True), 3, splitter=splitter, target=Total()), view)
