"""Choosing among the scores of one lot, and saying which branch each run then takes."""

import math
from typing import Any

from functree.core.common import Array, Floats
from functree.engine.compiler.instructions import lane, larger, load, quad
from functree.engine.compiler.subroutines import subroutine
from functree.engine.kernels.records import BETWEEN_RUNS, DIVISIONS, ONE_DIVISION, PREFIXES
from functree.engine.kernels.search_state import Offers
from functree.engine.kernels.sorting import copy
from functree.parts.splitters.levels.groupings import MOST_TIES


@subroutine
def highest_of(scores: Floats) -> float:
    """The highest score, where NaN counts as infinite."""
    one = other = quad(-math.inf, -math.inf, -math.inf, -math.inf)
    in_quads = len(scores) & ~7
    for at in range(0, in_quads, 8):
        one = larger(one, load(scores, at))
        other = larger(other, load(scores, at + 4))
    one = larger(one, other)
    highest = max(max(lane(one, 0), lane(one, 1)), max(lane(one, 2), lane(one, 3)))
    for at in range(in_quads, len(scores)):
        score = scores[at]
        highest = max(highest, score if score < math.inf else math.inf)
    return highest  # type: ignore[no-any-return]


@subroutine
def size_of(declared_scale: float, scores: Floats) -> float:
    """The size against which scores tie: the declared scale, or else the largest of them."""
    if not math.isnan(declared_scale):
        return abs(declared_scale)
    largest = 0.0
    for score in scores:
        if score > -math.inf:
            largest = max(largest, abs(score))
    return largest


@subroutine
def first_from(scores: Floats, start: int, enough: float) -> int:
    """The place of the next score that is at least so high, or else the number of scores."""
    at = start
    while at < len(scores) and scores[at] < enough:
        at += 1
    return at


@subroutine
def earliest_prefix(offers: Offers, lot: Any, scores: Floats, enough: float) -> int:
    """Choose among the prefixes that tie as if every division had been tried, and set `sides`."""
    choice = rival = first_from(scores, 0, enough)
    sides = offers.sides[: lot.runs]
    rival_sides = offers.rival_sides[: lot.runs]
    fill_sides(offers, lot, choice, sides)
    for _ in range(MOST_TIES - 1):
        rival = first_from(scores, rival + 1, enough)
        if rival == len(scores):
            break
        fill_sides(offers, lot, rival, rival_sides)
        if comes_before(rival_sides, sides):
            choice = rival
            copy(rival_sides, sides)
    return choice


@subroutine
def comes_before(sides: Array, others: Array) -> bool:
    """Whether one division has a lower number than another, among them all."""
    for at in range(len(sides) - 1, -1, -1):
        if sides[at] != others[at]:
            return sides[at] > others[at]  # type: ignore[no-any-return]
    return False


@subroutine
def fill_sides(offers: Offers, lot: Any, test: int, sides: Array) -> None:
    """The branch of each run under one of a lot's tests."""
    if lot.kind == BETWEEN_RUNS:
        for run in range(len(sides)):
            sides[run] = run > test
    elif lot.kind == DIVISIONS:
        in_first_branch = 2 * test + 1
        for run in range(len(sides)):
            sides[run] = not in_first_branch >> run & 1
    elif lot.kind == ONE_DIVISION:
        for run in range(len(sides)):
            sides[run] = offers.ranks[lot.first_rank + run]
    else:
        order, last = divmod(test, lot.prefixes)
        ranks = offers.ranks[lot.first_rank + order * lot.runs :]
        is_swapped = lot.kind == PREFIXES and ranks[0] > last
        for run in range(len(sides)):
            sides[run] = (ranks[run] > last) != is_swapped
