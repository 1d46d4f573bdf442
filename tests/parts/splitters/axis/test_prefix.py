import numpy as np
import pytest

from functree.parts.splitters.axis.prefix import Addends

RNG = np.random.default_rng(0)
ROWS = 3000


@pytest.mark.parametrize("scale", [1e-295, 1e-9, 1, 1e290])
@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("some", [False, True])
def test_both_sides_of_every_cut_add_up(scale, columns, some):
    values = scale * np.array([RNG.random(ROWS), RNG.normal(size=ROWS), np.zeros(ROWS)])
    positions = np.array([RNG.permutation(ROWS) for _ in range(columns)])
    known = np.broadcast_to(np.arange(ROWS) < 2500, positions.shape) if some else None
    kept = np.arange(0, columns * (ROWS - 1), 7) if some else None
    addends = Addends.of(values, np.ones(ROWS), columns)
    assert (addends.units is None) == (scale == 1e-295)

    ranked = values[:, positions] * (known if some else 1)
    below = ranked.cumsum(axis=2)[..., :-1]
    expected = np.array([below, ranked.sum(axis=2, keepdims=True) - below]).reshape(2, 3, -1)
    expected = expected[..., kept] if some else expected
    assert np.allclose(addends.sides(positions, known, kept), expected, 0, 1e-10 * scale)


def test_whole_numbers_are_exact_even_when_their_total_is_a_power_of_two():
    ones = np.ones((1, 4096))
    below, above = Addends.of(ones, ones[0], 1).sides(np.arange(4096)[None], None, None)
    assert below.tolist() == above[:, ::-1].tolist() == [list(range(1, 4096))]


@pytest.mark.parametrize("light", [2e-9 * ROWS, 1e-10 * ROWS, 1e-30])
def test_a_light_row_keeps_its_digits(light):
    weights = np.append(np.ones(ROWS - 1), light)
    _, above = Addends.of(weights[None], weights, 2).sides(np.arange(ROWS)[None], None, None)
    assert above[0, -1] == pytest.approx(light, rel=2e-10, abs=0)


def test_an_infinite_value_is_not_made_a_whole_number():
    values = np.append(np.ones(ROWS - 1), np.inf)[None]
    _, above = Addends.of(values, np.ones(ROWS), 2).sides(np.arange(ROWS)[None], None, None)
    assert np.isinf(above).all()


@pytest.mark.parametrize(
    ("rows", "orders", "share", "whole"),
    [
        (1000, 4, 1e-3, True),
        (1333, 3, 1e-3, False),
        (4000, 1, 1.1 * 2**-30, True),
        (4000, 1, 0.9 * 2**-30, False),
    ],
)
def test_whole_numbers_are_for_many_cells_of_which_none_is_too_light(rows, orders, share, whole):
    weights = np.append(np.ones(rows - 1), share * rows)
    addends = Addends.of(weights[None], weights, orders)
    assert (addends.units is not None) == whole
    assert not whole or 2**61 <= addends.values.sum() <= 2**62
