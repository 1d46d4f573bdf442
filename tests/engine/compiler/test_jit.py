"""What a kernel may do: make arrays, and call a traced loop."""

import gc

import numpy as np
import pytest
from numba.core.errors import TypingError

from functree.engine.compiler.jit import entry, run_loop
from functree.engine.layout import MOST_LANES
from functree.engine.tracer.graph import Graph
from functree.engine.tracer.machine import compiled_loop


def test_an_entry_may_ask_to_make_arrays():
    @entry(allocates=True)
    def count(size):
        return len(np.empty(size))

    assert count(3) == 3


def test_a_kernel_runs_a_loop_with_its_constants():
    @entry
    def score(address, cells, totals, scores, constants):
        return run_loop(address, cells, 32, totals, 4, scores, constants)

    graph = Graph()
    loop = compiled_loop(graph.program(graph.cells(1) * 2.5 + graph.totals(0), scale=9))
    scores = np.zeros(MOST_LANES)
    assert score(loop.address, np.arange(32.0), np.ones(1), scores, loop.constants.ctypes.data) == 9
    assert scores[:4].tolist() == [3.5, 13.5, 23.5, 33.5]


@pytest.mark.parametrize("collects", [True, False])
def test_compiling_leaves_the_collector_of_cycles_as_it_was_even_if_it_fails(collects):
    @entry
    def wrong(number):
        return number.nothing

    try:
        if not collects:
            gc.disable()
        with pytest.raises(TypingError):
            wrong(1)
        assert gc.isenabled() == collects
    finally:
        gc.enable()
