"""How much of a tree's work each feature does."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from functree.core.common import TOLERANCE, Floats, Name, add_by_bin
from functree.core.errors import ArgumentError, PartError, part_name
from functree.core.predicate import Predicate, features_of
from functree.parts.criteria.impurity import Impurity, gini
from functree.parts.pruners.complexity import risks_of
from functree.tree import layout
from functree.tree.arrays import TreeArrays
from functree.tree.model import AnyModel, is_constant, weighted_trees
from functree.tree.structure import reads_its_column, runs
from functree.tree.surrogates import WithSurrogates


def importances(
    tree: AnyModel, *, impurity: Impurity | None = None, note: str | None = None
) -> dict[Name, float]:
    """Each feature's share of the fall in training risk, in the order of the features.

    A split's fall is risk(node) - sum of risk(child), or 0 if that is negative. A test of several
    columns credits them equally, and one that names no column is listed under its own name. As in
    rpart, each surrogate is credited too, with the fall x its `adjusted` agreement. The shares add
    up to 1, or are all 0 if nothing falls. They favour features that offer many tests.

    - `tree`: a tree, or a model, whose trees' falls are added by their weights.
    - `impurity`: with classes, the risk is weight x this, which is Gini by default. Without
      classes, the risk is the target's loss.
    - `note`: the name of a note, such as "score". The fall is then weight x that note.

    >>> found = ft.importances(ft.id3(ft.datasets.weather()))
    >>> {name: round(share, 3) for name, share in found.items()}
    {'outlook': 0.253, 'temperature': 0.0, 'humidity': 0.373, 'windy': 0.373}
    """
    trees = [] if is_constant(tree) else weighted_trees(tree)
    totals: dict[Name, float] = dict.fromkeys(tree.schema.names, 0.0)
    for each, weight in trees:
        arrays = TreeArrays.of(each)
        falls = _falls_in_risk(arrays, impurity) if note is None else _noted_falls(arrays, note)
        for name, fall in _by_feature(arrays, weight * falls):
            totals[name] = totals.get(name, 0.0) + fall
    total = math.fsum(totals.values()) or 1.0
    return {name: fall / total for name, fall in totals.items()}


def _falls_in_risk(arrays: TreeArrays, impurity: Impurity | None) -> Floats:
    """Each split's fall, by its place. What stands at a leaf's place is never read."""
    schema = arrays.schema
    if not (schema.target.has_loss or schema.classes):
        raise PartError(
            f"The target {type(schema.target).__name__} has no loss whose fall could be "
            'measured. Grow with keep_scores=True, and pass note="score".'
        )
    risks = risks_of(arrays, impurity or (gini if schema.classes else None))
    with np.errstate(invalid="ignore"):  # Infinite losses give NaN, which counts as no fall.
        falls = risks - add_by_bin(arrays.parents[1:], risks[1:], len(risks))
    return np.where(falls > TOLERANCE * abs(risks), falls, 0.0)


def _noted_falls(arrays: TreeArrays, note: str) -> Floats:
    values = arrays.in_preorder(arrays.nodes["score"]).copy()
    noted = arrays.is_leaf | (arrays.keeps_scores and note == "score")
    for at, notes in arrays.own_notes.items():
        noted[at] = note in notes
        values[at] = notes.get(note, 0.0)
    if not noted.all():
        raise ArgumentError(
            f"A split has no note {note!r}. For scores, grow with keep_scores=True."
        )
    values[arrays.is_leaf] = 0
    falls: Floats = np.maximum(arrays.weights * values, 0.0)
    return falls


def _by_feature(arrays: TreeArrays, falls: Floats) -> Iterator[tuple[Name, float]]:
    """Share out the splits' falls. A name may come more than once."""
    nodes = arrays.nodes
    width = len(arrays.features)
    by_record = falls.take(nodes["place"])
    asked = (nodes["test"] == layout.PREDICATE) | (nodes["missing"] == layout.ASKED)

    simple = reads_its_column(nodes["test"]) & ~asked
    totals = np.zeros(width)
    totals += add_by_bin(nodes["column"][simple], by_record[simple], width)
    linear = (nodes["test"] == layout.LINEAR) & ~asked
    counts = nodes["count"][linear]
    columns = arrays.entries["key"][runs(nodes["start"][linear], counts)]
    totals += add_by_bin(columns, (by_record[linear] / counts).repeat(counts), width)
    for column in arrays.tested:
        yield arrays.features[column].name, totals.item(column)

    for at in sorted(nodes["place"][asked].tolist()):
        for test, credit in _credits(arrays.own_predicates[at]):
            names = features_of(test) or (part_name(test),)
            for name in names:
                yield name, falls.item(at) * credit / len(names)


def _credits(test: Predicate) -> list[tuple[Predicate, float]]:
    if not isinstance(test, WithSurrogates):
        return [(test, 1.0)]
    return [(test.primary, 1.0), *((each.predicate, each.adjusted) for each in test.surrogates)]
