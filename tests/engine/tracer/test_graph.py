"""A trace becomes a program, within its budget."""

import contextlib
import pickle

import numpy as np
import pytest

from functree.core.common import holds
from functree.engine.tracer.graph import Graph, TooLong, Untraceable
from functree.engine.tracer.machine import compiled_loop


def test_a_failed_assumption_makes_the_score_nan():
    graph = Graph()
    p = graph.cells([0, 1])
    assert holds(p > 0)
    assert not holds(np.zeros_like(p) > 0)
    scores, _ = compiled_loop(graph.program(p[0]))([[1, 2, -3], [1, 0, 1]])
    np.testing.assert_array_equal(scores, [1, np.nan, np.nan])


def test_programs_are_values_without_dead_or_repeated_code():
    def program(constant, waste=False):
        graph = Graph()
        p = graph.cells([4, 5, 6])
        total = graph.totals([0, 1])
        if waste:
            np.exp(p)
        return graph.program(np.log(p[0]) * np.log(p[0] * 1) + constant, total[1])

    first = program(np.nan)
    assert {first} == {program(np.nan, waste=True), pickle.loads(pickle.dumps(first))}
    assert program(0.0) != program(-0.0)
    assert (first.cells, first.totals) == ({4}, {1})
    assert [x[0] for x in first.instructions].count("log") == 1


def test_scales_and_values_of_the_wrong_origin_are_refused():
    graph = Graph()
    with pytest.raises(Untraceable, match="scale that depends on the candidates"):
        graph.program(0, graph.cells(0) + 1)
    with pytest.raises(Untraceable, match="earlier call"):
        graph.cells(0) + Graph().cells(0)


def test_an_empty_array_is_of_floats_and_inputs_are_numbered_from_zero():
    assert Graph().cells(np.arange(0)).dtype == float
    with pytest.raises(ValueError, match="numbered from 0"):
        Graph().cells([0, -1])


def test_a_trace_stops_at_the_operation_that_passes_its_budget():
    graph = Graph(most=3000)
    p = graph.cells(range(1000))
    squares = p * p
    with pytest.raises(TooLong, match="more than 3000 instructions"):
        np.sort(squares)


def test_a_budget_that_is_just_enough_changes_nothing():
    def program(most):
        graph = Graph(most)
        return graph.program(np.sort(graph.cells(range(4))).cumsum()[-1])

    whole = program(None)
    assert program(len(whole.instructions)) == whole
    with pytest.raises(TooLong):
        program(len(whole.instructions) - 1)


def test_a_function_that_catches_the_error_gets_no_program():
    graph = Graph(most=20)
    p = graph.cells(range(10))
    graph.program(p[0])
    with contextlib.suppress(Exception):
        p = np.sort(p)
    with pytest.raises(TooLong):
        graph.program(p[0])
