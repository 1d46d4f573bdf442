"""Out-of-bag accuracy of forests of 100 trees on the real reference tables: the mean over seeds.

scikit-learn gets one column for each level of a nominal feature, and the gaps as they are.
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


def run(options: Namespace) -> Iterator[Row]:
    for name in (name for name in TABLES if options.only in name):
        x = pd.read_csv(FOLDER / f"{name}.csv")
        y = x.pop(x.columns[-1])
        data, ours, theirs = ft.dataset(x, y), [], []
        for seed in range(options.seed, options.seed + options.repeats):
            ours.append(np.mean(ft.out_of_bag(ft.forest(data, seed=seed), data) == data.y))
            peer = RandomForestClassifier(oob_score=True, random_state=seed)
            theirs.append(peer.fit(pd.get_dummies(x), y).oob_score_)
        accuracy = np.mean(theirs)
        yield {
            "table": name,
            "functree": f"{np.mean(ours):.3f}",
            "scikit-learn": f"{accuracy:.3f}",
            "standard error": f"{np.sqrt(accuracy * (1 - accuracy) / len(y)):.3f}",
        }
