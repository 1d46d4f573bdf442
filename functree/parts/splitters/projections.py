"""Oblique tests along sparse random directions."""

from __future__ import annotations

import math

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from functree.core.common import Name
from functree.core.errors import number
from functree.core.forms import Projections, Searches, Splitting
from functree.core.hashing import key_of_seed, mix
from functree.core.view import View, node_key
from functree.parts.candidates import Candidates, by_engine
from functree.parts.criteria.base import Criterion
from functree.parts.splitters.axis.sweep import margin_between, midpoint, sweep
from functree.parts.splitters.combine import binary_levels
from functree.tree.predicates import Linear


@frozen
class random_projections(Splitting):
    """The best cut of each of some random sums of columns, as in sparse oblique forests.

    After Tomita et al. (2020). A term is a continuous column with the coefficient +1 or -1, over
    that column's range at the node. Nominal and ordinal features are searched as `binary` does.

    - `count`: how many sums to draw. By default, one for each continuous feature offered.
    - `terms`: how many columns to draw for a sum. One that is drawn twice counts once.
    - `seed`: the draws depend on it, on the node's path and, in an ensemble, on the tree.

    >>> data = ft.dataset({"a": [0, 2, 1, 2], "b": [2, 0, 2, 1]}, [0, 0, 1, 1])
    >>> ft.cart(data, splitter=ft.ensemble.random_projections(count=8)).predicate
    Linear(terms=(('b', ...0.5), ('a', ...0.5)), value=...1.25)
    """

    count: int | None = field(default=None, validator=optional(number(1, whole=True)))
    terms: int = field(default=3, validator=number(1, whole=True))
    seed: int = field(default=0, validator=number(whole=True))

    @property
    def kernel_form(self) -> Searches:
        form: Searches = binary_levels.kernel_form
        return form._replace(continuous=Projections(self.count, self.terms, self.seed))

    def __call__(self, view: View, criterion: Criterion) -> Candidates:
        if (found := by_engine(view, criterion, self.kernel_form)) is not None:
            return found
        sums = self._draw(view)

        def cut(which: int, low: float, high: float) -> Linear:
            return Linear(sums[which], midpoint(low, high), margin=margin_between(low, high))

        projected = [Linear(terms, 0.0).project(view) for terms in sums]
        oblique = sweep(view, criterion, cut, values=projected)
        return Candidates.join(view, [binary_levels(view, criterion), oblique])

    def _draw(self, view: View) -> list[dict[Name, float]]:
        """The terms of each sum."""
        sizes = {name: _coefficient_of(view, name) for name in view.schema.continuous}
        usable = [name for name, size in sizes.items() if size]
        if not usable:
            return []
        key = mix(node_key(view), key_of_seed(self.seed))
        sums = []
        for which in range(self.count or len(sizes)):
            terms: dict[Name, float] = {}
            for term in range(self.terms):
                place, sign = drawn_term(mix(key, which), term, len(usable))
                terms.setdefault(usable[place], sign * sizes[usable[place]])
            sums.append(terms)
        return sums


def drawn_term(key: int, term: int, columns: int) -> tuple[int, int]:
    """Which column a term has, and its sign."""
    own = mix(key, term)
    return (own >> 1) % columns, -1 if own & 1 else 1


def coefficient(low: float, high: float) -> float:
    """One over a column's range, or 0 if float64 cannot hold that."""
    if not low < high:
        return 0.0
    size = 1 / (high - low)
    return size if size < math.inf else 0.0


def _coefficient_of(view: View, name: Name) -> float:
    values = view.numbers(name)
    finite = values[np.isfinite(values)]
    return coefficient(finite.min().item(), finite.max().item()) if len(finite) else 0.0
