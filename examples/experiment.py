"""From a new part to a paper's table

A forest on a new impurity is compared with outside baselines, on the same folds of six tables.
The scores become mean ranks and a critical-difference plot, by scikit-posthocs. A bar joins the
learners that Nemenyi's test cannot tell apart; six tables are too few to separate many.

Paper: Demšar (2006), *Statistical comparisons of classifiers over multiple data sets*.
"""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scikit_posthocs as posthocs
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import functree as ft


def root_gini(p: np.ndarray) -> np.ndarray:
    return np.sqrt(p * (1 - p).clip(min=0)).sum(axis=-1)


FOLDER = Path(__file__).parent.parent / "tests/reference/j48"
names = ["iris", "glass", "diabetes", "vote", "labor", "breast_cancer"]
frames = {name: pd.read_csv(FOLDER / f"{name}.csv") for name in names}
tables = {name: ft.dataset(frame, frame.columns[-1]) for name, frame in frames.items()}
learners = {
    "new forest": partial(ft.forest, learner=partial(ft.cart, impurity=root_gini), size=20),
    "random forest": RandomForestClassifier(20),
    "boosting": HistGradientBoostingClassifier(max_iter=20, min_samples_leaf=5),
    "one tree": DecisionTreeClassifier(),
}
measures = {"error": ft.error, "auc": ft.auc}
results = pd.DataFrame(ft.compare(learners, tables, folds=3, metric=measures, seconds=True))
print(results.groupby("learner")[["error", "auc", "seconds"]].mean().round(3))

# Folds share their rows, so the test pairs the tables' means, which are independent.
errors = results.pivot(index="data", columns="learner", values="error")
ranks = errors.rank(axis=1).mean()
print(errors.round(3), ranks.round(2).to_frame("mean rank"), sep="\n\n")
_, axes = plt.subplots(figsize=(7, 2.5), layout="constrained")
posthocs.critical_difference_diagram(ranks, posthocs.posthoc_nemenyi_friedman(errors), ax=axes)
assert ranks["new forest"] < ranks["one tree"]
plt.show()
