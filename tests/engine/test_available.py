"""A user who never asked for the engine is never stopped by it, and the log says why it is slow."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import functree as ft
from functree.engine.available import numba_fault, numba_installed

JOBS = """
import io, logging, pickle, sys, warnings
import functree as ft

warnings.simplefilter("error", ft.DataWarning)

def outcome(job):
    logging.basicConfig(stream=(log := io.StringIO()), level=logging.INFO, force=True)
    return job(), log.getvalue().splitlines()

forest, data = pickle.load(sys.stdin.buffer)
jobs = [
    lambda: ft.predict(forest, data),
    lambda: ft.predict(ft.forest(data, size=3), data),
    lambda: ft.predict(ft.boost(data, rounds=3), data),
    lambda: ft.predict(ft.optimal(data, max_depth=2), data),
]
pickle.dump([outcome(job) for job in jobs], sys.stdout.buffer)
"""


def test_here_numba_works():
    assert numba_installed()
    assert numba_fault() is None


@pytest.mark.parametrize(
    ("files", "settings", "reason"),
    [
        ({"sitecustomize.py": "import sys; sys.modules['numba'] = None"}, {}, None),
        ({"numba.py": "raise ImportError('It needs NumPy 1.')"}, {}, "It needs NumPy 1"),
        ({"llvmlite.py": "raise OSError('No shared library.')"}, {}, "No shared library"),
        ({}, {"NUMBA_DISABLE_JIT": "1"}, "NUMBA_DISABLE_JIT"),
    ],
    ids=["absent", "newer NumPy", "broken llvmlite", "turned off"],
)
def test_jobs_run_in_python_and_say_why(tmp_path, files, settings, reason):
    a, b = np.random.default_rng(0).random((2, 40))
    data = ft.dataset({"a": a, "b": b}, a + b)
    forest = ft.forest(data, size=3)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    path = os.pathsep.join([str(tmp_path), str(Path(ft.__file__).parents[1])])
    output = subprocess.check_output(
        [sys.executable, "-c", JOBS],
        input=pickle.dumps((forest, data)),
        env=os.environ | settings | {"PYTHONPATH": path},
    )
    models = [forest, forest, ft.boost(data, rounds=3), ft.optimal(data, max_depth=2)]
    for model, (predictions, told) in zip(models, pickle.loads(output), strict=True):
        np.testing.assert_allclose(predictions, ft.predict(model, data))
        assert bool(told) == bool(reason)
        assert all(reason in message for message in told)
