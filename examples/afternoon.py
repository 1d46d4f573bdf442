"""A researcher's afternoon: write a criterion, check it, compare it, plot it, and keep the tree.

The figure and the tree go to the folder given, or to a new temporary one.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import functree as ft
from functree.testing import check_criterion, check_impurity

TABLES = Path(__file__).parent.parent / "tests/reference/j48"
folder = Path(sys.argv[1] if sys.argv[1:] else tempfile.mkdtemp())


# 1. Write it: Kearns and Mansour's impurity, summed over the classes.
def kearns_mansour(p: np.ndarray) -> np.ndarray:
    return np.sqrt(p * (1 - p)).sum(axis=-1)


# 2. Check its laws.
check_impurity(kearns_mansour)
check_criterion(ft.gain(kearns_mansour))


# 3. Compare it with CART and J48.
def mine(view: ft.View) -> ft.Tree:
    return ft.prune.error_based(view)(ft.cart(view, impurity=kearns_mansour))


learners = {"mine": mine, "cart": ft.cart, "j48": ft.j48}
frames = {name: pd.read_csv(TABLES / f"{name}.csv") for name in ("iris", "labor", "vote")}
tables = {name: ft.dataset(frame, frame.columns[-1]) for name, frame in frames.items()}
results = ft.compare(learners, tables, folds=5)
print(results)

# 4. Plot the winner's tree.
winner = pd.DataFrame(results).groupby("learner")["error"].mean().idxmin()
tree = learners[winner](tables["vote"])
figure = Figure(figsize=(11, 6), layout="constrained")
ft.plot_tree(tree, ax=figure.subplots())
figure.savefig(folder / "winner.png")

# 5. Save it, and load it.
(folder / "winner.json").write_text(ft.dumps(tree), encoding="utf-8")
assert ft.loads((folder / "winner.json").read_text(encoding="utf-8")) == tree
print(f"The least mean error is that of {winner!r}. Its tree and figure are in {folder}")
