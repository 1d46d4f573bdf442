"""Lookahead finds XOR

Neither input of XOR has any gain alone, so greedy growth follows the noise. A criterion that looks
one level ahead finds the true tree.

Paper: Murthy and Salzberg (1995), *Lookahead and pathology in decision tree induction*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

rng = np.random.default_rng(0)
a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 100)
table = {f"noise {at}": rng.integers(2, size=400) for at in range(10)} | {"a": a, "b": b}
train, held = ft.holdout(ft.dataset(table, a != b))

greedy = ft.cart(train, max_depth=2)
ahead = ft.cart(train, criterion=ft.lookahead(ft.gain(ft.gini)))
for title, tree in [("Greedy", greedy), ("With lookahead", ahead)]:
    print(f"{title}: held-out error {ft.error(tree, held):.0%}\n{tree}\n")
assert ft.error(greedy, held) > 0.35
assert (ft.error(ahead, held), len(ft.leaves(ahead))) == (0, 4)

bushy = ft.cart(train)
repeats = ft.repeated_subtrees(bushy)
print(f"Grown in full, the greedy tree has {len(ft.leaves(bushy))} leaves.")
print(f"Its largest repeated subtree stands in {len(repeats[0])} places.")

ft.plot_tree(ahead)
plt.show()
