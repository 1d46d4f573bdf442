"""Compiled growth gives Python's tree."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree.core.context import Draw
from functree.core.view import in_context
from functree.testing.strategies import views
from tests import references
from tests.engine.agreement import MULTIWAY, same
from tests.helpers import ENTROPY, noisy
from tests.release.cases import CASES, TYPES, balance, even_splits
from tests.release.test_trees import recorded

some = settings(max_examples=settings().max_examples // 2)


def tsallis(p):
    return 2 * (1 - (p**1.5).sum(axis=-1))


def reads_everything(table):
    """It has no scale, is seldom positive, and reads every total."""
    gain = ft.gain(ft.gini if table.classes else ft.variance)(table)
    cuts = np.arctan(np.nan_to_num(table.thresholds).clip(-9, 9)) + table.continuous
    extras = (
        table.missing / table.weight + table.largest_missing + table.rows[:, 0] / table.node_rows
    )
    return np.arctan(gain) - 0.013 * (1 + table.depth) * extras - 0.007 * cuts - 2


class Rate(ft.targets.Summed):
    def values(self, view):
        return np.column_stack([np.sign(view.y), abs(np.sign(view.y)) + 1])

    def prediction_of(self, sums):
        return sums[..., 1] / sums[..., 2] + 2

    def loss_of(self, sums):
        return sums[..., 2] - sums[..., 1] ** 2 / sums[..., 2] / 2


def rate_gain(table):
    weights = np.where(table.weights > 0, table.sums[..., 2], 1)
    return (table.sums[..., 1] ** 2 / weights).sum(axis=-1) / table.weight + 1


WARY = ft.ensemble.regularised_subsets(few=2, min_weight=2)
ANY = {
    "cart": ft.cart,
    "limits": partial(ft.cart, min_leaf=2, min_split=5, max_depth=3, min_gain=1e-3),
    "rows": partial(ft.cart, stop=ft.stop.min_rows(split=5, leaf=2)),
    "multiway": partial(ft.cart, splitter=MULTIWAY),
    "levels_only": partial(ft.cart, splitter=ft.concat(ft.subsets(2), ft.ordinal_cuts)),
    "best_first": partial(ft.cart, max_leaves=5),
    "best_first_multiway": partial(ft.cart, splitter=MULTIWAY, max_leaves=6),
    "own_veto": partial(ft.cart, stop=even_splits()),
    "own_criterion": partial(ft.cart, criterion=balance),
    "all_totals": partial(ft.cart, criterion=reads_everything, max_depth=3),
    "drawn": lambda view: ft.cart(in_context(view, draw=Draw(1, 5))),
    "drawn_ties": lambda view: ft.cart(in_context(view, draw=Draw(3, 5))),
    "heaviest": partial(ft.cart, missing=ft.missing.heaviest, min_leaf=2),
    "learn_missing": partial(ft.cart, splitter=ft.learn_missing()),
    "binned": lambda view: ft.cart(view, splitter=ft.binned(view, 3)),
    "regularised": partial(ft.cart, splitter=WARY),
    "in_an_ensemble": lambda view: ft.cart(in_context(view, draw=Draw(None, 5)), min_leaf=2),
    "as_boost_searches": lambda view: ft.cart(
        in_context(view, draw=Draw(2, 5)), splitter=ft.binned(view, 3, nominal=WARY)
    ),
    "interactions": lambda view: ft.cart(
        in_context(view, draw=Draw(1, 5)), interactions=list(pairwise(view.schema.names))
    ),
    "random_cuts": partial(ft.cart, splitter=ft.ensemble.random_cuts(3, count=2)),
    "random_projections": partial(ft.cart, splitter=ft.ensemble.random_projections()),
}
FOR_CLASSES = {
    "id3": partial(ft.id3, max_depth=4),
    "c45": ft.c45,
    "c45_unpruned": partial(ft.c45, prune=False, min_leaf=1),
    "own_impurity": partial(ft.cart, impurity=tsallis),
    "errors": partial(ft.cart, impurity=ft.classification_error),
    "ratio": partial(ft.cart, criterion=ft.ratio(ENTROPY)),
    "twoing": partial(ft.cart, criterion=ft.twoing(), splitter=MULTIWAY),
    "hellinger": partial(ft.cart, criterion=ft.hellinger()),
    "chi_square": partial(ft.cart, criterion=ft.chi_square()),
}
ASKED = {
    "j48": ft.j48,
    "own_selector": partial(ft.grow, select=lambda found: found[-1], stop=ft.stop.max_depth(3)),
    "own_rule": partial(ft.cart, criterion=balance, stop=lambda view, _: view.depth > 2),
}


@pytest.mark.parametrize("name", ANY)
@some
@given(views())
def test_any_task(name, view):
    same(ANY[name], view)


@pytest.mark.parametrize("name", FOR_CLASSES)
@some
@given(views(task="classification"))
def test_classes(name, view):
    same(FOR_CLASSES[name], view)


@pytest.mark.parametrize("name", ASKED)
@some
@given(views(task="classification"))
def test_parts_that_are_asked(name, view):
    same(ASKED[name], view, strict=False)


@some
@given(views(task="regression"))
def test_several_outputs_and_a_users_sums(view):
    same(ft.cart, view.assign(target=np.column_stack([view.y, view.y[::-1]])))
    same(partial(ft.cart, target=Rate(), criterion=rate_gain), view)
    same(partial(ft.cart, target=ft.targets.Poisson()), view.assign(target=abs(view.y)))
    same(partial(ft.cart, target=ft.Median()), view, strict=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", [x for x in CASES if not x.startswith(("oblique", "lookahead", "learn_m", "absolute"))]
)
def test_the_first_releases_trees(case):
    learner, view = CASES[case]
    expected = ft.loads(recorded()[case], types=TYPES)
    assert ft.first_difference(learner(ft.compiled(view())), expected) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", references.J48)
def test_wekas_tables(name):
    view = references.view("j48", name)
    same(ft.j48, view, strict=False)
    same(partial(ft.c45, prune=False), view)


@pytest.mark.parametrize("name", references.RPART)
def test_rparts_tables(name):
    same(partial(ft.cart, stop=ft.stop.min_rows(split=20, leaf=7)), references.view("rpart", name))


@pytest.mark.parametrize("classes", [0, 2, 12, 40])
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_columns_of_many_blocks_of_cuts(classes, gaps):
    view = noisy(1200, classes=classes, gaps=gaps, weighted=True)
    same(partial(ft.cart, max_depth=3), view)
    same(partial(ft.cart, max_depth=2, stop=ft.weka.min_gap(1e-3)), view)


@pytest.mark.parametrize("classes", [0, 2, 5, 14])
def test_more_levels_than_can_all_be_divided(classes):
    rng, data = np.random.default_rng(classes), noisy(400, classes=classes, gaps=0.1)
    table = {"x": data[0], "c": np.floor(data[1] * 30), "d": rng.integers(7, size=400)}
    view = ft.dataset(table, data.y, nominal=["c", "d"])
    same(partial(ft.cart, max_depth=4, min_leaf=9), view)
    same(partial(ft.cart, max_depth=2, splitter=MULTIWAY), view)


def test_arrays_are_enlarged_as_fractions_of_rows_multiply():
    tree = same(partial(ft.grow, stop=ft.stop.max_depth(7)), noisy(20, classes=0, gaps=0.5))
    assert tree.size > 40
    same(partial(ft.cart, max_leaves=60), noisy(100, classes=0, gaps=0.4))
    codes = np.random.default_rng(0).integers(6, size=(12, 6))
    same(ft.id3, ft.dataset(codes, np.arange(12) % 3, nominal=dict.fromkeys(range(6), range(40))))


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_very_light_rows_keep_their_digits(classes):
    x = np.arange(400)
    view = ft.dataset(
        {"x": x}, 1 * (x >= 300), weights=np.where(x >= 300, 1e-17, 1), classes=range(classes)
    )
    assert same(ft.cart, view).size == 3


def test_rows_that_weigh_less_than_one_in_all_are_split():
    view = noisy(30)
    assert same(ft.grow, view.reweight(view.weights / 1000)).size == ft.grow(view).size > 1


def test_a_gain_that_is_only_rounding_has_no_ratio():
    """Over the tiny information of a very light branch, it would beat every other column."""

    def almost_nothing(table):
        return 0 * ENTROPY(table) + 1e-14 * (table.weights.min(axis=-1) < 1)

    class scaled(ft.Scorer):
        score = staticmethod(almost_nothing)

        def scale(self, table):
            return 1.0

    table = {"even": [0, 0, 1, 1, 1], "lopsided": [0, 0, 0, 0, 1]}
    view = ft.dataset(table, list("ababa"), weights=[1, 1, 1, 1, 1e-12])
    tree = same(partial(ft.grow, criterion=scaled(), select=ft.best_ratio), view)
    assert tree.predicate.feature == "even"


@given(st.integers(-300, 300), st.integers(-500, 300))
def test_scale_free(x_power, y_power):
    x, y = np.random.default_rng(1).integers(5, size=(2, 15, 2)) * 1.0
    same(ft.cart, ft.dataset(x * 2.0**x_power, y[:, 0] * 2.0**y_power))


def test_parts_of_a_table_formulas_costs_and_clusters():
    view = noisy(400, gaps=0.2)
    same(ft.cart, view.filter(np.arange(400) < 20))
    same(ft.cart, view.partition(ft.Threshold(0, 0.2))[0])
    same(partial(ft.cart, max_depth=3), view.select([2, ft.Formula("*", [0, 1])]))
    same(partial(ft.cart, criterion=ft.cost_sensitive([[0, 1], [4, 0]]), max_depth=3), view)
    same(partial(ft.cart, max_depth=3), noisy(99, columns=1).assign(task="unsupervised"))
    same(partial(ft.cart, max_depth=3), view.assign(task="unsupervised"), strict=False)


def test_fractions_of_rows_count_where_no_gap_is_left():
    table = {"gappy": [0, 0, 1, 1, np.nan, np.nan], "x": [0, 1, 2, 3, 4, 5]}
    view = ft.dataset(table, list("aaaabb")).partition(ft.Threshold("gappy", 0.5))[0].select(["x"])
    assert same(ft.grow, view).predicate.value == 2.5
    assert same(ft.cart, view).predicate.value == 0.5


def test_scores_are_kept():
    view = noisy()
    tree, expected = (ft.cart(x, keep_scores=True) for x in (ft.compiled(view), view))
    scores = [[x.notes["score"] for x in ft.nodes(t) if x.children] for t in (tree, expected)]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_raising_gives_pythons_tree(seed, weighted):
    view = noisy(300, seed, classes=4, weighted=weighted)
    tree = ft.force(view, ft.Threshold(0, 0.02), ft.cart)
    edited = ft.replace(tree, [1], ft.Leaf(0, weight=3))
    for each in tree, edited:
        assert same(lambda rows, t=each: ft.prune.error_based(rows)(t), view).size < tree.size
    assert same(ft.c45, view) != ft.c45(view, raising=False)


def test_shares_of_exactly_a_half_reach_an_impurity_as_they_do_in_python():
    def has_a_majority(p):
        return 1.0 - (p > 0.5).any(axis=-1)

    view = ft.dataset({"a": [0, 1, 0, 0, 0, 2]}, list("aabcde"))
    for impurity in ft.entropy, ft.classification_error, has_a_majority:
        same(partial(ft.cart, impurity=impurity), view)


def test_moments_of_several_outputs_may_exceed_one():
    same(ft.cart, ft.dataset({"a": [0, 3, 1]}, np.array([[0.0, 2], [3, 3], [2, 0]])))
