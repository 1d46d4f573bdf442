"""A criterion and a target that read an extra column: on whom does a treatment work?"""

import numpy as np

import functree as ft


def effects_differ(table: ft.Table) -> np.ndarray:
    """The mean squared effect over the branches, where each has 50 rows in both arms."""
    view = table.view
    arms = view.weights[:, None] * (view.numbers("treated")[:, None] == [0, 1])
    sizes, totals = table.tally(arms), table.tally(arms * view.y[:, None])
    effects = np.diff(totals / sizes.clip(min=1))[..., 0]
    return np.where(sizes.min(axis=(1, 2)) >= 50, (table.shares * effects**2).sum(axis=1), -np.inf)


class Effect(ft.Mean):
    def fit(self, view: ft.View) -> float:
        treated = view.numbers("treated") == 1
        return super().fit(view.filter(treated)) - super().fit(view.filter(~treated))


rng = np.random.default_rng(0)
(age, wealth), treated = rng.random((2, 4000)), rng.integers(2, size=4000)
spent = 3 * wealth + 2 * treated * (age > 0.5) + rng.normal(0, 0.3, 4000)
data = ft.dataset({"age": age, "wealth": wealth, "treated": treated}, spent, extras=["treated"])
tree = ft.cart(data, criterion=effects_differ, target=Effect(), max_depth=1)
print(ft.rules(tree))
assert ft.cart(data, max_depth=1).predicate.feature == "wealth"  # Who spends, not who responds.
assert tree.predicate.feature == "age"
assert np.allclose([leaf.prediction for leaf in tree.children], [0, 2], atol=0.15)
