"""Oblique splitters: tests of a linear combination of the continuous features."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from functree.core.common import TOLERANCE, Floats
from functree.core.errors import (
    ArgumentError,
    PartError,
    a_part,
    call,
    check_callable,
    number,
    part_name,
)
from functree.core.view import View
from functree.parts.candidates import Candidate, Candidates, Splitter, propose
from functree.parts.criteria.base import Criterion
from functree.parts.splitters.oblique.directions import Directions
from functree.parts.splitters.oblique.space import Space, evidence
from functree.tree.predicates import Linear


@frozen(init=False)
class linear:
    """The best threshold along each direction that is found at the node.

    `directions` are functions that find them, such as those of `ft.directions`.
    Put it after an axis splitter in `concat`: an axis split then wins ties.

    >>> data = ft.dataset({"x": [0, 1, 2, 1, 2, 3], "y": [2, 1, 0, 3, 2, 1]}, [0, 0, 0, 1, 1, 1])
    >>> splitter = ft.concat(ft.binary, ft.linear(ft.directions.principal()))
    >>> ft.grow(data, splitter=splitter).predicate
    Linear(terms=(('x', 1.0), ('y', 1.0)), value=3.0)
    """

    directions: tuple[Directions, ...]

    def __init__(self, *directions: Directions) -> None:
        if not directions:
            raise ArgumentError("linear needs directions, such as ft.directions.logistic().")
        for each in directions:
            check_callable("A source of directions", each)
        self.__attrs_init__(directions)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        space = Space.of(view)
        if len(space.names) < 2 or view.is_pure:
            return Candidates(view)
        found = [_directions(source, space) for source in self.directions]
        return space.best_cuts(np.concatenate(found), criterion)


def _directions(source: Directions, space: Space) -> Floats:
    found = np.array(call("directions", source, space.z, space.view), float, ndmin=2)
    if found.shape[1:] != (len(space.names),) or not np.isfinite(found).all():
        raise PartError(
            f"The directions {part_name(source)} must be finite, of shape (k, {len(space.names)}), "
            f"with no NaN; the shape is {found.shape}."
        )
    return found


@frozen
class drop_terms:
    """Rid a splitter's best linear test of the terms that do not help.

    The smallest terms, in standard units, are dropped first. The test with the best score after
    charges is kept, and only if it beats the splitter's other kinds of test.

    - `splitter`: what proposes the tests.
    - `cost`: each term beyond the first is charged cost x the criterion's scale / rows. Under Gini,
      a cost of about 4 is one misplaced row.

    >>> x = np.random.default_rng(0).random((200, 5))
    >>> splitter = ft.drop_terms(ft.linear(ft.directions.logistic()), cost=4)
    >>> splitter(ft.dataset(x, x[:, 0] + x[:, 1] < 1), ft.gain(ft.gini))[0].predicate.features
    (0, 1)
    """

    splitter: Splitter = field(validator=a_part)
    cost: float = field(default=0.0, validator=number(below=True), kw_only=True)

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        found = propose(self.splitter, view, criterion)
        # Only tests of several features can be linear, so the others need not be built.
        lines = {at: found[at] for at, name in enumerate(found.features) if name is None}
        lines = {at: each for at, each in lines.items() if isinstance(each.predicate, Linear)}
        if not lines:
            return found
        others = found.take([at for at in range(len(found)) if at not in lines])
        charge = self.cost * found.scale / evidence(view) + TOLERANCE * found.scale

        def net(each: Candidate) -> float:
            assert isinstance(each.predicate, Linear)
            return each.score - charge * (len(each.predicate.terms) - 1)

        leader = max(lines.values(), key=net)
        assert isinstance(leader.predicate, Linear)
        space = Space.of(view)
        shorter = space.best_cuts(_largest_terms(space.direction(leader.predicate)), criterion)
        winner = max([*shorter, leader], key=net)
        if net(winner) <= max(others.scores, default=-np.inf):
            return others
        return Candidates.join(view, [others, Candidates.of(view, [winner])])


def _largest_terms(direction: Floats) -> Floats:
    """The direction cut down to its 2, 3, ... largest terms; from 16 up, in steps of a quarter."""
    terms = np.count_nonzero(direction)
    counts = [2]
    while counts[-1] < terms:
        step = 1 if counts[-1] < 16 else counts[-1] // 4
        counts.append(counts[-1] + step)
    # Rounded, so that the order of the rows cannot reorder terms of one size.
    sizes = (abs(direction) / abs(direction).max()).round(6)
    ranks = (-sizes).argsort(kind="stable").argsort()
    return np.where(ranks < np.array(counts[:-1])[:, None], direction, 0)
