"""An honest tree: one half of the rows chooses the tests, and the other says what leaves hold."""

import numpy as np

import functree as ft


def honest(view: ft.View) -> ft.Tree:
    choosing, estimating = ft.holdout(view, 1 / 2)
    return ft.refit(ft.cart(choosing, min_leaf=20), estimating)


def typical_z(tree: ft.Tree) -> float:
    """The root mean square of the leaves' z-scores, which is about 1 if they are unbiased."""
    return np.sqrt(np.mean([leaf.prediction**2 * leaf.weight for leaf in ft.leaves(tree)]))


rng = np.random.default_rng(0)
noise = ft.dataset(rng.random((4000, 10)), rng.normal(size=4000))
greedy, fair = typical_z(ft.cart(noise, min_leaf=20)), typical_z(honest(noise))
print(f"On pure noise, leaves stray {greedy:.2f} standard errors from 0; honest ones {fair:.2f}")
assert fair < 1.2 < 2 < greedy
