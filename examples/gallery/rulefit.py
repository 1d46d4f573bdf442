"""RuleFit

Turn an ensemble into a short list of rules. Every node of every tree is a rule, which holds for the
rows that reach it. A lasso on these rules, and on the features, keeps the few that count.

Paper: Friedman and Popescu (2008), *Predictive learning via rule ensembles*.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.sparse import csc_array, hstack
from sklearn.linear_model import Lasso

import functree as ft

rng = np.random.default_rng(0)
dose, age, weight, noise = rng.integers(100, size=(4, 3000))
y = 3 * ((dose > 60) & (age <= 40)) - 2 * (age > 80) + 0.03 * weight + rng.normal(0, 0.5, 3000)
train, held = ft.holdout(
    ft.dataset({"dose": dose, "age": age, "weight": weight, "noise": noise}, y)
)
features = train.schema.names
model = ft.boost(train, rounds=30, max_depth=2, share=0.5)


def terms(view: ft.View) -> csc_array:
    """A column for each node, and then one for each feature, with the spread of a typical rule."""
    linear = np.column_stack([0.4 * view[name] / train[name].std() for name in features])
    return hstack([ft.ensemble.membership(model, view, inner=True), linear], format="csc")


def rule(tree: ft.Tree, path: tuple[int, ...]) -> str:
    """Cut the tree at a node, so that it is a leaf, and read that leaf's conditions."""
    short = ft.cut(tree, path)
    leaves = [place for place, node in ft.paths(short) if not node.children]
    return " and ".join(map(str, ft.rules(short)[leaves.index(path)].conditions))


lasso = Lasso(alpha=0.01, max_iter=10_000).fit(terms(train), train.y)
names = [rule(tree, path) for tree in model.trees for path, _ in ft.paths(tree)]
names += [f"{name}, linear" for name in features]

# A term's importance is its coefficient times its spread. Several trees may have the same rule.
importances = dict.fromkeys(names, 0.0)
for name, each in zip(names, lasso.coef_ * terms(train).toarray().std(axis=0), strict=True):
    importances[name] += each
top = sorted(importances, key=lambda name: -abs(importances[name]))[:6]

error = np.mean((lasso.predict(terms(held)) - held.y) ** 2)
print(f"The lasso keeps {np.count_nonzero(lasso.coef_)} of {len(names)} terms")
print(f"Its squared error is {error:.2f}, and the ensemble's {ft.squared_error(model, held):.2f}")
print(f"The three most important: {'; '.join(top[:3])}")
assert error < 0.3 and "weight, linear" in top[:3]

_, ax = plt.subplots(layout="constrained")
ax.barh(top[::-1], [importances[name] for name in top[::-1]])
ax.axvline(0, color="black", linewidth=0.5)
ax.set(xlabel="coefficient times the term's standard deviation")
plt.show()
