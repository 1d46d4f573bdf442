"""Overfitting and pruning

As a tree grows, its training error only falls, but its test error turns up. Cross-validation finds
a good size without seeing the test rows.

Paper: Breiman, Friedman, Olshen and Stone (1984), *Classification and Regression Trees*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

rng = np.random.default_rng(0)
x = rng.uniform(-1, 1, (6000, 4))
mislabelled = rng.random(6000) < 0.15
train, test = ft.holdout(ft.dataset(x, (np.hypot(x[:, 0], x[:, 1]) < 0.8) ^ mislabelled), 2 / 3)

sequence = ft.prune.weakest_links(ft.cart(train))
errors = sequence.errors(test)
columns = {"leaves": sequence.sizes, "training error": sequence.risks, "test error": errors}
print(ft.Report(columns, "A disc among noise, with 15% of the labels flipped"))

alpha = ft.prune.choose_alpha(ft.cart, train, folds=5, tree=sequence.tree)
chosen = sequence.place(alpha)
print(f"Cross-validation, which never sees the test rows, keeps {sequence.sizes[chosen]} leaves.")
assert sequence.risks[0] == 0
assert errors[chosen] < min(errors[0], errors[-1]) - 0.05

ft.plot_pruning(sequence, test)
ft.plot_regions(sequence[chosen], train)
plt.show()
