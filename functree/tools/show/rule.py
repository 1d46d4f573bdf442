"""A tree as rules, one for each leaf."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
from attrs import field, frozen

from functree.core.common import Bools, Floats
from functree.core.schema import Schema
from functree.reading.rows import read_rows
from functree.tools.show.branches import Way
from functree.tools.show.conditions import Condition, conditions_of, merged
from functree.tools.show.outline import proportions_of, speaker_of
from functree.tools.show.text import prediction_text, summary_text
from functree.tree.nodes import Leaf, Tree, check_tree

_ALTERNATIVES = (" or missing", " or by surrogate")


@frozen
class Rule:
    """The `conditions` that lead to a leaf, and what it says; `rules` makes them.

    `proportions` follows the order of `classes(tree)`, and is empty for regression. `weight` and
    `loss` are those of the leaf's training rows.

    >>> rule = ft.rules(ft.id3(ft.datasets.weather()))[0]
    >>> [str(condition) for condition in rule.conditions], rule.prediction, rule.proportions
    (['outlook = sunny', 'humidity <= 77.5'], 'yes', (1.0, 0.0))
    """

    conditions: tuple[Condition, ...]
    prediction: Any
    proportions: tuple[float, ...]
    weight: float
    loss: float
    _schema: Schema = field(repr=False, hash=False)
    _conclusion: str = field(repr=False, eq=False)

    def shares(self, rows: Any) -> Floats:
        """How much of each row reaches the leaf: 0 or 1, or a fraction if a value is unknown.

        A row's shares add up to 1 over the rules. The tree's answer is the mean of the rules'
        answers, weighted by those shares.

        >>> rule = ft.rules(ft.cart(ft.dataset({"x": [1, 2, 3, 4]}, list("abbb"))))[0]
        >>> rule.shares({"x": [1, 4, None]})
        array([1.  , 0.  , 0.25])
        """
        view = read_rows(rows, self._schema)
        shares = np.ones(len(view))
        places = np.arange(len(view))
        for condition in self.conditions:
            # As in the tree, a test meets only the rows that passed those before it.
            if len(view):
                shares[places] *= condition(view)
                passed = shares[places] > 0
                view = view.filter(passed)
                places = places[passed]
        return shares

    def covers(self, rows: Any) -> Bools:
        """Which rows reach the leaf, in whole or in part.

        >>> data = ft.datasets.weather()
        >>> data.filter(ft.rules(ft.id3(data))[0].covers)["humidity"]
        array([70., 70.])
        """
        return self.shares(rows) > 0

    def __str__(self) -> str:
        texts = list(map(str, self.conditions))
        if len(texts) > 1:
            texts = [f"({text})" if text.endswith(_ALTERNATIVES) else text for text in texts]
        premise = f"if {' and '.join(texts)} then" if texts else "always"
        return f"{premise} {self._conclusion}"


class _Rules(tuple[Rule, ...]):
    """A tuple that prints one rule a line."""

    def __repr__(self) -> str:
        return "\n".join(map(str, self))


def rules(tree: Tree, *, full: bool = False) -> tuple[Rule, ...]:
    """One rule for each of `leaves(tree)`, with the tests of each column merged into one condition.

    Oblique tests and your own stay as they are, in the order of the path.

    - `tree`: one tree.
    - `full`: whether to print all levels, rather than shorten long lists.

    >>> ft.rules(ft.cart(ft.dataset({"x": [1, 2, 3, 4]}, list("abbc"))))
    if x <= 1.5 then a (weight 1, errors 0)
    if 1.5 < x <= 3.5 then b (weight 2, errors 0)
    if x > 3.5 then c (weight 1, errors 0)
    """
    check_tree(tree)
    found = []
    way = Way(tree.schema, full)
    pending: list[tuple[Tree, Leaf, dict[Hashable, Condition]]] = [(tree, tree.leaf, {})]
    while pending:
        node, speaker, above = pending.pop()
        if isinstance(node, Leaf):
            found.append(_rule(tuple(above.values()), node, speaker, tree, full))
            continue
        branches = zip(node.children, conditions_of(node, way), strict=True)
        for child, (key, condition) in reversed(list(branches)):
            conditions = above | {key: merged(above.get(key), condition)}
            pending.append((child, speaker_of(child, speaker), conditions))
    return _Rules(found)


def _rule(
    conditions: tuple[Condition, ...], leaf: Leaf, speaker: Leaf, root: Tree, full: bool
) -> Rule:
    said = speaker.prediction
    proportions = proportions_of(speaker, root)
    conclusion = f"{prediction_text(said, root, full=full)} ({summary_text(leaf, root)})"
    return Rule(conditions, said, proportions, leaf.weight, leaf.loss, root.schema, conclusion)
