"""Reading and writing cells in a subroutine."""

import numba
import numpy as np
import pytest

from functree.core.common import Array
from functree.engine.compiler.jit import entry
from functree.engine.compiler.subroutines import subroutine


@subroutine
def copy_cell(source: Array, target: Array, places: Array) -> None:
    target[places[1]] = source[places[0]]


@entry
def copying(source, target, places):
    copy_cell(source, target, places)


@pytest.mark.parametrize("kind", [np.uint8, np.int32, np.uint64])
def test_any_whole_number_is_an_index_and_a_value_is_converted(kind):
    target = np.zeros(201)
    copying(np.arange(256, dtype=np.uint8), target, np.array([255, 200], kind))
    assert target.tolist() == [0] * 200 + [255]


def test_an_array_with_a_stride_is_read_by_it():
    target = np.zeros(2)
    copying(np.arange(6.0)[::2], target, np.array([2, 1]))
    assert target.tolist() == [0, 4]


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="The bounds are not checked.")
@pytest.mark.parametrize("places", [[-1, 0], [0, -1], [3, 0], [0, 3]])
def test_the_bounds_check_refuses_an_index_from_the_end_too(places):
    with pytest.raises(IndexError):
        copying(np.zeros(3), np.zeros(3), np.array(places))
