"""Best-first growth: always split the leaf that promises most, until there are enough leaves."""

import math
from bisect import bisect_left, insort
from functools import partial
from typing import NamedTuple

import numpy as np

from functree.core.common import TOLERANCE
from functree.core.errors import PartError, call, part_name
from functree.core.predicate import branch_count
from functree.core.view import View
from functree.growth.decide import Parts, Priority, Seed, decide, sprout, too_many_splits
from functree.parts.candidates import Candidate
from functree.tree.nodes import Leaf, Tree
from functree.tree.walk import Path, Sprout, unfold


class Waiting(NamedTuple):
    """A leaf that could be split."""

    priority: float
    path: Path
    leaf: Leaf
    winner: Candidate


def best_first(root: View, parts: Parts) -> Tree:
    """Of the leaves whose priority ties with the highest, split the earliest in preorder."""
    made: dict[Path, Leaf | Sprout[Path]] = {}
    waiting: list[Waiting] = []
    max_leaves = parts.max_leaves or math.inf
    leaves = 1
    splits = 0

    def visit(path: Path, seed: Seed) -> None:
        view, parent = seed
        made[path] = leaf = Leaf.of(view, parent)
        if leaves < max_leaves and (winner := decide(view, parts)):
            priority = priority_of(parts.priority, winner)
            insort(waiting, Waiting(priority, path, leaf, winner), key=_priority)

    visit((), (root, None))
    tie = TOLERANCE * root.weight * (waiting[0].winner.scale or 0) if waiting else 0
    while waiting and leaves < max_leaves:
        _, path, leaf, winner = _take_next(waiting, tie)
        if leaves + branch_count(winner.predicate) - 1 > max_leaves:
            continue
        splits += 1
        if splits > parts.max_splits:
            raise too_many_splits(parts.max_splits, len(root))
        split = sprout(winner.view, leaf, winner, parts.inherit)
        leaves += split.branches - 1
        made[path] = split.reseeded(partial(_below, path))
        for branch, seed in split.seeded.items():
            visit(_below(path, branch), seed)
    top: Path = ()
    return unfold(made.__getitem__, top)


def _take_next(waiting: list[Waiting], tie: float) -> Waiting:
    """Remove the next leaf from a list that rises in priority."""
    first_tied = bisect_left(waiting, waiting[-1].priority - tie, key=_priority)
    return waiting.pop(min(range(first_tied, len(waiting)), key=lambda at: waiting[at].path))


def _priority(leaf: Waiting) -> float:
    return leaf.priority


def _below(path: Path, branch: int) -> Path:
    return (*path, branch)


def priority_of(priority: Priority, winner: Candidate) -> float:
    """Call a priority, and check what it returns."""
    value = call("priority", priority, winner.view, winner)
    if not isinstance(value, int | float | np.number) or math.isnan(value):
        raise PartError(f"The priority {part_name(priority)} must give a number, not {value!r}.")
    return float(value)
