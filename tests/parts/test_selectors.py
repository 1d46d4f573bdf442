import math

import pytest

import functree as ft
from functree.parts.selectors import gain_ratios

DATA = ft.dataset({"x": range(16)}, [0, 1] * 8)


def cut(first, score, scale=1.0):
    """A candidate whose first branch takes so many of 16 rows."""
    return ft.Candidate(ft.Threshold("x", first - 1), score, DATA, scale)


@pytest.mark.parametrize("select", [ft.best, ft.best_ratio])
@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_ties_go_to_the_earliest(select, scale):
    first = cut(8, scale / 2, scale)
    assert select([first, cut(8, scale * (0.5 + 0.9e-9), scale)]) is first
    assert select([first, cut(8, scale * (0.5 + 1.1e-9), scale)]) is not first
    assert select([]) is None


def test_without_a_scale_the_largest_score_in_size_is_one():
    found = [cut(1, -math.inf, None), cut(2, -1e9, None), cut(3, 0, None), cut(4, 0.5, None)]
    assert ft.best(found) is found[2]
    assert ft.best(found[:1]) is None


def test_c45_takes_the_best_ratio_among_those_of_at_least_the_mean_gain():
    highest_gain, fair, best_ratio = cut(8, 0.5), cut(4, 0.45), cut(1, 0.2)
    assert ft.best_ratio([highest_gain, fair, best_ratio]) is fair
    assert ft.best_ratio([highest_gain, fair]) is highest_gain
    assert ft.best_ratio([highest_gain, best_ratio, *[cut(8, 0)] * 2]) is best_ratio


def test_rounding_error_is_no_gain_however_small_the_split_information():
    found = [cut(8, 9e-10), cut(1, 9e-10)]
    assert ft.best_ratio(found) is found[0]


def test_on_a_scale_of_nothing_the_mean_gain_is_enough_and_no_gain_has_no_ratio():
    assert ft.best_ratio([cut(8, 0.5, 0.0), cut(1, 0.5, 0.0)]).predicate.value == 0
    assert gain_ratios([cut(4, 1e-10), cut(16, 1), cut(8, 0.5)], 1) == [0, 0, 0.5]
