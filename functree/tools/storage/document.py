"""The saved document: its schemas, and then a tree, or a model and its trees."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from functree.core.errors import DataError, PartError, some, warn
from functree.core.formulas import input_names
from functree.core.predicate import features_of
from functree.core.schema import Schema
from functree.tools.storage.listed import read_listed, write_listed
from functree.tools.storage.models import read_model, write_settings
from functree.tools.storage.packed import read_packed, write_packed
from functree.tools.storage.schemas import SchemaWriter, read_schema, schema_at
from functree.tools.storage.syntax import FAULTS, expect_keys, expect_list, json_of, located, rows
from functree.tools.storage.values import Codec
from functree.tree.arrays import TreeArrays
from functree.tree.model import AnyModel, Model, check_model
from functree.tree.nodes import Tree

VERSION = 4
_MOST_LISTED = 200  # Nobody reads more nodes than this, and packed ones are far quicker.


def dumps(tree: AnyModel, *, types: Mapping[str, Any] | None = None) -> str:
    """Write a tree or an ensemble as standard JSON, from which `loads` makes its equal.

    Store it as UTF-8. Up to 200 nodes are listed, one to a line. More are packed into columns.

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
    trees = _trees_of(tree)
    codec = Codec(types, packs=sum(each.size for each in trees) > _MOST_LISTED)
    schemas = SchemaWriter(codec)

    def written(tree: Tree) -> str:
        write = write_packed if codec.packs else write_listed
        return write(TreeArrays.of(tree), schemas, codec)

    if isinstance(tree, Model):
        model = json_of({**write_settings(tree, codec), "schema": schemas.place(tree.schema)})
        key = f'"model": {model},\n"trees"'
        body = rows(map(written, trees))
    else:
        key = '"nodes"'
        body = written(tree)
    head = f'"format": "functree", "version": {VERSION}'
    return f'{{{head},\n"schemas": {rows(schemas.lines())},\n{key}: {body}}}\n'


def _trees_of(model: AnyModel) -> Sequence[Tree]:
    return model.trees if isinstance(model, Model) else [model]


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
        strays = _strays(_trees_of(loaded))
    except FAULTS as error:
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
    expect_keys(document, *head, *(["model", "trees"] if is_model else ["nodes"]))
    schemas = [read_schema(each, codec) for each in expect_list(document["schemas"])]

    def read(written: Any) -> Tree:
        is_packed = isinstance(written, dict) and document["version"] > 3
        return (read_packed if is_packed else read_listed)(written, schemas, codec)

    if not is_model:
        return read(document["nodes"])
    settings = dict(document["model"])
    with located("the model"):
        schema = schema_at(settings.pop("schema", None), schemas)
    trees = []
    for number, written in enumerate(expect_list(document["trees"])):
        with located(f"tree {number}"):
            trees.append(read(written))
    return read_model(settings, trees, schema, codec)


def _strays(trees: Sequence[Tree]) -> list[Any]:
    """The columns that trees test and their schemas do not list, if they list any."""
    known: dict[int, set[Any]] = {}

    def columns_in(schema: Schema) -> set[Any]:
        if id(schema) not in known:
            known[id(schema)] = set(input_names(schema.names))
        return known[id(schema)]

    strays = (
        name
        for tree in trees
        if tree.schema.features
        for test in TreeArrays.of(tree).own_predicates.values()
        for name in input_names(features_of(test))
        if name not in columns_in(tree.schema)
    )
    return list(dict.fromkeys(strays))
