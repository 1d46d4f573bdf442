import numpy as np
import pytest

from functree.algorithms.optimal import search
from functree.algorithms.optimal import shallow as sweeps
from functree.algorithms.optimal.costs import objective
from functree.algorithms.optimal.problem import Problem
from tests.helpers import noisy


def solved(view, depth, budget=np.inf, sweep=sweeps.sweep, price=0.5):
    problem = Problem.of(view, *objective(view, None), price)
    run = search.Search(problem, sweep, budget)
    (plan,), (cost,), (bound,) = run.solve(problem.all_rows, depth, np.array([np.inf]))
    return plan, cost, bound, run.steps


@pytest.mark.parametrize("classes", [0, 3])
def test_the_optimum_lies_between_the_bound_and_the_cost_at_any_budget(classes, monkeypatch):
    monkeypatch.setattr(search, "_BATCH", 2000)  # So that the budget can end in mid round.
    view, price = noisy(30, classes=classes, columns=2), 0.5 if classes else 0.002
    _, least, proved, steps = solved(view, 4, price=price)
    assert proved == pytest.approx(least)
    budgets = steps * np.array([0, 0.01, 0.1, 0.3, 0.6, 0.9])
    runs = [solved(view, 4, budget, price=price) for budget in budgets]
    for budget, (_, cost, bound, used) in zip(budgets, runs, strict=True):
        assert bound <= least * (1 + 1e-9) <= cost * (1 + 2e-9)
        assert used <= budget + 70_000
    assert runs[0][2] < runs[-1][2]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_no_size_of_batch_or_block_changes_the_plan(classes, monkeypatch):
    view = noisy(16, classes=classes, columns=2)
    expected = solved(view, 3, price=0)[:2]
    monkeypatch.setattr(search, "_BATCH", 500)
    monkeypatch.setattr(search, "_LANES", 7)
    monkeypatch.setattr(sweeps, "_CACHE", 100)
    assert solved(view, 3, price=0)[:2] == expected


@pytest.mark.slow
@pytest.mark.parametrize("budget", [1e5, np.inf])
@pytest.mark.parametrize(("classes", "weighted"), [(0, True), (2, False), (5, False), (3, True)])
def test_numba_gives_the_same_numbers_in_the_same_steps(classes, weighted, budget):
    pytest.importorskip("numba")
    from functree.algorithms.optimal import kernels

    view = noisy(50, classes=classes, weighted=weighted)
    assert solved(view, 3, budget, kernels.sweep, 0.01) == solved(view, 3, budget, price=0.01)
