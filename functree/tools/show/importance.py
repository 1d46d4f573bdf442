"""How much of a tree's work each feature does."""

from __future__ import annotations

import math
from collections.abc import Iterator

from functree.core.common import TOLERANCE, Name
from functree.core.errors import ArgumentError, PartError, part_name
from functree.core.predicate import Predicate, features_of
from functree.parts.criteria.impurity import Impurity, gini
from functree.parts.pruners.complexity import risks_of
from functree.tree.model import AnyModel, weighted_trees
from functree.tree.nodes import Split, Tree, nodes, placed
from functree.tree.surrogates import WithSurrogates


def importances(
    tree: AnyModel, *, impurity: Impurity | None = None, note: str | None = None
) -> dict[Name, float]:
    """Each feature's share of the fall in training risk, in the order of the features.

    A split's fall is risk(node) - sum of risk(child), or 0 if that is negative. The risk is
    weight x `impurity` (Gini by default) or, without classes, the target's loss. Given the name
    of a `note`, such as "score", the fall is weight x that note instead. A test of several columns
    credits them equally, and one that names no column is listed under its own name. As in
    rpart, each surrogate is credited too, with the fall x its `adjusted` agreement. The shares
    add up to 1, unless nothing falls. They favour features that offer many tests.
    Over a model's trees, the falls are added by the trees' weights.

    >>> found = ft.importances(ft.id3(ft.datasets.weather()))
    >>> {name: round(share, 3) for name, share in found.items()}
    {'outlook': 0.253, 'temperature': 0.0, 'humidity': 0.373, 'windy': 0.373}
    """
    trees = weighted_trees(tree)
    falls: dict[Name, float] = dict.fromkeys(tree.schema.names, 0.0)
    found = (
        (split, weight * fall)
        for each, weight in trees
        for split, fall in (_by_risk(each, impurity) if note is None else _by_note(each, note))
    )
    for split, fall in found:
        for test, credit in _credits(split.predicate):
            names = features_of(test) or (part_name(test),)
            for name in names:
                falls[name] = falls.get(name, 0.0) + fall * credit / len(names)
    total = math.fsum(falls.values()) or 1.0
    return {name: fall / total for name, fall in falls.items()}


def _credits(test: Predicate) -> list[tuple[Predicate, float]]:
    if not isinstance(test, WithSurrogates):
        return [(test, 1.0)]
    return [(test.primary, 1.0), *((each.predicate, each.adjusted) for each in test.surrogates)]


def _by_risk(tree: Tree, impurity: Impurity | None) -> Iterator[tuple[Split, float]]:
    if tree.schema.target.lossless and not tree.schema.classes:
        raise PartError(
            f"The target {type(tree.schema.target).__name__} has no loss whose fall could be "
            'measured. Grow with keep_scores=True, and pass note="score".'
        )
    listed = list(nodes(tree))
    risks = risks_of(listed, impurity or (gini if tree.schema.classes else None)).tolist()
    for at, node in enumerate(listed):
        if isinstance(node, Split):
            fall = risks[at] - math.fsum(risks[place] for place, _ in placed(at, node))
            yield node, fall if fall > TOLERANCE * abs(risks[at]) else 0.0


def _by_note(tree: Tree, note: str) -> Iterator[tuple[Split, float]]:
    for node in nodes(tree):
        if isinstance(node, Split):
            if note not in node.notes:
                raise ArgumentError(
                    f"A split has no note {note!r}. For scores, grow with keep_scores=True."
                )
            yield node, max(node.weight * node.notes[note], 0.0)
