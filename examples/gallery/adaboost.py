"""AdaBoost

Boost stumps in a few lines, by reweighting a view. After each round, the rows that the stump got
wrong have half of the weight.

Paper: Freund and Schapire (1997), *A decision-theoretic generalization of on-line learning and an
application to boosting*.
"""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def adaboost(view: ft.View, rounds: int) -> Iterator[tuple[float, ft.Tree]]:
    for _ in range(rounds):
        stump = ft.cart(view, max_depth=1)
        error = ft.error(stump, view)
        yield np.log((1 - error) / error), stump
        wrong = ft.predict(stump, view) != view.y
        view = view.reweight(view.weights / np.where(wrong, 2 * error, 2 * (1 - error)))


x = np.random.default_rng(0).normal(size=(3000, 5))
train, held = ft.holdout(ft.dataset(x, np.where((x**2).sum(axis=1) > 4.35, 1, -1)))
votes = [say * ft.predict(stump, held) for say, stump in adaboost(train, 150)]
errors = np.mean(np.sign(np.cumsum(votes, axis=0)) != held.y, axis=1)
print(f"Held-out error: {errors[0]:.3f} for one stump, {errors[-1]:.3f} for 150 boosted")
assert errors[-1] < 0.1 < 0.35 < errors[0]

_, ax = plt.subplots(layout="constrained")
ax.plot(range(1, len(errors) + 1), errors)
ax.set(xlabel="stumps", ylabel="held-out error")
plt.show()
