"""Impurity or pruning?

On real tables, pruning changes a tree's size far more than the choice of impurity does. One run of
three folds is quick but noisy, so raise `REPEATS` before you quote the errors.

Paper: Mingers (1989), *An empirical comparison of selection measures for decision-tree induction*.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import functree as ft

FOLDER = Path(__file__).parent.parent / "tests/reference/j48"
TABLES = ["breast_cancer", "credit_g", "diabetes", "glass", "iris", "labor", "soybean", "vote"]
REPEATS = 1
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
    by_impurity = results.mean(axis=1)
    by_pruning = results.mean(axis=0)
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

sizes = spread.iloc[:-1, 2:].set_axis(["among impurities", "among prunings"], axis=1)
_, ax = plt.subplots(layout="constrained")
sizes.plot.barh(xlabel="leaves of the largest tree, over those of the smallest", ax=ax)
plt.show()
