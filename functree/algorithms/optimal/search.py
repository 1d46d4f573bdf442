"""Branch and bound over intervals of cuts (Mazumder, Meng and Wang, 2022; Briţa and others, 2025).

With c the cost of a leaf and its price, the best tree on the rows D within depth d costs

    T(D, d) = min(T(D, d - 1), min over cuts t of L(t) + R(t)),    T(D, 0) = c(D),

where L(t) and R(t) are T(., d - 1) of the rows on either side of t. More rows never cost less, so
L rises along a column and R falls. Every cut between two that have been tried, a < b, therefore
costs at least L(a) + R(b). The search drops an interval whose bound reaches the best cost so far.
It tries the middle cut of any other, and queues the two halves.

Every function takes a batch of sets of rows, so that Python's share of the time stays small.
"""

from typing import NamedTuple

import numpy as np
from attrs import define

from functree.algorithms.optimal.costs import cheaper
from functree.algorithms.optimal.problem import Problem
from functree.algorithms.optimal.shallow import Sweep, slices
from functree.core.common import Array, Bools, Floats, Ints

# The cuts strictly between `low` and `high`, for one set of rows, with L(low) and R(high).
INTERVAL = np.dtype([("set", int), ("low", int), ("high", int), ("L", float), ("R", float)])

_LEAST_STEPS = 1000  # The least that a sweep counts for, since a tiny one still has overhead.


class Solution(NamedTuple):
    """A tree as the search holds it: the test `rank <= cut`, and the solution on each side.

    None stands for the best tree within depth 1, which is found again when the tree is built.
    """

    column: int
    cut: int
    left: "Solution | None"
    right: "Solution | None"


class Best(NamedTuple):
    """For each set of rows, the best tree found, its cost, and a bound that no tree goes below."""

    solutions: list[Solution | None]
    costs: Floats
    bounds: Floats


@define
class Search:
    """One run, which counts its steps. A step is one row of one column, in the sweep of one set.

    `batch_cells` is the most cells in a batch's masks, which bounds the memory at each depth.
    `lanes` is the most sets in one sweep. Neither changes the tree that a finished search gives.
    """

    problem: Problem
    sweep: Sweep
    budget: float
    batch_cells: int = 1 << 22
    lanes: int = 512
    steps: int = 0

    def run(self, depth: int) -> tuple[Solution | None, float, float]:
        """The best tree found for all the rows, its cost, and a bound on the cost of any tree."""
        best = self.solve(self.problem.all_rows, depth, np.array([np.inf]))
        return best.solutions[0], best.costs[0], best.bounds[0]

    @property
    def exhausted(self) -> bool:
        """Whether the budget is spent."""
        return self.steps >= self.budget

    def solve(self, sets: Bools, depth: int, cutoffs: Floats) -> Best:
        """Find each set's best tree within a depth of 1 or more, unless it reaches the cutoff.

        Shallow trees come first, so they win ties, and there is a good one when the budget ends.
        """
        costs = self.stumps(sets)
        bounds = np.minimum(costs, cutoffs) if depth > 1 else costs
        best = Best([None] * len(sets), costs, bounds)
        for level in range(2, depth + 1):
            # A tree of this depth has more than `level` leaves.
            floors = np.where(sets, self.problem.floors, 0).sum(axis=1)
            floors += (level + 1) * self.problem.price
            if not cheaper(floors, best.bounds).any():
                break
            if self.exhausted:
                np.minimum(best.bounds, floors, out=best.bounds)
                break
            self.improve(best, sets, level, floors)
        return best

    def stumps(self, sets: Bools) -> Floats:
        """T(D, 1) of each set."""
        costs = np.empty(len(sets))
        price = self.problem.price
        for some in slices(len(sets), self.lanes):
            whole, parted = self.sweep(self.problem, np.ascontiguousarray(sets[some].T))
            costs[some] = np.minimum(whole + price, parted + 2 * price)
        self.steps += len(sets) * max(self.problem.ranks.size, _LEAST_STEPS)
        return costs

    def improve(self, best: Best, sets: Bools, depth: int, floors: Floats) -> None:
        """Update `best` with the trees of this depth, which cost at least `floors`."""
        ranks = self.problem.ranks
        columns, cuts, queue = all_cuts(self.problem, sets)
        cells_of_a_side = ranks.size if depth > 2 else ranks.shape[1]
        batch = max(self.batch_cells // (2 * cells_of_a_side), 1)
        while True:
            bounds = np.maximum(queue["L"] + queue["R"], floors[queue["set"]])
            has_cuts = queue["high"] - queue["low"] > 1
            live = has_cuts & cheaper(bounds, best.bounds[queue["set"]])
            queue = queue.compress(live)
            if not len(queue) or self.exhausted:
                np.minimum.at(best.bounds, queue["set"], bounds[live])
                return
            tried = queue[:batch]
            middles = (tried["low"] + tried["high"]) // 2
            left, right = self.try_cuts(best, sets, depth, tried, columns[middles], cuts[middles])
            halves = tried.repeat(2)
            halves["high"][::2] = middles
            halves["R"][::2] = right
            halves["low"][1::2] = middles
            halves["L"][1::2] = left
            queue = np.concatenate([queue[batch:], halves], dtype=INTERVAL)

    def try_cuts(
        self, best: Best, sets: Bools, depth: int, tried: Array, columns: Ints, cuts: Array
    ) -> tuple[Floats, Floats]:
        """Solve both sides of one cut in each interval. Update `best`; give bounds on L and R."""
        owners = tried["set"]
        count = len(tried)
        rows = sets[owners]
        low = self.problem.ranks[columns] <= cuts[:, None]
        # Once L(t) + R(b) reaches the best cost, t and all cuts up to b are out, whatever L(t) is.
        cutoffs = (best.bounds[owners] - [tried["R"], tried["L"]]).ravel()
        sides = self.solve(np.concatenate([rows & low, rows & ~low]), depth - 1, cutoffs)
        costs = sides.costs[:count] + sides.costs[count:]
        for at in np.flatnonzero(cheaper(costs, best.costs[owners])).tolist():
            owner = owners[at]
            if cheaper(costs[at], best.costs[owner]):  # An earlier cut here may have lowered it.
                best.costs[owner] = costs[at]
                best.solutions[owner] = Solution(columns[at], cuts[at], *sides.solutions[at::count])
        left, right = np.maximum(sides.bounds.reshape(2, count), [tried["L"], tried["R"]])
        np.minimum.at(best.bounds, owners, left + right)
        return left, right


def all_cuts(problem: Problem, sets: Bools) -> tuple[Ints, Array, Array]:
    """List the values that each set has in each column, as columns and ranks, and their intervals.

    A cut is a place in that list. Outside a column's ends, all that is known is a leaf's price.
    """
    inside = sets.take(problem.orders, axis=1)
    sorted_ranks = np.take_along_axis(problem.ranks, problem.orders, axis=1)
    ranks = np.broadcast_to(sorted_ranks, inside.shape)[inside]
    lasts = sets.sum(axis=1).repeat(len(problem.columns)).cumsum() - 1
    distinct = np.append(ranks[:-1] != ranks[1:], True)
    distinct[lasts] = True
    places = np.flatnonzero(distinct)
    owners, columns = np.divmod(np.arange(len(lasts)), len(problem.columns))
    queue = np.empty(len(lasts), INTERVAL)
    queue["set"] = owners
    queue["high"] = places.searchsorted(lasts)
    queue["low"] = np.append(-1, queue["high"][:-1])
    queue["L"] = queue["R"] = problem.price
    return columns.repeat(queue["high"] - queue["low"]), ranks[places], queue
