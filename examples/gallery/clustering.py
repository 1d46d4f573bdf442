"""Clustering tree

Grow a tree with no target, and get a rule for each cluster. The columns themselves are the outputs
whose variance the splits reduce.

Paper: Blockeel, De Raedt and Ramon (1998), *Top-down induction of clustering trees*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

rng = np.random.default_rng(0)
group = rng.integers(3, size=300)
x, y = (np.array([[0, 0], [8, 0], [8, 8]])[group] + rng.normal(size=(300, 2))).T
data = ft.dataset({"x": x, "y": y}, task="unsupervised")
tree = ft.cart(data, max_leaves=3)
print(ft.rules(tree))
assert len(set(zip(group, ft.leaf_index(tree, data), strict=True))) == 3

ft.plot_regions(tree, data)
plt.show()
