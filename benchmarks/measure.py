"""Measuring CPU time and memory, and the data that several benchmarks share."""

import ctypes
import gc
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from sklearn.datasets import make_classification, make_friedman1

Row = dict[str, str]
Data = tuple[Any, np.ndarray]


def classes(rows: int, seed: int, count: int = 2, columns: int = 20) -> Data:
    return make_classification(
        rows, columns, n_informative=10, flip_y=0.05, n_classes=count, random_state=seed
    )


def numbers(rows: int, seed: int) -> Data:
    return make_friedman1(rows, 20, noise=1, random_state=seed)


def race(jobs: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, float]:
    """The median CPU seconds of each job. They take turns, so that any drift hits them all."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            gc.collect()
            start = time.process_time()
            job()
            times[name].append(time.process_time() - start)
    return {name: median(each) for name, each in times.items()}


def with_peak_memory(job: Callable[[], Any]) -> tuple[Any, float]:
    """A job's result, and how many bytes the process grew by at most. Linux only; else NaN.

    tracemalloc would miss what compiled peers allocate, so this reads the kernel's own mark.
    """
    if sys.platform != "linux":
        return job(), float("nan")
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Or memory freed earlier would be reused unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before = _high_water()
    return job(), _high_water() - before


def _high_water() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
