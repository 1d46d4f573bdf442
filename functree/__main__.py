"""`python -m functree` compiles the kernels ahead of their first use.

It does a small job of each kind that needs a kernel, so it compiles just what a user's jobs would.
"""

import argparse
import logging
import sys
import time

import numpy as np

import functree as ft
from functree.engine.available import numba_fault


def _table(*, numeric: bool = False, weight: float = 1, gaps: bool = False) -> ft.View:
    a, b = np.random.default_rng(0).random((2, 40))
    target = a + b if numeric else np.where(a > b, "above", "below")
    if gaps:
        a[::5] = np.nan
    return ft.dataset({"a": a, "b": b}, target, weights=np.full(len(a), weight))


def _growth() -> None:
    ft.cart(ft.compiled(_table()))
    ft.cart(ft.compiled(ft.datasets.weather()))  # It has columns of levels.


def _prediction() -> None:
    data = ft.compiled(_table(gaps=True))
    ft.predict(ft.forest(data, size=2), data)
    ft.predict(ft.force(data, ft.Threshold("a", 0.5), ft.Leaf.of), data)  # It divides some rows.


def _bins() -> None:
    ft.boost(_table(numeric=True), rounds=1)


def _random_cuts() -> None:
    ft.cart(ft.compiled(_table()), splitter=ft.ensemble.random_cuts())


def _projections() -> None:
    data = ft.compiled(_table())
    ft.predict(ft.cart(data, splitter=ft.ensemble.random_projections()), data)


def _optimal_trees() -> None:
    # The sums are small integers, large integers or floats, and each kind has its own kernel.
    for weight in 1, 10_000, 0.5:
        ft.optimal(_table(weight=weight), max_depth=2)
    ft.optimal(_table(numeric=True), max_depth=2)


_JOBS = {
    "growth": _growth,
    "prediction": _prediction,
    "bins": _bins,
    "random cuts": _random_cuts,
    "projections": _projections,
    "optimal trees": _optimal_trees,
}


def main() -> None:
    """Compile every kernel that is not in the cache yet, or exit with the reason why not."""
    description = "Compile functree's kernels ahead of their first use."
    argparse.ArgumentParser("python -m functree", description=description).parse_args()
    if fault := numba_fault():
        sys.exit(f"Nothing was compiled, because {fault}. functree will run in Python.")
    logging.basicConfig(format="  %(message)s", stream=sys.stdout)
    for name, job in _JOBS.items():
        print(f"Preparing {name}.", flush=True)
        start = time.perf_counter()
        job()
        print(f"  Ready in {time.perf_counter() - start:.1f} s.")


if __name__ == "__main__":
    main()
