"""A tree, its regions and its pruning

Three plots of one oblique tree. It is grown on half of the rows, and pruned to the
subtree that does best on the other half.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

# Three classes that meet along slanted lines, with noise.
rng = np.random.default_rng(1)
x, y = rng.uniform(-1, 1, (2, 500))
labels = np.where(y > 0.7 * x + 0.35, "heath", np.where(x + 0.6 * y > 0.2, "marsh", "wood"))
x, y = np.array([x, y]) + rng.normal(0, 0.09, (2, 500))
train, held = ft.holdout(ft.dataset({"x": x, "y": y}, labels), 1 / 2, seed=0)

splitter = ft.concat(ft.binary, ft.linear(ft.directions.logistic()))
sequence = ft.prune.weakest_links(ft.grow(train, splitter=splitter))
tree = min(sequence, key=lambda subtree: (ft.error(subtree, held), subtree.size))
print(tree)
assert len(ft.leaves(tree)) == 3

places = [["tree", "tree"], ["regions", "pruning"]]
_, panels = plt.subplot_mosaic(places, figsize=(7.5, 7), layout="constrained")
ft.plot_tree(tree, ax=panels["tree"])
ft.plot_regions(tree, train, ax=panels["regions"])
ft.plot_pruning(sequence, held, ax=panels["pruning"])
plt.show()
