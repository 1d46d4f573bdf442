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

logging.basicConfig(stream=(log := io.StringIO()))
forest, data = pickle.load(sys.stdin.buffer)
models = [forest, ft.forest(data, size=3), ft.boost(data, rounds=3), ft.optimal(data, max_depth=2)]
predictions = [ft.predict(model, data) for model in models]

complaints = []
for strict in False, True:
    try:
        ft.cart(ft.compiled(data, strict=strict))
    except Exception as error:
        complaints.append(f"{error} {error.__cause__}")
pickle.dump((predictions, log.getvalue().splitlines(), complaints), sys.stdout.buffer)
"""

MOVED = "import numba.core.{0}; del numba.core.{0}.{1}"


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
        ({"sitecustomize.py": MOVED.format("typed_passes", "NopythonRewrites")}, {}, "Rewrites"),
        ({"sitecustomize.py": MOVED.format("compiler", "CompileResult._reduce")}, {}, "_reduce"),
    ],
    ids=["absent", "newer NumPy", "broken llvmlite", "turned off", "moved class", "moved method"],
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
    predictions, logged, complaints = pickle.loads(output)
    for model, predicted in zip(models, predictions, strict=True):
        np.testing.assert_allclose(predicted, ft.predict(model, data))
    assert len(logged) == (3 if reason else 0)  # Once each for growth, optimal and prediction.
    assert len(complaints) == 2  # One who asks for the engine is told more loudly.
    assert all((reason or "'fast' extra") in message for message in logged + complaints)
