"""A recursion of your own: predictions that never fall as `dose` rises.

The bounds that a split on dose puts on its two sides descend with the rows.
"""

import attrs
import numpy as np

import functree as ft

Seed = tuple[ft.View, float, float]


def falls(table: ft.Table) -> np.ndarray:
    means = table.proportions[..., 1]
    return (table.features == "dose") & (means[:, 0] > means[:, 1])


def step(seed: Seed) -> ft.Leaf | ft.Fork[Seed]:
    view, low, high = seed
    leaf = attrs.evolve(ft.Leaf.of(view), prediction=min(max(view.summary.prediction, low), high))
    winner = ft.best(ft.thresholds(view, ft.vetoed(ft.gain(ft.variance), falls)))
    if winner is None or len(view) < 20:
        return leaf
    left, right = view.partition(winner.predicate)
    on_dose, middle = winner.predicate.feature == "dose", leaf.prediction
    seeds = [(left, low, middle if on_dose else high), (right, middle if on_dose else low, high)]
    return ft.Fork(winner.predicate, seeds, leaf)


rng = np.random.default_rng(0)
dose, age = rng.random((2, 1000))
data = ft.dataset({"dose": dose, "age": age}, 2 * dose + age + rng.normal(0, 0.3, 1000))
free, monotone = ft.cart(data, min_split=20), ft.unfold(step, (data, -np.inf, np.inf))
grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 100)] * 2), axis=-1).reshape(-1, 2)
drops = [(np.diff(ft.predict(t, grid).reshape(100, 100)) < 0).sum() for t in (free, monotone)]
print(f"Along dose, the prediction drops in {drops[0]} places if free, and {drops[1]} if not")
assert drops[0] > 0 == drops[1]
assert ft.squared_error(monotone, data) < 0.3 * data.y.var()
