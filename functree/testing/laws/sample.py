"""The laws of a forest's sample, which is called on a `view` and a `seed`."""

from functools import partial

import numpy as np

import functree as ft
from functree.algorithms.ensembles.samples import Sample, drawn
from functree.testing.claims import other_rows, require_repeatable, require_untouched
from functree.testing.compiled import require_same_when_compiled, shallow
from functree.testing.contract import Contract
from functree.testing.sheet import NUMBER, Sheet

__all__ = [
    "LAWS",
    "deterministic",
    "follows_the_seed",
    "gives_views",
    "halves_are_apart",
    "leaves_input_alone",
    "no_out_of_bag_row_reaches_its_tree",
    "same_tree_when_compiled",
]

_TREES = 3
_SEEDS = 30


def leaves_input_alone(sample: Sample, view: ft.View, seed: int) -> None:
    """It does not write to the view."""
    require_untouched(partial(sample, view, seed), view)


def gives_views(sample: Sample, view: ft.View, seed: int) -> None:
    """It gives a view or a pair of views, each with some rows."""
    try:
        drawn(sample, view, seed)
    except ft.PartError as error:
        raise AssertionError(str(error)) from None


def deterministic(sample: Sample, view: ft.View, seed: int) -> None:
    """The same seed gives the same rows."""
    other_work = partial(sample, other_rows(view), seed + 1)
    require_repeatable(partial(_sheets, sample, view, seed), other_work)


def no_out_of_bag_row_reaches_its_tree(sample: Sample, view: ft.View, seed: int) -> None:
    """A row that a forest calls out of bag neither chose its tree's tests nor filled its leaves."""
    data = Sheet.of(view).numbered().view()
    given: list[tuple[ft.View, ...]] = []

    def watched(rows: ft.View, seed: int) -> ft.View | tuple[ft.View, ft.View]:
        given.append(views := drawn(sample, rows, seed))
        return views[0] if len(views) == 1 else (views[0], views[1])

    model = ft.forest(
        data, ft.Leaf.of, size=_TREES, features=1.0, sample=watched, seed=seed, compiled=False
    )
    if model.bags is None:
        raise AssertionError(
            "It gives rows that are not the view's own, and they may carry what any row knew. So "
            "a forest refuses its out-of-bag readings. Draw with view.filter and view.reweight."
        )
    for views, weights in zip(given, ft.ensemble.in_bag(model, data), strict=True):
        reached = np.concatenate([each[NUMBER.name] for each in views]).astype(int)
        if leaked := sorted(set(reached[weights[reached] == 0].tolist())):
            raise AssertionError(f"The rows {leaked} are out of bag, but the tree was given them.")


def halves_are_apart(sample: Sample, view: ft.View, seed: int) -> None:
    """If it gives a pair, no row both chooses the tests and fills the leaves."""
    first, *others = drawn(sample, view, seed)
    for second in others:
        if len(shared := np.intersect1d(first.rows, second.rows)):
            raise AssertionError(f"Both views have the rows {shared.tolist()}.")


def follows_the_seed(sample: Sample, view: ft.View, seed: int) -> None:
    """If it leaves rows out, other seeds give other samples, so that the trees differ."""
    if len(view) < 10 or not _leaves_rows_out(sample, view, seed):
        return  # With few rows, a sound sample may have no choice.
    first = _sheets(sample, view, seed)
    if all(_sheets(sample, view, seed + step) == first for step in range(1, _SEEDS)):
        raise AssertionError(f"{_SEEDS} seeds all give the same rows.")


def same_tree_when_compiled(sample: Sample, view: ft.View, seed: int) -> None:
    """A forest on its rows is the same when compiled."""
    learner = partial(ft.forest, learner=shallow(), size=_TREES, sample=sample, seed=seed)
    require_same_when_compiled(learner, view)


def _sheets(sample: Sample, view: ft.View, seed: int) -> list[tuple[list[int], Sheet]]:
    return [(each.rows.tolist(), Sheet.of(each)) for each in drawn(sample, view, seed)]


def _leaves_rows_out(sample: Sample, view: ft.View, seed: int) -> bool:
    return any(len(each) < len(view) for each in drawn(sample, view, seed))


LAWS = (
    leaves_input_alone,
    gives_views,
    deterministic,
    no_out_of_bag_row_reaches_its_tree,
    same_tree_when_compiled,
)
CONTRACT = Contract(
    "sample",
    LAWS,
    advice=[halves_are_apart, follows_the_seed],
    at_work=_leaves_rows_out,
    idle="left no row out",
)
