"""Monotone predictions

A split hands bounds down to its children, so that predictions never fall as `dose` rises. It takes
three small parts: `inherit` divides the bounds, a veto rules out splits in the wrong order, and the
leaves are clipped. The built-in `monotone=` works in the same way.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


class Clipped(ft.Mean):
    def fit(self, view: ft.View) -> float:
        low, high = view.state
        return float(np.clip(super().fit(view), low, high))


def divide_bounds(view: ft.View, winner: ft.Candidate) -> list[tuple[float, float]]:
    low, high = view.state
    if winner.predicate.feature != "dose":
        return [(low, high), (low, high)]
    left, right = view.partition(winner.predicate)
    middle = (left.summary.prediction + right.summary.prediction) / 2
    return [(low, middle), (middle, high)]


def falls(table: ft.Table) -> np.ndarray:
    means = table.proportions[..., 1]
    return (table.features == "dose") & (means[:, 0] > means[:, 1])


rng = np.random.default_rng(0)
dose, age = rng.random((2, 1000))
data = ft.dataset({"dose": dose, "age": age}, 2 * dose + age + rng.normal(0, 0.3, 1000))
trees = {
    "free": ft.cart(data, min_split=20),
    "by inherit=": ft.cart(
        data,
        min_split=20,
        target=Clipped(),
        criterion=ft.vetoed(ft.gain(ft.variance), falls),
        inherit=divide_bounds,
        state=(-np.inf, np.inf),
    ),
    "by monotone=": ft.cart(data, min_split=20, monotone={"dose": 1}),
}

steps = np.linspace(0, 1, 100)
grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
drops = {}
figure, panels = plt.subplots(1, 3, figsize=(8, 3), sharey=True, layout="constrained")
for panel, (name, tree) in zip(panels, trees.items(), strict=True):
    by_age = ft.predict(tree, grid).reshape(100, 100)
    drops[name] = (np.diff(by_age) < 0).sum()
    print(f"{name}: the prediction drops in {drops[name]} places along dose")
    for row in 10, 90:
        panel.plot(steps, by_age[row], label=f"age {steps[row]:.1f}")
    panel.set(title=name, xlabel="dose")
panels[0].set(ylabel="prediction")
panels[0].legend()

assert drops["free"] > 0 == drops["by inherit="] == drops["by monotone="]
assert all(ft.squared_error(tree, data) < 0.3 * data.y.var() for tree in trees.values())
plt.show()
