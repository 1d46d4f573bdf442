"""The best test of one column is Python's, ties included."""

import numpy as np
import pytest
from attrs import frozen

import functree as ft
from tests.engine.agreement import MULTIWAY, cases, grows, levelled, mixed, same, scrambled
from tests.helpers import ENTROPY, GINI, VARIANCE

STEPS = ft.dataset({"x": [0, 1, 2, 3]}, [0, 1, 0, 1])


@frozen
class by_cut(ft.Scorer):
    """The scores of the three cuts of `STEPS`, as they are given."""

    scores: tuple
    size: float | None

    def scale(self, table):
        return self.size

    def score(self, table):
        first, second, third = self.scores
        return np.where(table.thresholds < 1, first, np.where(table.thresholds < 2, second, third))


@pytest.mark.parametrize("size", [1e-20, 1e20])
@pytest.mark.parametrize(
    ("scores", "scale", "cut"),
    [
        ((0, 0.9e-9, 0), 1, 0.5),
        ((0, 1.1e-9, 0), 1, 1.5),
        ((0, 0.9e-9, 0), -1, 0.5),
        ((0, 0, 0), 0, 0.5),
        ((0, 0.9e-9, -1), None, 0.5),
        ((0, 1.1e-9, -1), None, 1.5),
        ((-np.inf, 1, 1 + 0.9e-9), None, 1.5),
        ((-np.inf, 1, 1 + 1.1e-9), None, 2.5),
        ((-3, -2, -1), None, 2.5),
    ],
)
def test_scores_tie_within_a_billionth_of_their_scale(scores, scale, cut, size):
    criterion = by_cut(tuple(size * x for x in scores), scale and scale * size)
    assert same(grows(criterion, 1), STEPS).predicate.value == cut


@pytest.mark.parametrize(("classes", "seed"), cases([0, -2, -6, 2, 3, 10, 11, 14], range(2)))
def test_levels_are_sorted_by_the_same_statistics(classes, seed):
    view = levelled(seed, 9, classes, weighted=bool(seed))
    same(grows(scrambled(), 2, splitter=ft.subsets(3)), view)


@pytest.mark.parametrize(("classes", "seed"), cases([12], range(12)))
def test_only_the_ten_heaviest_classes_give_orders(classes, seed):
    same(grows(scrambled(), 1, splitter=ft.subsets(2)), levelled(seed, 6, classes, 24, seed % 2))


@pytest.mark.parametrize(
    ("levels", "classes", "steps"), [*cases([4, 9], [2, 3], [1, 2]), (40, 3, 1), (70, 2, 1)]
)
@pytest.mark.parametrize("seed", range(3))
def test_ties_among_prefixes_are_settled_alike(levels, classes, steps, seed):
    view = levelled(seed, levels, classes, rows=3 * levels)
    same(grows(scrambled(steps=steps), 1, splitter=ft.subsets(2)), view)


@pytest.mark.parametrize(("levels", "classes", "convex"), cases([3, 5], [0, 2, 3], [False, True]))
@pytest.mark.parametrize("most", [4, 5])
def test_prefixes_are_tried_just_where_python_tries_them(levels, classes, convex, most):
    learner = grows(scrambled(convex=convex), 2, splitter=ft.subsets(most))
    for seed in range(3):
        same(learner, levelled(seed, levels, classes, rows=20))


@pytest.mark.parametrize(("size", "gap"), cases([1e-40, 1, 1e40], [1e-14, 3e-13, 3e-12]))
def test_means_that_agree_to_twelve_digits_keep_the_order_of_their_levels(size, gap):
    y = size * np.array([1 + gap, 1, -1, -1 - gap])
    view = ft.dataset({"c": list("abcd")}, y, weights=[2, 1, 1, 2])
    same(grows(VARIANCE, 1, stop=lighter_than(1.5), splitter=ft.subsets(2)), view)
    same(grows(VARIANCE, 1, stop=lighter_than(2.5), splitter=ft.subsets(2)), view)


@frozen
class lighter_than(ft.stop.Rule):
    weight: float

    def vetoes(self, table):
        return table.weights.min(axis=-1) > self.weight


@pytest.mark.parametrize(("gaps", "most", "seed"), cases([0, 0.2], [3, 16], range(4)))
def test_a_vetoed_prefix_brings_every_division_only_among_fractions(gaps, most, seed):
    splitter = ft.concat(ft.ordinal_cuts, ft.subsets(most))
    learner = grows(scrambled(convex=True), stop=ft.stop.min_leaf(2), splitter=splitter)
    same(learner, mixed(seed, 2, rows=40, gaps=gaps))


@pytest.mark.parametrize(("gaps", "seed"), cases([0, 0.3], range(6)))
@pytest.mark.parametrize("splitter", [ft.binary, MULTIWAY])
def test_split_information_ranks_the_columns_alike(splitter, gaps, seed):
    # With every score the same, the split information alone decides.
    for criterion in level, ENTROPY:
        learner = grows(criterion, 2, splitter=splitter, select=ft.best_ratio)
        same(learner, mixed(seed, rows=20, gaps=gaps))


def level(table):
    return 1 + 1e-10 * scrambled()(table) + 0 * table.weight


@pytest.mark.parametrize("splitter", [ft.subsets(), ft.subsets(2), ft.multiway, ft.ordinal_cuts])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_score_that_is_no_score_gets_pythons_error(splitter, value):
    def faulty(table):
        return np.where((table.node_rows == 30) & (table.rows[:, 0] > 0), value, GINI(table))

    with pytest.raises(ft.PartError, match="faulty gave NaN"):
        ft.grow(ft.compiled(mixed(0, 2)), splitter=splitter, criterion=faulty)


def test_on_a_scale_of_nothing_equal_prefixes_still_tie():
    same(grows(lambda table: 0 * table.missing, 1, splitter=ft.subsets(2)), levelled(0, 5, 3))


def test_a_columns_scale_is_from_its_own_scores_alone():
    def by_size(table):
        return np.where(table.thresholds > 0, 1e-12 * table.thresholds, -1)

    view = ft.dataset({"many": np.arange(-9, 0), "few": np.arange(9) // 3}, np.arange(9) % 2)
    assert same(grows(by_size, 1), view.select(["few"])).predicate.value == 1.5


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("splitter", [ft.subsets(), ft.ensemble.regularised_subsets()])
def test_rounding_does_not_order_levels_that_all_have_the_same_mean(splitter, seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(12 * 7)
    levels = np.arange(12).repeat(7)[order]
    ratings = np.tile([1.0, 2, 2, 4, 5, 5, 5], 12)[order]
    weights = rng.uniform(1, 3, 12)[levels]
    view = ft.dataset({"c": levels}, ratings, weights=weights, nominal=["c"])
    for each in view, ft.compiled(view, strict=True):
        tree = grows(depth=1, splitter=splitter)(each)
        assert tree.predicate.groups == ((0,), tuple(range(1, 12)))
