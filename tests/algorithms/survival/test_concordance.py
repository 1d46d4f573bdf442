from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.algorithms.survival.concordance import harrell
from tests import references
from tests.reference import partykit

VETERAN = partykit.as_view(*references.load("ctree", "veteran"))


@pytest.mark.parametrize("seed", range(10))
def test_it_counts_the_pairs_of_the_definition(seed):
    rng = np.random.default_rng(seed)
    said, times = rng.integers(rng.choice([2, 9, 99]), size=(2, 50))
    events, weights = rng.random(50) < 0.6, rng.random(50)
    outlasts = events[:, None] & ((times[:, None] < times) | ((times[:, None] == times) & ~events))
    right = (np.sign(said - said[:, None]) + 1) / 2
    expected = np.average(right, weights=outlasts * np.outer(weights, weights))
    assert harrell(said, times, events, weights) == pytest.approx(expected, rel=1e-12)


def test_it_is_that_of_r_on_the_veterans():
    """From concordance(Surv(time, status) ~ karno, veteran)."""
    found = harrell(VETERAN["karno"], VETERAN.y, VETERAN.events, VETERAN.weights)
    assert found == pytest.approx(0.709279872785, rel=1e-10)


def test_leaves_without_a_median_are_still_ranked():
    data = ft.dataset({"x": [1, 1, 1, 2, 2, 2]}, [1, 9, 9, 5, 9, 9], event=[1, 0, 0, 1, 0, 0])
    tree = ft.cart(data)
    assert np.isinf(ft.predict(tree, data)).all()
    assert ft.survival.concordance(tree, data) == pytest.approx(5 / 9)
    assert ft.survival.concordance(tree.leaf, data) == 0.5


@pytest.mark.parametrize("criterion", [None, ft.survival.logrank()])
def test_a_forest_is_judged_by_the_mean_of_its_trees_curves(criterion):
    learner = partial(ft.cart, criterion=criterion, max_depth=2)
    forest, days = ft.forest(VETERAN, learner, size=4, compiled=False), np.arange(1000)
    curves = ft.survival.curves(forest, VETERAN, days)
    each = [ft.survival.curves(tree, VETERAN, days) for tree in forest.trees]
    assert np.allclose(curves, np.mean(each, axis=0))
    areas = curves[:, : int(max(tree.prediction.end for tree in forest.trees))].sum(axis=1)
    expected = harrell(areas.round(8), VETERAN.y, VETERAN.events, VETERAN.weights)
    assert ft.survival.concordance(forest, VETERAN) == pytest.approx(expected)
    assert expected > 0.6


def test_it_is_a_metric():
    result = ft.cross_validate(ft.ctree, VETERAN, folds=3, metric=ft.survival.concordance)
    assert 0.6 < result.error < 0.8


def test_what_has_no_concordance_is_refused():
    tree, weather = ft.ctree(VETERAN), ft.datasets.weather()
    for rows in VETERAN.filter(~VETERAN.events), VETERAN.filter(VETERAN.rows == 0):
        with pytest.raises(ft.DataError, match="No row here is known to outlast another"):
            ft.survival.concordance(tree, rows)
    with pytest.raises(ft.DataError, match="needs censored times"):
        ft.survival.concordance(tree, weather)
    with pytest.raises(ft.PartError, match="needs survival curves"):
        ft.survival.concordance(ft.cart(weather), VETERAN)


def test_curves_and_concordance_are_read_out_of_bag():
    model = ft.forest(VETERAN, partial(ft.cart, min_leaf=10), size=3, compiled=False)
    unseen = ft.ensemble.in_bag(model, VETERAN) == 0
    answered = unseen.any(axis=0)
    times = np.arange(VETERAN.y.max())  # The times are whole, so a sum over these is the area.
    by_tree = np.array([ft.survival.curves(tree, VETERAN, times) for tree in model.trees])
    expected = (by_tree * unseen[..., None]).sum(axis=0)[answered] / unseen.sum(axis=0)[
        answered, None
    ]
    with pytest.warns(ft.DataWarning, match="given to every tree"):
        curves = ft.survival.curves(model, VETERAN, times, out_of_bag=True)
    assert curves[answered] == pytest.approx(expected)
    assert np.isnan(curves[~answered]).all()
    rows = VETERAN.filter(answered)
    index = harrell(expected.sum(axis=1).round(8), rows.y, rows.events, rows.weights)
    with pytest.warns(ft.DataWarning, match="given to every tree"):
        assert ft.survival.concordance(model, VETERAN, out_of_bag=True) == pytest.approx(index)
    assert index < ft.survival.concordance(model, rows)
