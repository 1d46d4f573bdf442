"""FIGS: a sum of small trees

One tree must repeat itself to express a sum of effects. FIGS grows several trees at once, and adds
their predictions. Each step makes the one split that lowers the squared error most, be it in a leaf
of any tree or at the root of a new one. A tree is fitted to what the others leave unexplained.

Paper: Tan, Singh, Nasseri, Agarwal and Yu (2022), *Fast interpretable greedy-tree sums*.
"""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def error(trees: list[ft.Tree], view: ft.View) -> float:
    return np.mean((view.y - sum(ft.predict(tree, view) for tree in trees)) ** 2)


def with_one_more_split(trees: list[ft.Tree], view: ft.View) -> Iterator[list[ft.Tree]]:
    """Each sum that comes of splitting one leaf, or of starting a new tree."""
    predictions = [ft.predict(tree, view) for tree in trees]
    residuals = view.y - sum(predictions)
    yield [*trees, ft.cart(view.assign(target=residuals), max_depth=1)]
    for at, tree in enumerate(trees):
        unexplained = view.assign(target=residuals + predictions[at])
        for path, node in ft.paths(tree):
            if isinstance(node, ft.Leaf):
                stump = ft.cart(ft.view_at(tree, unexplained, path), max_depth=1)
                yield [*trees[:at], ft.replace(tree, path, stump), *trees[at + 1 :]]


def refitted(trees: list[ft.Tree], view: ft.View) -> list[ft.Tree]:
    """Give each tree in turn the means of what the others leave unexplained."""
    done: list[ft.Tree] = []
    for at, tree in enumerate(trees):
        others = sum(ft.predict(other, view) for other in [*done, *trees[at + 1 :]])
        done.append(ft.refit(tree, view.assign(target=view.y - others)))
    return done


def figs(view: ft.View, splits: int) -> list[ft.Tree]:
    trees: list[ft.Tree] = []
    for _ in range(splits):
        best = min(with_one_more_split(trees, view), key=lambda each: error(each, view))
        trees = refitted(best, view)
    return trees


rng = np.random.default_rng(0)
a, b, c = rng.uniform(-1, 1, (3, 1000))
y = (a > 0) + 2 * ((b > 0) & (c > 0)) + rng.normal(0, 0.1, 1000)
data = ft.dataset({"a": a, "b": b, "c": c}, y)
trees = figs(data, splits=3)
single = ft.cart(data, max_leaves=4)
print(f"Mean squared error after 3 splits: {error([single], data):.3f} in one tree,", end=" ")
print(f"and {error(trees, data):.3f} in a sum of {len(trees)}")
assert len(trees) == 2
assert error(trees, data) < error([single], data) / 10

_, panels = plt.subplots(1, len(trees), figsize=(9, 3.4), layout="constrained")
for number, (tree, panel) in enumerate(zip(trees, panels, strict=True), start=1):
    ft.plot_tree(tree, ax=panel).set_title(f"Tree {number}")
plt.show()
