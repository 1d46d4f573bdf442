"""Linear leaves

A target whose leaves are lines, and a criterion that judges a split by how well they fit. One split
is then enough for a V, and the tree extrapolates.

Paper: Quinlan (1992), *Learning with continuous classes*.
"""

import matplotlib.pyplot as plt
import numpy as np
from attrs import frozen

import functree as ft


@frozen
class Line:
    slope: float
    intercept: float

    def __call__(self, view: ft.View) -> np.ndarray:
        return self.slope * view["x"] + self.intercept


class Lines(ft.Mean):
    def fit(self, view: ft.View) -> Line:
        root = np.sqrt(view.weights)
        inputs = np.column_stack([view["x"] * root, root])
        return Line(*np.linalg.lstsq(inputs, view.y * root)[0].round(9).tolist())


def loss_saved(parent: ft.View, children: tuple[ft.View, ...]) -> float:
    return parent.summary.loss - sum(child.summary.loss for child in children)


x = np.linspace(-1, 2, 100) + 0.01
vee = ft.dataset({"x": x}, abs(x))
tree = ft.cart(vee, criterion=ft.on_views(loss_saved), target=Lines(), max_depth=1)
print(tree)
assert np.allclose(ft.predict(tree, {"x": [-5, 0.5, 9]}), [5, 0.5, 9])

wider = {"x": np.linspace(-2, 3, 500)}
_, ax = plt.subplots(layout="constrained")
ax.scatter(x, vee.y, s=12, color="grey", label="rows")
ax.plot(wider["x"], ft.predict(tree, wider), label="2 linear leaves")
ax.plot(wider["x"], ft.predict(ft.cart(vee, max_depth=2), wider), label="4 constant leaves")
ax.set(xlabel="x", ylabel="y")
ax.legend()
plt.show()
