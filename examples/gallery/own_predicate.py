"""Circles as tests

A predicate and a splitter of your own: is the row inside a circle around a class's centre?
`ft.sweep` tries every radius, and the tree prints, plots and saves like any other.
"""

import matplotlib.pyplot as plt
import numpy as np
from attrs import frozen

import functree as ft


@frozen
class Circle:
    features = ("x", "y")
    centre: tuple[float, float]
    radius: float = 0

    def distance(self, view: ft.View) -> np.ndarray:
        return np.hypot(view["x"] - self.centre[0], view["y"] - self.centre[1])

    def __call__(self, view: ft.View) -> np.ndarray:
        return np.where(np.isnan(self.distance(view)), -1, self.distance(view) > self.radius)

    def describe(self, branch: int, schema: ft.Schema | None) -> str:
        x, y = self.centre
        return f"{('within', 'beyond')[branch]} {self.radius:.2f} of ({x:.2f}, {y:.2f})"


def circles(view: ft.View, criterion: ft.Scorer) -> ft.Candidates:
    parts = [view.filter(view.y == label) for label in np.unique(view.y)]
    centres = [(float(part["x"].mean()), float(part["y"].mean())) for part in parts]
    distances = [Circle(centre).distance(view) for centre in centres]
    return ft.sweep(
        view, criterion, lambda j, *gap: Circle(centres[j], ft.midpoint(*gap)), values=distances
    )


x, y = np.random.default_rng(0).uniform(-1, 1, (2, 1000))
disc = ft.dataset({"x": x, "y": y}, np.hypot(x - 0.2, y) < 0.6)
tree = ft.grow(disc, splitter=ft.concat(ft.binary, circles), stop=ft.stop.max_depth(1))
print(tree)
assert ft.error(tree, disc) < 0.02 < ft.error(ft.cart(disc, max_depth=3), disc)
assert ft.loads(ft.dumps(tree, types={"Circle": Circle}), types={"Circle": Circle}) == tree

ft.plot_regions(tree, disc).set_aspect("equal")
plt.show()
