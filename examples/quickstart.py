"""Quickstart

Grow a tree and a forest on an impurity of your own. If numba is installed, the forest grows in
machine code, and the first run compiles the engine.
"""

from functools import partial

import numpy as np

import functree as ft

days = {
    "outlook": ["sunny", "sunny", "overcast", "rainy", "rainy", None, "overcast", "sunny", "sunny"],
    "humidity": [85, 90, 86, 96, None, 70, 65, 95, 70],
    "play": ["no", "no", "yes", "yes", "yes", "yes", "yes", "no", "yes"],
}


def tsallis(p: np.ndarray) -> np.ndarray:  # Class proportions, on the last axis.
    return 2 * (1 - (p**1.5).sum(axis=-1))


data = ft.dataset(days, target="play")
learner = partial(ft.cart, impurity=tsallis, min_leaf=1)
print(learner(data))

forest = ft.forest(data, learner)
answers = ft.predict(forest, {"outlook": ["sunny", "foggy"], "humidity": [88, 60]})
print(forest)
print(f"Play on a humid, sunny day: {answers[0]}. On a dry, foggy one: {answers[1]}.")
assert list(answers) == ["no", "yes"]
