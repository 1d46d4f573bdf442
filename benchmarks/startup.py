"""The CPU time to import and to compile, mostly in a new interpreter; and what a sweep retains."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from statistics import median

import numpy as np

import functree as ft
from benchmarks.measure import Row, classes, with_peak_memory

FIRST_TREE = """import functree as ft
data = ft.compiled(ft.datasets.weather())
ft.predict(ft.cart(data), data)"""

IN_A_LATER_PROCESS = {
    "The first compiled tree of a later process": FIRST_TREE,
    "`import numpy`": "import numpy",
    "`import functree`": "import functree",
    "`import sklearn.tree`": "import sklearn.tree",
}


def run(options: Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        yield row("`python -m functree`, with an empty cache", seconds(cache, "-m", "functree"))
        for name, code in IN_A_LATER_PROCESS.items():
            yield row(name, median(seconds(cache, "-c", code) for _ in range(options.repeats)))

    data = ft.compiled(ft.dataset(*classes(200, options.seed, count=10)), strict=True)
    ft.cart(data)

    def fit(exponent: float) -> float:
        start = time.process_time()
        ft.cart(data, impurity=lambda p: np.log((p**exponent).sum(axis=-1)))
        return time.process_time() - start

    yield row("A tree on 10 classes, with a new impurity", fit(0.7))
    times, memory = with_peak_memory(lambda: list(map(fit, np.linspace(0.1, 0.9, 250))))
    yield row("The same, with a new value of its parameter", median(times))
    yield {"Work": "Trying 250 values of that parameter", "Megabytes": f"{memory / 1e6:.0f}"}


def row(name: str, time: float) -> Row:
    return {"Work": name, "Seconds": f"{time:.2f}"}


def seconds(cache: str, *arguments: str) -> float:
    """The CPU time of a new interpreter that keeps its kernels in the folder `cache`."""

    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    settings = os.environ | {"OMP_NUM_THREADS": "1", "NUMBA_CACHE_DIR": cache}
    start = so_far()
    subprocess.run([sys.executable, *arguments], check=True, env=settings, capture_output=True)
    return so_far() - start
