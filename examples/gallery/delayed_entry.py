"""Survival with delayed entry

People join a study at different ages, and only if they are still alive. A row is then at risk only
from its entry on. Ignoring that makes life look longer, and makes a site that recruits late look
healthy. The target below counts risk rightly, in its leaves and in its log-rank scores.

Paper: Fu and Simonoff (2017), *Survival trees for left-truncated and right-censored data*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def hazards(view: ft.View) -> tuple[np.ndarray, np.ndarray]:
    """The times of the events, and at each the share of the weight at risk that it takes."""
    times, places = np.unique(view.y[view.events], return_inverse=True)

    def weight_before(moments: np.ndarray) -> np.ndarray:
        first_later = times.searchsorted(moments, "right")
        return np.bincount(first_later, view.weights, len(times) + 1).cumsum()[:-1]

    at_risk = weight_before(view["entry"]) - weight_before(view.y)
    return times, np.minimum(np.bincount(places, view.weights[view.events]) / at_risk, 1)


class DelayedEntry(ft.targets.KaplanMeier):
    statistics_kind = "moments"

    def fit(self, view: ft.View) -> ft.targets.Curve:
        times, shares = hazards(view)
        return ft.targets.Curve(times, np.cumprod(1 - shares), end=view.y.max())

    def statistics(self, view: ft.View) -> np.ndarray:
        times, shares = hazards(view)
        so_far = np.append(0, shares.cumsum())
        entered, left = times.searchsorted([view["entry"], view.y], "right")
        scores = so_far[left] - so_far[entered] - view.events  # Their weighted mean is 0.
        return scores[:, None] ** [0, 1, 2] * view.weights[:, None]


rng = np.random.default_rng(0)
smoker, late_site = rng.random((2, 6000)) < 0.5
life = np.where(smoker, 62, 70) * rng.weibull(4, 6000)
entry = np.where(late_site, rng.uniform(50, 70, 6000), rng.uniform(0, 40, 6000))
last_seen = entry + rng.uniform(20, 60, 6000)
table = {"smoker": smoker, "late_site": late_site, "entry": entry, "died": life < last_seen}
everyone = ft.dataset(table, np.minimum(life, last_seen), event="died", extras=["entry"])
data = everyone.filter(entry < life)

naive = ft.cart(data, max_depth=1)
tree = ft.cart(data, target=DelayedEntry(), max_depth=1)
true = np.array([70, 62]) * np.log(2) ** (1 / 4)
print(f"Ignoring the entry:\n{naive}\n\nAt risk from the entry on:\n{tree}\n")
print(f"The true medians are {true[0]:.1f} for non-smokers and {true[1]:.1f} for smokers")
assert np.allclose([leaf.prediction.median for leaf in ft.leaves(tree)], true, atol=1.5)

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4.5), layout="constrained")
ft.survival.plot_curves(naive, ax=left).set(title="Ignoring the entry", xlabel="age")
ft.survival.plot_curves(tree, ax=right).set(title="At risk from the entry on", xlabel="age")
plt.show()
