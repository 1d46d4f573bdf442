"""A view as the search sees it: ranks, and the statistics of the rows that tests can tell apart."""

import numpy as np
from attrs import frozen

from functree.algorithms.optimal.columns import RankedColumn, ranked_columns
from functree.algorithms.optimal.costs import Cost, least_loss
from functree.algorithms.optimal.objective import Objective
from functree.core.common import Array, Bools, Floats, Ints
from functree.core.view import View


@frozen(eq=False)
class Problem:
    """Rows that agree in every column are merged, and all are sorted, so their order has no effect.

    A set of rows is a mask over the merged rows, and a batch of sets is `(sets, rows)`.

    - `ranks`: `(columns, rows)`, the rank of each row's value.
    - `orders`: `(columns, rows)`, the rows by rank.
    - `cuts`: `(columns, rows - 1)`, the places in each order after which a stump may best cut.
    - `statistics`: `(rows, statistics)`, whose sums `cost` takes.
    - `floors`: the cost of each row in a leaf of its own, which no tree can lower.
    - `price`: what each leaf adds to the cost.
    """

    columns: tuple[RankedColumn, ...]
    ranks: Array
    orders: Ints
    cuts: Bools
    statistics: Array
    cost: Cost
    floors: Floats
    price: float

    @classmethod
    def of(cls, view: View, objective: Objective) -> "Problem":
        """Prepare a view that has some features."""
        columns, by_column = zip(*ranked_columns(view), strict=True)
        ranks = np.array(by_column, np.min_scalar_type(len(view)))

        rows = np.lexsort(ranks)
        starts = np.flatnonzero(np.r_[True, np.diff(ranks[:, rows]).any(axis=0)])
        ranks = ranks.take(rows[starts], axis=1)
        statistics = np.ascontiguousarray(np.add.reduceat(objective.statistics[rows], starts))
        weights = np.add.reduceat(view.weights[rows], starts)

        orders = ranks.argsort(axis=1, kind="stable")
        per_weight = statistics / weights[:, None]
        cuts = np.array(
            [_boundaries(*each, per_weight) for each in zip(ranks, orders, strict=True)]
        )
        floors = objective.cost(statistics.T)
        if objective.cost is least_loss:
            statistics = _narrowed(statistics)
        return cls(
            columns, ranks, orders, cuts, statistics, objective.cost, floors, objective.price
        )

    @property
    def all_rows(self) -> Bools:
        """The batch whose one set holds every row."""
        return np.ones((1, len(self.statistics)), bool)


def _boundaries(ranks: Array, order: Ints, per_weight: Floats) -> Bools:
    """The cuts between two values, except within a run of rows that have the same statistics.

    Along such a run a concave cost is least at an end (Fayyad and Irani, 1992), in any subset of
    the rows. That holds for the last test on a path only.
    """
    cuts: Bools = np.diff(ranks[order]) != 0
    changes = np.r_[0, np.diff(per_weight[order], axis=0).any(axis=1).cumsum()]
    ends = np.r_[-1, np.flatnonzero(cuts), len(order) - 1]
    cuts[ends[1:-1]] = changes[ends[2:]] > changes[ends[:-2] + 1]
    return cuts


def _narrowed(losses: Floats) -> Array:
    """Whole losses in the narrowest type that holds their sums: a processor adds more at a time."""
    if (losses == losses.round()).all():
        for kind in (np.int16, np.int32):
            if losses.max(axis=1).sum() <= np.iinfo(kind).max:
                return losses.astype(kind)
    return losses
