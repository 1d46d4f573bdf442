"""Holding rows out: `holdout`, `folds`, and the option `folds` of other functions.

Each draw is reproducible for one seed and one order of the rows, and depends on that order. A row
of weight 3 is not treated as three separate rows.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol, runtime_checkable

import numpy as np

from functree.core.common import Bools, Ints, Name
from functree.core.counts import refuse_counts
from functree.core.errors import ArgumentError, DataError, call, check_number, some
from functree.core.sampling import generator, group_numbers
from functree.core.view import View, check_view


@runtime_checkable
class FoldSplitter(Protocol):
    """Anything with the interface of scikit-learn's `KFold`."""

    def split(self, *arguments: Any, **options: Any) -> Any: ...
    def get_n_splits(self, *arguments: Any, **options: Any) -> Any: ...


Pairs = Iterable[tuple[Any, Any]]
Folds = int | FoldSplitter | Pairs | Callable[..., Pairs]  # All that an option `folds` may be.


def holdout(
    view: View, share: float = 1 / 3, *, seed: int = 0, groups: Name = None
) -> tuple[View, View]:
    """Split the rows into `(train, held)`, holding out a share of each class.

    One numeric target is stratified by its rank, and survival by the event. The result depends on
    the order of the rows, and a row of weight k, unlike k copies, goes to one side whole. So
    weights that look like a table of counts are refused: see `counts` in `dataset`.

    - `view`: the rows.
    - `share`: the share of the rows to hold out.
    - `seed`: it decides which.
    - `groups`: the name of a column, usually an extra, whose equal values stay on one side. Then
      the share is as near as whole groups allow, and is not stratified.

    >>> train, held = ft.holdout(ft.datasets.weather(), 1 / 3, seed=0)
    >>> len(train), len(held)
    (9, 5)
    """
    check_view("view", view)
    check_number("share", share, 0, 1, above=True, below=True)
    if groups is None:
        held = _held_rows(view, share, seed)
    else:
        held = _held_groups(view, share, seed, groups)
    return view.filter(~held), view.filter(held)


def _held_rows(view: View, share: float, seed: int) -> Bools:
    count = round(share * len(view))
    if not 0 < count < len(view):
        raise ArgumentError(f"A share of {share:g} of {len(view)} rows leaves one side empty.")
    refuse_counts(view)
    # Evenly spaced places in the stratified order give every stratum its share.
    places = ((np.arange(count) + 0.5) * len(view) / count).astype(np.intp)
    run = max(2, round(2 / min(share, 1 - share)))
    held = np.zeros(len(view), bool)
    held[_stratified(view, seed, run)[places]] = True
    return held


def _held_groups(view: View, share: float, seed: int, name: Name) -> Bools:
    """Take the groups in a random order, and hold out each that brings the share nearer."""
    group = group_numbers(view, name)
    sizes = np.bincount(group)
    if len(sizes) < 2:
        raise DataError(f"Column {name!r} has one group, so one side would be empty.")
    order = generator(seed).permutation(len(sizes))
    wanted = share * len(view)
    is_held = np.zeros(len(sizes), bool)
    first = order[sizes[order].cumsum() <= wanted]  # These all fit, so they are taken at once.
    is_held[first] = True
    wanted -= sizes[first].sum()
    for at in order[~is_held[order] & (sizes[order] < 2 * wanted)]:
        if sizes[at] < 2 * wanted:
            is_held[at] = True
            wanted -= sizes[at]
        if wanted <= 0:
            break
    if is_held.all() or not is_held.any():  # Each side needs a group.
        is_held[order[sizes[order].argmin()]] ^= True
    return is_held.take(group)


def folds(
    view: View, k: int | FoldSplitter = 10, *, seed: int = 0, groups: Name = None
) -> tuple[tuple[View, View], ...]:
    """Make k stratified pairs `(train, held)`, which hold out each row once.

    The result depends on the order of the rows, and a row of weight k, unlike k copies, falls in
    one fold whole. So weights that look like a table of counts are refused: see `counts` in
    `dataset`.

    - `view`: the rows.
    - `k`: the number of folds. Or a splitter of scikit-learn's, which then makes the pairs.
    - `seed`: it decides each row's fold, and stands for a splitter's `random_state` of None.
    - `groups`: the name of a column, usually an extra, whose equal values stay in one fold. Then
      the folds are of about equal size, but are not stratified.

    >>> [len(held) for train, held in ft.folds(ft.datasets.weather(), 3)]
    [5, 5, 4]
    """
    check_view("view", view)
    if isinstance(k, FoldSplitter):
        return _split_by(k, view, seed, groups)
    check_number("The number of folds", k, 2, len(view), whole=True)
    fold = fold_numbers(view, k, seed) if groups is None else _by_group(view, k, seed, groups)
    return tuple((view.filter(fold != at), view.filter(fold == at)) for at in range(k))


def fold_numbers(view: View, k: int, seed: int) -> Ints:
    """Which of k stratified folds holds out each row."""
    refuse_counts(view)
    fold = np.empty(len(view), np.intp)
    fold[_stratified(view, seed, k)] = np.arange(len(view)) % k
    return fold


def _by_group(view: View, k: int, seed: int, name: Name) -> Ints:
    """Take the groups in a random order, and put each in the fold with the fewest rows so far."""
    group = group_numbers(view, name)
    sizes = np.bincount(group)
    if len(sizes) < k:
        raise DataError(f"Column {name!r} has {len(sizes)} groups, too few for {k} folds.")
    fold = np.empty(len(sizes), np.intp)
    filled = np.zeros(k, np.intp)
    for at in generator(seed).permutation(len(sizes)):
        fold[at] = filled.argmin()
        filled[fold[at]] += sizes[at]
    return fold.take(group)


def _stratified(view: View, seed: int, run: int) -> Ints:
    """Shuffle the rows within each class, or within each run of neighbouring targets."""
    shuffled = generator(seed).permutation(len(view))
    if view.schema.classes:
        strata = view.class_codes[shuffled]
    elif view.schema.task == "survival":
        strata = view.events[shuffled].astype(np.intp)
    elif view.schema.task == "regression" and view.y.ndim == 1:
        strata = view.y[shuffled].argsort(kind="stable").argsort() // run
    else:
        return shuffled
    return shuffled[strata.argsort(kind="stable")]


# scikit-learn's splitters


def needs_groups(splitter: Any) -> bool:
    """Whether a splitter says that it reads groups, as `GroupKFold` does."""
    routing = getattr(splitter, "get_metadata_routing", None)
    return routing is not None and bool(routing().consumes("split", ["groups"]))


def _split_by(splitter: Any, view: View, seed: int, groups: Name) -> tuple[tuple[View, View], ...]:
    if isinstance(splitter, type):
        raise ArgumentError(f"{splitter.__name__} is a class; call it: {splitter.__name__}(...).")
    name = type(splitter).__name__
    if groups is None and needs_groups(splitter):
        raise ArgumentError(
            f"{name} needs to know the column of groups. Name it, as in "
            f'folds=partial(ft.folds, k={name}(), groups="site").'
        )
    check_number("seed", seed, whole=True)
    if getattr(splitter, "random_state", 0) is None:
        splitter = copy.copy(splitter)
        splitter.random_state = seed
    # scikit-learn's own splitters read only the length of X, but others may read its columns.
    is_own = type(splitter).__module__.startswith("sklearn.")
    x = np.zeros((len(view), 1)) if is_own else view.to_frame()
    if view.schema.task == "survival":
        y: Any = view.events
    else:
        y = None if view.store.outcomes is None else view.store.outcomes[view.rows]
    if groups is None:
        refuse_counts(view)
        places = splitter.split(x, y)
    else:
        places = splitter.split(x, y, group_numbers(view, groups))
    pairs = tuple((_at_places(view, train), _at_places(view, held)) for train, held in places)
    if groups is not None and any(_share_a_group(*pair, groups) for pair in pairs):
        raise ArgumentError(f"{name} divides the groups of {groups!r}. Use one like GroupKFold.")
    return pairs


def _share_a_group(train: View, held: View, name: Name) -> bool:
    values = train.store.column(name).values
    return bool(np.isin(values[held.rows], values[train.rows]).any())


# The option `folds`


def read_folds(view: View, given: Folds, seed: int) -> tuple[tuple[View, View], ...]:
    """The pairs `(train, held)` that an option `folds` stands for."""
    made: Any = given
    if callable(given) and not isinstance(given, FoldSplitter):
        made = call("folds", partial(given, seed=seed), view)
    if isinstance(made, FoldSplitter):
        made = folds(view, made, seed=seed)
    if isinstance(made, str) or not isinstance(made, Iterable):
        check_number("folds", made, 2, len(view), whole=True)
        return folds(view, int(made), seed=seed)
    pairs = tuple(_pair(view, each) for each in made)
    if not pairs:
        raise ArgumentError("folds must have one pair (train, held) at least.")
    return pairs


def _pair(view: View, given: Any) -> tuple[View, View]:
    """Read a fold that is two views, or two lists of places in the view."""
    sides = list(given) if isinstance(given, Iterable) else []
    if len(sides) != 2:
        raise ArgumentError(f"Each of folds must be a pair (train, held), not {some([given])}.")
    train, held = (x if isinstance(x, View) else _at_places(view, x) for x in sides)
    check_view("A fold's train", train)
    check_view("A fold's held", held)
    if not (train.store.matrix is held.store.matrix is view.store.matrix):
        raise ArgumentError("The folds are of another table. Pass a function that makes them.")
    if np.isin(held.rows, train.rows).any():
        raise ArgumentError("A fold holds out rows that it also trains on.")
    return train, held


def check_within(view: View, pairs: Iterable[tuple[View, View]]) -> None:
    """Require that a learner's own folds use only the rows that it was given."""
    if not all(np.isin(side.rows, view.rows).all() for pair in pairs for side in pair):
        raise ArgumentError(
            "The folds have rows that are not in the view, so they would leak. Pass a function "
            "(view, seed=) -> folds."
        )


def _at_places(view: View, given: Any) -> View:
    """The rows at some places in a view. One that is listed twice weighs twice as much."""
    places = np.asarray(given)
    whole = places.ndim == 1 and places.dtype.kind in "iu"
    if not (whole and ((places >= 0) & (places < len(view))).all()):
        raise ArgumentError(
            f"A fold takes views, or places from 0 to {len(view) - 1}, not {some([given])}. Rows "
            "of weight 0, or without a target, have no place in a view."
        )
    return view.reweight(view.weights * np.bincount(places, minlength=len(view)))
