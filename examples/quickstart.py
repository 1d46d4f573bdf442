"""Grow, print and use a tree, with a criterion of your own."""

import numpy as np

import functree as ft

days = {
    "outlook": ["sunny", "sunny", "overcast", "rainy", "rainy", None, "overcast", "sunny", "sunny"],
    "humidity": [85, 90, 86, 96, None, 70, 65, 95, 70],
    "play": ["no", "no", "yes", "yes", "yes", "yes", "yes", "no", "yes"],
}


def tsallis(p: np.ndarray) -> np.ndarray:  # Class proportions, on the last axis.
    return 2 * (1 - (p**1.5).sum(axis=-1))


tree = ft.cart(ft.dataset(days, target="play"), impurity=tsallis, min_leaf=1)
print(tree)
print(answers := ft.predict(tree, {"outlook": ["sunny", "foggy"], "humidity": [88, 60]}))
assert list(answers) == ["no", "yes"]
