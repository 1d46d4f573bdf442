"""A quantile forest (Meinshausen, 2006): quantiles of y under the weights that a forest gives."""

from functools import partial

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

covered, width = np.mean((low <= held.y) & (held.y <= high)), high - low
narrow, wide = width[held[0] < 0.25].mean(), width[held[0] > 0.75].mean()
print(f"The 80% intervals cover {covered:.0%}, and widen with x from {narrow:.2f} to {wide:.2f}")
assert 0.73 < covered < 0.87 and wide > 2 * narrow
