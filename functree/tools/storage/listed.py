"""A tree as a list of nodes that a person can read."""

import math
from collections.abc import Iterator
from typing import Any

from functree.core.errors import DataError, check_number, some
from functree.core.schema import Schema
from functree.core.target_form import form_of
from functree.targets.survival import Curve
from functree.tools.storage.schemas import SchemaWriter, schema_at
from functree.tools.storage.syntax import FAULTS, expect_keys, expect_list, json_of, rows
from functree.tools.storage.values import Codec
from functree.tree.arrays import TreeArrays
from functree.tree.nodes import Leaf, Split, Tree

HEAVIEST = 1e301  # Weights up to this can still be added up.
_SUMMARY = ("prediction", "weight", "loss", "counts")


def write_listed(tree: TreeArrays, schemas: SchemaWriter, codec: Codec) -> str:
    """The nodes in preorder, one to a line."""
    return rows(map(json_of, _write_nodes(tree, schemas, codec)))


def _write_nodes(tree: TreeArrays, schemas: SchemaWriter, codec: Codec) -> Iterator[dict[str, Any]]:
    children = dict(tree.families())
    notes = tree.notes()
    for at, leaf in enumerate(tree.leaves):
        check_leaf(leaf, tree.leaves[0])  # What could not be loaded is better refused now.
        written = write_leaf(leaf, schemas, codec)
        if at in children:
            written["predicate"] = codec.write(tree.predicates[at])
            written["children"] = children[at]
        if notes.get(at):
            written["notes"] = {name: codec.write(value) for name, value in notes[at].items()}
        yield written


def write_leaf(leaf: Leaf, schemas: SchemaWriter, codec: Codec) -> dict[str, Any]:
    """What any node holds."""
    summary = {key: codec.write(getattr(leaf, key)) for key in _SUMMARY}
    return {"schema": schemas.place(leaf.schema), **summary}


def read_listed(written: Any, schemas: list[Schema], codec: Codec) -> Tree:
    """Undo `write_listed`. Any order will do in which children come after their parent."""
    if not expect_list(written):
        raise DataError("It has no nodes.")
    unclaimed: dict[int, Tree] = {}
    at = 0
    try:
        root = _read_node(written[0], schemas, codec)
        for at in reversed(range(len(written))):
            node = written[at]
            leaf = _read_node(node, schemas, codec)
            check_leaf(leaf, root)
            if "children" not in node:
                unclaimed[at] = leaf
                continue
            children = [_claim(child, at, unclaimed) for child in expect_list(node["children"])]
            notes = {name: codec.read(value) for name, value in node.get("notes", {}).items()}
            unclaimed[at] = Split(codec.read(node["predicate"]), children, leaf, notes=notes)
    except FAULTS as error:
        error.add_note(f"In node {at}:")
        raise
    if len(unclaimed) > 1:
        raise DataError(f"No split leads to node {max(unclaimed)}.")
    return unclaimed[0]


def _claim(child: Any, parent: int, unclaimed: dict[int, Tree]) -> Tree:
    check_number("A child's place", child, whole=True)
    if child <= parent:
        raise DataError(f"Its child {child} does not come after it, so the nodes may form a cycle.")
    if child not in unclaimed:
        raise DataError(f"Its child {child} is missing, or has two parents.")
    return unclaimed.pop(child)


def _read_node(written: Any, schemas: list[Schema], codec: Codec) -> Leaf:
    if isinstance(written, dict) and "children" in written:
        expect_keys(written, "schema", *_SUMMARY, "predicate", "children", optional=["notes"])
        written = {key: written[key] for key in ("schema", *_SUMMARY)}
    return read_leaf(written, schemas, codec)


def read_leaf(written: Any, schemas: list[Schema], codec: Codec) -> Leaf:
    """Undo `write_leaf`."""
    place, prediction, weight, loss, counts = expect_keys(written, "schema", *_SUMMARY)
    schema = schema_at(place, schemas)
    read = codec.read
    return Leaf(read(prediction), read(weight), read(loss), schema, codec.read_tuple(counts))


def check_leaf(leaf: Leaf, root: Leaf) -> None:
    """Require that what a node holds makes sense, by itself and beside the root."""
    check_number("A weight", leaf.weight, 0, HEAVIEST)
    check_number("A loss", leaf.loss, -math.inf)
    said = leaf.prediction
    classes = leaf.schema.classes
    if leaf.schema.task != root.schema.task:
        raise DataError("The tree mixes classification and regression.")
    if len(leaf.counts) != len(classes):
        raise DataError(f"A node has {len(leaf.counts)} counts for {len(classes)} classes.")
    if not classes:
        # Only a target that fits as `Mean` does is known to give numbers.
        leaves = form_of(leaf.schema.target).leaves
        numeric = leaves in ("mean", "sums")
        if leaves == "curve" and not isinstance(said, Curve):
            raise DataError(f"A survival node predicts {said!r}, which is no curve.")
        both = [each for each in (said, root.prediction) if not callable(each)]
        if said is None or (numeric and len(set(map(outputs_of, both))) > 1):
            raise DataError(f"A node predicts {said!r}, but the root {root.prediction!r}.")
        return
    for count in leaf.counts:
        check_number("A count", count, 0, HEAVIEST)
    if not math.isclose(math.fsum(leaf.counts), leaf.weight, rel_tol=1e-6):
        raise DataError(f"The counts {some(leaf.counts)} do not add up to {leaf.weight!r}.")
    if said not in leaf.schema.class_codes or said not in root.schema.class_codes:
        raise DataError(f"A node predicts {said!r}, which is not among {some(classes)}.")
    leaf.counts_in(root.schema.classes)  # Refuses a class that the tree lacks.


def outputs_of(prediction: Any) -> int | None:
    """How many numbers a regression leaf gives, or None for a plain one."""
    several = isinstance(prediction, tuple)
    for value in prediction if several else [prediction]:
        check_number("A prediction", value, -math.inf)
    return len(prediction) if several else None
