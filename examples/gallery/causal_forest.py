"""Causal forest

Estimate how a treatment's effect varies, with confidence intervals. The trees are honest, and grow
in *little bags*: the trees of one bag share a random half of the rows. How much the bags disagree,
beyond the noise of their few trees, is the variance of the forest's estimate.

The intervals are for one point at a time, and take no account of the bias from smoothing. In one
study the queries' errors go together, so the share covered varies. Over many it is about 95%.

Paper: Athey, Tibshirani and Wager (2019), *Generalized random forests*.
"""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

BAGS = 100
TREES = 10  # In each bag.
learner = partial(ft.cart, min_leaf=10)


def residuals(x: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What x does not explain. Taking the rest out removes confounding by x."""
    data = ft.dataset(x, values.astype(float), task="regression")
    return values - ft.out_of_bag(ft.forest(data, partial(ft.cart, min_leaf=40)), data)


def half(bag: int, view: ft.View, seed: int) -> ft.View:
    """A sample that ignores the tree's seed, so that all the trees of a bag get the same rows."""
    return view.filter(np.random.default_rng(bag).permutation(len(view)) < len(view) / 2)


def effects(x: np.ndarray, treated: np.ndarray, y: np.ndarray, queries: np.ndarray) -> tuple:
    """Each query's estimated effect, and its standard error."""
    dose, response = residuals(x, treated), residuals(x, y)
    # With these weights, a leaf's mean is the slope of the response on the dose.
    data = ft.dataset(x, response / dose, weights=dose**2 / np.mean(dose**2))
    grow = partial(ft.forest, data, learner, size=TREES, features=1.0, honest=True)
    forests = [grow(sample=partial(half, bag), seed=bag) for bag in range(BAGS)]
    said = np.array([[ft.predict(tree, queries) for tree in each.trees] for each in forests])

    between = said.mean(axis=1).var(axis=0, ddof=1)
    noise = said.var(axis=1, ddof=1).mean(axis=0) / TREES
    # The difference is itself noisy, so it is not believed below its own standard error.
    variance = np.maximum(between - noise, between * np.sqrt(2 / BAGS))
    variance += between / BAGS  # Other bags would have given another estimate.
    return said.mean(axis=(0, 1)), np.sqrt(variance)


def true_effect(x: np.ndarray) -> np.ndarray:
    return 2 / (1 + np.exp(-12 * (x[:, 0] - 0.5)))


def study(rng: np.random.Generator, rows: int = 2000) -> tuple[np.ndarray, ...]:
    """The second feature confounds: it raises both the outcome and the chance of treatment."""
    x = rng.random((rows, 3))
    treated = rng.random(rows) < 0.3 + 0.4 * x[:, 1]
    return x, treated, 2 * x[:, 1] + (treated - 0.5) * true_effect(x) + rng.normal(size=rows)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    queries = rng.random((200, 3))
    estimates, errors = effects(*study(rng), queries)
    covered = np.mean(abs(estimates - true_effect(queries)) <= 1.96 * errors)
    print(f"The 95% intervals cover the true effect for {covered:.0%} of the queries")
    print(f"Their mean half-width is {1.96 * errors.mean():.2f}, for effects from 0 to 2")
    assert covered > 0.85 and errors.mean() < 0.25

    _, ax = plt.subplots(layout="constrained")
    style = {"fmt": ".", "elinewidth": 0.5, "label": "estimate and 95% interval"}
    ax.errorbar(queries[:, 0], estimates, 1.96 * errors, **style)
    line = np.linspace(0, 1, 100)[:, None]
    ax.plot(line, true_effect(line), color="black", label="true effect")
    ax.set(xlabel="first feature", ylabel="effect of the treatment")
    ax.legend(loc="upper left")
    plt.show()
