"""Honest causal forest

Find where a treatment helps, in a randomised trial. An honest forest says which training rows are
like a query, and the effect is the difference between the two arms among those rows.

Paper: Wager and Athey (2018), *Estimation and inference of heterogeneous treatment effects using
random forests*.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

rng = np.random.default_rng(0)
x = rng.random((2000, 3))
treated = rng.random(2000) < 0.5
y = x[:, 1] + treated * 2 * (x[:, 0] > 0.5) + rng.normal(0, 0.5, 2000)

# Given x, this has the effect as its mean, so trees that fit it split where the effect changes.
data = ft.dataset(x, (y - y.mean()) * np.where(treated, 2, -2))
learner = partial(ft.cart, min_leaf=40)
forest = ft.forest(data, learner, size=15, features=2, share=0.5, honest=True)

# A query's effect is the difference between the arms, among the rows that share its leaves.
queries = rng.random((200, 3))
weights = ft.ensemble.row_weights(forest, data, queries)
means = [weights[:, arm] @ y[arm] / weights[:, arm].sum(axis=1) for arm in (treated, ~treated)]
effects = means[0] - means[1]
miss = np.abs(effects - 2 * (queries[:, 0] > 0.5)).mean()
print(f"The effect is 0 or 2. The forest misses it by {miss:.2f}, and one mean effect by 1")
assert miss < 0.3

_, ax = plt.subplots(layout="constrained")
ax.plot([0, 0.5, 0.5, 1], [0, 0, 2, 2], color="grey", label="true")
ax.scatter(queries[:, 0], effects, s=12, label="estimated")
ax.set(xlabel="first feature", ylabel="effect of the treatment")
ax.legend()
plt.show()
