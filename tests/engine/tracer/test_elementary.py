"""The vectorised logarithms and powers, against NumPy's."""

from itertools import product

import numpy as np
import pytest

from functree.engine.tracer.graph import Graph
from functree.engine.tracer.machine import compiled_loop

rng = np.random.default_rng(0)
SIZE = 50_000
ANY = rng.integers(0, 2**64, SIZE, np.uint64).view(float)
NEAR_ZERO = rng.normal(size=SIZE) * 10 ** rng.uniform(-18, 0.5, SIZE)
EDGES = np.array([0, 5e-324, 1e-310, 2.0**-1022, 0.5, 1, 2, 3, 709.78, 709.79, 745.1, 745.2])
EDGES = np.append(EDGES, [2.0**53 - 1, 2.0**53, 1e30, np.finfo(float).max, np.inf, np.nan])
EDGES = np.append(EDGES, -EDGES)


def native(ufunc, *arguments):
    graph = Graph()
    program = graph.program(ufunc(*graph.cells(range(ufunc.nin))))
    return compiled_loop(program)(np.broadcast_arrays(*arguments))[0]


def assert_within(units, ufunc, *arguments):
    found = native(ufunc, *arguments)
    with np.errstate(all="ignore"):
        expected = ufunc(*arguments)
    special = ~np.isfinite(expected) | (expected == 0)
    np.testing.assert_array_equal(found[special], expected[special])
    assert (np.signbit(found) == np.signbit(expected))[~np.isnan(expected)].all()
    np.testing.assert_array_max_ulp(found[~special], expected[~special], units)


@pytest.mark.parametrize("ufunc", [np.log, np.log2, np.log1p, np.exp, np.expm1])
def test_a_few_units_in_the_last_place(ufunc):
    for x in ANY, NEAR_ZERO, 1 + NEAR_ZERO, np.linspace(-750, 750, SIZE), EDGES:
        assert_within(3, ufunc, x)


def test_powers():
    assert_within(2, np.power, abs(ANY), NEAR_ZERO)
    assert_within(2, np.power, -abs(NEAR_ZERO), np.arange(SIZE) % 41 - 20.0)
    assert_within(2, np.power, *np.array(list(product(EDGES, repeat=2))).T)


@pytest.mark.parametrize("y", [0.3, -1.7, 20.1, -100.3, 2000.5])
def test_the_error_of_a_power_grows_slowly_with_the_exponent(y):
    assert_within(2 + abs(y) // 30, np.power, np.linspace(0, 3, SIZE), np.full(SIZE, y))


def test_what_must_be_exact():
    exponents = np.arange(-1074.0, 1024)
    assert (native(np.log2, np.ldexp(1.0, exponents.astype(int))) == exponents).all()
    assert native(np.log, [1.0]) == 0
    assert native(np.exp, [0.0]) == 1
    assert (native(np.power, 0.0, abs(NEAR_ZERO)) == 0).all()
    assert (native(np.power, 1.0, ANY) == 1).all()
