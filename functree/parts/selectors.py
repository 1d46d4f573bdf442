"""Selectors: which candidate wins? A selector is any function from candidates to one, or None."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from functree.core.common import TOLERANCE, Floats, add_by_bin
from functree.core.errors import PartError, call, part_name
from functree.core.predicate import branch_count
from functree.core.protocols import declare
from functree.parts.candidates import Candidate, Candidates
from functree.parts.criteria.impurity import entropy

Selector = Callable[[Candidates], Candidate | None]


def choose(select: Selector, candidates: Candidates) -> Candidate | None:
    """Call a selector, if there is anything to choose from, and check what it returns."""
    winner = call("selector", select, candidates) if candidates.scores else None
    if winner is not None and not isinstance(winner, Candidate):
        raise PartError(f"The selector {part_name(select)} must give a candidate, not {winner!r}.")
    return winner


@declare(kernel_form="best")
def best(candidates: Iterable[Candidate]) -> Candidate | None:
    """The highest score. Ties, within 1e-9 of the scale, go to the earliest.

    >>> ft.best(ft.multiway(ft.datasets.watermelon_2(), ft.gain(ft.entropy))).predicate.feature
    'texture'
    """
    if isinstance(candidates, Candidates):
        scores, scale = candidates.scores, candidates.scale
    else:
        candidates = [each for each in candidates if each.score > -math.inf]
        scores, scale = [each.score for each in candidates], _scale(candidates)
    return candidates[_first_highest(scores, scale)] if scores else None


@declare(kernel_form="best_ratio")
def best_ratio(candidates: Iterable[Candidate]) -> Candidate | None:
    """C4.5's rule: the best gain ratio among the candidates that have at least the mean gain.

    The scores are the gains, so use it with `gain(entropy)` and not with `ratio`.

    >>> data = ft.datasets.tan_customers().select(["id", "gender", "car_type", "shirt_size"])
    >>> found = ft.multiway(data, ft.gain(ft.entropy))
    >>> ft.best(found).predicate.feature, ft.best_ratio(found).predicate.feature
    ('id', 'car_type')
    """
    found = list(candidates)
    if not found:
        return None
    scale = _scale(found)
    mean = math.fsum(each.score for each in found) / len(found)
    eligible = [each for each in found if each.score >= mean - TOLERANCE * scale]
    return eligible[_first_highest(gain_ratios(eligible, scale), scale)]


def gain_ratios(found: Sequence[Candidate], scale: float) -> list[float]:
    """Each score over its split information, with rounding error counted as no gain."""
    bits = entropy(branch_weights(found)).tolist() if found else []
    return [
        each.score / information if abs(each.score) > TOLERANCE * scale and information else 0.0
        for each, information in zip(found, bits, strict=True)
    ]


def branch_weights(found: Sequence[Candidate]) -> Floats:
    """For each candidate, the missing weight and then that of each branch, padded with zeros."""
    counts = [branch_count(each.predicate) for each in found]
    places = (x.view.branches(x.predicate, n) + 1 for x, n in zip(found, counts, strict=True))
    weights, width = found[0].view.weights, max(counts) + 1
    return np.array([add_by_bin(each, weights, width) for each in places])


def _scale(found: Sequence[Candidate]) -> float:
    return max((abs(x.score) if x.scale is None else x.scale for x in found), default=0.0)


def _first_highest(scores: Sequence[float], scale: float) -> int:
    enough = max(scores) - TOLERANCE * scale
    return [score >= enough for score in scores].index(True)
