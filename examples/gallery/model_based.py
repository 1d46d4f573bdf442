"""Model-based tree

Each node fits a line in `dose`, and is split where that line stops holding. A row's *score* is its
pull on the line's two coefficients. If one line suits all the rows, the scores add up to about 0 on
both sides of any cut, so the criterion looks for a cut where they do not. No line is fitted for a
candidate. A fixed bound on the statistic stands in for the paper's p-value.

Paper: Zeileis, Hothorn and Hornik (2008), *Model-based recursive partitioning*.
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
        return self.slope * view["dose"] + self.intercept


class Lines(ft.Mean):
    def fit(self, view: ft.View) -> Line:
        return Line(*np.polyfit(view["dose"], view.y, 1, w=np.sqrt(view.weights)).round(3).tolist())

    def statistics(self, view: ft.View) -> np.ndarray:
        """The weight, and the scores, made uncorrelated and of variance 1."""
        residuals = view.y - view.summary.prediction(view)
        scores = np.array([residuals * view["dose"], residuals])
        covariance = (scores * view.weights) @ scores.T / view.weight
        standard = np.linalg.solve(np.linalg.cholesky(covariance), scores)
        return view.weights[:, None] * np.column_stack([np.ones(len(view)), *standard])


def instability(table: ft.Table) -> np.ndarray:
    """The Lagrange multiplier statistic, for a change in the coefficients at the cut."""
    return ((table.sums[..., 1:] ** 2).sum(axis=-1) / table.weights).sum(axis=-1)


rng = np.random.default_rng(0)
dose, age, height, mass = rng.random((4, 900))
slopes = np.where(age <= 0.4, -2, np.where(mass <= 0.5, 1, 4))
response = slopes * (dose - 0.5) + rng.normal(0, 0.3, 900)  # Every group has the same mean.
columns = {"age": age, "height": height, "mass": mass, "dose": dose}
data = ft.dataset(columns, response, extras=["dose"])
tree = ft.cart(data, target=Lines(), criterion=instability, min_leaf=40, min_gain=20)
print(tree)
assert np.allclose([leaf.prediction.slope for leaf in ft.leaves(tree)], [-2, 1, 4], atol=0.3)

_, ax = plt.subplots(layout="constrained")
for path, node in ft.paths(tree):
    if isinstance(node, ft.Leaf):
        rows = ft.view_at(tree, data, path)
        ax.scatter(rows["dose"], rows.y, s=6, alpha=0.5)
        ax.plot(rows["dose"], node.prediction(rows), label=f"slope {node.prediction.slope:.1f}")
ax.set(xlabel="dose", ylabel="response")
ax.legend(title="Leaves")
plt.show()
