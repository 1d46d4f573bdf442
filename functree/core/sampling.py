"""Drawing samples of rows, and balancing the classes.

Each draw is reproducible for one seed and one order of the rows, and depends on that order. A row
of weight 3 is not treated as three separate rows.
"""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from functree.core.common import Ints, Name, add_by_bin
from functree.core.errors import ArgumentError, DataError, check_number
from functree.core.view import View, check_view


def bootstrap(view: View, seed: int = 0) -> View:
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
    drawn = generator(seed).integers(len(view), size=len(view))
    return view.reweight(view.weights * np.bincount(drawn, minlength=len(view)))


def subsample(view: View, share: float, *, seed: int = 0) -> View:
    """Draw a share of the rows, and one at least, without replacement and whatever their target."""
    count = max(1, round(share * len(view)))
    return view.filter(generator(seed).permutation(len(view)) < count)


def balanced(view: View) -> View:
    """Scale the weights of `view` so that its classes weigh the same, and the total is as it was.

    >>> ft.evaluation.balanced(ft.dataset({"x": [1, 2, 3]}, ["a", "a", "b"])).weights
    array([0.75, 0.75, 1.5 ])
    """
    check_view("view", view)
    totals = add_by_bin(view.class_codes, view.weights)
    each = view.weight / np.count_nonzero(totals)
    return view.reweight(view.weights / totals.take(view.class_codes) * each)


def group_numbers(view: View, name: Name) -> Ints:
    """Each row's group, counting from 0. Rows with equal values in a column are a group."""
    if not isinstance(name, Hashable):
        raise ArgumentError("groups takes a column's name. Add yours with view.assign(extras=...).")
    if view.unknown(name).any():
        raise DataError(f"Column {name!r} has gaps, so some rows are in no group.")
    values = view.codes(name) if view.feature(name).levels else view.numbers(name)
    return np.unique(values, return_inverse=True)[1]


def generator(seed: int) -> np.random.Generator:
    """The random numbers of a seed, which is checked."""
    check_number("seed", seed, whole=True)
    return np.random.default_rng(seed)
