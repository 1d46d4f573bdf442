"""Kernels that few fits need are compiled apart, and act as if they were part of growth."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import functree as ft

pytest.importorskip("numba")

TWO_FITS = """
import logging, sys
import functree as ft

logging.basicConfig(level=logging.INFO)
data = ft.compiled(ft.datasets.weather())
for splitter in ft.binary, ft.ensemble.random_cuts(count=1):
    ft.cart(data, splitter=splitter)
    print("Grown.", file=sys.stderr)
"""


@pytest.mark.slow
def test_a_plain_tree_compiles_its_own_kernels_and_random_cuts_one_more(tmp_path):
    settings = {"PYTHONPATH": str(Path(ft.__file__).parents[1]), "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", TWO_FITS]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    *fits, _ = done.stderr.split("Grown.")
    # The three code numbers, code levels and grow.
    assert [told.count("Compiling the kernel") for told in fits] == [3, 1]


@pytest.mark.parametrize(
    "splitter", [ft.ensemble.random_cuts(count=1), ft.ensemble.random_projections()]
)
def test_an_interrupt_while_the_criterion_is_traced_comes_through(splitter):
    # A criterion is first called from within the search. An impurity is tried before growth.
    def interrupted(table):
        raise KeyboardInterrupt

    x = np.random.default_rng(0).random((40, 2))
    data = ft.compiled(ft.dataset(x, x[:, 0] > x[:, 1]))
    with pytest.raises(KeyboardInterrupt):
        ft.cart(data, splitter=splitter, criterion=interrupted)
    assert ft.cart(data, splitter=splitter).children
