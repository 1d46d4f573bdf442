"""What a target gets by default."""

import numpy as np
import pytest

import functree as ft


class Bare(ft.targets.Target):
    def statistics(self, view):
        return np.column_stack([view.weights, view.weights * view.y])

    def fit(self, view):
        return f"up to {view.y.max():g}"


def under(target, y, weights=None):
    return ft.dataset({"x": range(len(y))}, y, weights=weights, task="regression").as_root(target)


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_rows_are_pure_if_they_differ_only_by_their_weight(size):
    assert under(Bare(), [0.1 * size] * 3, [1, 3, 0.7]).is_pure
    assert not under(Bare(), [size, size * (1 + 1e-13)]).is_pure


def test_without_losses_a_leaf_has_none_and_pruning_is_refused():
    data = under(Bare(), [1.0, 2.0])
    assert data.summary == ("up to 2", 2, 0, ())
    with pytest.raises(ft.PartError, match="the target Bare has none"):
        ft.prune.cost_complexity(0)(ft.Leaf.of(data))


def test_what_cannot_be_averaged_is_shown_in_part():
    with pytest.raises(ft.PartError, match=r"which hold 'a', 'b', \.\.\., and"):
        Bare().blend("abc", [0.5, 0.25, 0.25])


@pytest.mark.parametrize("shape", [(3,), (2, 2), (4, 2), (3, 2, 1)])
def test_statistics_must_be_a_row_for_each_row(shape):
    class Misshapen(Bare):
        def statistics(self, view):
            return np.ones(shape)

    with pytest.raises(ft.PartError, match=r"must have shape \(3 rows, statistics\)"):
        _ = under(Misshapen(), [1.0, 2.0, 3.0]).statistics


def test_one_row_is_pure_whatever_the_target_says():
    class Restless(Bare):
        def is_pure(self, view):
            return False

    assert [under(Restless(), [1.0] * rows).is_pure for rows in (1, 2)] == [True, False]
