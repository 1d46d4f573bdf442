"""A traced function gives NumPy's numbers, or says which operation it cannot follow."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import functree as ft
from functree.engine.tracer.graph import Graph
from functree.engine.tracer.machine import compiled_loop
from functree.engine.tracer.scalars import Untraceable
from functree.engine.tracer.tracing import Traced

SPECIAL = [0, -0.0, 1, -1, 0.5, -2.5, 3, 1e-3, 40, np.inf, -np.inf, np.nan]
PAIRS = np.array(list(product(SPECIAL, repeat=2)))
TABLES = np.random.default_rng(0).integers(0, 5, (9, 2, 3)) / 7 + [0, 0, 0.1]
MATRIX = np.array([[0, 1, 2], [1, 0, 0.5], [3, 1, 0]])
NAMES = {"np": np, "ft": ft, "special": special, "math": math, "M": MATRIX}


def inputs(graph, shape):
    return graph.cells(np.arange(math.prod(shape)).reshape(shape))


def assert_agrees(function, samples, rtol=1e-13):
    """Compare every element of the result, picked by a total so that one loop serves."""
    graph = Graph()
    result = function(inputs(graph, samples.shape[1:]))
    with np.errstate(all="ignore"):
        expected = np.array([function(x.copy()) for x in samples])
    assert isinstance(result, Traced)
    assert result.shape == expected.shape[1:]
    assert result.dtype == (bool if expected.dtype == bool else float)
    chosen = np.where(graph.totals(0) == np.arange(result.size), result.ravel(), 0).sum()
    loop = compiled_loop(graph.program(chosen))
    found = [loop(samples.reshape(len(samples), -1).T, [i])[0] for i in range(result.size)]
    expected = expected.reshape(len(samples), -1).T.astype(float)
    np.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol / 100)


def written(source):
    """A function of p, from statements whose last is its result."""
    *steps, last = source.split("; ")
    scope = dict(NAMES)
    exec("def f(p): " + "; ".join([*steps, f"return {last}"]), scope)
    return scope["f"]


SUPPORTED = """
    (2 - p) / (1 + p) * -p + abs(+p) + 2**p
    (p > 0.2) + (p < 0.1)
    (p > 0.2) * (p < 0.5)
    (p > 0.2) + 1 + (p == 0) * p + (p != 0) / 2
    np.maximum(p > 0.2, p <= 0) ^ True & ~(p >= 0.5) | False
    p.T[1:, ::-1].reshape(-1).take([0, 2]) + p.take(1) + p.item(2) + p[1, 2] + len(p)
    sum(x for row in p.swapaxes(0, 1) for x in row)
    p[:, [2, 0]] + p[:, np.array([True, False, True])]
    np.roll(np.flip(np.moveaxis(np.expand_dims(p, 0), 0, 2)), 1) * np.shape(p)[1]
    np.divide(1, p, out=np.zeros_like(p), where=p > 0)
    np.log2(p, out=np.ones(p.shape), where=p > 0)
    x = np.full_like(p, 3); np.log(p, out=x, where=p > 0); x
    x = np.ones(3); x += p[0]; x *= p[1]; x
    x = p.copy(); y = x[0]; y += 1; x[1, 1] -= 2; x + p
    a = p.sum(); b = a; b += 1; a * b
    x = p.copy(); x[x == 0] = 1; x[p[:, 0] > 0.2] = p[0, 1]; x
    x = np.zeros_like(p, dtype=bool); x[0] = p[0]; x
    np.add.reduce(p) + np.subtract.reduce(p, 0) + np.multiply.accumulate(p)[1]
    np.maximum.accumulate(p, axis=1) + np.minimum.reduce(p, axis=None)
    p.sum((0, 1), keepdims=True, initial=2) + np.sum(p, axis=-1, where=p > 0.2)
    (p > 0.2).sum(-1) + (p > 0).prod(1) + np.prod(p + 1, axis=1)
    p.max(1, initial=0.15, where=p < 0.4) + np.min(p, 1) + np.amax(p) + np.ptp(p, axis=1)
    p[:, :0].sum(1) + p[:, :0].prod(1) + p[:, 0]
    np.tile(p, 7).sum(axis=-1)
    p.mean(1) + np.mean(p > 0.2) + np.mean(p, axis=1, where=p > 0)
    p.var(0) + np.std(p, axis=1, ddof=1, keepdims=True) + p.std(where=p > 0)
    p.any(0) & np.all(p, axis=0) | p[:1].all(0)
    np.any(p > 0.5, axis=1, where=p < 0.6)
    p.cumsum(1) + np.cumsum(p > 0).reshape(2, 3) + np.cumprod(p, axis=0)
    np.diff(p) + np.diff(p, 2) + np.diff(p, axis=0)[:, 1:] + np.diff(p > 0.2)
    np.count_nonzero(p, axis=1) + np.count_nonzero(p)
    np.average(p, 1, [1, 2, 3]) + np.average(p) + np.average(M[:2], axis=1, weights=p)
    np.average(p, axis=0, weights=[1, 3])
    sum(np.linalg.norm(p - 0.2, q, axis=-1) for q in (None, 0, 1, 2, 3, np.inf, -np.inf))
    np.where(p, 1 / p, M[0]) + np.where(M[0] > 0, p, 2)
    np.where(p > 0.2, p > 0.4, True)
    np.clip(p, 0.1, 0.4) + p.clip(0.2) + p.clip(max=0.3) + np.clip(0.3, None, p)
    np.nan_to_num(p * np.log(p)) + np.nan_to_num(np.log(p), neginf=-9)
    np.nansum(p * np.log(p), axis=-1)
    np.einsum("...k,...k", p, p) + np.einsum("...i,ij,...j->...", p, M, p)
    np.einsum("ba", p) + np.einsum("ii", p[:, :2]) + np.einsum("ii->i", p[:, 1:])
    np.einsum("...k,...k->...", p[:, None], p)
    np.einsum("...k,...k->...", p[:, None], M)
    p @ M + (M @ p.T).T + p[0] @ M + p[0] @ p[1] + (p @ M[0])[:, None]
    p.dot(M) + np.dot(p, 2) + np.dot(M, p[0])
    (p > 0.2) @ (M > 0)
    np.sort(p) + np.sort(p, axis=0)
    np.sort(np.append(M[0], M[1]) * (p / p * p).ravel())
    x = p.copy(); x.sort(); x
    np.stack([p[0], M[0]], axis=-1) + np.column_stack([p[0], p[1] > 0])
    np.concatenate([p > 0, p], axis=1)
    p.astype(bool).astype(float) + (p > 0.2).astype(int) + np.ones_like(p)
    p.setflags(write=False); np.copy(p)
    x = np.asarray(p) + 1; p.__array_wrap__((np.sqrt(x) * np.log2(x) / x**2).sum(axis=-1))
    p.__array_wrap__(np.asarray((1 - np.asarray(p)).sum()))
    p.__array_wrap__(np.array([p[0, 0], p[1, 1]]) * 2) + np.array([p[0, 1], 1])
    np.add.reduce(np.stack([p, -p]), 0, dtype=bool)
    np.maximum.reduce(p > 0.2, 1, dtype=float)
    np.where(p > 0.2, p > 0.4, p)
    np.where(p > 0.2, 2, p > 0)
    np.where(p > 0.2, p, 2)
    np.logical_not(np.floor(-p)) ^ np.logical_or(p, np.floor(p))
    p.__array_wrap__(np.asarray(p > 0.2) * np.asarray(p < 0.5)) & (p > 0)
    np.add.reduce(p > 0.2, 1, float) + p[:, :0].max(1, initial=2) + p[:, :0].any(1)
    np.subtract.reduce(np.tile(p, 3), 1)
    np.linalg.norm(p - 0.2, np.inf, -1) - 2 * np.linalg.norm(p - 0.2, -np.inf, -1)
    np.linalg.norm(np.floor(-p), 0, 1) + np.linalg.norm(p, 0, 1) + np.linalg.norm(p[0], 1)
    np.diff(np.stack([p, p * p, 1 - p, p]))
    np.diff(np.stack([p, p * p, 1 - p, p]), axis=0)
    x = np.stack([p, 1 - p, p * p]); y = np.sort(x); x.sort(); x + 2 * y
    p.__array_wrap__(2 / np.asarray(p + 1) + (1 - np.asarray(p)))
    np.nansum(p, 1) + np.ptp(p, 1) + np.count_nonzero(p, 1) + np.average(p, 1) + np.var(p, 1)
    np.nan_to_num(1 / p).clip(-9, 9) + np.nan_to_num(-1 / p).clip(-8, 8) + np.zeros_like(p)
    np.einsum("ij,kj", p, p) + np.einsum("ij,ij", p, p)
    np.dot(np.stack([p, p * p]), M) + np.matmul(M[:2, :2], np.stack([p, 1 - p]))
    ft.gini.of_proportions(p) + ft.entropy.of_proportions(p) + ft.tsallis(1.3).of_proportions(p)
""".strip().splitlines()


@pytest.mark.parametrize("source", [x.strip() for x in SUPPORTED])
def test_what_people_write(source):
    assert_agrees(written(source), TABLES)


@pytest.mark.parametrize("size", [1, 2, 5, 8, 11])
def test_sorting_any_length(size):
    assert_agrees(np.sort, np.random.default_rng(size).normal(size=(200, size)))


UNARY = "-{}|abs({})|np.sqrt({})|np.floor({})|np.sign({})|np.square({})|np.cumsum({})|{}[::-1]"
BINARY = "({} + {})|({} - {})|({} * {})|({} / {})|np.minimum({}, {})|np.fmax({}, {})"
BINARY += "|np.where({} > {}, p, 2)|({} <= {}) * 1.0|({}.sum() * {})|({}.max() + {})"
CONSTANTS = [f"np.full_like(p, {x})" for x in ("0.0", "-0.0", "1", "0.1", "np.inf", "np.nan")]


def longer(parts):
    parts = parts.map("({})".format)
    return st.builds(str.format, st.sampled_from(UNARY.split("|")), parts) | st.builds(
        str.format, st.sampled_from(BINARY.split("|")), parts, parts
    )


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.recursive(st.just("p") | st.sampled_from(["p[::-1]", *CONSTANTS]), longer, max_leaves=10))
def test_random_expressions_are_exact(source):
    # The sign of the smaller of two zeros is left open, and a division would show it.
    assert_agrees(written(source), PAIRS[(PAIRS != 0).all(axis=1)], rtol=0)


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("1 if p[0, 0] > 0 else 2", "a branch on a value"),
        ("max(p[0])", "a branch on a value"),
        ("np.maximum(np.asarray(p), 0)", "a branch on a value"),
        ("float(p.sum())", r"float\(\)"),
        ("math.log(p[0, 0])", r"float\(\)"),
        ("np.asarray(p, float)", r"float\(\)"),
        ("int(p.sum())", r"int\(\)"),
        ("round(p.sum())", r"round\(\)"),
        ("set(p[0])", r"hash\(\)"),
        ("p.tolist()", "tolist"),
        ("p.nonzero()", "nonzero"),
        ("p.argmax()", "argmax"),
        ("p[p > 0]", "indexing by a mask"),
        ("p[0, p[0]]", "indexing by a value"),
        ("p.take(p[0])", "indexing by a value"),
        ("p[p > 0] = [1, 2]; p", "indexing by a mask"),
        ("np.where(p)", "numpy.where with one"),
        ("np.argsort(p)", "numpy.argsort"),
        ("np.linalg.det(p)", "numpy.linalg.det"),
        ("np.linalg.norm(p, 1)", "norm of a matrix"),
        ("np.linalg.norm(p.sum(), 1)", "norm of a matrix"),
        ("np.dot(p, np.ones((2, 3, 2)))", "more than two axes"),
        ("np.einsum(p, [0, 1])", "without subscripts"),
        ("p.max(where=p > 0)", "maximum.reduce with where="),
        ("np.subtract.reduce(p, where=p > 0, initial=1)", "subtract.reduce with where="),
        ("special.gamma(p)", "scipy.special.gamma"),
        ("np.frompyfunc(abs, 1, 1)(p)", "the ufunc abs"),
        ("p % 2", "numpy.remainder"),
        ("p & p", "bitwise"),
        ("np.add.outer(p, p)", "numpy.add.outer"),
        ("np.log(p, where=p > 0)", "where= but no out="),
        ("np.add(p, p, dtype='f4')", "dtype="),
        ("np.diff(p, prepend=0)", "numpy.diff.*prepend"),
        ("p.astype(int)", "a cast to int"),
        ("p.astype('f4')", "a cast to float32"),
        ("np.asarray(p > 0).sum()", "adding bools"),
        ("x = np.zeros(3); np.log(p[0], out=x); (x * p).sum()", "out= with an array"),
        ("x = y = np.ones(3); x += p[0]; (y * p).sum()", "out= with an array"),
    ],
)
def test_refusals_name_the_operation(source, named):
    graph = Graph()
    with pytest.raises(Untraceable, match=named):
        graph.program(written(source)(inputs(graph, (2, 3))))


def test_a_real_array_is_left_alone():
    scores = real = np.zeros(2)
    scores += Graph().cells([0, 1])
    assert isinstance(scores, Traced)
    assert real.tolist() == [0, 0]


@pytest.mark.parametrize("size", [7, 8, 21])
def test_short_sums_go_from_the_left_and_long_ones_in_halves(size):
    def added(row):
        half = len(row) // 2
        return sum(row[1:], row[0]) if len(row) < 8 else added(row[:half]) + added(row[half:])

    graph = Graph()
    rows = np.random.default_rng(0).normal(size=(size, 99))
    scores, _ = compiled_loop(graph.program(graph.cells(range(size)).sum()))(rows)
    assert (scores == added(list(rows))).all()


@pytest.mark.filterwarnings("ignore:Degrees of freedom")
def test_a_variance_with_no_freedom_left():
    assert_agrees(lambda p: np.var(p, axis=0, ddof=3), TABLES)


@pytest.mark.parametrize(
    "source", ["p.sum()", "p.mean()", "p @ p[::-1]", "p.sum(initial=-0.0)", "p.cumsum()", "p.min()"]
)
def test_a_reduction_gives_a_zero_the_sign_that_numpy_does(source):
    assert_agrees(written(f"1 / ({source})"), np.array([[-0.0, -0.0], [0.0, 0.0]]))


def test_a_sort_puts_nan_last():
    assert_agrees(np.sort, np.array(list(product([1, -np.inf, np.inf, np.nan], repeat=4))))
