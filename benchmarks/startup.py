"""The CPU time of a new interpreter that imports a library, and its ratio to NumPy's."""

import resource
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from statistics import median

from benchmarks.measure import Row


def run(options: Namespace) -> Iterator[Row]:
    times = {
        module: median(seconds(module) for _ in range(3 * options.repeats))
        for module in ("numpy", "functree", "sklearn.tree")
    }
    for module, time in times.items():
        yield {"Import": module, "Seconds": f"{time:.2f}", "Ratio": f"{time / times['numpy']:.1f}"}


def seconds(module: str) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = so_far()
    code = f"import os; os.environ['OMP_NUM_THREADS'] = '1'; import {module}"
    subprocess.run([sys.executable, "-c", code], check=True)
    return so_far() - start
