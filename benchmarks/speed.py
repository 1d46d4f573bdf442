"""Growing one tree on 20 columns: functree's CPU time, `ft.dataset` included, over each peer's.

functree is compiled and warm. "Without numba" is its time on a plain view, over scikit-learn's.
That, and the row of a million, are single runs.

Leaves, held-out score (accuracy, or R^2) and peak extra memory are listed for functree and then
for each peer. LightGBM bins the columns, so its tree is approximate, and YDF splits by entropy.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, r2_score

import functree as ft
from benchmarks import peers
from benchmarks.measure import Data, Row, classes, numbers, race, with_peak_memory

HELD = 20_000


def tsallis(p: np.ndarray) -> np.ndarray:
    return 2 * (1 - (p**1.5).sum(axis=-1))


def mixed(rows: int, seed: int) -> Data:
    """Half the columns become ten levels in no order, and a tenth of all cells go missing."""
    x, y = classes(rows, seed)
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(np.where(rng.random(x.shape) < 0.1, np.nan, x)).add_prefix("x")
    for name in frame.columns[:10]:
        shuffled = rng.permutation(list("abcdefghij"))
        frame[name] = pd.qcut(frame[name], 10, labels=shuffled).astype("str").astype("category")
    return frame, y


CASES: list[tuple[str, Callable[[int, int], Data], int, int | None, Any]] = [
    ("2 classes, Gini", classes, 100_000, 8, None),
    ("2 classes, entropy", classes, 100_000, 8, ft.entropy),
    ("2 classes, a user's impurity", classes, 100_000, 8, tsallis),
    ("2 classes", classes, 100_000, None, None),
    ("regression", numbers, 100_000, 8, None),
    ("2 classes", classes, 1_000_000, 8, None),
    ("10 classes", partial(classes, count=10), 30_000, 8, None),
    ("2 classes", classes, 1_000, None, None),
    ("100 classes", partial(classes, count=100), 5_000, None, None),
    ("regression", numbers, 20_000, None, None),
    ("regression, every node then read", numbers, 20_000, None, None),
    ("half nominal, 10% missing", mixed, 100_000, 8, None),
]


def run(options: Namespace) -> Iterator[Row]:
    for title, make, size, depth, impurity in CASES:
        rows = round(size * options.scale)
        name = f"{title}, {rows:,} rows, {f'depth {depth}' if depth else 'fully grown'}"
        if options.only not in name:
            continue
        x, y = make(rows + HELD, options.seed)
        work = peers.Work(x[:rows], y[:rows], x[rows:], depth, impurity, "read" in title)
        fits = {"functree": peers.functree(work)}
        fits["functree"]()
        wanted = {x: make for x, make in peers.PEERS.items() if x not in options.without}
        fits |= {peer: fit for peer, prepare in wanted.items() if (fit := prepare(work))}
        score = r2_score if work.regression else accuracy_score
        leaves, scores, memory = {}, {}, {}
        for who, fit in fits.items():
            (count, predict), memory[who] = with_peak_memory(fit)
            leaves[who], scores[who] = count(), score(y[rows:], predict())
        plain = {"plain": peers.functree(work, engine=False)}
        repeats = 1 if size >= 1_000_000 else options.repeats * (10 if size < 5000 else 1)
        times = race(fits, repeats) | race(plain, 1)
        if make is not mixed and impurity is not tsallis:
            check_alike(name, leaves, scores, exact=depth is not None)
        ours = times["functree"]
        yield {
            "Work": name,
            "Seconds": f"{ours:.3g}",
            **{p: f"{ours / times[p]:.2f}" if p in times else "-" for p in peers.PEERS},
            "Without numba": f"{times['plain'] / times['scikit-learn']:.2f}",
            "Leaves": " / ".join(map(str, leaves.values())),
            "Score": " / ".join(f"{each:.3f}" for each in scores.values()),
            "Peak MB": " / ".join(f"{each / 1e6:.0f}" for each in memory.values()),
        }


def check_alike(name: str, leaves: dict[str, int], scores: dict[str, float], exact: bool) -> None:
    """Under one criterion, the trees may differ only by ties and by scikit-learn's float32."""
    size, score = (0.02, 0.005) if exact else (0.1, 0.03)
    if (
        abs(leaves["functree"] / leaves["scikit-learn"] - 1) > size
        or abs(scores["functree"] - scores["scikit-learn"]) > score
    ):
        raise SystemExit(f"{name}: the trees differ. Leaves: {leaves}. Scores: {scores}.")
