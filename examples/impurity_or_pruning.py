"""Which matters more on real tables: the choice of impurity, or the choice of pruning?

One run of three folds is quick but noisy. Give a number, such as 10, to repeat it.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import functree as ft

FOLDER = Path(__file__).parent.parent / "tests/reference/j48"
TABLES = ["breast_cancer", "credit_g", "diabetes", "glass", "iris", "labor", "soybean", "vote"]
REPEATS = int(sys.argv[1]) if sys.argv[1:] else 1
IMPURITIES = [ft.gini, ft.entropy]


def prunings(tree: ft.Tree) -> list[ft.Tree]:
    pruners = [ft.prune.pessimistic(1), ft.prune.upper_bound(), ft.prune.mdl()]
    return [tree, *(pruner(tree) for pruner in pruners)]


def grid(data: ft.View) -> np.ndarray:
    """`(impurities, prunings, 2)`: the error and the leaves, averaged over the folds."""
    results = [
        [
            [(ft.error(each, held), len(ft.leaves(each))) for each in prunings(tree)]
            for tree in (ft.cart(train, impurity=impurity) for impurity in IMPURITIES)
        ]
        for seed in range(REPEATS)
        for train, held in ft.folds(data, 3, seed=seed)
    ]
    return np.mean(results, axis=0)


rows = {}
for name in TABLES:
    frame = pd.read_csv(FOLDER / f"{name}.csv")
    text = frame.iloc[:, :-1].select_dtypes(exclude="number")
    results = grid(ft.dataset(frame, frame.columns[-1], nominal=text.columns))
    by_impurity, by_pruning = results.mean(axis=1), results.mean(axis=0)
    rows[name] = {
        "error points: impurity": 100 * np.ptp(by_impurity[:, 0]),
        "pruning": 100 * np.ptp(by_pruning[:, 0]),
        "leaves, most / fewest: impurity": by_impurity[:, 1].max() / by_impurity[:, 1].min(),
        "pruning ": by_pruning[:, 1].max() / by_pruning[:, 1].min(),
    }
spread = pd.DataFrame(rows).T
spread.loc["mean"] = spread.mean()
print("The spread between the best and the worst choice, under 3-fold cross-validation")
print(spread.round(1).to_string())
*_, size_by_impurity, size_by_pruning = spread.loc["mean"]
assert size_by_pruning > 3 * size_by_impurity
