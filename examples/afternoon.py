"""From a criterion to a saved tree

Write an impurity, check its laws, compare it on real tables, and draw and save the winner.

Paper: Kearns and Mansour (1996), *On the boosting ability of top-down decision tree learning
algorithms*.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import functree as ft
from functree.testing import check_criterion, check_impurity

TABLES = Path(__file__).parent.parent / "tests/reference/j48"


# 1. Write it: Kearns and Mansour's impurity, summed over the classes.
def kearns_mansour(p: np.ndarray) -> np.ndarray:
    return np.sqrt(p * (1 - p)).sum(axis=-1)


# 2. Check its laws.
check_impurity(kearns_mansour, examples=30)
check_criterion(ft.gain(kearns_mansour), examples=30)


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
ft.plot_tree(tree, max_nodes=7)
plt.show()

# 5. Save it as JSON, and load it.
saved = ft.dumps(tree)
assert ft.loads(saved) == tree
print(f"The least mean error is that of {winner!r}. Its tree takes {len(saved):,} characters.")
