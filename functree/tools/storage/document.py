"""The saved document: a list of schemas and a flat list of nodes for each tree."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from functree.core.errors import DataError, PartError, check_number, some, warn
from functree.core.formulas import input_names
from functree.core.predicate import features_of
from functree.core.protocols import Target
from functree.core.schema import Feature, Schema
from functree.core.target_form import form_of
from functree.targets.classes import Majority
from functree.targets.numbers import Mean
from functree.targets.survival import Curve
from functree.tools.storage.models import read_model, write_settings
from functree.tools.storage.values import Codec
from functree.tree.arrays import TreeArrays
from functree.tree.model import AnyModel, Model, check_model
from functree.tree.nodes import Leaf, Split, Tree, nodes

VERSION = 3
# Half of a UTF-16 pair, by itself. Two that JSON would join into one character are left alone.
_LONE_SURROGATE = re.compile(
    r"[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]"
)
_SUMMARY = ("prediction", "weight", "loss", "counts")

# What a damaged document can make a constructor, or the JSON parser, raise.
_FAULTS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def dumps(tree: AnyModel, *, types: Mapping[str, Any] | None = None) -> str:
    """Write a tree or an ensemble as standard JSON, from which `loads` makes its equal.

    Store it as UTF-8. It is written in the earliest version of the format that can hold it.

    - `tree`: a tree, a forest or a boosted model.
    - `types`: a name for each class or function of your own that the tree holds.

    >>> def is_humid(view):
    ...     return view["humidity"] > 80
    >>> tree = ft.force(ft.datasets.weather(), is_humid, ft.cart)
    >>> types = {"is_humid": is_humid}
    >>> ft.loads(ft.dumps(tree, types=types), types=types) == tree
    True
    """
    check_model(tree)
    codec = Codec(types)
    schemas: dict[str, int] = {}  # By their text, for `==` would take the class 1 for True.
    places: dict[int, int] = {}

    def place(schema: Schema) -> int:
        if id(schema) not in places:
            text = _json(_write_schema(schema, codec))
            places[id(schema)] = schemas.setdefault(text, len(schemas))
        return places[id(schema)]

    def lines(tree: Tree) -> Iterator[str]:
        for leaf, written in _write_nodes(TreeArrays.of(tree), codec):
            yield _json({"schema": place(leaf.schema), **written})

    if isinstance(tree, Model):
        codec.needs(2)
        model = _json({**write_settings(tree, codec), "schema": place(tree.schema)})
        body = f'"model": {model},\n"trees": {_rows(_rows(lines(each)) for each in tree.trees)}'
    else:
        body = f'"nodes": {_rows(lines(tree))}'
    head = f'"format": "functree", "version": {codec.version}'
    text = f'{{{head},\n"schemas": {_rows(schemas)},\n{body}}}\n'
    return _LONE_SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _rows(lines: Iterable[str]) -> str:
    return "[\n" + ",\n".join(lines) + "\n]"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _write_schema(schema: Schema, codec: Codec) -> dict[str, Any]:
    written = {
        "features": [_write_feature(feature, codec) for feature in schema.features],
        "classes": codec.write(schema.classes),
        "target": codec.write(schema.target),
    }
    if schema.task == "unsupervised" or not isinstance(schema.target, Majority | Mean):
        codec.needs(2)
    if schema.outputs:
        codec.needs(3)
        written["outputs"] = codec.write(schema.outputs)
    return written


def _write_feature(feature: Feature, codec: Codec) -> dict[str, Any]:
    written = {
        "name": codec.write(feature.name),
        "kind": feature.kind,
        "levels": codec.write(feature.levels),
        "unit": feature.unit,
    }
    if feature.zone:
        is_offset = feature.zone.startswith(("UTC+", "UTC-"))
        codec.needs(3 if is_offset else 2)
        written["zone"] = feature.zone
    return written


def _write_nodes(tree: TreeArrays, codec: Codec) -> Iterator[tuple[Leaf, dict[str, Any]]]:
    """Each node in preorder, as a leaf and as it is written, but for its schema."""
    children = dict(tree.families())
    notes = tree.notes()
    for at, leaf in enumerate(tree.leaves):
        _check_leaf(leaf, tree.leaves[0])  # What could not be loaded is better refused now.
        written = {key: codec.write(getattr(leaf, key)) for key in _SUMMARY}
        if at in children:
            written["predicate"] = codec.write(tree.predicates[at])
            written["children"] = children[at]
        if notes.get(at):
            codec.needs(2)
            written["notes"] = {name: codec.write(value) for name, value in notes[at].items()}
        yield leaf, written


def loads(text: str | bytes, *, types: Mapping[str, Any] | None = None) -> Any:
    """Read what `dumps` wrote, in this release or an earlier one, and check that it is sound.

    Nothing is imported, and no name is looked up anywhere but in `types`.

    - `text`: the saved tree, forest or boosted model.
    - `types`: your own classes and functions, under the names that `dumps` was given.

    >>> ft.loads(ft.dumps(ft.Leaf(True)))
    Leaf(prediction=True, weight=1.0, loss=0.0, counts=(1.0,))
    """
    if not isinstance(text, str | bytes):
        raise PartError(f"loads takes the text of a saved tree, not {type(text).__name__}.")
    codec = Codec(types)
    try:
        document = json.loads(text)
    except (RecursionError, ValueError) as error:
        raise DataError(f"The saved tree is cut short, or is not JSON: {error}.") from error
    if not isinstance(document, dict) or document.get("format") != "functree":
        raise DataError('This JSON is not a saved tree: it lacks "format": "functree".')
    if type(version := document.get("version")) is not int or not 1 <= version <= VERSION:
        raise DataError(
            f"The saved tree has format version {some([version])}, and this release reads versions "
            f"1 to {VERSION}. If it is from a later format, upgrade functree."
        )
    try:
        loaded = _read_document(document, codec)
        trees = loaded.trees if isinstance(loaded, Model) else [loaded]
        strays = dict.fromkeys(name for tree in trees for name in _strays(tree))
    except _FAULTS as error:
        where = "".join(f" {note}" for note in getattr(error, "__notes__", ()))
        raise DataError(f"The saved tree cannot be loaded.{where} {error}") from error
    if strays:
        warn(
            f"The saved tree tests {some(strays)}, which is not among its features. Unless that "
            "was an extra column when it was grown, the text is damaged."
        )
    return loaded


def _read_document(document: dict[str, Any], codec: Codec) -> AnyModel:
    head = "format", "version", "schemas"
    is_model = "model" in document and document["version"] > 1
    _entries(document, *head, *(["model", "trees"] if is_model else ["nodes"]))
    schemas = [_read_schema(each, codec) for each in _list(document["schemas"])]
    if not is_model:
        return _read_nodes(document["nodes"], schemas, codec)
    settings = dict(document["model"])
    place = settings.pop("schema", None)
    check_number("The model's schema", place, 0, len(schemas) - 1, whole=True)
    trees = []
    for number, written in enumerate(_list(document["trees"])):
        try:
            trees.append(_read_nodes(written, schemas, codec))
        except _FAULTS as error:
            error.__notes__ = [f"In tree {number}:", *getattr(error, "__notes__", ())]
            raise
    return read_model(settings, trees, schemas[place], codec)


def _strays(tree: Tree) -> list[Any]:
    """The columns that a tree tests and its schema does not list, if it lists any."""
    known = set(input_names(tree.schema.names))
    tests = (node.predicate for node in nodes(tree) if known and isinstance(node, Split))
    return [name for test in tests for name in input_names(features_of(test)) if name not in known]


def _entries(written: Any, *keys: str, optional: Iterable[str] = ()) -> list[Any]:
    """The values of these keys, in an object that has no others but the optional ones."""
    if not isinstance(written, dict) or written.keys() - set(optional) != set(keys):
        raise DataError(f"Expected an object with the keys {some(keys)}, not {some([written])}.")
    return [written[key] for key in keys]


def _list(written: Any) -> list[Any]:
    if not isinstance(written, list):
        raise DataError(f"Expected a list, not {some([written])}.")
    return written


def _distinct(what: str, values: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(values)) < len(values):
        raise DataError(f"The {what} have a repeat: {some(values)}.")
    return values


def _read_feature(written: Any, codec: Codec) -> Feature:
    has_dates = isinstance(written, dict) and written.get("unit") == "datetime"
    keys = "name", "kind", "levels", "unit"
    name, kind, levels, unit = _entries(written, *keys, optional=["zone"] if has_dates else [])
    levels = _distinct("levels", codec.read(_list(levels)))
    if levels and kind == "continuous":
        raise DataError(f"The continuous feature {name!r} has levels.")
    return Feature(codec.read(name), kind, levels, unit, zone=written.get("zone"))


def _read_schema(written: Any, codec: Codec) -> Schema:
    keys = "features", "classes", "target"
    features, classes, target = _entries(written, *keys, optional=["outputs"])
    schema = Schema(
        [_read_feature(each, codec) for each in _list(features)],
        _distinct("classes", codec.read(_list(classes))),
        codec.read(target),
        outputs=_distinct("outputs", codec.read(_list(written.get("outputs", [])))),
    )
    _distinct("features", schema.names)
    is_target = isinstance(schema.target, Target)
    if not is_target or bool(schema.classes) != (schema.task == "classification"):
        raise DataError(f"{schema.target!r} is no target for {len(schema.classes)} classes.")
    if isinstance(schema.target, Majority):
        schema.target.cost(0, len(schema.classes))  # Refuses a matrix of the wrong size.
    return schema


def _read_nodes(written: Any, schemas: list[Schema], codec: Codec) -> Tree:
    if not _list(written):
        raise DataError("It has no nodes.")
    unclaimed: dict[int, Tree] = {}
    at = 0
    try:
        root = _read_leaf(written[0], schemas, codec)
        for at in reversed(range(len(written))):
            node = written[at]
            leaf = _read_leaf(node, schemas, codec)
            _check_leaf(leaf, root)
            if "children" not in node:
                unclaimed[at] = leaf
                continue
            children = [_claim(child, at, unclaimed) for child in _list(node["children"])]
            notes = {name: codec.read(value) for name, value in node.get("notes", {}).items()}
            unclaimed[at] = Split(codec.read(node["predicate"]), children, leaf, notes=notes)
    except _FAULTS as error:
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


def _read_leaf(written: Any, schemas: list[Schema], codec: Codec) -> Leaf:
    if isinstance(written, dict) and "children" in written:
        entries = _entries(
            written, "schema", *_SUMMARY, "predicate", "children", optional=["notes"]
        )
    else:
        entries = _entries(written, "schema", *_SUMMARY)
    place, prediction, weight, loss, counts, *_ = entries
    check_number("schema", place, 0, len(schemas) - 1, whole=True)
    read = codec.read
    return Leaf(read(prediction), read(weight), read(loss), schemas[place], read(_list(counts)))


def _check_leaf(leaf: Leaf, root: Leaf) -> None:
    check_number("A weight", leaf.weight, 0, 1e301)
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
        if said is None or (numeric and len(set(map(_outputs, both))) > 1):
            raise DataError(f"A node predicts {said!r}, but the root {root.prediction!r}.")
        return
    for count in leaf.counts:
        check_number("A count", count, 0, 1e301)
    if not math.isclose(math.fsum(leaf.counts), leaf.weight, rel_tol=1e-6):
        raise DataError(f"The counts {some(leaf.counts)} do not add up to {leaf.weight!r}.")
    if said not in leaf.schema.class_codes or said not in root.schema.class_codes:
        raise DataError(f"A node predicts {said!r}, which is not among {some(classes)}.")
    leaf.counts_in(root.schema.classes)  # Refuses a class that the tree lacks.


def _outputs(prediction: Any) -> int | None:
    """How many numbers a regression leaf gives, or None for a plain one."""
    several = isinstance(prediction, tuple)
    for value in prediction if several else [prediction]:
        check_number("A prediction", value, -math.inf)
    return len(prediction) if several else None
