"""Lookahead: judging a split by what can follow it."""

from __future__ import annotations

from attrs import field, frozen

from functree.core.common import Floats
from functree.core.errors import a_part
from functree.core.view import View
from functree.parts.candidates import Splitter, propose
from functree.parts.criteria.base import Wrapper, on_views, scores_of
from functree.parts.criteria.table import Table
from functree.parts.splitters.combine import binary


@frozen(repr=False)
class lookahead(Wrapper):
    """A split's score plus the best score in each child, weighted by the child's share.

    For a gain, that is the gain of the best tree of depth two that starts with the split. Nest it
    to look further. It runs a search for every candidate, so it suits small tables. A split that
    finishes the job ties with one that only prepares it, so the first step counts 1e-6 more.

    >>> table = {"noise": [0, 0, 0, 1, 1, 1, 1, 0], "a": [0, 0, 1, 1] * 2, "b": [0, 1] * 4}
    >>> xor = ft.dataset(table, [0, 1, 1, 0] * 2)
    >>> ft.cart(xor, criterion=ft.lookahead(ft.gain(ft.gini))).predicate.feature
    'a'
    """

    reads_rows = True
    splitter: Splitter = field(default=binary, validator=a_part)

    def score(self, table: Table) -> Floats:
        return scores_of(self.criterion, table) * (1 + 1e-6) + on_views(self._next).score(table)

    def _next(self, parent: View, children: tuple[View, ...]) -> float:
        return sum(
            child.weight / parent.weight * max(found.scores, default=0.0)
            for child in children
            if not child.is_pure
            for found in [propose(self.splitter, child, self.criterion)]
        )
