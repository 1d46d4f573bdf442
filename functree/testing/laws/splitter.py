"""The laws of a splitter. As in growth, it is shown only nodes that are not pure."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

import numpy as np

import functree as ft
from functree.core.predicate import Predicate, branch_count
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion
from functree.testing.brute_force import every_test
from functree.testing.claims import (
    ROUNDING,
    comparable,
    other_rows,
    require_repeatable,
    require_untouched,
)
from functree.testing.compiled import require_same_when_compiled, shallow
from functree.testing.contract import Contract

__all__ = [
    "LAWS",
    "deterministic",
    "finds_the_best",
    "gives_candidates",
    "leaves_input_alone",
    "matches_brute_force",
    "same_tree_when_compiled",
    "scores_truly",
    "separates_rows",
]

Enumeration = Callable[[ft.View], Iterable[Predicate]]


def leaves_input_alone(splitter: Splitter, view: ft.View, criterion: Criterion) -> None:
    """It does not write to the view."""
    require_untouched(partial(_found, splitter, view, criterion), view)


def gives_candidates(splitter: Splitter, view: ft.View, criterion: Criterion) -> None:
    """It gives candidates, perhaps none, whose scores are finite."""
    for found in _found(splitter, view, criterion):
        if not np.isfinite(found.score):
            raise AssertionError(f"It gives {found}.")


def deterministic(splitter: Splitter, view: ft.View, criterion: Criterion) -> None:
    """It gives the same candidates every time."""

    def result(view: ft.View) -> object:
        found = _found(splitter, view, criterion)
        return [(comparable(x.predicate, view, branch_count(x.predicate)), x.score) for x in found]

    require_repeatable(partial(result, view), partial(result, other_rows(view)))


def separates_rows(splitter: Splitter, view: ft.View, criterion: Criterion) -> None:
    """Each candidate sends known rows down two branches at least, so growth ends."""
    for found in _found(splitter, view, criterion):
        taken = view.branches(found.predicate, branch_count(found.predicate)).tolist()
        if len(set(taken) - {-1}) < 2:
            raise AssertionError(f"{found} gives the branches {taken}.")


def scores_truly(splitter: Splitter, view: ft.View, criterion: Criterion) -> None:
    """Each candidate has the score that the criterion gives to the children that it makes."""
    for found in _found(splitter, view, criterion):
        true = _best_score(view, criterion, [found.predicate])
        if not abs(found.score - true) <= _noise(view, found):
            raise AssertionError(f"It gives {found}, whose children score {true}.")


def finds_the_best(
    splitter: Splitter, view: ft.View, criterion: Criterion, enumeration: Enumeration | None
) -> None:
    """Given an enumeration of the tests that it searches, its best score is theirs."""
    if enumeration is None or view.is_pure:
        return
    winner = ft.best(_found(splitter, view, criterion))
    rival = ft.best(ft.score(view, criterion, enumeration(view)))
    if winner and rival:
        agree = abs(winner.score - rival.score) <= _noise(view, rival)
    else:
        agree = winner is rival
    if not agree:
        raise AssertionError(f"Its best is {winner}, but the enumeration's is {rival}.")


def matches_brute_force(
    splitter: Splitter, view: ft.View, criterion: Criterion, searched: Collection[str]
) -> None:
    """It misses no better test of the built-in kinds that it searches in full on easy rows."""
    if not searched or view.is_pure:
        return
    found = _found(splitter, view, criterion)
    # Tests of its own kinds may route unknown rows otherwise, and so score on another footing.
    if all(isinstance(each.predicate, ft.Threshold | ft.Levels) for each in found):
        rival = ft.best(ft.score(view, criterion, every_test(view, searched)))
        winner = ft.best(found)
        if rival and not (winner and winner.score >= rival.score - _noise(view, rival)):
            raise AssertionError(f"Its best is {winner}, but brute force finds {rival}.")


def same_tree_when_compiled(splitter: Splitter, view: ft.View, criterion: Criterion) -> None:
    """It grows the same tree when compiled."""
    require_same_when_compiled(shallow(splitter=splitter, criterion=criterion), view)


def _offers_a_test(splitter: Splitter, view: ft.View, criterion: Criterion) -> bool:
    return bool(_found(splitter, view, criterion))


LAWS = (
    leaves_input_alone,
    gives_candidates,
    deterministic,
    separates_rows,
    scores_truly,
    finds_the_best,
    same_tree_when_compiled,
)
CONTRACT = Contract(
    "splitter", LAWS, advice=[matches_brute_force], at_work=_offers_a_test, idle="gave no candidate"
)


def _found(splitter: Splitter, view: ft.View, criterion: Criterion) -> list[ft.Candidate]:
    return [] if view.is_pure else list(ft.propose(splitter, view, criterion))


def _best_score(view: ft.View, criterion: Criterion, tests: Iterable[Predicate]) -> float:
    return max(ft.score(view, criterion, tests).scores, default=-np.inf)


def _noise(view: ft.View, candidate: ft.Candidate) -> float:
    """The largest difference that is only rounding. A gain of zero is rounded as the loss is."""
    loss = view.summary.loss / view.weight
    return ROUNDING * max(abs(candidate.score), candidate.scale or 0, loss)
