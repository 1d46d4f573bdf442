"""`undivided`: giving the splits of a grown tree a branch for the rows that they cannot place."""

from __future__ import annotations

from typing import Any, TypeVar, cast

import numpy as np
from attrs import evolve

from functree.core.common import TOLERANCE, Ints
from functree.core.errors import PartError, part_name
from functree.core.predicate import Predicate, branch_count
from functree.tree import layout
from functree.tree.arrays import TreeArrays
from functree.tree.model import AnyModel, Model, check_model
from functree.tree.nodes import Tree
from functree.tree.predicates import IsMissing, MissingTo
from functree.tree.structure import runs

SomeModel = TypeVar("SomeModel", bound=AnyModel)


def undivided(model: SomeModel) -> SomeModel:
    """The same model, but a row that would be divided takes the heaviest branch.

    That is the branch of most training weight, and the first on a tie. The nodes keep their
    weights and predictions, so a row without gaps or new levels gets the same answer as before.

    - `model`: a tree, a forest or a boosted model.

    >>> tree = ft.cart(ft.dataset({"x": [1, 2, 3]}, [0.0, 6.0, 6.0]))
    >>> ft.predict(tree, {"x": [None]}), ft.predict(ft.missing.undivided(tree), {"x": [None]})
    (array([4.]), array([6.]))
    """
    check_model(model, "model")
    given: Any = model
    if not isinstance(model, Model):
        return cast(SomeModel, _undivided_tree(given))
    if "trees" not in {field.name for field in getattr(model, "__attrs_attrs__", ())}:
        raise PartError(
            f"undivided cannot make another {type(model).__name__}. Apply it to each of that "
            "model's trees, and build the model from the results."
        )
    # Not `map`, after which a forest would no longer trust its samples.
    return cast(SomeModel, evolve(given, trees=[_undivided_tree(tree) for tree in model.trees]))


def dividing_records(arrays: TreeArrays) -> Ints:
    """The records of the splits at which a row could be divided."""
    nodes = arrays.nodes
    divides = (nodes["missing"] == layout.SHARED) & (nodes["branches"] > 0)
    divides &= nodes["test"] != layout.IS_MISSING
    for record in np.flatnonzero(divides & (nodes["test"] == layout.PREDICATE)).tolist():
        test = arrays.own_predicates[nodes["place"].item(record)]
        divides[record] = type(test) is not IsMissing
    return np.flatnonzero(divides)


def _undivided_tree(tree: Tree) -> Tree:
    arrays = TreeArrays.of(tree)
    records = dividing_records(arrays)
    if not len(records):
        return tree
    nodes = arrays.nodes.copy()
    nodes["missing"][records] = _heaviest_branches(arrays, records)

    predicates = dict(arrays.own_predicates)
    if predicates:
        for place, branch, count in nodes[["place", "missing", "branches"]][records].tolist():
            if place in predicates:
                predicates[place] = _missing_to(predicates[place], branch, count)
    return evolve(arrays, nodes=nodes, own_predicates=predicates).tree()


def _heaviest_branches(arrays: TreeArrays, records: Ints) -> Ints:
    first = arrays.nodes["first"][records]
    counts = arrays.nodes["branches"][records]
    children = runs(first, counts)
    weights = arrays.nodes["weight"][children]
    starts = counts.cumsum() - counts
    most = np.maximum.reduceat(weights, starts).repeat(counts)
    heaviest = np.where(weights >= most * (1 - TOLERANCE), children, len(arrays.nodes))
    branches: Ints = np.minimum.reduceat(heaviest, starts) - first
    return branches


def _missing_to(test: Predicate, branch: int, count: int) -> MissingTo:
    if branch_count(test) != count:
        raise PartError(
            f"The predicate {part_name(test)} has {count} branches, and does not say so. Give it "
            f"the attribute branches = {count}."
        )
    return MissingTo(test, branch)
