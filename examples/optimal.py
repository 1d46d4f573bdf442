"""Greedy against optimal

How much better is the best tree of a depth than the greedy one, and does that hold on new rows?

Paper: Briţa, van der Linden and Demirović (2025), on ConTree.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

rng = np.random.default_rng(0)
x = rng.random((400, 4))
y = (x[:, 0] > 0.5) ^ (x[:, 1] > 0.5) ^ (rng.random(400) < 0.1)
train, held = ft.holdout(ft.dataset(x, y))

errors = {}
for depth in (1, 2, 3):
    for learner in (ft.cart, ft.optimal):
        tree = learner(train, max_depth=depth)
        seen = ft.error(tree, train)
        new = ft.error(tree, held)
        errors[learner, depth] = (seen, new)
        print(f"{learner.__name__:>7}, depth {depth}: training {seen:.1%}, held out {new:.1%}")
    assert errors[ft.optimal, depth][0] <= errors[ft.cart, depth][0]

# The truth has depth 2. Beyond it the search fits noise, unless each leaf has a price.
assert errors[ft.optimal, 2][1] < errors[ft.optimal, 3][1] < errors[ft.cart, 2][1]
priced = ft.optimal(train, max_depth=3, alpha=0.02)
print(f"\nWith a price on leaves: held out {ft.error(priced, held):.1%}\n{priced}")
assert len(ft.leaves(priced)) == 4

_, (left, right) = plt.subplots(1, 2, figsize=(8, 4.6), layout="constrained")
ft.plot_regions(ft.cart(train, max_depth=2), train, [0, 1], ax=left).set_title("Greedy")
ft.plot_regions(priced, train, [0, 1], ax=right).set_title("Optimal")
plt.show()
