"""Weights far below 1 are learned from, or refused. They never give a constant in silence."""

from functools import partial

import numpy as np
import pytest

import functree as ft

ROWS = 200
_rng = np.random.default_rng(0)
X = _rng.random((ROWS, 3))
Y = X[:, 0] + X[:, 1] + _rng.normal(0, 0.15, ROWS) > 1
COUNTS = _rng.poisson(np.exp(2 * X[:, 0]))


def weighing(weight, y=Y):
    return ft.dataset(X, y, weights=np.full(ROWS, weight))


@pytest.mark.parametrize("weight", [0.03, 1 / ROWS])
@pytest.mark.parametrize(
    "learner",
    [
        ft.c45,
        ft.j48,
        ft.ctree,
        partial(ft.cart, min_leaf=5),
        partial(ft.cart, stop=ft.stop.unless_significant()),
        partial(ft.forest, learner=ft.c45, size=2, compiled=False),
    ],
)
def test_a_learner_that_counts_weight_refuses_light_rows(learner, weight):
    with pytest.raises(ft.DataError, match=r"rows weigh .* too little.*scale them to a mean of 1"):
        learner(weighing(weight))


@pytest.mark.parametrize("learner", [ft.cart, ft.id3, ft.rpart])
def test_the_other_learners_grow_their_usual_tree(learner):
    assert ft.equivalent(learner(weighing(1 / ROWS)), learner(weighing(1)))


def test_light_rows_are_taken_where_they_are_enough():
    assert ft.c45(weighing(0.25)).children
    assert ft.c45(weighing(1 / ROWS), min_leaf=2 / ROWS, prune=False).size > 10
    assert ft.c45(weighing(1 / ROWS, np.ones(ROWS, bool))).size == 1


def counting_pruners(view):
    return [
        ft.prune.pessimistic(),
        ft.prune.mdl(),
        ft.prune.upper_bound(),
        ft.prune.error_based(view),
    ]


@pytest.mark.parametrize("weight", [0.03, 1 / ROWS])
def test_a_pruner_that_counts_weight_refuses_light_rows(weight):
    tree = ft.cart(weighing(weight))
    for pruner in counting_pruners(weighing(weight)):
        with pytest.raises(ft.DataError, match=r"as frequencies\. Scale them to a mean of 1"):
            pruner(tree)


def test_it_takes_leaves_that_are_light_from_gaps_or_uneven_weights():
    rng = np.random.default_rng(0)
    uneven = np.where(rng.random(ROWS) < 0.2, 4.8, 0.05)
    blanked = np.where(rng.random(X.shape) < 0.4, np.nan, X)
    for view in ft.dataset(X, Y, weights=uneven), ft.dataset(blanked, Y):
        tree = ft.cart(view)
        assert all(pruner(tree).children for pruner in counting_pruners(view))


@pytest.mark.parametrize(
    "learner", [partial(ft.cart, max_depth=3, target=ft.targets.Poisson()), ft.rpart, ft.ctree]
)
def test_tiny_rates_give_the_tree_of_the_counts(learner):
    counts, rates = (ft.dataset(X, COUNTS * unit, task="regression") for unit in (1, 1e-5))
    expected = 1e-5 * ft.predict(learner(counts), X)
    assert len(set(expected)) > 2
    assert ft.predict(learner(rates), X) == pytest.approx(expected)
