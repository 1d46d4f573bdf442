"""Drawing rows: holdout, folds and bootstrap; and balancing the classes.

Each draw is reproducible for one seed and one order of the rows, and depends on that order. A row
of weight 3 is not treated as three separate rows.
"""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from functree.core.common import Ints, Name, add_by_bin
from functree.core.errors import ArgumentError, DataError, check_number
from functree.core.view import View, check_view


def holdout(view: View, share: float = 1 / 3, *, seed: int = 0) -> tuple[View, View]:
    """Split the rows into `(train, held)`, holding out a share of each class.

    One numeric target is stratified by its rank, and survival by the event. The result depends on
    the order of the rows, and a row of weight k, unlike k copies, goes to one side whole.

    - `view`: the rows.
    - `share`: the share of the rows to hold out.
    - `seed`: it decides which.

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


def folds(
    view: View, k: int = 10, *, seed: int = 0, groups: Name = None
) -> tuple[tuple[View, View], ...]:
    """Make k stratified pairs `(train, held)`, which hold out each row once.

    The result depends on the order of the rows, and a row of weight k, unlike k copies, falls in
    one fold whole.

    - `view`: the rows.
    - `k`: the number of folds.
    - `seed`: it decides each row's fold.
    - `groups`: the name of a column, usually an extra, whose equal values stay in one fold. Then
      the folds are of about equal size, but are not stratified.

    >>> [len(held) for train, held in ft.folds(ft.datasets.weather(), 3)]
    [5, 5, 4]
    """
    check_view("view", view)
    check_number("The number of folds", k, 2, len(view), whole=True)
    fold = fold_numbers(view, k, seed) if groups is None else _by_group(view, k, seed, groups)
    return tuple((view.filter(fold != at), view.filter(fold == at)) for at in range(k))


def fold_numbers(view: View, k: int, seed: int) -> Ints:
    """Which of k stratified folds holds out each row."""
    fold = np.empty(len(view), np.intp)
    fold[_stratified(view, seed, k)] = np.arange(len(view)) % k
    return fold


def _by_group(view: View, k: int, seed: int, name: Name) -> Ints:
    """Take the groups in a random order, and put each in the fold with the fewest rows so far."""
    if not isinstance(name, Hashable):
        raise ArgumentError("groups takes a column's name. Add yours with view.assign(extras=...).")
    if view.unknown(name).any():
        raise DataError(f"Column {name!r} has gaps, so some rows are in no group.")
    values = view.codes(name) if view.feature(name).levels else view.numbers(name)
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if len(sizes) < k:
        raise DataError(f"Column {name!r} has {len(sizes)} groups, too few for {k} folds.")
    fold = np.empty(len(sizes), np.intp)
    filled = np.zeros(k, np.intp)
    for at in _generator(seed).permutation(len(sizes)):
        fold[at] = filled.argmin()
        filled[fold[at]] += sizes[at]
    return fold.take(group)


def bootstrap(view: View, *, seed: int = 0) -> View:
    """Draw as many rows as there are, with replacement, as weights: old weight x times drawn.

    The result depends on the order of the rows, and a row of weight k, unlike k copies, is drawn
    or missed whole.

    - `view`: the rows.
    - `seed`: it decides the draws.

    >>> sample = ft.bootstrap(ft.datasets.weather(), seed=1)
    >>> sample.weight, len(sample) < 14
    (14.0, True)
    """
    check_view("view", view)
    drawn = _generator(seed).integers(len(view), size=len(view))
    return view.reweight(view.weights * np.bincount(drawn, minlength=len(view)))


def bootstrap_by_weight(view: View, *, seed: int = 0) -> View:
    """Draw as many rows as there are, in proportion to weight. Each draw has the mean weight."""
    times = _generator(seed).multinomial(len(view), view.weights / view.weight)
    return view.reweight(times * (view.weight / len(view)))


def subsample(view: View, share: float, *, seed: int = 0) -> View:
    """Draw a share of the rows, and one at least, without replacement and whatever their target."""
    count = max(1, round(share * len(view)))
    return view.filter(_generator(seed).permutation(len(view)) < count)


def balanced(view: View) -> View:
    """Scale the weights of `view` so that its classes weigh the same, and the total is as it was.

    A fully grown tree has pure leaves, whose classes no weights can change. So a forest of such
    trees needs `draw_by_weight=True` for this to have an effect.

    >>> ft.evaluation.balanced(ft.dataset({"x": [1, 2, 3]}, ["a", "a", "b"])).weights
    array([0.75, 0.75, 1.5 ])
    """
    check_view("view", view)
    totals = add_by_bin(view.class_codes, view.weights)
    each = view.weight / np.count_nonzero(totals)
    return view.reweight(view.weights / totals.take(view.class_codes) * each)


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
