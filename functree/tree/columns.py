"""A tree as named columns, which is how it is saved and pickled. docs/saved-trees.md lists them.

The columns are in preorder, and hold no index of a node: the links follow from `branches`. So they
do not depend on how a tree was made, and `tree.layout` can change while they stay as they are.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from functree.core.common import Array, Floats
from functree.core.predicate import Predicate
from functree.core.schema import Schema
from functree.core.target_form import form_of
from functree.tree import layout
from functree.tree.arrays import TreeArrays, as_numbers
from functree.tree.encoding import encode_tests, predicates_of_records
from functree.tree.nodes import Leaf
from functree.tree.notes import Notes
from functree.tree.predicates import Intervals, Linear, MissingTo, Threshold
from functree.tree.structure import reads_its_column, records_for, runs, shares_by_weight

Columns = dict[str, Any]

OF_SPLITS = ("test", "column", "cut", "margin", "missing", "count")
_WHOLE_TYPES = [(kind, np.iinfo(kind)) for kind in (np.uint8, np.int8, np.uint16, np.int32)]


def columns_of(tree: TreeArrays) -> Columns:
    """All that a tree holds but its schema. Only what no array can hold stays a Python object."""
    columns = split_columns(_without_plain_predicates(tree))
    columns |= leaf_columns(_without_plain_leaves(tree))
    if tree.keeps_scores:
        columns["score"] = tree.in_preorder(tree.nodes["score"])[~tree.is_leaf]
    if tree.own_notes:
        noted = sorted(tree.own_notes.items())
        columns["notes"] = tuple((at, tuple(notes.items())) for at, notes in noted)
    return {
        name: _narrowed(values) if isinstance(values, np.ndarray) else values
        for name, values in columns.items()
    }


def split_columns(tree: TreeArrays) -> Columns:
    """A tree's shape and tests. Whatever a test does not use is 0, so equal tests look alike."""
    branches = tree.nodes["branches"][tree.records]
    places = branches.nonzero()[0]
    splits = tree.nodes.take(tree.records.take(places))
    if tree.own_predicates:
        own = places.searchsorted(list(tree.own_predicates))
        splits[own] = np.zeros(1, layout.NODE)
        splits["test"][own] = layout.PREDICATE
        splits["missing"][own] = layout.SHARED

    kinds = splits["test"].copy()
    has_cut = (kinds == layout.THRESHOLD) | (kinds == layout.LINEAR)
    counts = splits["count"] * has_entries(kinds)
    entries = tree.entries.take(runs(splits["start"], counts))
    columns = {
        "branches": branches,
        "test": kinds,
        "column": splits["column"] * reads_its_column(kinds),
        "cut": np.where(has_cut, splits["cut"], 0.0),
        "margin": np.where(has_cut | (kinds == layout.INTERVALS), splits["margin"], 0.0),
        "missing": splits["missing"].copy(),
        "count": counts,
        "key": entries["key"].copy(),
        "value": entries["value"].copy(),
    }
    if tree.own_predicates:
        return columns | {"predicates": tuple(tree.own_predicates.values())}
    return columns


def has_entries(kinds: Array) -> Array:
    """Which of these kinds of test have a run of entries."""
    return (kinds == layout.LEVELS) | (kinds == layout.LINEAR) | (kinds == layout.INTERVALS)  # type: ignore[no-any-return]


def leaf_columns(tree: TreeArrays) -> Columns:
    """What a tree's nodes hold."""
    if tree.own_leaves is not None:
        return {"leaves": tree.own_leaves}
    if tree.counts is not None:
        return {"weight": tree.weights, "counts": tree.class_weights()}
    return {"weight": tree.weights, "prediction": tree.predictions, "loss": tree.node_losses}


def _narrowed(values: Array) -> Array:
    """The same numbers, in the smallest type that holds them."""
    low = values.min(initial=0).item()
    high = values.max(initial=0).item()
    for kind, limits in _WHOLE_TYPES:
        if limits.min <= low and high <= limits.max and high == int(high):
            whole = values.astype(kind)
            return whole if values.dtype.kind != "f" or (whole == values).all() else values
    return values


# A tree that was made of nodes holds an object for each test and leaf, even where it need not.


def _without_plain_predicates(tree: TreeArrays) -> TreeArrays:
    """The same tree, without the predicates that their records would make again."""
    if not tree.own_predicates:
        return tree
    own = dict(tree.own_predicates)
    records = tree.records.take(list(own))
    nodes = tree.nodes.copy()
    nodes["margin"][records] = list(map(_margin, own.values()))
    splits = nodes.take(records)
    is_whole = (splits["test"] != layout.PREDICATE) & (splits["missing"] != layout.ASKED)
    splits = splits[is_whole & (splits["column"] < len(tree.schema.features))]
    made = predicates_of_records(tree.features, splits, tree.entries)
    for at, test in zip(splits["place"].tolist(), made, strict=True):
        if type(test) is type(own[at]) and test == own[at]:
            del own[at]
    return evolve(tree, nodes=nodes, own_predicates=own)


def _margin(test: Predicate) -> float:
    inner = test.predicate if isinstance(test, MissingTo) else test
    return inner.margin if isinstance(inner, Threshold | Intervals | Linear) else 0.0


def _without_plain_leaves(tree: TreeArrays) -> TreeArrays:
    """The same tree, with arrays in place of its leaves if they would make them all again."""
    leaves = tree.own_leaves
    if leaves is None or any(type(x) is not Leaf or x.schema is not tree.schema for x in leaves):
        return tree
    held = _as_arrays(leaves, tree.schema)
    if held is None:
        return tree
    plain = evolve(tree, own_leaves=None, **held)
    return plain if list(map(contents_of, plain.leaves)) == list(map(contents_of, leaves)) else tree


def _as_arrays(leaves: Sequence[Leaf], schema: Schema) -> dict[str, Any] | None:
    if schema.classes:
        counts = as_numbers([leaf.counts for leaf in leaves])
        if counts is None or counts.shape[1:] != (len(schema.classes),):
            return None
        is_counted = form_of(schema.target).leaves in ("heaviest", "counts")
        return {"counts": counts} if is_counted and np.isfinite(counts).all() else None
    said = [leaf.prediction for leaf in leaves]
    numbers = (each for one in said for each in (one if type(one) is tuple else [one]))
    if set(map(type, numbers)) != {float} or (predictions := as_numbers(said)) is None:
        return None
    return {"predictions": predictions, "losses": np.array([x.loss for x in leaves], float)}


def contents_of(leaf: Leaf) -> tuple[Any, ...]:
    """All that a leaf holds but its schema."""
    return leaf.prediction, leaf.weight, leaf.loss, leaf.counts


def arrays_of(schema: Schema, columns: Columns, *, compiled: bool) -> TreeArrays:
    """Undo `columns_of`. The columns are trusted: check those that come from a document first."""
    nodes, records = records_for(columns["branches"])
    places = columns["branches"].nonzero()[0]
    splits = records.take(places)
    for name in OF_SPLITS:
        nodes[name][splits] = columns[name]
    counts = columns["count"].astype(np.intp)
    nodes["start"][splits] = counts.cumsum() - counts
    entries = np.empty(len(columns["key"]), layout.ENTRY)
    entries["key"] = columns["key"]
    entries["value"] = columns["value"]
    if "score" in columns:
        nodes["score"][splits] = columns["score"]

    features = schema.features
    predicates = columns.get("predicates", ())
    own = places[columns["test"] == layout.PREDICATE]
    if predicates:
        features, added = encode_tests(schema, predicates, records.take(own), nodes, len(entries))
        entries = np.concatenate([entries, np.array(added, layout.ENTRY)])

    leaves = columns.get("leaves")
    weights = columns["weight"] if leaves is None else [leaf.weight for leaf in leaves]
    nodes["weight"][records] = weights
    nodes["share"] = shares_by_weight(nodes)
    return TreeArrays(
        nodes=nodes,
        entries=entries,
        schema=schema,
        features=features,
        own_predicates=dict(zip(own.tolist(), predicates, strict=True)),
        own_notes={at: Notes(notes) for at, notes in columns.get("notes", ())},
        keeps_scores="score" in columns,
        own_leaves=leaves,
        counts=_floats(columns.get("counts")),
        predictions=_floats(columns.get("prediction")),
        losses=_floats(columns.get("loss")),
        compiled=compiled,
    )


def _floats(values: Array | None) -> Floats | None:
    return None if values is None else values.astype(float)
