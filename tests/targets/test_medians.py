import numpy as np
import pytest

import functree as ft
from functree.targets.medians import mixture_medians

Curve = ft.targets.Curve


def random_curve(rng):
    """Few heights and times, so that mixtures often rest at a half, or never reach it."""
    times = np.unique(rng.integers(12, size=rng.integers(5)))
    survival = np.sort(rng.integers(7, size=len(times)))[::-1] / 6
    return Curve(times, survival, end=times.max(initial=0) + rng.integers(3))


@pytest.mark.parametrize("seed", range(5))
def test_they_are_the_medians_of_the_blended_curves(seed):
    rng = np.random.default_rng(seed)
    curves = [random_curve(rng) for _ in range(20)]
    rows = rng.integers(200, size=400)
    which = rng.integers(20, size=400)
    shares = rng.choice([0.1, 0.2], 400)
    expected = np.full(200, np.nan)
    for row in np.unique(rows):
        reached = [curves[at] for at in which[rows == row]]
        expected[row] = ft.targets.KaplanMeier().blend(reached, shares[rows == row]).median
    assert (
        np.isnan(expected).any()
        and np.isinf(expected).any()
        and (expected[expected < 99] % 1).any()
    )
    np.testing.assert_array_equal(mixture_medians(curves, rows, which, shares, 200), expected)


def test_no_entries_and_no_steps():
    none = np.empty(0, int)
    assert np.isnan(mixture_medians([], none, none, np.empty(0), 2)).all()
    first = np.array([0])
    assert mixture_medians([Curve([], [])], first, first, np.ones(1), 1).tolist() == [np.inf]
