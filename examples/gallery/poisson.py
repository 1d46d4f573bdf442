"""Poisson deviance

A tree for counts, from a target whose leaves follow from sums, and an impurity. The mean deviance
of a node is `2 * (mean(y log y) - m log m)`, where `m` is its mean. The result is scikit-learn's
Poisson tree.

Paper: Chaudhuri, Lo, Loh and Yang (1995), *Generalized regression trees*.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.tree import DecisionTreeRegressor

import functree as ft


def x_log_x(x: np.ndarray) -> np.ndarray:
    return x * np.log(np.where(x > 0, x, 1))


@ft.impurity(task="regression")
def deviance(means: np.ndarray) -> np.ndarray:
    return 2 * (means[..., 2] - x_log_x(means[..., 1]))


class Rate(ft.targets.Summed):
    def values(self, view: ft.View) -> np.ndarray:
        return np.column_stack([view.y, x_log_x(view.y)])

    def prediction_of(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 1] / sums[..., 0]

    def loss_of(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 0] * deviance(sums)


rng = np.random.default_rng(0)
x = rng.random((1000, 3))
events = rng.poisson(np.exp(3 * x[:, 0] + x[:, 1]))
data = ft.dataset(x, events, task="regression")
tree = ft.cart(data, impurity=deviance, target=Rate(), max_depth=3)
print(tree)
peer = DecisionTreeRegressor(criterion="poisson", max_depth=3).fit(x, events)
assert np.allclose(ft.predict(tree, x), peer.predict(x))
assert not np.allclose(ft.predict(tree, x), ft.predict(ft.cart(data, max_depth=3), x))

ft.plot_regions(tree, data)
plt.show()
