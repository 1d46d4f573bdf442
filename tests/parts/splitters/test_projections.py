"""Oblique tests along sparse random directions."""

from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.ensemble import random_projections
from tests.helpers import noisy

GINI = ft.gain(ft.gini)


def sums_drawn(view, **settings):
    return [dict(each.predicate.terms) for each in random_projections(**settings)(view, GINI)]


def test_count_defaults_to_the_number_of_continuous_features():
    view = noisy(columns=7)
    assert len(sums_drawn(view)) == 7
    assert len(sums_drawn(view.select(view.schema.names[:4]))) == 4
    assert len(sums_drawn(view, count=11)) == 11


@pytest.mark.parametrize("terms", [1, 3, 5])
def test_a_sum_has_about_so_many_terms(terms):
    sizes = [len(each) for each in sums_drawn(noisy(columns=40), terms=terms)]
    assert max(sizes) == terms
    assert np.mean(sizes) > 0.9 * terms


def test_coefficients_are_one_over_the_range_at_the_node_with_either_sign():
    data = noisy(gaps=0.1)
    node = data.filter(data.rows < 20)
    signs = {
        (name, round(coefficient * (np.nanmax(node[name]) - np.nanmin(node[name])), 12))
        for terms in sums_drawn(node, count=30)
        for name, coefficient in terms.items()
    }
    assert signs == {(name, sign) for name in data.schema.names for sign in (-1, 1)}


def test_a_constant_column_is_never_drawn():
    view = ft.dataset({"flat": [1.0] * 4, "x": [1, 2, 3, 4]}, list("aabb"))
    assert {name for terms in sums_drawn(view, count=20) for name in terms} == {"x"}
    assert sums_drawn(view.select(["flat"])) == []


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_each_sum_is_cut_at_its_best_place(gaps):
    view = noisy(30, gaps=gaps, weighted=True)
    found = random_projections(count=5)(view, GINI)
    assert len(found) == 5
    for offered in found:
        terms = offered.predicate.terms
        values = sum(coefficient * view[name] for name, coefficient in terms)
        values = np.unique(values[~np.isnan(values)])
        cuts = [ft.Linear(terms, cut) for cut in (values[:-1] + values[1:]) / 2]
        assert offered.score == pytest.approx(ft.best(ft.score(view, GINI, cuts)).score)
        assert offered.score == pytest.approx(ft.score(view, GINI, [offered.predicate])[0].score)


def test_a_test_routes_rows_as_it_was_scored_where_sums_differ_only_by_rounding():
    rng = np.random.default_rng(0)
    view = ft.dataset(1e15 + rng.integers(7, size=(60, 5)), rng.choice(["a", "b"], 60))
    for offered in random_projections(count=40, terms=4)(view, GINI):
        assert offered.score == pytest.approx(ft.score(view, GINI, [offered.predicate])[0].score)


def test_the_draws_depend_on_the_seed_and_the_path():
    view = noisy(columns=20)

    def names(rows, **settings):
        return [list(terms) for terms in sums_drawn(rows, **settings)]

    left, right = view.partition(ft.Threshold(view.schema.names[0], 0.5))
    assert names(view) == names(view.filter(view.rows < 30))
    assert names(view) != names(view, seed=1)
    assert names(view) != names(left) != names(right)


def test_the_trees_of_a_forest_draw_differently():
    learner = partial(ft.cart, splitter=random_projections(count=1), max_depth=1)
    model = ft.forest(noisy(columns=20), learner, size=5, share=1, features=1.0, compiled=False)
    assert len({tree.predicate.predicate.terms for tree in model.trees}) == 5


def test_levels_are_searched_as_binary_does():
    view = ft.datasets.watermelon_2()
    assert ft.cart(view, splitter=random_projections()) == ft.cart(view)


@pytest.mark.parametrize("setting", [{"count": 0}, {"count": 1.5}, {"terms": 0}, {"seed": -1}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(ft.ArgumentError, match=next(iter(setting))):
        random_projections(**setting)
