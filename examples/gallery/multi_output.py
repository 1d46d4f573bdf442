"""A target that reads an extra column: regression on two outputs at once."""

import numpy as np

import functree as ft


def outputs(view: ft.View) -> np.ndarray:
    return np.column_stack([view.y, view["second"]])


class Means(ft.Mean):
    def fit(self, view: ft.View) -> tuple[float, ...]:
        return tuple(np.average(outputs(view), axis=0, weights=view.weights).tolist())

    def losses(self, prediction: tuple[float, ...], view: ft.View) -> np.ndarray:
        return ((outputs(view) - prediction) ** 2).sum(axis=1)

    def statistics(self, view: ft.View) -> np.ndarray:
        z = outputs(view) - self.fit(view)
        return view.weights[:, None] * np.column_stack([np.ones(len(z)), (z**2).sum(axis=1), z])


@ft.impurity(task="regression")
def total_variance(means: np.ndarray) -> np.ndarray:
    return means[..., 1] - (means[..., 2:] ** 2).sum(axis=-1)


a, b = np.random.default_rng(0).random((2, 200))
data = ft.dataset({"a": a, "b": b, "second": 2.0 * (b > 0.3)}, 1.0 * (a > 0.6), extras=["second"])
tree = ft.cart(data, impurity=total_variance, target=Means())
print(tree)
assert len(ft.leaves(tree)) == 4
assert np.allclose(ft.predict(tree, {"a": a, "b": b}), outputs(data))
