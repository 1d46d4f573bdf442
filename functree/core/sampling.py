"""Drawing rows: holdout, folds and bootstrap.

Each is reproducible for one seed and one order of the rows. Each depends on that order, and tells
k copies of a row from one row of weight k.
"""

import numpy as np

from functree.common import Ints
from functree.core.view import View, check_view
from functree.errors import ArgumentError, check_number


def holdout(view: View, share: float = 1 / 3, *, seed: int = 0) -> tuple[View, View]:
    """Split the rows into `(train, held)`, holding out a share of each class.

    One numeric target is stratified by its rank, and survival by the event. The result depends on
    the order of the rows, and a row of weight k, unlike k copies, goes to one side whole.

    >>> train, held = ft.holdout(ft.datasets.weather(), 1 / 3, seed=0)
    >>> len(train), len(held)
    (9, 5)
    """
    check_view("view", view)
    check_number("share", share, 0, 1, above=True, below=True)
    count = round(share * len(view))
    if not 0 < count < len(view):
        raise ArgumentError(f"A share of {share:g} of {len(view)} rows leaves one side empty.")
    # Evenly spaced places in the stratified order give every stratum its share.
    places = ((np.arange(count) + 0.5) * len(view) / count).astype(np.intp)
    run = max(2, round(2 / min(share, 1 - share)))
    held = np.zeros(len(view), bool)
    held[_stratified(view, seed, run)[places]] = True
    return view.filter(~held), view.filter(held)


def folds(view: View, k: int = 10, *, seed: int = 0) -> tuple[tuple[View, View], ...]:
    """Make k stratified pairs `(train, held)`, which hold out each row once.

    The result depends on the order of the rows, and a row of weight k, unlike k copies, falls in
    one fold whole.

    >>> [len(held) for train, held in ft.folds(ft.datasets.weather(), 3)]
    [5, 5, 4]
    """
    check_view("view", view)
    check_number("The number of folds", k, 2, len(view), whole=True)
    fold = np.empty(len(view), np.intp)
    fold[_stratified(view, seed, k)] = np.arange(len(view)) % k
    return tuple((view.filter(fold != at), view.filter(fold == at)) for at in range(k))


def bootstrap(view: View, *, seed: int = 0) -> View:
    """Draw as many rows as there are, with replacement, as weights: old weight x times drawn.

    The result depends on the order of the rows, and a row of weight k, unlike k copies, is drawn
    or missed whole.

    >>> sample = ft.bootstrap(ft.datasets.weather(), seed=1)
    >>> sample.weight, len(sample) < 14
    (14.0, True)
    """
    check_view("view", view)
    drawn = _generator(seed).integers(len(view), size=len(view))
    return view.reweight(view.weights * np.bincount(drawn, minlength=len(view)))


def subsample(view: View, share: float, *, seed: int = 0) -> View:
    """Draw a share of the rows, and one at least, without replacement and whatever their target."""
    count = max(1, round(share * len(view)))
    return view.filter(_generator(seed).permutation(len(view)) < count)


def _generator(seed: int) -> np.random.Generator:
    check_number("seed", seed, whole=True)
    return np.random.default_rng(seed)


def _stratified(view: View, seed: int, run: int) -> Ints:
    """Shuffle the rows within each class, or within each run of neighbouring targets."""
    shuffled = _generator(seed).permutation(len(view))
    if view.schema.classes:
        strata = view.class_codes[shuffled]
    elif view.schema.task == "survival":
        strata = view.events[shuffled].astype(np.intp)
    elif view.schema.task == "regression" and view.y.ndim == 1:
        strata = view.y[shuffled].argsort(kind="stable").argsort() // run
    else:
        return shuffled
    return shuffled[strata.argsort(kind="stable")]
