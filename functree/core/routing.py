"""Sending rows down the branches of a test. An unknown row enters them all, in fractions."""

from collections.abc import Iterator, Sequence

import numpy as np

from functree.core.common import Floats, Ints


def in_proportion(weights: Floats) -> Floats:
    """Each branch's share of an unknown row: its share of the weight, or equal if there is none."""
    total = weights.sum()
    return weights / total if total > 0 else np.full(len(weights), 1 / len(weights))


def members(branches: Ints, count: int) -> dict[int, Ints]:
    """The known rows of each branch that has any."""
    if count <= 8:
        found = ((branch, (branches == branch).nonzero()[0]) for branch in range(count))
        return {branch: rows for branch, rows in found if len(rows)}
    order = branches.argsort(kind="stable")
    taken, starts = np.unique(branches.take(order), return_index=True)
    groups = zip(taken.tolist(), np.split(order, starts)[1:], strict=True)
    return {branch: rows for branch, rows in groups if branch >= 0}


def with_unknown_rows(
    known: dict[int, Ints], branches: Ints, weights: Floats, shares: Sequence[float]
) -> Iterator[tuple[int, Ints, Floats]]:
    """Each branch that gets any row, its rows in order, and how much of each of them it gets."""
    unknown = (branches < 0).nonzero()[0]
    for branch in sorted({*known, *np.flatnonzero(shares).tolist()}):
        arriving = unknown[weights.take(unknown) * shares[branch] > 0]
        rows = np.sort(np.concatenate([known.get(branch, unknown[:0]), arriving]), kind="stable")
        if len(rows):
            yield branch, rows, np.where(branches.take(rows) < 0, shares[branch], 1.0)
