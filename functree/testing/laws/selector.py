"""The laws of a selector. It chooses among what `ft.binary` finds in `view` under `criterion`."""

from collections.abc import Sequence
from functools import partial

from attrs import evolve

import functree as ft
from functree.core.predicate import features_of
from functree.parts.criteria.base import Criterion
from functree.parts.selectors import Selector
from functree.testing.claims import other_rows, require_repeatable, require_untouched
from functree.testing.compiled import require_same_when_compiled, shallow
from functree.testing.contract import Contract
from functree.testing.laws import learner
from functree.testing.sheet import Sheet

__all__ = [
    "LAWS",
    "deterministic",
    "gives_a_candidate",
    "indifferent_to_rounding",
    "leaves_input_alone",
    "same_tree_when_compiled",
    "ties_go_to_the_earliest",
    "weights_are_copies",
]


def leaves_input_alone(selector: Selector, view: ft.View, criterion: Criterion) -> None:
    """It does not write to the candidates, nor to the view."""
    if found := _offered(view, criterion):
        require_untouched(partial(selector, found), found, view)


def gives_a_candidate(selector: Selector, view: ft.View, criterion: Criterion) -> None:
    """It gives None, or a candidate that divides the rows as one that it was offered does."""
    found = _offered(view, criterion)
    if found and (winner := selector(found)) is not None:
        offers = [_routes(each, view) for each in found]
        if not (isinstance(winner, ft.Candidate) and _routes(winner, view) in offers):
            raise AssertionError(f"From {found} it chooses {winner!r}.")


def deterministic(selector: Selector, view: ft.View, criterion: Criterion) -> None:
    """It makes the same choice every time."""

    def choice(view: ft.View) -> ft.Candidate | None:
        return _choice(selector, _offered(view, criterion))

    require_repeatable(partial(choice, view), partial(choice, other_rows(view)))


def ties_go_to_the_earliest(selector: Selector, view: ft.View, criterion: Criterion) -> None:
    """Of a column and a later copy of it, it never chooses the copy."""
    wider = Sheet.of(view).with_copies(view.schema.features).view()
    winner = _choice(selector, _offered(wider, criterion))
    if winner and not set(features_of(winner.predicate)) <= set(view.schema.names):
        raise AssertionError(f"With a copy of each column, it chooses {winner}.")


def indifferent_to_rounding(selector: Selector, view: ft.View, criterion: Criterion) -> None:
    """Rounding error in the scores does not change its choice."""
    found = _offered(Sheet.of(view).with_copies(view.schema.features).view(), criterion)
    nudged = [score + at * 1e-13 * abs(score) for at, score in enumerate(found.scores)]
    winners = [_choice(selector, x) for x in (found, evolve(found, scores=nudged))]
    before, after = (winner and winner.predicate for winner in winners)
    if before != after:
        raise AssertionError(f"It chooses {before} by {found.scores}, but {after} by {nudged}.")


def weights_are_copies(selector: Selector, view: ft.View, criterion: Criterion) -> None:
    """A row of weight k is the same as k copies of it, and as two of weight k / 2."""
    stump = partial(ft.grow, criterion=criterion, select=selector, stop=ft.stop.max_depth(1))
    learner.weights_are_copies(stump, view)


def same_tree_when_compiled(selector: Selector, view: ft.View, criterion: Criterion) -> None:
    """It grows the same tree when compiled."""
    require_same_when_compiled(shallow(select=selector, criterion=criterion), view)


def _offered(view: ft.View, criterion: Criterion) -> ft.Candidates:
    return ft.Candidates(view) if view.is_pure else ft.propose(ft.binary, view, criterion)


def _choice(selector: Selector, found: ft.Candidates) -> ft.Candidate | None:
    """As in growth, a selector is not asked to choose from nothing."""
    return selector(found) if found else None


def _routes(candidate: ft.Candidate, view: ft.View) -> Sequence[list[int]]:
    return [part.rows.tolist() for part in view.partition(candidate.predicate)]


def _chooses(selector: Selector, view: ft.View, criterion: Criterion) -> bool:
    return _choice(selector, _offered(view, criterion)) is not None


LAWS = (
    leaves_input_alone,
    gives_a_candidate,
    deterministic,
    ties_go_to_the_earliest,
    indifferent_to_rounding,
    weights_are_copies,
    same_tree_when_compiled,
)
CONTRACT = Contract("selector", LAWS, at_work=_chooses, idle="chose nothing")
