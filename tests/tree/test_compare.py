import numpy as np
import pytest

import functree as ft
from tests.helpers import stump

BASE = stump((3, 1), (1, 5))


@pytest.mark.parametrize(
    ("other", "where"),
    [
        (stump((30, 10), (10, 50 + 1e-9)), None),
        (stump((3, 1), (1, 5 + 1e-6)), ()),
        (stump((2.5, 1.5), (1.5, 4.5)), (0,)),
        (BASE.leaf, ()),
        (ft.Split(ft.Threshold("x", 1e-300), BASE.children), ()),
        (ft.Leaf(0.5), ()),
    ],
)
def test_equivalence_forgives_only_rounding_and_scale(other, where):
    assert ft.first_difference(BASE, other) == ft.first_difference(other, BASE) == where
    assert ft.equivalent(BASE, other) == (where is None)


def test_numbers_are_compared_to_nine_digits():
    assert ft.equivalent(ft.Leaf(1e-20), ft.Leaf(1.0000000001e-20))
    assert not ft.equivalent(ft.Leaf(1e-20), ft.Leaf(1.00000001e-20))


def test_parity_repeats_its_subtrees():
    bits = [[n >> 2 & 1, n >> 1 & 1, n & 1] for n in range(8)]
    tree = ft.cart(ft.dataset(bits, [sum(row) % 2 for row in bits]))
    assert ft.repeated_subtrees(tree) == (((0, 0), (1, 1)), ((0, 1), (1, 0)))


def test_leaves_that_predict_arrays_can_be_compared():
    schema = ft.Leaf(0.0).schema
    a, b, c = (ft.Leaf(np.array([1.0, last]), schema=schema) for last in (2.0, 2.0, 3.0))
    assert ft.equivalent(a, b)
    assert not ft.equivalent(a, c)
