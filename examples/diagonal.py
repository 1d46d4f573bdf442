"""Three ways to learn a diagonal

The boundary x + y < 1 as a staircase, as one oblique split, and as one constructed feature.

Paper: Murthy, Kasif and Salzberg (1994), *A system for induction of oblique decision trees*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

x, y = np.random.default_rng(0).random((2, 900))
train, held = ft.holdout(ft.dataset({"x": x, "y": y}, x + y < 1))
sums_too = ft.concat(ft.binary, ft.on_features(ft.thresholds, ft.pairwise(["x", "y"])))
trees = {
    "A staircase": ft.cart(train),
    "One oblique split": ft.oblique(train),
    "One constructed feature": ft.grow(train, splitter=sums_too),
}
for title, tree in trees.items():
    print(f"{title}: {len(ft.leaves(tree))} leaves, held-out error {ft.error(tree, held):.1%}")
    print(ft.to_text(tree, max_depth=2), end="\n\n")

staircase, oblique, constructed = trees.values()
assert len(ft.leaves(staircase)) > 20
assert ft.depth(oblique) == ft.depth(constructed) == 1
assert max(ft.error(oblique, held), ft.error(constructed, held)) < ft.error(staircase, held)

_, panels = plt.subplots(1, 3, figsize=(10, 4), layout="constrained")
for ax, (title, tree) in zip(panels, trees.items(), strict=True):
    ft.plot_regions(tree, train, ax=ax).set_title(title)
plt.show()
