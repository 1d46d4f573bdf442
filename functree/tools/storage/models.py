"""What is saved of an ensemble, apart from its trees and its schema."""

from collections.abc import Sequence
from typing import Any

from attrs import asdict

from functree.algorithms.ensembles.bags import Bags, KeptBags
from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.forests import Forest
from functree.core.errors import ArgumentError, DataError, some
from functree.core.schema import Schema
from functree.tools.storage.values import Codec
from functree.tree.model import Model
from functree.tree.nodes import Tree


def write_settings(model: Model, codec: Codec) -> dict[str, Any]:
    """The kind of model, and its settings."""
    if isinstance(model, Forest) and model == Forest(model.trees, model.schema, bags=model.bags):
        return {"kind": "forest", "bags": model.bags and _write_bags(model.bags, codec)}
    if isinstance(model, Boosted):
        fields: dict[str, Any] = {"loss": model.loss, "start": model.start, "rate": model.rate}
        if model.offset is not None:
            fields["offset"] = model.offset
        if model == Boosted(model.trees, model.schema, **fields):
            return {"kind": "boosted", **{k: codec.write(fields[k]) for k in fields}}
    raise ArgumentError(
        f"dumps does not know how to make a {type(model).__name__} again. Save each of its trees, "
        "or pickle it."
    )


def _write_bags(bags: Bags | KeptBags, codec: Codec) -> dict[str, Any]:
    codec.needs(3 if isinstance(bags, KeptBags) or bags.by_weight or bags.checks else 2)
    fields = asdict(bags, recurse=False, filter=lambda field, value: value != field.default)
    return {name: codec.write(value) for name, value in fields.items()}


def _read_bags(fields: dict[str, Any], codec: Codec) -> Bags | KeptBags:
    kind = KeptBags if "samples" in fields else Bags
    return kind(**{name: codec.read(value) for name, value in fields.items()})


def read_model(written: Any, trees: Sequence[Tree], schema: Schema, codec: Codec) -> Model:
    """Undo `write_settings`. The models check themselves."""
    match written:
        case {"kind": "forest", "bags": None | dict() as fields} if len(written) == 2:
            bags = None if fields is None else _read_bags(fields, codec)
            return Forest(trees, schema, bags=bags)
        case {"kind": "boosted", "loss": loss, "start": start, "rate": rate, **rest}:
            if rest.keys() <= {"offset"}:
                offset = codec.read(rest.get("offset"))
                return Boosted(trees, schema, *map(codec.read, (loss, start, rate)), offset=offset)
    raise DataError(f"{some([written])} is no model of the format.")
