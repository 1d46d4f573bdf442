"""Quantile forest

Give an interval for each row, not only a mean. A forest weights the training rows that share a
query's leaves, and the interval runs between two weighted quantiles of their targets.

Paper: Meinshausen (2006), *Quantile regression forests*.
"""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def quantiles(forest: ft.ensemble.Forest, data: ft.View, rows: Any, levels: list) -> np.ndarray:
    """`(rows, levels)`: the least target at which a row's weights add up to each level."""
    order = data.y.argsort()
    weights = ft.ensemble.row_weights(forest, data, rows, sparse=True)[:, order].sorted_indices()
    # Each row adds up to 1, so one running sum passes the level q of row i at i + q.
    places = weights.data.cumsum().searchsorted(np.arange(weights.shape[0])[:, None] + levels)
    return data.y[order][weights.indices[places]]


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    x = rng.random((1200, 2))
    y = x[:, 0] * rng.normal(size=1200)  # The spread grows with x.
    train, held = ft.holdout(ft.dataset(x, y))
    forest = ft.forest(train, partial(ft.cart, min_leaf=25))
    low, high = quantiles(forest, train, held, [0.1, 0.9]).T

    covered = np.mean((low <= held.y) & (held.y <= high))
    narrow = np.mean((high - low)[held[0] < 0.25])
    wide = np.mean((high - low)[held[0] > 0.75])
    print(f"The 80% intervals cover {covered:.0%}, and widen from {narrow:.2f} to {wide:.2f}")
    assert 0.73 < covered < 0.87 and wide > 2 * narrow

    order = np.argsort(held[0])
    _, ax = plt.subplots(layout="constrained")
    ax.fill_between(held[0][order], low[order], high[order], alpha=0.3, label="80% interval")
    ax.scatter(held[0], held.y, s=8, label="held-out rows")
    ax.set(xlabel="x", ylabel="y")
    ax.legend(loc="upper left")
    plt.show()
