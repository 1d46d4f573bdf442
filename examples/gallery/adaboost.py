"""AdaBoost (Freund and Schapire, 1997), by reweighting a view."""

from collections.abc import Iterator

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
votes = sum(say * ft.predict(stump, held) for say, stump in adaboost(train, 150))
boosted, alone = np.mean(np.sign(votes) != held.y), ft.error(ft.cart(train, max_depth=1), held)
print(f"Held-out error: {alone:.3f} for one stump, {boosted:.3f} for 150 boosted")
assert boosted < 0.1 < 0.35 < alone
