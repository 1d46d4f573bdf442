"""The CPU time of a new interpreter that imports a library, or grows and uses a compiled tree."""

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
from benchmarks.measure import Row, classes

FIRST_TREE = """import functree as ft
data = ft.compiled(ft.datasets.weather())
ft.predict(ft.cart(data), data)"""


def run(options: Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        yield row("The first compiled tree ever", seconds(FIRST_TREE, cache))
        jobs = {f"`import {x}`": f"import {x}" for x in ("numpy", "functree", "sklearn.tree")}
        for name, code in {
            "The first compiled tree of a later process": FIRST_TREE,
            **jobs,
        }.items():
            yield row(name, median(seconds(code, cache) for _ in range(options.repeats)))
    data = ft.compiled(ft.dataset(*classes(200, options.seed, count=10)), strict=True)
    ft.cart(data)
    start = time.process_time()
    ft.cart(data, impurity=lambda p: np.log((p**0.7).sum(axis=-1)))
    yield row("A new impurity, on 10 classes", time.process_time() - start)


def row(name: str, time: float) -> Row:
    return {"Work": name, "Seconds": f"{time:.2f}"}


def seconds(code: str, cache: str) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, settings = so_far(), {"OMP_NUM_THREADS": "1", "NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | settings)
    return so_far() - start
