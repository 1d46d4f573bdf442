"""The loop keeps its side of the C interface."""

import copy
import ctypes
import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest

import functree as ft
from functree.engine.tracer.graph import Graph
from functree.engine.tracer.machine import compiled_loop, machine_code
from functree.engine.tracer.processor import LANES


def line(intercept=1.0):
    graph = Graph()
    slope = graph.totals(0) / graph.totals(2)
    return graph.program(slope * graph.cells(1) + intercept, scale=slope)


@pytest.mark.parametrize("count", [0, 1, 4, 5, 8, 11])
def test_the_c_function_writes_whole_lanes_and_no_more(count):
    pointer = ctypes.c_void_p
    integer = ctypes.c_int64
    signature = ctypes.CFUNCTYPE(
        ctypes.c_double, pointer, integer, pointer, integer, pointer, pointer
    )
    loop = compiled_loop(line())
    cells = np.arange(65.0)[1:]  # These two are not aligned for vectors.
    scores = np.zeros(17)[1:]
    totals = np.array([6.0, 0, 3])
    scale = signature(loop.address)(
        cells.ctypes.data,
        64,
        totals.ctypes.data,
        count,
        scores.ctypes.data,
        loop.constants.ctypes.data,
    )
    written = count + -count % LANES
    assert scale == 2
    assert scores.tolist() == [*(2 * cells[1::4][:written] + 1), *[0] * (16 - written)]


def test_results_that_do_not_depend_on_the_candidate():
    graph = Graph()
    scores, scale = compiled_loop(graph.program(3))(np.empty((0, 2)))
    assert scores.tolist() == [3, 3]
    assert np.isnan(scale)
    scores, scale = compiled_loop(graph.program(graph.totals(0) > 0, 7))(np.empty((0, 1)), [2])
    assert (scores.tolist(), scale) == ([1], 7)


def test_nothing_is_fused_or_turned_into_a_reciprocal():
    graph = Graph()
    a, b, c = graph.cells([0, 1, 2])
    x = np.random.default_rng(0).normal(size=(3, 999))
    scores, _ = compiled_loop(graph.program((a * b + c) / graph.totals(0) / 3))(x, [7])
    assert (scores == (x[0] * x[1] + x[2]) / 7 / 3).all()


@pytest.mark.parametrize(
    ("cells", "totals"),
    [([[1]], [1, 2, 3]), ([[1], [2]], [1, 2]), ([1, 2], [1, 2, 3]), ([[1], [2]], [[1], [2], [3]])],
)
def test_arrays_must_cover_the_inputs(cells, totals):
    with pytest.raises(ValueError, match="reads 2 rows of cells and 3 totals"):
        compiled_loop(line())(cells, totals)


def test_a_loop_is_cached_and_outlives_the_cache():
    loop = compiled_loop(line())
    assert compiled_loop(line()).address == loop.address
    machine_code.cache_clear()
    gc.collect()
    assert loop([[0], [5]], [2, 0, 1])[0] == 11


def test_threads_compile_at_once():
    def score(intercept):
        return compiled_loop(line(intercept))([[0], [0]], [1, 1, 1])[0].item()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score, [2, 3, 4, 5] * 3)) == [2, 3, 4, 5] * 3


def test_a_long_program():
    def gini(counts):
        p = counts / counts.sum(axis=0)
        return (p * (1 - p)).sum(axis=0)

    graph = Graph()
    counts = np.random.default_rng(0).random((700, 5))
    scores, _ = compiled_loop(graph.program(gini(graph.cells(range(700)))))(counts)
    np.testing.assert_allclose(scores, gini(counts), rtol=1e-14)


def test_a_loop_is_equal_only_to_itself_and_prints_briefly():
    loop = compiled_loop(line())
    assert (repr(loop), loop == copy.copy(loop)) == (f"Loop(address={loop.address})", False)


def test_programs_that_differ_in_their_constants_share_their_code():
    loops = [compiled_loop(line(intercept)) for intercept in (2.5, -7, 1e300)]
    assert len({loop.address for loop in loops}) == 1
    assert [loop([[0], [0]], [1, 1, 1])[0].item() for loop in loops] == [2.5, -7, 1e300]


def test_code_is_dropped_with_its_last_loop():
    loop = compiled_loop(line())
    owner = weakref.ref(machine_code(loop.program)[1])  # This program has no constant to move.
    machine_code.cache_clear()
    assert owner() is not None
    del loop
    assert owner() is None


@pytest.mark.slow
@pytest.mark.parametrize("allowed", ["0", "1"])
def test_avx_is_used_only_where_numba_may_use_it(allowed):
    if not llvm.get_host_cpu_features().get("avx"):
        pytest.skip("This processor has no AVX.")
    code = """if True:
        import llvmlite.binding as llvm
        from functree.engine.tracer.graph import Graph
        from functree.engine.tracer.machine import compiled_loop

        emit = llvm.TargetMachine.emit_object
        def spy(machine, module):
            print("%ymm" in machine.emit_assembly(module.clone()))
            return emit(machine, module)
        llvm.TargetMachine.emit_object = spy
        graph = Graph()
        digits = graph.cells(range(6)) * [1, 10, 100, 1000, 10_000, 100_000]
        cells = [[(row + candidate) % 10 for candidate in range(9)] for row in range(6)]
        print(*compiled_loop(graph.program(digits.sum()))(cells)[0].astype(int))
    """
    settings = {"NUMBA_ENABLE_AVX": allowed, "PYTHONPATH": str(Path(ft.__file__).parents[1])}
    shown = subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings)
    sums = "543210 654321 765432 876543 987654 98765 109876 210987 321098"
    assert shown.decode().split() == [str(allowed == "1"), *sums.split()]
