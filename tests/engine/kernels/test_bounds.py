"""The kernel hands down the bounds that Python does."""

from functools import partial

import pytest

import functree as ft
from tests.engine.agreement import same
from tests.helpers import noisy


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_monotone_tree(classes, gaps):
    view = noisy(300, classes=classes, gaps=gaps, weighted=True)
    assert same(partial(ft.cart, monotone={0: 1, 1: 1}), view).size > 20
