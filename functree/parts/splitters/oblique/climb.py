"""Hill climbing on a hyperplane's coefficients, after CART-LC and OC1."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import evolve, field, frozen

from functree.core.common import TOLERANCE, Bools, Floats, Ints, Name, lazy, read_only
from functree.core.errors import a_part, number
from functree.core.order import blocks
from functree.core.view import View
from functree.parts.candidates import Candidates, Splitter, propose
from functree.parts.criteria.base import Criterion, scale_of, scores_of
from functree.parts.criteria.table import Table
from functree.parts.selectors import best
from functree.parts.splitters.oblique.space import Space, evidence
from functree.tree.predicates import Linear, Threshold


@frozen
class climb:
    """Add to a splitter's candidates a refinement of its best threshold or linear test.

    Each step moves the one coefficient that helps most to its best value, which is found exactly
    (Murthy, Kasif and Salzberg, 1994).

    - `splitter`: what proposes the tests to start from.
    - `jumps`: how many random directions are tried when no single coefficient helps.
    - `restarts`: how many more climbs start from random hyperplanes.
    - `steps`: the most steps in one climb.
    - `cost`: climbing also fits noise, so the result is offered only if it beats the start by
      cost x features / rows of the criterion's scale. If that is all of it, there is no climb.
    - `seed`: for the jumps and the restarts.

    >>> x = np.random.default_rng(0).random((100, 2))
    >>> ft.depth(ft.grow(ft.dataset(x, x.sum(axis=1) < 1), splitter=ft.climb(ft.thresholds)))
    1
    """

    splitter: Splitter = field(validator=a_part)
    jumps: int = field(default=5, validator=number(whole=True), kw_only=True)
    restarts: int = field(default=0, validator=number(whole=True), kw_only=True)
    steps: int = field(default=50, validator=number(1, whole=True), kw_only=True)
    cost: float = field(default=0.0, validator=number(below=True), kw_only=True)
    seed: int = field(default=0, validator=number(whole=True), kw_only=True)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        found = propose(self.splitter, view, criterion)
        start = best(x for x in found if isinstance(x.predicate, Threshold | Linear))
        if start is None:
            return found
        space = Space.of(view)
        charge = self.cost * len(space.names) / evidence(view) + TOLERANCE
        if len(space.names) < 2 or charge >= 1:
            return found
        test = start.predicate
        line = Linear({test.feature: 1}, test.value) if isinstance(test, Threshold) else test
        assert isinstance(line, Linear)
        direction = space.direction(line)
        # A term with gaps would make its rows unknown, so none is brought in that was not there.
        free = np.append((direction != 0) | np.isfinite(space.raw).all(axis=1), True)
        with np.errstate(all="ignore"):
            plane = np.append(direction, direction / space.deviations @ space.means - line.value)
            plane /= abs(direction).max()
        rng = view.rng(self.seed)
        planes = [plane] if np.isfinite(plane).all() else []
        planes += list(rng.standard_normal((self.restarts, len(free))) * free)
        ends = [self._ascend(space, criterion, each, free, rng)[:-1] for each in planes]
        winner = best(space.best_cuts(np.reshape(ends, (-1, len(direction))), criterion))
        if winner is None or winner.score <= start.score + charge * found.scale:
            return found
        return Candidates.join(view, [found, Candidates.of(view, [winner])])

    def _ascend(
        self,
        space: Space,
        criterion: Criterion,
        plane: Floats,
        free: Bools,
        rng: np.random.Generator,
    ) -> Floats:
        """Climb from a plane: coefficients in standard units, and then a constant."""
        inputs = np.column_stack([space.z, np.ones(len(space.z))])
        known: Bools = np.logical_and.reduce(np.isfinite(space.raw[free[:-1]]))
        axes = np.eye(len(free))[free]
        moves = axes
        record = -np.inf
        for _ in range(self.steps):
            before = record
            for block in blocks(len(moves), space.view.statistics.size):
                table = _Turns.of(space, inputs, known, plane, moves[block])
                scores = scores_of(criterion, table) if len(table) else np.array([-np.inf])
                if scores.max() == -np.inf:
                    continue
                slack = TOLERANCE * scale_of(criterion, table, scores)
                if scores.max() > record + slack:
                    at = int((scores >= scores.max() - slack).argmax())
                    plane = table.plane(at)
                    record = scores.max()
            if record > before:
                moves = axes
            elif moves is axes:
                moves = rng.standard_normal((self.jumps, len(free))) * free
            else:  # The jumps did not help either.
                break
        return plane


@frozen(slots=False, eq=False, repr=False)
class _Turns(Table):
    """The planes `start + t x move`, for each move and each t between two rows' crossings.

    As t rises each row crosses the plane once, so sorting the crossings makes this a sweep too.

    - `known`: `(rows,)`, which rows the planes can place.
    - `positions`, `times`, `rising`: `(moves, rows)`, the rows in order of crossing, the t of each
      crossing, and whether it takes the row from the first branch to the second.
    - `kept`: the candidates, as places in the grid `(moves, rows - 1)`.
    """

    space: Space
    start: Floats
    moves: Floats
    known: Bools
    positions: Ints
    times: Floats
    rising: Bools
    kept: Ints

    @classmethod
    def of(cls, space: Space, inputs: Floats, known: Bools, start: Floats, moves: Floats) -> _Turns:
        heights = inputs @ start
        rates = moves @ inputs.T
        with np.errstate(all="ignore"):
            times = np.where(known & (abs(rates) > TOLERANCE), -heights / rates, np.inf)
        # A row that never crosses has t = infinity, and is marked so that it stays on its side.
        rising = np.where(times < np.inf, rates > 0, heights <= 0)
        positions = times.argsort(axis=1)
        times = np.take_along_axis(times, positions, axis=1)
        rising = np.take_along_axis(rising, positions, axis=1)
        distinct = times[:, :-1] + TOLERANCE * (1 + abs(times[:, :-1])) < times[:, 1:]
        places = (distinct & (times[:, 1:] < np.inf)).ravel().nonzero()[0]
        table = cls(space, start, moves, known, positions, times, rising, places)
        separates = table.add_up(np.ones((1, len(known)))).all(axis=(0, 1))
        return evolve(table, kept=places[separates])

    @property
    def view(self) -> View:  # type: ignore[override]
        return self.space.view

    @property
    def tested(self) -> Sequence[Name]:  # type: ignore[override]
        return [None] * len(self.moves)

    @lazy
    def groups(self) -> Ints:
        return read_only(self.kept // (len(self.known) - 1))

    @lazy
    def unknown(self) -> Bools | None:
        return None if self.known.all() else np.broadcast_to(~self.known, self.times.shape)

    def add_up(self, values: Floats) -> Floats:
        ranked = (values * self.known).take(self.positions, axis=1)
        by_way = np.array([ranked * ~self.rising, ranked * self.rising])
        crossed = by_way[..., :-1].cumsum(axis=3)
        waiting = by_way[::-1, ..., :0:-1].cumsum(axis=3)[..., ::-1]
        sums: Floats = (crossed + waiting).reshape(2, len(values), -1).take(self.kept, axis=2)
        return sums

    def plane(self, candidate: int) -> Floats:
        move, rank = divmod(int(self.kept[candidate]), len(self.known) - 1)
        plane: Floats = self.start + self.times[move, rank : rank + 2].mean() * self.moves[move]
        return plane / (abs(plane[:-1]).max() or 1)

    def predicate(self, candidate: int) -> Linear:
        plane = self.plane(candidate)
        space = self.space
        weights = plane[:-1] / space.deviations
        return Linear(zip(space.names, weights, strict=True), weights @ space.means - plane[-1])
