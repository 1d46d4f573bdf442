"""Cox boosting

Learn how the hazard depends on the features, from censored times and with no model of the baseline
hazard. The loss is Cox's partial likelihood, and the raw score is the log of the hazard ratio.

Paper: Ridgeway (1999), *The state of boosting*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


class Cox(ft.ensemble.Loss):
    """Minus the log partial likelihood, with Breslow's treatment of tied times."""

    task = "survival"

    def at_risk(self, raw: np.ndarray, view: ft.View) -> tuple[np.ndarray, np.ndarray]:
        """The rank of each row's time, and the total hazard of the rows that last to each time."""
        _, ranks = np.unique(view.y, return_inverse=True)
        return ranks, np.bincount(ranks, view.weights * np.exp(raw))[::-1].cumsum()[::-1]

    def losses(self, raw: np.ndarray, view: ft.View) -> np.ndarray:
        ranks, totals = self.at_risk(raw, view)
        return view.events * (np.log(totals[ranks]) - raw)

    def derivatives(self, raw: np.ndarray, view: ft.View) -> tuple[np.ndarray, np.ndarray]:
        ranks, totals = self.at_risk(raw, view)
        events = np.bincount(ranks, view.weights * view.events)
        expected = np.exp(raw) * np.cumsum(events / totals)[ranks]
        squares = view.weights * np.exp(2 * raw) * np.cumsum(events / totals**2)[ranks]
        return expected - view.events, np.maximum(expected - squares, 0)

    def answer(self, raw: np.ndarray) -> np.ndarray:
        return np.exp(raw)


def log_hazard(dose: np.ndarray) -> np.ndarray:
    return 8 * (dose - 0.5) ** 2


rng = np.random.default_rng(0)
dose, other = rng.random((2, 3000))
failure = rng.exponential(np.exp(-log_hazard(dose)))
dropout = rng.exponential(1.5, 3000)
table = {"dose": dose, "other": other, "failed": failure < dropout}
train, held = ft.holdout(ft.dataset(table, np.minimum(failure, dropout), event="failed"))

model = ft.boost(train, loss=Cox(), max_depth=2, validation=held)

# Only differences between scores mean anything, so both are measured from their means.
learnt = model.raw(held) - model.raw(held).mean()
true = log_hazard(held["dose"]) - log_hazard(held["dose"]).mean()
miss = abs(learnt - true).mean()
print(f"The log hazard ratio is missed by {miss:.2f}, and by {abs(true).mean():.2f} with no model")
assert miss < 0.15

_, ax = plt.subplots(layout="constrained")
order = held["dose"].argsort()
ax.plot(held["dose"][order], true[order], color="grey", label="true")
ax.scatter(held["dose"], learnt, s=8, label="learnt, on held-out rows")
ax.set(xlabel="dose", ylabel="log hazard ratio")
ax.legend()
plt.show()
