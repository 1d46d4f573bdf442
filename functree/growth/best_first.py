"""Best-first growth: always split the leaf that promises most, until there are enough leaves."""

import math
from functools import partial

import numpy as np

from functree.core.common import TOLERANCE
from functree.core.errors import PartError, call, part_name
from functree.core.predicate import branch_count
from functree.core.view import View
from functree.growth.decide import Parts, Priority, Seed, decide, sprout, too_many_splits
from functree.parts.candidates import Candidate
from functree.tree.nodes import Leaf, Tree
from functree.tree.walk import Path, Sprout, unfold


def best_first(root: View, parts: Parts) -> Tree:
    """Of the leaves whose priority ties with the highest, split the earliest in preorder."""
    made: dict[Path, Leaf | Sprout[Path]] = {}
    leaves, splits, max_leaves = 1, 0, parts.max_leaves or math.inf

    def offer(path: Path, seed: Seed) -> list[tuple[float, Path, Candidate, Leaf]]:
        made[path] = leaf = Leaf.of(*seed)
        winner = decide(seed[0], parts) if leaves < max_leaves else None
        return [(_checked(parts.priority, winner), path, winner, leaf)] if winner else []

    waiting = offer((), (root, None))
    tie = TOLERANCE * root.weight * (waiting[0][2].scale or 0) if waiting else 0
    while waiting and leaves < max_leaves:
        enough = max(each[0] for each in waiting) - tie
        at = next(at for at, each in enumerate(waiting) if each[0] >= enough)
        _, path, winner, leaf = waiting.pop(at)
        if leaves + branch_count(winner.predicate) - 1 <= max_leaves:
            if (splits := splits + 1) > parts.max_splits:
                raise too_many_splits(parts.max_splits, len(root))
            split = sprout(winner.view, leaf, winner)
            leaves += split.branches - 1
            made[path] = split.reseeded(partial(_below, path))
            parted = split.seeded.items()
            waiting[at:at] = [
                x for branch, seed in parted for x in offer(_below(path, branch), seed)
            ]
    top: Path = ()
    return unfold(made.__getitem__, top)


def _below(path: Path, branch: int) -> Path:
    return (*path, branch)


def _checked(priority: Priority, winner: Candidate) -> float:
    value = call("priority", priority, winner.view, winner)
    if not isinstance(value, int | float | np.number) or math.isnan(value):
        raise PartError(f"The priority {part_name(priority)} must give a number, not {value!r}.")
    return float(value)
