"""How much of a tree's work each feature does."""

import math

import numpy as np

from functree.common import TOLERANCE, Name
from functree.criteria.gain import check_impurity_kind, measure
from functree.criteria.impurity import Impurity, gini, variance
from functree.errors import PartError, part_name
from functree.targets.numbers import Mean
from functree.tree.nodes import Split, Tree, check_tree, nodes
from functree.tree.predicates import features_of


def importances(tree: Tree, *, impurity: Impurity | None = None) -> dict[Name, float]:
    """Each feature's share of the fall in training risk, in the order of the features.

    A split's fall is risk(node) - sum of risk(child), or 0 if that is negative. The risk is
    weight x `impurity` (Gini by default) or, in regression, the loss. A test of several columns
    credits them equally, and one that names no column is listed under its own name. The shares
    add up to 1, unless nothing falls. They favour features that offer many tests.

    >>> found = ft.importances(ft.id3(ft.datasets.weather()))
    >>> {name: round(share, 3) for name, share in found.items()}
    {'outlook': 0.253, 'temperature': 0.0, 'humidity': 0.373, 'windy': 0.373}
    """
    check_tree(tree)
    listed = list(nodes(tree))
    risks = dict(zip(map(id, listed), _risks(listed, impurity), strict=True))
    falls: dict[Name, float] = dict.fromkeys(tree.schema.names, 0.0)
    for node in listed:
        if isinstance(node, Split):
            fall = risks[id(node)] - math.fsum(risks[id(child)] for child in node.children)
            fall = fall if fall > TOLERANCE * abs(risks[id(node)]) else 0.0
            names = features_of(node.predicate) or (part_name(node.predicate),)
            for name in names:
                falls[name] = falls.get(name, 0.0) + fall / len(names)
    total = math.fsum(falls.values()) or 1.0
    return {name: fall / total for name, fall in falls.items()}


def _risks(listed: list[Tree], impurity: Impurity | None) -> list[float]:
    schema = listed[0].schema
    if impurity is not None:
        check_impurity_kind("impurity", impurity)
    if isinstance(schema.target, Mean):
        squared = type(schema.target).losses is Mean.losses
        if impurity is not None and not (impurity is variance and squared):
            raise PartError("A regression tree keeps only its loss, so leave out impurity=.")
        return [node.loss for node in listed]
    counts = np.array([node.leaf.counts_in(schema.classes) for node in listed])
    risks = counts.sum(axis=1)
    if (filled := risks > 0).any():
        proportions = counts[filled] / risks[filled, None]
        risks[filled] *= measure(impurity or gini, proportions, "classification")
    return list(map(float, risks))
