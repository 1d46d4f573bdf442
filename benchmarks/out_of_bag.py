"""Out-of-bag accuracy of forests of 100 trees on the real reference tables: the mean over seeds.

scikit-learn gets one column for each level of a nominal feature, and the gaps as they are.
functree gets that same one-hot table, and also the table as it came.
"""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import functree as ft
from benchmarks.measure import Row

FOLDER = Path(__file__).parent.parent / "tests/reference/j48"
TABLES = ["breast_cancer", "credit_g", "diabetes", "glass", "iris", "labor", "soybean", "vote"]


def accuracy(data: ft.View, seeds: range) -> float:
    right = [ft.out_of_bag(ft.forest(data, seed=seed), data) == data.y for seed in seeds]
    return float(np.mean(right))


def run(options: Namespace) -> Iterator[Row]:
    for name in (name for name in TABLES if options.only in name):
        x = pd.read_csv(FOLDER / f"{name}.csv")
        y = x.pop(x.columns[-1])
        one_hot = pd.get_dummies(x)
        seeds = range(options.seed, options.seed + options.repeats)
        peers = (RandomForestClassifier(oob_score=True, random_state=seed) for seed in seeds)
        theirs = np.mean([peer.fit(one_hot, y).oob_score_ for peer in peers])
        yield {
            "table": name,
            "functree": f"{accuracy(ft.dataset(x, y), seeds):.3f}",
            "functree, one-hot": f"{accuracy(ft.dataset(one_hot, y), seeds):.3f}",
            "scikit-learn": f"{theirs:.3f}",
            "standard error": f"{np.sqrt(theirs * (1 - theirs) / len(y)):.3f}",
        }
