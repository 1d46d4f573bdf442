"""Uplift tree

On whom does a treatment work? The criterion compares the two arms of a trial within each branch,
and a leaf holds the difference of their means. The criterion needs only sums of extra columns, so
it runs in machine code. The kernel calls Python for the leaves.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def effects_differ(table: ft.Table) -> np.ndarray:
    """The mean squared effect over the branches, where each has 50 rows in both arms."""
    treated = table.sums_of("treated")
    controls = table.weights - treated
    mean_of_treated = table.sums_of("spent_if_treated") / treated.clip(min=1)
    mean_of_controls = table.sums_of("spent_if_control") / controls.clip(min=1)
    effects = mean_of_treated - mean_of_controls
    has_enough = np.minimum(treated, controls).min(axis=-1) >= 50
    return np.where(has_enough, (table.shares * effects**2).sum(axis=-1), -np.inf)


class Effect(ft.Mean):
    def fit(self, view: ft.View) -> float:
        treated = view.numbers("treated") == 1
        return super().fit(view.filter(treated)) - super().fit(view.filter(~treated))


rng = np.random.default_rng(0)
age, wealth = rng.random((2, 4000))
treated = rng.integers(2, size=4000)
spent = 3 * wealth + 2 * treated * (age > 0.5) + rng.normal(0, 0.3, 4000)
extras = {
    "treated": treated,
    "spent_if_treated": spent * treated,
    "spent_if_control": spent * (1 - treated),
}
data = ft.dataset({"age": age, "wealth": wealth, **extras}, spent, extras=list(extras))
tree = ft.cart(data, criterion=effects_differ, target=Effect(), max_depth=1)
print(ft.rules(tree))
assert ft.cart(data, max_depth=1).predicate.feature == "wealth"  # Who spends, not who responds.
assert tree.predicate.feature == "age"
assert np.allclose([leaf.prediction for leaf in tree.children], [0, 2], atol=0.15)

# With the usual leaves, nothing is left to Python.
strict = ft.compiled(data, strict=True)
assert ft.cart(strict, criterion=effects_differ, max_depth=1).predicate == tree.predicate

_, ax = plt.subplots(layout="constrained")
for arm, name in enumerate(["control", "treated"]):
    ax.scatter(age[treated == arm], spent[treated == arm], s=4, alpha=0.5, label=name)
ax.axvline(tree.predicate.value, color="black", label="the tree's split")
ax.set(xlabel="age", ylabel="spent")
ax.legend()
plt.show()
