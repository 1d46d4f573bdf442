import numpy as np
import pytest

import functree as ft
from functree.core import order
from tests.helpers import GINI, VARIANCE, noisy, tables_seen

X = np.random.default_rng(0).random((120, 3))
SUM = X @ [1, 2, -1]


def top(splitter, view, criterion=GINI):
    return ft.best(splitter(view, criterion))


@pytest.mark.parametrize("units", [[1, 1, 1], [1e-9, 1, 1e12]])
def test_climbing_from_an_axis_split_finds_the_plane(units):
    data = ft.dataset((X + 5) * units, SUM > 1)
    found = top(ft.climb(ft.thresholds), data)
    assert found.score > 0.9 * found.scale > 1.5 * top(ft.thresholds, data).score


def test_it_works_for_regression_and_refines_a_line():
    data = ft.dataset(X, 1.0 * (SUM > 1))
    start = ft.linear(lambda z, view: [1, 1, 0])
    found = top(ft.climb(start), data, VARIANCE)
    assert found.score > 0.9 * found.scale > top(start, data, VARIANCE).score


def test_one_step_moves_the_best_coefficient_to_its_best_value():
    x = X[:, :2] - X[:, :2].mean(axis=0)
    x = np.concatenate([x, -x])
    data = ft.dataset(x, x @ [1, 0.3] > 0)

    def through_the_centre(view, criterion):
        return ft.score(view, criterion, [ft.Threshold(0, 0)])

    found = top(ft.climb(through_the_centre, steps=1, jumps=0), data)
    assert found.score == pytest.approx(found.scale)


def test_more_steps_jumps_and_restarts_climb_higher():
    def total(**options):
        splitter = ft.climb(ft.thresholds, **options)
        return sum(top(splitter, noisy(60, seed, columns=4)).score for seed in range(5))

    assert total(steps=1) < total(jumps=0) < total(jumps=5) < total(restarts=3)


def test_the_seed_decides():
    a, b, c = (top(ft.climb(ft.thresholds, restarts=1, seed=s), noisy()) for s in (1, 1, 2))
    assert a.predicate == b.predicate != c.predicate


def test_the_result_must_beat_its_cost():
    data = ft.dataset(X, SUM > 1)
    found = ft.climb(ft.thresholds)(data, GINI)
    even = (found.scores[3] - max(found.scores[:3])) / found.scale * 120 / 3
    sizes = [len(ft.climb(ft.thresholds, cost=f * even)(data, GINI)) for f in (0.99, 1.01, 99)]
    assert sizes == [4, 3, 3]


def test_a_column_with_gaps_is_not_brought_in():
    gappy = np.where(np.arange(120)[:, None] == [-1, -1, 0], np.nan, X)
    assert top(ft.climb(ft.thresholds), ft.dataset(gappy, SUM > 1)).predicate.features == (0, 1)


def test_vetoes_hold_and_nothing_to_climb_from_is_no_fault():
    data = ft.dataset(X, SUM > 2)
    tree = ft.grow(data, splitter=ft.climb(ft.thresholds), stop=ft.stop.min_leaf(40))
    assert min(leaf.weight for leaf in ft.leaves(tree)) >= 40
    assert ft.climb(ft.multiway)(ft.datasets.weather(), GINI).features == ["outlook", "windy"]
    assert len(ft.climb(ft.thresholds)(noisy(columns=1), GINI)) == 1


def test_a_restart_does_not_bring_in_a_column_with_gaps():
    gappy = ft.dataset(np.where(np.arange(120)[:, None] == [-1, -1, 0], np.nan, X), SUM > 1)
    assert top(ft.climb(ft.thresholds, restarts=3), gappy).predicate.features == (0, 1)


def test_a_climb_ends_when_its_jumps_fail():
    def tables_scored(steps):
        seen = []
        splitter = ft.climb(ft.thresholds, steps=steps)
        splitter(ft.dataset(X, X[:, 0] > 0.5), lambda table: seen.append(table) or GINI(table))
        return len(seen)

    assert tables_scored(10) == tables_scored(30)


def test_a_row_that_a_move_cannot_carry_across_stays_on_its_own_side():
    # The middle of each column is 0 in standard units, so turning that coefficient leaves it be.
    grid = np.array([(a, b) for a in range(-2, 3) for b in range(-2, 3)], float)
    data = ft.dataset(grid, grid @ [1, 0.6] > 0.1)
    _axes, *turns = tables_seen(ft.climb(ft.thresholds, steps=1), data)
    for table in turns:
        for at in range(len(table)):
            assert table.weights[at].tolist() == [x.weight for x in table.children(at)]


def tables_of_a_climb(data, **options):
    seen = []
    ft.climb(ft.thresholds, **options)(data, lambda table: seen.append(table) or GINI(table))
    return seen[1:-1]


def test_a_climb_starts_at_the_best_test_and_keeps_its_planes_near_one():
    data = ft.dataset((X + 5) * [3, 0.1, 20], SUM > 1)
    first, *later = tables_of_a_climb(data, steps=4)
    sides = np.column_stack([first.space.z, np.ones(120)]) @ first.start > 0
    assert sides.tolist() == top(ft.thresholds, data).predicate(data).astype(bool).tolist()
    assert [abs(table.start[:-1]).max() for table in (first, *later)] == [1] * 4


def test_each_turn_is_a_different_division_and_belongs_to_its_move():
    grid = np.array([(a, b) for a in range(-3, 4) for b in range(-3, 4)]) / 10
    (table,) = tables_of_a_climb(ft.dataset(grid, grid @ [1, 0.6] > 0.01), steps=1)
    for move in range(3):
        turns = np.flatnonzero(table.groups == move)
        sides = [table.predicate(at)(table.view).tobytes() for at in turns]
        assert len(set(sides)) == len(sides) > 1
        others = np.delete([table.plane(at) for at in turns], move, axis=1)
        assert np.linalg.matrix_rank(others, 1e-9) == 1


def test_a_climb_that_could_not_pay_is_not_begun():
    data = ft.dataset(X, SUM > 1)
    assert [bool(tables_of_a_climb(data, cost=cost)) for cost in (39, 41)] == [True, False]


def test_a_move_that_gains_only_rounding_is_not_made():
    noise, seen = np.random.default_rng(0), []

    def flat(table):
        seen.append(table)
        return 1 + 1e-12 * noise.random(len(table))

    ft.climb(ft.thresholds)(ft.dataset(X, SUM > 1), flat)
    # One step, a second that fails, and the jumps.
    assert sum(hasattr(table, "moves") for table in seen) == 3


def test_a_block_of_moves_that_are_all_vetoed_does_not_end_the_step(monkeypatch):
    def no_first_move(table):
        return np.full(len(table), hasattr(table, "moves") and table.moves[0, 0] == 1)

    monkeypatch.setattr(order, "BLOCK", 1)
    criterion = ft.vetoed(GINI, no_first_move)
    found = top(ft.climb(ft.thresholds, jumps=0), ft.dataset(X, SUM > 1), criterion)
    assert found.predicate.features == (1, 2)


@pytest.mark.parametrize(("gap", "parted"), [(1e-13, False), (1e-5, True)])
def test_rows_that_cross_within_rounding_of_each_other_cross_together(gap, parted):
    data = ft.dataset(np.vstack([X[:20], X[0] + gap]), [*(SUM[:20] > 1), SUM[0] <= 1])
    twins = np.zeros(21)
    twins[[0, 20]] = 1
    # The last table is that of the final sweep, which parts any two different values.
    *tables, _ = tables_seen(ft.climb(ft.thresholds, jumps=0), data)
    turns = [table for table in tables if table.features[0] is None]
    assert turns
    assert any((table.tally(twins) == 1).any() for table in turns) == parted
