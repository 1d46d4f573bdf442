import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft

counts = st.lists(st.integers(0, 50), min_size=1, max_size=6).filter(any)


@given(counts)
def test_the_formulas(counts):
    p = [count / sum(counts) for count in counts if count]
    assert ft.gini(counts) == pytest.approx(1 - sum(x * x for x in p))
    assert ft.entropy(counts) == pytest.approx(sum(x * ft.self_information(x) for x in p))
    assert ft.classification_error(counts) == pytest.approx(1 - max(p))
    assert ft.tsallis(0.5)(counts) == pytest.approx(2 * (sum(x**0.5 for x in p) - 1))


@given(counts)
def test_tsallis_2_is_gini_and_tsallis_1_is_entropy_in_nats(counts):
    assert ft.tsallis(2)(counts) == pytest.approx(ft.gini(counts))
    for q in (1, 1 + 1e-12):
        assert ft.tsallis(q)(counts) == pytest.approx(ft.entropy(counts) * math.log(2))


@given(st.lists(st.integers(-9, 9), min_size=1))
def test_variance(y):
    assert ft.variance([len(y), sum(y), sum(x * x for x in y)]) == pytest.approx(np.var(y))


def test_self_information_at_the_ends():
    assert ft.self_information([0, 0.5, 1]).tolist() == [math.inf, 1, 0]
    assert str(ft.self_information(1)) == str(ft.entropy([3, 0])) == "0.0"  # Not -0.0.


def test_only_a_declared_impurity_allows_shortcuts():
    def plain(p):
        return 1 - p.max(axis=-1)

    built_in = [ft.gini, ft.entropy, ft.classification_error, ft.variance, ft.tsallis(3)]
    assert all(ft.gain(f).convex for f in [*built_in, ft.impurity(concave=True)(plain)])
    assert not any(ft.gain(f).convex for f in (plain, ft.impurity()(plain)))


@pytest.mark.parametrize("counts", [[0, 0], [2, -1], [1, np.nan], [1, np.inf]])
def test_bad_counts_are_refused(counts):
    with pytest.raises(ft.ArgumentError, match="Counts must"):
        ft.gini(counts)


@pytest.mark.parametrize("p", [-0.1, 1.1, np.nan])
def test_a_bad_probability_is_refused(p):
    with pytest.raises(ft.ArgumentError, match="between 0 and 1"):
        ft.self_information(p)


def test_two_halves_that_were_both_rounded_up_are_still_halves():
    halves = np.full(2, np.nextafter(0.5, 1))
    assert ft.entropy.of_proportions(halves) == pytest.approx(1)
    assert ft.classification_error.of_proportions(halves) == pytest.approx(0.5)


def test_one_count_is_one_class():
    assert ft.gini(3) == 0
