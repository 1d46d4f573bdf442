"""An additive model by boosting

Give each feature a learner of its own, and let them take turns. No tree mixes two features, so the
model is a sum of one curve for each, and those curves show all that it has learnt.

Paper: Lou, Caruana and Gehrke (2012), *Intelligible models for classification and regression*.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

truths = {
    "wave": lambda x: np.sin(2 * np.pi * x),
    "step": lambda x: np.where(x > 0.5, 0.5, -0.5),
    "noise": lambda x: 0 * x,
}
rng = np.random.default_rng(0)
table = {name: rng.random(2000) for name in truths}
y = sum(truth(table[name]) for name, truth in truths.items()) + rng.normal(0, 0.5, 2000)
data = ft.dataset(table, y)


def only(name: str, view: ft.View) -> ft.Tree:
    return ft.cart(view.select([name]), max_leaves=3, min_leaf=40)


model = ft.boost(data, learner=[partial(only, name) for name in truths], rounds=150)

# Every third tree belongs to one feature, so a slice of the model is that feature's shape function.
grid = np.linspace(0, 1, 200)
_, panels = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
for turn, (name, truth) in enumerate(truths.items()):
    part = model[turn :: len(truths)]
    shape = part.raw(dict.fromkeys(truths, grid)) - part.raw(data).mean()
    miss = abs(shape - truth(grid)).mean()
    print(f"The shape function of {name} misses the truth by {miss:.2f} on average")
    assert miss < 0.1
    panels[turn].plot(grid, truth(grid), color="grey", label="true")
    panels[turn].plot(grid, shape, label="learnt")
    panels[turn].set(xlabel=name)
panels[0].set(ylabel="added to the prediction")
panels[-1].legend()
plt.show()
