"""A splitter that draws its tests: a random forest with extremely randomised splits."""

from functools import partial

import numpy as np
from sklearn.datasets import make_classification

import functree as ft


def random_cuts(seed: int, view: ft.View, criterion: ft.Scorer) -> ft.Candidates:
    rng = view.rng(seed)  # The draws depend on the node's path, not on the order of growth.
    names = [view.schema.names[at] for at in rng.permutation(len(view.schema.names))[:4]]
    cuts = [ft.Threshold(name, rng.uniform(view[name].min(), view[name].max())) for name in names]
    return ft.score(view, criterion, cuts)


def forest(view: ft.View, size: int) -> list[ft.Tree]:
    samples = (ft.bootstrap(view, seed=seed) for seed in range(size))
    return [ft.grow(rows, splitter=partial(random_cuts, seed)) for seed, rows in enumerate(samples)]


train, held = ft.holdout(ft.dataset(*make_classification(900, 12, n_informative=8, random_state=0)))
votes = sum(ft.predict_proba(tree, held) for tree in forest(train, 15))
together, alone = np.mean(votes.argmax(axis=1) != held.y), ft.error(ft.cart(train), held)
print(f"Held-out error: {alone:.3f} for one CART tree, {together:.3f} for the forest")
assert together < 0.75 * alone
