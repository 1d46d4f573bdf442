"""The laws of a predicate."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from attrs import evolve

import functree as ft
from functree.core.predicate import Predicate, branch_count
from functree.parts.criteria.base import Criterion
from functree.testing.claims import require_repeatable, require_untouched, usable_criterion
from functree.testing.compiled import require_same_when_compiled, shallow
from functree.testing.contract import Contract
from functree.testing.examples import source
from functree.testing.sheet import Sheet
from functree.testing.watch import watch

__all__ = [
    "LAWS",
    "deterministic",
    "indifferent_to_target_and_weights",
    "leaves_input_alone",
    "minds_missing_values",
    "one_branch_each",
    "same_alone_as_in_batch",
    "same_tree_when_compiled",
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
        together = _branches(predicate, batch)
        places = np.arange(len(batch))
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
    before = _branches(predicate, view)
    after = _branches(predicate, other.view())
    if before != after:
        raise AssertionError(f"It gives {before}, but {after} for {source(other)}.")


def minds_missing_values(predicate: Predicate, view: ft.View) -> None:
    """It gives -1 where a number that matters is missing, unless it tests for that itself."""
    sheet = Sheet.of(view)
    taken = _branches(predicate, view)
    seen = watch(predicate)
    for feature, cells in sheet.columns.items():
        if feature.kind == "continuous" and feature.name in {*seen.columns} - seen.minded:
            shifted = _branches(
                predicate, sheet.with_column(feature, [*cells[1:], cells[0]]).view()
            )
            blank = _branches(predicate, sheet.with_column(feature, [None] * len(view)).view())
            for at in range(len(view)):
                if min(taken[at], shifted[at], blank[at]) >= 0 and taken[at] != shifted[at]:
                    raise AssertionError(
                        f"The branch of row {at} depends on {feature.name!r}, yet without it the "
                        f"row takes branch {blank[at]}, as every comparison with NaN is false. "
                        f"Write np.where(view.unknown({feature.name!r}), -1, ...)."
                    )


def same_tree_when_compiled(predicate: Predicate, view: ft.View) -> None:
    """A tree that starts with it is the same when compiled."""

    def splitter(rows: ft.View, criterion: Criterion) -> ft.Candidates:
        return ft.binary(rows, criterion) if rows.depth else ft.score(rows, criterion, [predicate])

    criterion = usable_criterion(view.schema.target)
    require_same_when_compiled(shallow(splitter=splitter, criterion=criterion), view)


def _divides(predicate: Predicate, view: ft.View) -> bool:
    return len(set(_branches(predicate, view)) - {-1}) > 1


LAWS = (
    leaves_input_alone,
    one_branch_each,
    deterministic,
    same_alone_as_in_batch,
    indifferent_to_target_and_weights,
    same_tree_when_compiled,
)
CONTRACT = Contract(
    "predicate",
    LAWS,
    advice=[minds_missing_values],
    at_work=_divides,
    idle="sent all the rows one way",
)


def _branches(predicate: Predicate, view: ft.View) -> list[int]:
    taken: list[int] = view.branches(predicate, branch_count(predicate)).tolist()
    return taken


def _astride_boundary(predicate: Predicate, sheet: Sheet) -> Iterable[Sheet]:
    """Close in on a point between two rows at which the branch changes; rounding shows there."""
    taken = _branches(predicate, sheet.view())
    gaps = [row.count(None) for row in zip(*sheet.columns.values(), strict=True)]
    fullest_last = sorted(range(len(taken)), key=lambda at: -gaps[at])
    ends = list({taken[at]: at for at in fullest_last if taken[at] >= 0}.values())[:2]
    if len(ends) < 2:
        return []
    pairs = [sheet.take(ends)]
    for _ in range(16):  # Each round gains six bits.
        line = pairs[-1].take([0] * 64 + [1])
        for feature, cells in pairs[-1].columns.items():
            if feature.kind == "continuous" and None not in cells:
                line = line.with_column(feature, np.linspace(cells[0], cells[1], 65).tolist())
        taken = _branches(predicate, line.view())
        change = next((at for at in range(64) if taken[at] != taken[at + 1]), 0)
        pairs.append(line.take([change, change + 1]))
        if pairs[-1].columns == pairs[-2].columns:
            break
    return [pairs[-1].take([0, 1] * 4)]
