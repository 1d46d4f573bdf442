"""Isolation forest

Random cuts set an outlier apart sooner than an ordinary row. So grow trees of random cuts on small
samples, and let each leaf predict its depth. A leaf that still holds several rows adds the depth
that they would need on average. The forest's prediction is then a row's mean path length.

Paper: Liu, Ting and Zhou (2008), *Isolation forest*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

SAMPLE = 256


def mean_path(rows: float) -> float:
    """The mean depth at which random cuts isolate one of so many rows."""
    return sum(2 / k for k in range(2, round(rows) + 1))


def isolation_tree(view: ft.View) -> ft.Tree:
    # A node is offered one cut of one feature, so the criterion has nothing to choose between.
    tree = ft.cart(view, splitter=ft.ensemble.random_cuts(), max_depth=8)
    lengths = [len(path) + mean_path(node.weight) for path, node in ft.paths(tree)]
    return ft.with_predictions(tree, lengths)


def anomaly(rows: np.ndarray) -> np.ndarray:
    """Near 1 for an outlier, and about a half or less for an ordinary row."""
    return 2 ** (-ft.predict(forest, rows) / mean_path(SAMPLE))


rng = np.random.default_rng(0)
clusters = rng.normal(0, 0.5, (1000, 2)) + rng.choice([-2, 2], (1000, 1))
angles = rng.uniform(0, 2 * np.pi, 20)
outliers = 6 * np.column_stack([np.cos(angles), np.sin(angles)])
x = np.vstack([clusters, outliers])

# The targets only have to differ, so that no node of several rows counts as pure.
data = ft.dataset(x, np.arange(len(x)), task="regression")
forest = ft.forest(data, isolation_tree, size=50, features=1, share=SAMPLE / len(x))
suspects = anomaly(x).argsort()[-len(outliers) :]
found = np.count_nonzero(suspects >= len(clusters))
print(f"Of the {len(suspects)} highest scores, {found} are those of the planted outliers")
assert found >= 18

steps = np.linspace(-7, 7, 100)
grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
figure, ax = plt.subplots(layout="constrained")
shades = ax.contourf(steps, steps, anomaly(grid).reshape(100, 100), cmap="Blues", alpha=0.6)
ax.scatter(*x.T, s=4, color="black")
ax.scatter(*x[suspects].T, s=80, facecolor="none", edgecolor="red", label="highest scores")
ax.legend(loc="upper left")
figure.colorbar(shades, label="anomaly score")
plt.show()
