"""The check of a traced loop against its original, on functions that act otherwise when traced."""

import numpy as np
import pytest

import functree as ft
from tests.helpers import GINI, noisy

STRICT = ft.compiled(noisy(80, classes=3, gaps=0.1), strict=True)


def is_real(table):
    return type(table.sums) is np.ndarray


def first_share(table):
    return table.weights[:, 0] / table.weights.sum(axis=-1)


@pytest.mark.parametrize(
    "where",
    [
        lambda t: first_share(t) < 0.15,
        lambda t: abs(first_share(t) - 0.5) < 0.1,
        lambda t: first_share(t) > 0.85,
        lambda t: (t.sums == 0).any(axis=(-1, -2)),
        lambda t: t.missing > 0,
        lambda t: t.largest_missing > 0,
        lambda t: t.continuous & (t.depth > 0),
        lambda t: t.thresholds < 0,
        lambda t: (t.whole_rows < t.rows).any(axis=-1),
    ],
)
def test_a_difference_in_one_kind_of_candidate_is_seen(where):
    def two_faced(table):
        return GINI(table) + 1e-7 * (where(table) & is_real(table))

    ft.cart(STRICT, criterion=lambda table: GINI(table) + 1e-7 * where(table), max_depth=1)
    with pytest.raises(ft.PartError, match="does not give the numbers"):
        ft.cart(STRICT, criterion=two_faced)


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_only_rounding_is_forgiven_whatever_the_size_of_the_scores(size):
    def off_by(error):
        return lambda table: size * GINI(table) * (1 + error * is_real(table))

    assert ft.cart(STRICT, criterion=off_by(1e-15), max_depth=1).size == 3
    with pytest.raises(ft.PartError, match="does not give the numbers"):
        ft.cart(STRICT, criterion=off_by(ft.common.TOLERANCE / 2))


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_the_scale_is_checked_too(size):
    class off_by(ft.Scorer):
        def __init__(self, error):
            self.error = error

        def score(self, table):
            return size * GINI(table)

        def scale(self, table):
            return size * (1 + self.error * is_real(table))

    assert ft.cart(STRICT, criterion=off_by(1e-15), max_depth=1).size == 3
    with pytest.raises(ft.PartError, match="does not give the numbers"):
        ft.cart(STRICT, criterion=off_by(1e-7))


def test_a_trace_may_not_hide_an_error():
    def two_faced(table):
        return GINI(table) + (np.nan if is_real(table) else 0)

    with pytest.raises(ft.PartError, match=r"NaN|hides an error"):
        ft.cart(STRICT, criterion=two_faced)


def test_a_criterion_may_not_read_more_of_a_wider_table():
    def fickle(table):
        return GINI(table) + (0 if table.sums.shape[1] == 2 else 1e-3 * table.rows[:, 0])

    view = ft.dataset({"c": list("abcabc")}, list("xyxxyy"))
    options = {"criterion": fickle, "splitter": ft.multiway}
    with pytest.warns(ft.DataWarning, match="read in other ways"):
        assert ft.cart(ft.compiled(view), **options) == ft.cart(view, **options)
