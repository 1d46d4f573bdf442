"""The document's list of schemas. Nodes and models name theirs by its place in the list."""

from typing import Any

from functree.core.errors import DataError, check_choice, check_number, some
from functree.core.formulas import Formula
from functree.core.protocols import Target
from functree.core.schema import Feature, Schema
from functree.targets.classes import Majority
from functree.tools.storage.syntax import expect_keys, expect_list, json_of
from functree.tools.storage.values import Codec

_OPTIONAL = ("outputs", "monotone")


class SchemaWriter:
    """Collects the distinct schemas. It tells them by their text, for `==` takes 1 for True."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._by_text: dict[tuple[str, str], int] = {}
        self._by_id: dict[int, int] = {}
        self._features: dict[int, str] = {}  # Many schemas may share one long tuple of features.

    def place(self, schema: Schema) -> int:
        """Where a schema is in the list."""
        if id(schema) not in self._by_id:
            text = self._features_text(schema), self._other_text(schema)
            self._by_id[id(schema)] = self._by_text.setdefault(text, len(self._by_text))
        return self._by_id[id(schema)]

    def lines(self) -> list[str]:
        """Each schema as JSON."""
        return [f'{{"features": {features}, {rest}}}' for features, rest in self._by_text]

    def _features_text(self, schema: Schema) -> str:
        if id(schema.features) not in self._features:
            written = [_write_feature(feature, self._codec) for feature in schema.features]
            self._features[id(schema.features)] = json_of(written)
        return self._features[id(schema.features)]

    def _other_text(self, schema: Schema) -> str:
        names = ["classes", "target", *(name for name in _OPTIONAL if getattr(schema, name))]
        return json_of({name: self._codec.write(getattr(schema, name)) for name in names})[1:-1]


def _write_feature(feature: Feature, codec: Codec) -> dict[str, Any]:
    written = {
        "name": codec.write(feature.name),
        "kind": feature.kind,
        "levels": codec.write(feature.levels),
        "unit": feature.unit,
    }
    if feature.zone:
        written["zone"] = feature.zone
    if feature.spellings:
        written["spellings"] = codec.write(feature.spellings)
    if feature.source:
        written["source"] = list(feature.source)
    return written


def schema_at(place: Any, schemas: list[Schema]) -> Schema:
    """The schema that a node or a model names."""
    check_number("schema", place, 0, len(schemas) - 1, whole=True)
    return schemas[int(place)]


def read_schema(written: Any, codec: Codec) -> Schema:
    """One line of the list."""
    keys = "features", "classes", "target"
    features, classes, target = expect_keys(written, *keys, optional=_OPTIONAL)
    schema = Schema(
        [_read_feature(each, codec) for each in expect_list(features)],
        _distinct("classes", codec.read_tuple(classes)),
        codec.read(target),
        outputs=_distinct("outputs", codec.read_tuple(written.get("outputs", []))),
        monotone=codec.read_tuple(written.get("monotone", [])),
    )
    _distinct("features", schema.names)
    _check_constraints(schema)
    is_target = isinstance(schema.target, Target)
    if not is_target or bool(schema.classes) != (schema.task == "classification"):
        raise DataError(f"{schema.target!r} is no target for {len(schema.classes)} classes.")
    if isinstance(schema.target, Majority):
        schema.target.cost(0, len(schema.classes))  # Refuses a matrix of the wrong size.
    return schema


def _check_constraints(schema: Schema) -> None:
    for name, sign in schema.monotone:
        check_choice("The direction of a monotone column", sign, [1, -1])
        if not isinstance(name, Formula) and name not in schema.positions:
            raise DataError(f"The monotone column {name!r} is not among the features.")


def _read_feature(written: Any, codec: Codec) -> Feature:
    has_dates = isinstance(written, dict) and written.get("unit") == "datetime"
    keys = "name", "kind", "levels", "unit"
    optional = ["spellings", "source", "zone"] if has_dates else ["spellings", "source"]
    name, kind, levels, unit = expect_keys(written, *keys, optional=optional)
    levels = _distinct("levels", codec.read_tuple(levels))
    if levels and kind == "continuous":
        raise DataError(f"The continuous feature {name!r} has levels.")
    return Feature(
        codec.read(name),
        kind,
        levels,
        unit,
        zone=written.get("zone"),
        spellings=codec.read_tuple(written.get("spellings", [])),
        source=codec.read_tuple(written.get("source", [])),
    )


def _distinct(what: str, values: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(values)) < len(values):
        raise DataError(f"The {what} have a repeat: {some(values)}.")
    return values
