"""What is saved of an ensemble, apart from its trees and its schema."""

from collections.abc import Sequence
from typing import Any

from attrs import asdict

from functree.algorithms.ensembles.bags import Bags, KeptBags, bags_from
from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.forests import Forest
from functree.core.errors import ArgumentError, DataError, some
from functree.core.schema import Schema
from functree.core.target_form import form_of
from functree.tools.storage.listed import outputs_of
from functree.tools.storage.syntax import located
from functree.tools.storage.values import Codec
from functree.tree.arrays import TreeArrays
from functree.tree.model import Model
from functree.tree.nodes import Leaf, Tree


def write_settings(model: Model, codec: Codec) -> dict[str, Any]:
    """The kind of model, and its settings."""
    _checked(model)  # What could not be loaded is better refused now.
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
    fields = asdict(bags, recurse=False, filter=lambda field, value: value != field.default)
    return {name: codec.write(value) for name, value in fields.items()}


def read_model(written: Any, trees: Sequence[Tree], schema: Schema, codec: Codec) -> Model:
    """Undo `write_settings`. The models check their own settings."""
    match written:
        case {"kind": "forest", "bags": None | dict() as fields} if len(written) == 2:
            bags = None if fields is None else bags_from({k: codec.read(fields[k]) for k in fields})
            return _checked(Forest(trees, schema, bags=bags))
        case {"kind": "boosted", "loss": loss, "start": start, "rate": rate, **rest}:
            if rest.keys() <= {"offset"}:
                offset = codec.read(rest.get("offset"))
                settings = map(codec.read, (loss, start, rate))
                return _checked(Boosted(trees, schema, *settings, offset=offset))
    raise DataError(f"{some([written])} is no model of the format.")


def _checked(model: Model) -> Model:
    """Require that the leaves which a model adds up hold numbers, and equally many."""
    if isinstance(model, Boosted):
        for number, tree in enumerate(model.trees):
            with located(f"tree {number}"):
                _check_alike(TreeArrays.of(tree).own_leaves or [tree.leaf])
    elif isinstance(model, Forest):
        numeric = [x for x in model.trees if form_of(x.schema.target).leaves in ("mean", "sums")]
        _check_alike([tree.leaf for tree in numeric])
    return model


def _check_alike(leaves: Sequence[Leaf]) -> None:
    said = [leaf.prediction for leaf in leaves if not callable(leaf.prediction)]
    if len(set(map(outputs_of, said))) > 1:
        raise DataError(f"The leaves have different numbers of outputs: {some(said)}.")
