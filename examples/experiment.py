"""A paper's experiment: a new impurity against Gini and entropy, in trees and in forests."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare

import functree as ft


def root_gini(p: np.ndarray) -> np.ndarray:
    return np.sqrt(p * (1 - p).clip(min=0)).sum(axis=-1)


FOLDER = Path(__file__).parent.parent / "tests/reference/j48"
names = ["iris", "glass", "diabetes", "vote", "labor", "breast_cancer"]
frames = {name: pd.read_csv(FOLDER / f"{name}.csv") for name in names}
tables = {name: ft.compiled(ft.dataset(x, x.columns[-1])) for name, x in frames.items()}
trees = {f.__name__: partial(ft.cart, impurity=f) for f in (ft.gini, ft.entropy, root_gini)}
forests = {name: partial(ft.forest, learner=tree, size=10) for name, tree in trees.items()}

for kind, learners in ("single trees", trees), ("forests", forests):
    folds = pd.DataFrame(ft.compare(learners, tables, folds=3, repeats=2, by_fold=True))
    # Folds share their rows, so the test pairs the tables' means, which are independent.
    errors = folds.groupby("data")[list(learners)].mean()
    p_value = friedmanchisquare(*errors.to_numpy().T).pvalue
    print(f"Error of {kind}; Friedman's test gives p = {p_value:.2f}\n{errors.round(3)}\n")
    assert errors.shape == (6, 3) and errors.mean().max() < 0.25
