"""At and past each limit, a call ends soon and within its memory."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import resource

import numpy as np

import functree as ft

# Far above what these calls need, and far below what a runaway would take.
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
rng = np.random.default_rng(0)

def levels(count, classes, rows=5000):
    return ft.dataset({{"c": np.arange(rows) % count}}, rng.integers(classes, size=rows),
                      nominal=["c"], task="classification")

def gaps(rows, columns=20):
    x = rng.random((rows, columns))
    return ft.dataset(np.where(rng.random(x.shape) < 0.3, np.nan, x), rng.integers(2, size=rows))

try:
    print(ft.depth({call}))
except ft.LimitError as error:
    print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
@pytest.mark.parametrize(
    ("call", "printed"),
    [
        ("ft.cart(levels(1000, 2), max_depth=3)", "3"),
        ("ft.cart(levels(40, 5), max_depth=3)", "3"),
        ("ft.cart(levels(1000, 1000), max_depth=1)", "1"),
        ("ft.cart(levels(16, 1000), max_depth=1)", "1"),
        ("ft.id3(levels(20_000, 2, rows=20_000))", "1"),
        ("ft.grow(levels(22, 200), splitter=ft.subsets(22))", "max_levels"),
        (
            "ft.dataset(np.zeros((10**6, 1)), np.arange(10**6), task='classification')",
            "max_classes",
        ),
        ("ft.id3(gaps(1000))", "max_splits"),
    ],
)
def test_under_a_cap_on_memory_and_time(call, printed):
    command = [sys.executable, "-W", "error", "-c", SCRIPT.format(call=call)]
    one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # Each thread reserves addresses.
    assert printed in subprocess.check_output(command, text=True, env=one_thread)
