import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft


def edges(x, bins=255, weights=None):
    view = ft.dataset({"x": x}, np.arange(len(x)) % 2, weights=weights)
    ((_, neighbours),) = ft.binned(view, bins).neighbours
    return neighbours


def test_a_heavy_value_has_a_bin_to_itself_and_the_others_share_the_rest():
    found = edges(np.concatenate([np.arange(-200, 0), np.zeros(99_600), np.arange(1, 201)]))
    assert {(-1, 0), (0, 1)} < set(found)
    assert len(found) >= 253
    assert np.diff([high for _, high in found]).max() == 2


@pytest.mark.parametrize("code", [-99999, 99999, np.inf])
@pytest.mark.parametrize("spread", [1, 5000])
def test_a_code_far_from_the_real_values_has_a_bin_to_itself(code, spread):
    real = np.random.default_rng(0).normal(size=19_980) * spread
    expected = (code, real.min()) if code < 0 else (real.max(), code)
    assert expected in edges(np.append(real, [code] * 20))


def test_even_values_get_even_bins():
    assert edges(np.arange(100), 4) == ((24, 25), (49, 50), (74, 75))


@given(st.lists(st.integers(1, 60), min_size=2, max_size=60), st.integers(2, 40), st.booleans())
def test_there_are_never_too_many_bins_and_weights_count_as_copies(counts, bins, is_skewed):
    values = np.cumsum(np.array(counts, float) ** (9 if is_skewed else 1))
    found = edges(np.repeat(values, counts), bins)
    assert 0 < len(found) < bins
    assert found == edges(values, bins, counts)
