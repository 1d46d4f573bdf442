"""Honest tree

One half of the rows chooses the tests, and `ft.refit` fills the leaves from the other half. Leaves
are then unbiased: on pure noise, they stray from zero no more than chance allows.

Paper: Athey and Imbens (2016), *Recursive partitioning for heterogeneous causal effects*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def honest(view: ft.View) -> ft.Tree:
    choosing, estimating = ft.holdout(view, 1 / 2)
    return ft.refit(ft.cart(choosing, min_leaf=20), estimating)


def z_scores(tree: ft.Tree) -> np.ndarray:
    """Each leaf's mean over its standard error. Unbiased leaves have a spread of 1."""
    return np.array([leaf.prediction * np.sqrt(leaf.weight) for leaf in ft.leaves(tree)])


rng = np.random.default_rng(0)
noise = ft.dataset(rng.random((4000, 10)), rng.normal(size=4000))
greedy = z_scores(ft.cart(noise, min_leaf=20))
fair = z_scores(honest(noise))
print(f"Greedy leaves stray {greedy.std():.2f} standard errors, and honest ones {fair.std():.2f}")
assert fair.std() < 1.2 < 2 < greedy.std()

_, ax = plt.subplots(layout="constrained")
for label, scores in ("greedy", greedy), ("honest", fair):
    ax.hist(scores, bins=np.linspace(-6, 6, 25), density=True, alpha=0.6, label=label)
ax.set(xlabel="a leaf's mean, in standard errors", ylabel="density")
ax.legend()
plt.show()
