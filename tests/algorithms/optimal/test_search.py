import numpy as np
import pytest

from functree.algorithms.optimal import shallow
from functree.algorithms.optimal.objective import Objective
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.search import Search
from tests.helpers import noisy


def problem_of(view, price):
    return Problem.of(view, Objective.of(view, None, price / view.weight))


def solved(view, depth, budget=np.inf, sweep=shallow.sweep, price=0.5, **sizes):
    search = Search(problem_of(view, price), sweep, budget, **sizes)
    return *search.run(depth), search.steps


@pytest.mark.parametrize("classes", [0, 3])
def test_the_optimum_lies_between_the_bound_and_the_cost_at_any_budget(classes):
    view = noisy(30, classes=classes, columns=2)
    # Small batches, so that the budget can end in mid round.
    options = {"price": 0.5 if classes else 0.002, "batch_cells": 2000}
    _, least, proved, steps = solved(view, 4, **options)
    assert proved == pytest.approx(least)
    budgets = steps * np.array([0, 0.01, 0.1, 0.3, 0.6, 0.9])
    runs = [solved(view, 4, budget, **options) for budget in budgets]
    for budget, (_, cost, bound, used) in zip(budgets, runs, strict=True):
        assert bound <= least * (1 + 1e-9) <= cost * (1 + 2e-9)
        assert used <= budget + 70_000
    assert runs[0][2] < runs[-1][2]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_no_size_of_batch_changes_the_solution(classes):
    view = noisy(16, classes=classes, columns=2)
    expected = solved(view, 3, price=0)[:2]
    assert solved(view, 3, price=0, batch_cells=500, lanes=7)[:2] == expected


@pytest.mark.parametrize("classes", [0, 3])
def test_a_set_costs_the_same_alone_and_among_thousands(classes):
    problem = problem_of(noisy(30, classes=classes, columns=9, weighted=True), 0)
    inside = np.random.default_rng(0).random((30, 6000)) < 0.7
    together = np.array(shallow.sweep(problem, inside))
    for at in range(0, 6000, 1000):
        assert (together[:, [at]] == shallow.sweep(problem, inside[:, [at]])).all()


@pytest.mark.slow
@pytest.mark.parametrize("budget", [1e5, np.inf])
@pytest.mark.parametrize(("classes", "weighted"), [(0, True), (2, False), (5, False), (3, True)])
def test_numba_gives_the_same_numbers_in_the_same_steps(classes, weighted, budget):
    pytest.importorskip("numba")
    from functree.algorithms.optimal import kernels

    view = noisy(50, classes=classes, weighted=weighted)
    assert solved(view, 3, budget, kernels.sweep, 0.01) == solved(view, 3, budget, price=0.01)
