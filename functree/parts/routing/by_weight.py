"""Where a row goes when a test finds it unknown.

A routing part is a function `(view, predicate) -> predicate`. Growth calls it on each winning test,
with the node's rows, and the split holds what it returns. Prediction, pruning, rules and
explanations all ask that predicate, so they cannot disagree with growth. Any row that it still
finds unknown goes down every branch in fractions.
"""

from __future__ import annotations

from collections.abc import Callable

from functree.core.claims import declare
from functree.core.common import TOLERANCE, add_by_bin
from functree.core.predicate import Predicate, branch_count
from functree.core.view import View
from functree.tree.predicates import IsMissing, MissingTo

Routing = Callable[[View, Predicate], Predicate]


@declare(kernel_form="fractions")
def fractions(view: View, predicate: Predicate) -> Predicate:
    """One tree's default, from C4.5: an unknown row enters each branch by its share of weight.

    >>> data = ft.dataset({"x": [1, 2, 3, None]}, list("abbb"))
    >>> [leaf.weight for leaf in ft.leaves(ft.cart(data, missing=ft.missing.fractions))]
    [1.333..., 2.666...]
    """
    return predicate


@declare(kernel_form="heaviest")
def heaviest(view: View, predicate: Predicate) -> Predicate:
    """An unknown row goes whole down the branch with the most known weight, the first on a tie.

    >>> data = ft.dataset({"x": [1, 2, 3, None]}, list("abbb"))
    >>> print(ft.cart(data, missing=ft.missing.heaviest))
    all rows (weight 4, errors 1)
    |  x <= 1.5 -> a (weight 1, errors 0)
    |  x > 1.5 or missing -> b (weight 3, errors 0)
    """
    if isinstance(predicate, MissingTo | IsMissing) and predicate.is_standard:
        return predicate  # It places every row already.
    count = branch_count(predicate)
    known = add_by_bin(view.branches(predicate, count) + 1, view.weights, count + 1)[1:]
    return MissingTo(predicate, int((known >= known.max() * (1 - TOLERANCE)).argmax()))
