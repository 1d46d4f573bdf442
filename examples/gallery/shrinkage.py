"""Hierarchical shrinkage

Keep a tree's tests, and damp each step from a parent to its child. A node predicts what its parent
does, plus the change in mean / (1 + strength / parent's weight). It is written with `ft.unfold`.

Paper: Agarwal and others (2022), *Hierarchical shrinkage: improving the accuracy and
interpretability of tree-based models*.
"""

import attrs
import matplotlib.pyplot as plt
import numpy as np

import functree as ft

Seed = tuple[ft.Tree, float]


def shrink(tree: ft.Tree, strength: float) -> ft.Tree:
    def step(seed: Seed) -> ft.Tree | ft.Fork[Seed]:
        node, said = seed
        leaf = attrs.evolve(node.leaf, prediction=said)
        if isinstance(node, ft.Leaf):
            return leaf
        kept = 1 / (1 + strength / node.weight)
        seeds = [(x, said + kept * (x.prediction - node.prediction)) for x in node.children]
        return ft.Fork(node.predicate, seeds, leaf)

    return ft.unfold(step, (tree, tree.prediction))


rng = np.random.default_rng(0)
x = rng.random((900, 4))
train, held = ft.holdout(ft.dataset(x, 2 * x[:, 0] + x[:, 1] + rng.normal(0, 0.5, 900)))
tree = ft.cart(train, min_leaf=3)
before = ft.squared_error(tree, held)
after = ft.squared_error(shrink(tree, 100), held)
print(f"Held-out squared error: {before:.3f} as grown, {after:.3f} after shrinkage")
assert after < 0.8 * before

strengths = np.geomspace(0.1, 10_000, 16)
_, ax = plt.subplots(layout="constrained")
ax.semilogx(strengths, [ft.squared_error(shrink(tree, each), held) for each in strengths], "o-")
ax.set(xlabel="strength", ylabel="held-out squared error")
plt.show()
