"""How much does greedy growth leave on the table, and how much of that holds on new rows?"""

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
        seen, new = errors[learner, depth] = ft.error(tree, train), ft.error(tree, held)
        print(f"{learner.__name__:>7}, depth {depth}: training {seen:.1%}, held out {new:.1%}")
    assert errors[ft.optimal, depth][0] <= errors[ft.cart, depth][0]

# The truth has depth 2. Beyond it the search fits noise, unless each leaf has a price.
assert errors[ft.optimal, 2][1] < errors[ft.optimal, 3][1] < errors[ft.cart, 2][1]
priced = ft.optimal(train, max_depth=3, alpha=0.02)
print(f"\nWith a price on leaves: held out {ft.error(priced, held):.1%}\n{priced}")
assert len(ft.leaves(priced)) == 4
