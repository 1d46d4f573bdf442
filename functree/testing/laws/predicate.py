"""The laws of a predicate."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from attrs import evolve

import functree as ft
from functree.core.predicate import Predicate
from functree.testing.claims import require_repeatable, require_untouched
from functree.testing.examples import source
from functree.testing.sheet import Sheet

__all__ = [
    "LAWS",
    "deterministic",
    "indifferent_to_target_and_weights",
    "leaves_input_alone",
    "one_branch_each",
    "same_alone_as_in_batch",
]


def leaves_input_alone(predicate: Predicate, view: ft.View) -> None:
    """It does not write to the view."""
    require_untouched(partial(predicate, view), view)


def one_branch_each(predicate: Predicate, view: ft.View) -> None:
    """It gives each row exactly one of its branches, or -1 for unknown."""
    for rows in (view, view.filter(np.zeros(len(view), bool))):  # A branch can be empty.
        try:
            _branches(predicate, rows)
        except ft.PartError as error:
            raise AssertionError(str(error)) from None


def deterministic(predicate: Predicate, view: ft.View) -> None:
    """It gives the same branches every time."""
    backwards = Sheet.of(view).take(range(len(view))[::-1]).view()
    require_repeatable(partial(_branches, predicate, view), partial(predicate, backwards))


def same_alone_as_in_batch(predicate: Predicate, view: ft.View) -> None:
    """A row takes the same branch whatever rows come with it, even at the very boundary."""
    sheet = Sheet.of(view)
    for rows in (sheet, *_astride_boundary(predicate, sheet)):
        batch = rows.view()
        together, places = _branches(predicate, batch), np.arange(len(batch))
        alone = [_branches(predicate, batch.filter(places == at))[0] for at in places]
        backwards = _branches(predicate, rows.take(places[::-1]).view())[::-1]
        for how, other in (("one by one", alone), ("in reverse order", backwards)):
            if other != together:
                shown = f"The rows of {source(rows)}"
                raise AssertionError(f"{shown} take {together}, but {how} {other}.")


def indifferent_to_target_and_weights(predicate: Predicate, view: ft.View) -> None:
    """It reads neither the target nor the weights, which a row to be predicted does not have."""
    sheet = Sheet.of(view)
    other = evolve(sheet, y=[sheet.y[0]] * len(view), weights=range(2, len(view) + 2))
    before, after = _branches(predicate, view), _branches(predicate, other.view())
    if before != after:
        raise AssertionError(f"It gives {before}, but {after} for {source(other)}.")


LAWS = (
    leaves_input_alone,
    one_branch_each,
    deterministic,
    same_alone_as_in_batch,
    indifferent_to_target_and_weights,
)


def _branches(predicate: Predicate, view: ft.View) -> list[int]:
    taken: list[int] = view.branches(predicate, getattr(predicate, "branches", 2)).tolist()
    return taken


def _astride_boundary(predicate: Predicate, sheet: Sheet) -> Iterable[Sheet]:
    """Close in on a point between two rows at which the branch changes; rounding shows there."""
    taken = _branches(predicate, sheet.view())
    ends = list({branch: at for at, branch in enumerate(taken) if branch >= 0}.values())[:2]
    if len(ends) < 2:
        return []
    pair = sheet.take(ends)
    for _ in range(18):  # Each round gains three bits, and a float has 53.
        line = pair.take([0] * 8 + [1])
        for feature, cells in pair.columns.items():
            if feature.kind == "continuous" and None not in cells:
                line = line.with_column(feature, np.linspace(cells[0], cells[1], 9).tolist())
        taken = _branches(predicate, line.view())
        change = next((at for at in range(8) if taken[at] != taken[at + 1]), 0)
        pair = line.take([change, change + 1])
    return [pair.take([0, 1] * 4)]
