import os
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import functree as ft
from functree.engine.available import numba_installed

# Seeded and quick by default; HYPOTHESIS_PROFILE=long searches further, and differently each time.
_always = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=50, derandomize=True, **_always)
settings.register_profile("long", max_examples=1000, derandomize=False, **_always)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

_NEED_NUMBA = ["functree/engine/*", "functree/algorithms/optimal/kernels.py", "tests/engine/*"]
collect_ignore_glob = [] if numba_installed() else _NEED_NUMBA
collect_ignore = [] if find_spec("onnx") else ["functree/tools/exchange/onnx"]


@pytest.fixture(autouse=True)
def _names_for_doctests(doctest_namespace):
    doctest_namespace.update(ft=ft, np=np)
