"""`python -m functree` leaves nothing for later jobs to compile."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import functree as ft

pytest.importorskip("numba")

JOBS = """
import numpy as np
import functree as ft

rng = np.random.default_rng(1)
x = rng.random((300, 3))
table = {"a": x[:, 0], "b": x[:, 1].astype("f4"), "c": rng.choice(list("pqr"), 300)}
for y in x.sum(axis=1), rng.choice(list("uvw"), 300):
    for gaps in {}, {"d": np.where(x[:, 2] < 0.2, np.nan, x[:, 2])}:
        data = ft.dataset(table | gaps, y, weights=rng.integers(1, 4, 300))
        fast = ft.compiled(data)
        for model in (
            ft.forest(data, size=2),
            ft.boost(data, rounds=2),
            ft.boost(data, rounds=2, bins=16),
            ft.cart(fast, max_leaves=4, stop=lambda view, winner: view.depth > 2),
            ft.cart(fast, max_depth=2, splitter=ft.ensemble.random_projections()),
            ft.cart(fast, max_depth=2, splitter=ft.ensemble.random_cuts(count=2)),
        ):
            ft.predict(model, data)
            ft.predict(model, [{"a": 0.5, "b": None, "c": "p", "d": 0.5}])
    ft.optimal(ft.dataset(table, y), max_depth=2)
"""


def python(*arguments, **settings):
    settings["PYTHONPATH"] = str(Path(ft.__file__).parents[1])
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)


@pytest.mark.slow
def test_it_compiles_every_kernel_and_says_so(tmp_path):
    first = python("-m", "functree", NUMBA_CACHE_DIR=str(tmp_path))
    assert (first.returncode, first.stderr) == (0, "")
    assert "is compiling" in first.stdout
    later = python("-c", JOBS, NUMBA_CACHE_DIR=str(tmp_path))
    assert (later.returncode, later.stderr) == (0, "")


def test_it_says_why_it_cannot():
    done = python("-m", "functree", NUMBA_DISABLE_JIT="1")
    assert done.returncode == 1
    assert "Nothing was compiled, because numba is turned off" in done.stderr
