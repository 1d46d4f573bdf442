"""Each traced ufunc gives NumPy's value, at the ends of the range and with a zero's sign."""

import platform
from itertools import product

import numpy as np
import pytest
from scipy import special

from functree.engine.tracer.graph import Graph
from functree.engine.tracer.machine import compiled_loop
from functree.engine.tracer.ufuncs import UFUNCS

SIZES = np.array([0, 5e-324, 1e-310, 1e-200, 1e-3, 0.5, 1, 2, 2.5, 3, 40, 710, 1e155, 1.7e308])
SPECIAL = np.concatenate([SIZES, -SIZES, [np.inf, -np.inf, np.nan]])
PAIRS = np.array(list(product(SPECIAL, repeat=2))).T.copy()
ON_X86 = platform.machine() in ("x86_64", "AMD64")


def assert_same(function, *arguments, signed=True):
    """Call a function on real arrays, and on traced arrays of one element."""
    graph = Graph()
    program = graph.program(function(*graph.cells(np.arange(len(arguments))[:, None])))
    found, _ = compiled_loop(program)(arguments)
    with np.errstate(all="ignore"):
        expected = function(*arguments).astype(float)
    # A subnormal result has few digits, and may differ in the last of them.
    np.testing.assert_allclose(found, expected, rtol=1e-13, atol=1e-322)
    if signed:
        known = ~np.isnan(expected)
        np.testing.assert_array_equal(np.signbit(found[known]), np.signbit(expected[known]))


@pytest.mark.parametrize("name", sorted(UFUNCS))
def test_each_ufunc_on_special_values(name):
    ufunc = getattr(np, name, None) or getattr(special, name)
    arguments = PAIRS[: ufunc.nin]
    if name.startswith("bitwise") or name == "invert":
        assert_same(lambda *xs: ufunc(*(x > 0 for x in xs)), *arguments)
        return
    # Between 0.0 and -0.0, NumPy's choice depends on the processor. For `fmin` and `fmax` it also
    # depends on the place in the array.
    signed = name not in ("fmin", "fmax") and (ON_X86 or name not in ("minimum", "maximum"))
    assert_same(ufunc, *arguments, signed=signed)


@pytest.mark.parametrize("q", [0, 1, 2, 3, 8, -1, -2, -3, 0.5, -0.5, 1.5, 2.5, -1.5, -7.5, 0.3, 9])
def test_constant_powers(q):
    assert_same(lambda x: x**q, SPECIAL)
    assert_same(lambda x: np.float_power(x, q), SPECIAL)
    graph = Graph()
    names = {x[0] for x in graph.program(graph.cells(0) ** q).instructions}
    assert ("power" in names) == (q in (0.3, 9))


@pytest.mark.parametrize("constant", [0.0, -0.0, 1, -1, 2, 0.25, 3, 2.0**1023, 5e-324, np.inf])
@pytest.mark.parametrize("ufunc", [np.add, np.multiply, np.divide, np.minimum, np.maximum])
def test_a_constant_on_either_side(ufunc, constant):
    signed = ON_X86 or ufunc not in (np.minimum, np.maximum)
    assert_same(lambda x: ufunc(x, constant), SPECIAL, signed=signed)
    assert_same(lambda x: ufunc(constant, x), SPECIAL, signed=signed)


@pytest.mark.parametrize(("low", "high"), [(0.0, 1), (-1, -0.0), (0.0, None), (None, 0.0), (2, 1)])
def test_clipping(low, high):
    signed = ON_X86 and np.lib.NumpyVersion(np.__version__) >= "2.4.0"  # 2.0 differs.
    assert_same(lambda x: np.clip(x, low, high), SPECIAL, signed=signed)
    assert_same(lambda x, bound: np.clip(x, bound, high), *PAIRS, signed=ON_X86)


def test_only_what_changes_no_bit_is_simplified():
    graph = Graph()
    x = graph.cells(0)
    assert graph.program((-0.0 + x) * 1 / 1) == graph.program(1 * x + -0.0) == graph.program(x)
    assert graph.program(x) not in [graph.program(each) for each in (x + 0.0, 1 / x, x * 0, x / 2)]
