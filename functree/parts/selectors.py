"""Selectors: which candidate wins? A selector is any function from candidates to one, or None."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from functree.core.claims import declare
from functree.core.common import TOLERANCE, Floats, Name, add_by_bin
from functree.core.errors import PartError, call, part_name
from functree.core.predicate import branch_count, feature_of
from functree.core.view import View
from functree.parts.candidates import Candidate, Candidates
from functree.parts.criteria.impurity import entropy
from functree.tree.predicates import Threshold

Selector = Callable[[Candidates], Candidate | None]


def choose(select: Selector, candidates: Candidates) -> Candidate | None:
    """Call a selector, if there is anything to choose from, and check what it returns."""
    winner = call("selector", select, candidates) if candidates.scores else None
    if winner is not None and not isinstance(winner, Candidate):
        raise PartError(f"The selector {part_name(select)} must give a candidate, not {winner!r}.")
    if winner is not None and winner.score != winner.score:
        raise PartError(f"The selector {part_name(select)} gave a candidate whose score is NaN.")
    return winner


@declare(kernel_form="best")
def best(candidates: Iterable[Candidate]) -> Candidate | None:
    """The highest score. Ties, within 1e-9 of the scale, go to the earliest.

    In a forest, they go to the feature that was drawn first.

    >>> ft.best(ft.multiway(ft.datasets.watermelon_2(), ft.gain(ft.entropy))).predicate.feature
    'texture'
    """
    if isinstance(candidates, Candidates):
        if not candidates.scores:
            return None
        tied = _highest(candidates.scores, candidates.scale)
        return candidates[_first(tied, candidates.features, candidates.view)]
    found = [each for each in candidates if each.score > -math.inf]
    return _first_highest(found, [each.score for each in found], _scale(found)) if found else None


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
    return _first_highest(eligible, gain_ratios(eligible, scale), scale)


def gain_ratios(found: Sequence[Candidate], scale: float) -> list[float]:
    """Each score over its split information, with rounding error counted as no gain."""
    bits = entropy(branch_weights(found)).tolist() if found else []
    return [
        each.score / information if abs(each.score) > TOLERANCE * scale and information else 0.0
        for each, information in zip(found, bits, strict=True)
    ]


def branch_weights(found: Sequence[Candidate]) -> Floats:
    """For each candidate, the missing weight and then that of each branch, padded with zeros."""
    view = found[0].view
    tests = [each.predicate for each in found]
    if all(type(x.predicate) is Threshold and x.view is view for x in found):
        return _weights_of_thresholds(view, tests)
    counts = [branch_count(each.predicate) for each in found]
    places = (x.view.branches(x.predicate, n) + 1 for x, n in zip(found, counts, strict=True))
    weights = view.weights
    width = max(counts) + 1
    return np.array([add_by_bin(each, weights, width) for each in places])


def _weights_of_thresholds(view: View, tests: Sequence[Any]) -> Floats:
    """The same for plain thresholds, all at once."""
    values = np.array([view.numbers(test.feature) for test in tests])
    cuts = np.array([test.value for test in tests])[:, None]
    sides = np.array([np.isnan(values), values <= cuts, values > cuts])
    weights: Floats = np.einsum("str,r->ts", sides, view.weights)
    return weights


def _scale(found: Sequence[Candidate]) -> float:
    return max(abs(x.score) if x.scale is None else x.scale for x in found)


def _first_highest(found: Sequence[Candidate], scores: Sequence[float], scale: float) -> Candidate:
    features = [feature_of(each.predicate) for each in found]
    return found[_first(_highest(scores, scale), features, found[0].view)]


def _highest(scores: Sequence[float], scale: float) -> list[int]:
    """The places of the scores that tie with the highest."""
    enough = max(scores) - TOLERANCE * scale
    return [at for at, score in enumerate(scores) if score >= enough]


def _first(tied: Sequence[int], features: Sequence[Name], view: View | None) -> int:
    """Settle a tie: by the order of a forest's draw if there is one, and then by place."""
    if len(tied) > 1 and view is not None:
        for name in view.context.precedence:
            for at in tied:
                if features[at] == name:
                    return at
    return tied[0]
