"""CPU seconds to prove the fewest errors at depth 3, and the ratio to ConTree's, which must agree.

Our times include reading the arrays and building the tree, but not loading or compiling kernels.
"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn import datasets

import functree as ft
from benchmarks.measure import Data, Row, classes, race
from benchmarks.oblique import REFERENCES

MODES = {"numba": True, "NumPy": False}


def tables(options: Namespace) -> Iterator[tuple[str, Data]]:
    for name in ("iris", "glass", "diabetes"):
        frame = pd.read_csv(REFERENCES / f"{name}.csv")
        yield name, (frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].factorize()[0])
    yield "wine", datasets.load_wine(return_X_y=True)
    x, y = datasets.load_breast_cancer(return_X_y=True)
    yield "breast cancer, part", (x[:, :15], y)
    x, y = datasets.load_digits(return_X_y=True)
    yield "digits, part", (x[:400, 18:30], y[:400])
    for count in (2, 4):
        yield "generated", classes(int(400 * options.scale), options.seed, count, columns=12)


def run(options: Namespace) -> Iterator[Row]:
    from pycontree import ConTree

    errors: set[int] = set()

    def ours(x: np.ndarray, y: np.ndarray, compiled: bool) -> None:
        tree = ft.optimal(ft.dataset(x, y), max_depth=3, compiled=compiled)
        errors.add(round(sum(leaf.loss for leaf in ft.leaves(tree))))

    def theirs(x: np.ndarray, y: np.ndarray) -> None:
        errors.add(int((ConTree(max_depth=3).fit(x, y).predict(x) != y).sum()))

    ft.optimal(ft.datasets.weather(), compiled=True)
    ratios: dict[str, list[float]] = {mode: [] for mode in MODES}
    for name, (x, y) in tables(options):
        if options.only not in name:
            continue
        errors.clear()
        jobs = {mode: partial(ours, x, y, compiled) for mode, compiled in MODES.items()}
        seconds = race({"ConTree": partial(theirs, x, y), **jobs}, options.repeats)
        (agreed,) = errors
        row = {"Data": name, "Rows x columns, classes": "{} x {}, {}".format(*x.shape, y.max() + 1)}
        row |= {"Errors": str(agreed), "ConTree": f"{seconds['ConTree']:.3f}"}
        for mode in MODES:
            ratios[mode].append(seconds[mode] / seconds["ConTree"])
            row[mode] = f"{seconds[mode]:.3f} ({ratios[mode][-1]:.2f})"
        yield row
    if errors:
        means = {mode: f"({geometric_mean(each):.2f})" for mode, each in ratios.items()}
        yield dict.fromkeys(row, "") | {"Data": "Geometric mean"} | means
