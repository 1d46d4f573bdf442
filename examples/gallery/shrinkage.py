"""Hierarchical shrinkage (Agarwal and others, 2022): keep the tests, and damp each step down.

A node says what its parent does, plus the change in mean / (1 + strength / parent's weight).
"""

import attrs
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
before, after = (ft.squared_error(each, held) for each in (tree, shrink(tree, 100)))
print(f"Held-out squared error: {before:.3f} as grown, {after:.3f} after shrinkage")
assert after < 0.8 * before
