"""How partykit bounds a branch, and where it sends a gap."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from functree.core.common import Bools
from functree.core.errors import number
from functree.core.predicate import Predicate, branch_count
from functree.core.view import View
from functree.parts.criteria.table import Table
from functree.parts.stop_rules.limits import has_light_branch
from functree.parts.stop_rules.rules import Rule
from functree.tree.predicates import MissingTo


@frozen
class min_share(Rule):
    """Every branch that is not empty must get this `share` of its node's weight, rounded up.

    >>> tree = ft.grow(ft.datasets.weather(), stop=ft.inference.min_share(0.45))
    >>> [child.weight for child in tree.children]
    [7.0, 7.0]
    """

    sealed = ignores_absent = True
    share: float = field(validator=number(0, 0.5))

    def vetoes(self, table: Table) -> Bools:
        return has_light_branch(table, np.ceil(self.share * table.weight))


def most_rows(view: View, predicate: Predicate) -> Predicate:
    """For `missing=`: an unknown row follows the most known rows, and the last branch on a tie.

    It is given the node's `view` and the winning `predicate`.

    >>> data = ft.dataset({"x": [1, 2, 3, None]}, list("abbb"), weights=[9, 1, 1, 1])
    >>> ft.cart(data, missing=ft.inference.most_rows).predicate.branch
    1
    """
    count = branch_count(predicate)
    rows = np.bincount(view.branches(predicate, count) + 1, minlength=count + 1)[1:]
    fullest = np.flatnonzero(rows == rows.max())
    return MissingTo(predicate, int(fullest[-1]))
