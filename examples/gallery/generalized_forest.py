"""Generalized random forest

To estimate something other than a mean, give the rows new outcomes at each node, and split on
those as a regression tree would. For a quantile, the new outcome is whether a row lies above the
node's own quantile. This finds a change in spread, which a forest of means sees only faintly.

The kernel calls `statistics` in Python at each node, and makes the search itself.

Paper: Athey, Tibshirani and Wager (2019), *Generalized random forests*.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

LEVEL = 0.9


def quantile(values: np.ndarray, weights: np.ndarray) -> float:
    order = values.argsort()
    below = weights[order].cumsum()
    return values[order[below.searchsorted(LEVEL * below[-1])]]


class AboveQuantile(ft.Mean):
    def statistics(self, view: ft.View) -> np.ndarray:
        above = view.y > quantile(view.y, view.weights)
        return view.weights[:, None] * np.column_stack([np.ones(len(view)), above, above**2])


def estimate(target: ft.Mean) -> np.ndarray:
    """Each query's quantile, among the training rows as the forest weighs them for it."""
    learner = partial(ft.cart, target=target, min_leaf=20)
    forest = ft.forest(data, learner, size=50, features=1.0, share=0.5, honest=True)
    return np.array([quantile(y, each) for each in ft.ensemble.row_weights(forest, data, queries)])


rng = np.random.default_rng(0)
x = rng.uniform(-1, 1, (2000, 20))
y = rng.normal(0, np.where(x[:, 0] > 0, 2, 1))
data = ft.dataset(x, y)
queries = rng.uniform(-1, 1, (200, 20))
truth = 1.2816 * np.where(queries[:, 0] > 0, 2, 1)  # The 90% quantile of a normal distribution.

misses = {}
_, ax = plt.subplots(layout="constrained")
for name, target in {"split on y": ft.Mean(), "relabelled": AboveQuantile()}.items():
    estimates = estimate(target)
    misses[name] = np.abs(estimates - truth).mean()
    print(f"{name}: the 90% quantile is missed by {misses[name]:.2f}")
    ax.scatter(queries[:, 0], estimates, s=12, label=name)
order = queries[:, 0].argsort()
ax.plot(queries[order, 0], truth[order], color="grey", label="true")
ax.set(xlabel="first feature", ylabel="90% quantile")
ax.legend()

assert misses["relabelled"] < misses["split on y"] / 2
plt.show()
