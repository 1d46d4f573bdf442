import numpy as np
import pytest
from hypothesis import given

import functree as ft
from functree.testing.strategies import views
from tests.helpers import GINI, VARIANCE, noisy

D = ft.directions
EVERY = ft.linear(D.discriminant(), D.logistic(), D.least_squares(), D.householder(), D.random(2))
X = np.random.default_rng(0).random((200, 5))


@given(views(kinds=["continuous", "nominal"], max_rows=20))
def test_with_the_axes_on_offer_the_best_is_never_below_the_axis_split(view):
    criterion, both = GINI if view.schema.classes else VARIANCE, ft.concat(ft.binary, EVERY)
    axis = ft.best(ft.binary(view, criterion))
    for splitter in (both, ft.drop_terms(ft.climb(both, steps=3), cost=1)) if axis else ():
        winner = ft.best(splitter(view, criterion))
        assert winner.score >= axis.score - 1e-9 * axis.scale
        assert winner.score > axis.score or winner.predicate == axis.predicate


def fixed(*directions):
    return ft.linear(lambda z, view: directions)


def test_there_is_no_line_in_one_column_or_at_a_pure_node():
    assert len(EVERY(noisy(columns=1), GINI)) == len(EVERY(ft.dataset(X, [0] * 200), GINI)) == 0


@pytest.mark.parametrize("direction", [[1, 1], [1, 1, np.nan]])
def test_bad_directions_are_named(direction):
    with pytest.raises(ft.PartError, match=r"<lambda> must be finite, of shape \(k, 3\)"):
        fixed(direction)(noisy(), GINI)


def test_terms_that_do_not_help_are_dropped():
    data = ft.dataset(X, X[:, 1] - X[:, 3] + X[:, 4] > 0.5)
    splitter = ft.drop_terms(fixed([1e-5, 1, 2e-5, -1, 1], [1, 1, 0, 0, 0]))
    (found,) = splitter(data, GINI)
    assert found.predicate.features == (1, 3, 4)


def test_each_term_is_charged_against_the_other_tests():
    data = ft.dataset(X[:, :2], X[:, 0] + X[:, 1] > 1)
    both = ft.concat(ft.thresholds, fixed([1, 1]))
    found = both(data, GINI)
    even = (found.scores[2] - max(found.scores[:2])) / found.scale * 200
    assert ft.drop_terms(both, cost=0.99 * even)(data, GINI).features == [0, 1, None]
    assert ft.drop_terms(both, cost=1.01 * even)(data, GINI).features == [0, 1]


def test_other_tests_of_several_columns_pass_untouched():
    def mine(view, criterion):
        return ft.score(view, criterion, [lambda rows: rows[0] > rows[1]])

    assert len(ft.drop_terms(mine, cost=1e9)(noisy(), GINI)) == 1


def test_a_long_direction_is_cut_to_few_lengths():
    lengths = set()

    def longest(table):
        lengths.update(len(table.predicate(at).terms) for at in range(len(table)))
        return np.zeros(len(table))

    ft.drop_terms(fixed(np.arange(1, 41)))(noisy(3, columns=40), longest)
    assert sorted(lengths) == [*range(2, 17), 20, 25, 31, 38, 40]


def test_a_line_that_only_ties_with_another_test_is_dropped():
    data = ft.dataset(X[:, :2], X[:, 0] > 0.5)
    splitter = ft.drop_terms(ft.concat(ft.thresholds, fixed([1, 1])))
    assert splitter(data, lambda table: np.zeros(len(table))).features == [0, 1]


@pytest.mark.parametrize(("excess", "kept"), [(3e-7, (0, 1)), (1e-3, (0, 2))])
def test_terms_of_one_size_but_for_rounding_go_in_order(excess, kept):
    x = np.random.default_rng(0).random((200, 2))[:, [0, 1, 1]]
    data = ft.dataset(x, x / x.std(axis=0) @ [3, 1, 0] > 7)
    splitter = ft.drop_terms(ft.linear(lambda z, view: [3, 1, 1 + excess]))
    assert splitter(data, GINI)[0].predicate.features == kept
