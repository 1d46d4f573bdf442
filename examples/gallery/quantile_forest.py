"""Quantile forest

Give an interval for each row, not only a mean. A forest weights the training rows that share a
query's leaves, and the interval runs between two weighted quantiles of their targets.

Paper: Meinshausen (2006), *Quantile regression forests*.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

rng = np.random.default_rng(0)
x = rng.random((1200, 2))
train, held = ft.holdout(ft.dataset(x, x[:, 0] * rng.normal(size=1200)))  # The spread grows with x.

forest = ft.forest(train, partial(ft.cart, min_leaf=25), size=15)
weights = ft.ensemble.row_weights(forest, train, held)
low, high = np.transpose(
    [np.quantile(train.y, [0.1, 0.9], weights=row, method="inverted_cdf") for row in weights]
)

covered = np.mean((low <= held.y) & (held.y <= high))
narrow = np.mean((high - low)[held[0] < 0.25])
wide = np.mean((high - low)[held[0] > 0.75])
print(f"The 80% intervals cover {covered:.0%}, and widen with x from {narrow:.2f} to {wide:.2f}")
assert 0.73 < covered < 0.87 and wide > 2 * narrow

order = np.argsort(held[0])
_, ax = plt.subplots(layout="constrained")
ax.fill_between(held[0][order], low[order], high[order], alpha=0.3, label="80% interval")
ax.scatter(held[0], held.y, s=8, label="held-out rows")
ax.set(xlabel="x", ylabel="y")
ax.legend(loc="upper left")
plt.show()
