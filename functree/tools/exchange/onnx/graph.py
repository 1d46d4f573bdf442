"""An ONNX graph in the making, with its inputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from functree.core.common import Name
from functree.core.errors import DataError, optional_import, some
from functree.core.formulas import Formula
from functree.core.schema import Feature
from functree.reading.matching import respellings

_OPSETS = {"": 21, "ai.onnx.ml": 5}
_IR_VERSION = 10  # The earliest that has those operators, so that the most runtimes read it.
_OF_ML = ("LabelEncoder", "TreeEnsemble")
_UNITS = {None: "A number", "datetime": "Seconds since 1970, in UTC", "timedelta": "Seconds"}


class Graph:
    """Each method adds to the graph, and gives the name of the value that it made.

    `columns` are all that may become inputs. No other value is given one of their names.
    """

    WHOLE = 7  # ONNX's number for the type int64.

    def __init__(self, columns: Iterable[Name]) -> None:
        self._onnx = optional_import("onnx", "onnx")
        self._positions = {str(name): at for at, name in enumerate(dict.fromkeys(columns))}
        self._inputs: dict[str, Feature] = {}
        self._nodes: list[Any] = []

    def input(self, feature: Feature) -> str:
        """A column as it is given: `(rows, 1)` of doubles, or of text if it has levels."""
        if isinstance(feature.name, Formula):
            raise DataError(
                f"ONNX cannot express the Formula {feature.name}. Make it a column of the table."
            )
        name = str(feature.name)
        if not name:
            raise DataError("An input in ONNX needs a name, and one column's is empty.")
        known = self._inputs.setdefault(name, feature)
        if known.name != feature.name:
            raise DataError(
                f"The columns {some([known.name, feature.name])} would be one input in ONNX, "
                "where names are text. Rename one of them."
            )
        if _is_text(known) != _is_text(feature):
            raise DataError(
                f"The model reads column {feature.name!r} both as numbers and as levels, but an "
                "input in ONNX has one type."
            )
        return name

    def codes(self, feature: Feature, gap: float) -> str:
        """A column of levels as their codes. A gap has the code `gap`, and a new level NaN."""
        texts = [*map(str, feature.levels), ""]
        if repeated := [text for text, count in Counter(texts).items() if count > 1]:
            raise DataError(
                f"In ONNX a level is text, and a gap is empty text, so {some(repeated)} would mean "
                f"two things in column {feature.name!r}. Rename its levels."
            )
        codes = dict(zip(texts, [*range(len(feature.levels)), gap], strict=True))
        for spelling, level in respellings(feature, feature.spellings).items():
            codes.setdefault(spelling, feature.codes[level])
        return self.add(
            "LabelEncoder",
            self.input(feature),
            keys_strings=list(codes),
            values_tensor=self.tensor(list(codes.values())),
            default_tensor=self.tensor([np.nan]),
        )

    def constant(self, values: Any, dtype: type = float) -> str:
        """A number, or an array."""
        return self.add("Constant", value=self.tensor(values, dtype))

    def tensor(self, values: Any, dtype: type = float) -> Any:
        """An array as the value of an attribute."""
        return self._onnx.numpy_helper.from_array(np.asarray(values, dtype))

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Apply an operator. An attribute that is an array is a list of whole numbers."""
        output = self._unused(f"{operator}_{len(self._nodes)}")
        domain = "ai.onnx.ml" if operator in _OF_ML else ""
        node = self._onnx.helper.make_node(operator, inputs, [output], domain=domain)
        for name, value in attributes.items():
            if isinstance(value, np.ndarray):  # `make_attribute` would check each number's type.
                kind = self._onnx.AttributeProto.INTS
                node.attribute.add(name=name, type=kind, ints=value.astype(int).tolist())
            else:
                node.attribute.append(self._onnx.helper.make_attribute(name, value))
        self._nodes.append(node)
        return output

    def model(self, value: str, name: str, shape: Sequence[int], notes: Mapping[str, str]) -> Any:
        """The finished model, whose output is `value` under this name, with `shape` for a row."""
        helper = self._onnx.helper
        types = self._onnx.TensorProto
        name = self._unused(name)
        inputs = []
        for column in sorted(self._inputs, key=self._positions.__getitem__):
            feature = self._inputs[column]
            if _is_text(feature):
                kind = types.STRING
                meaning = "A level, or empty text for a gap"
            else:
                kind = types.DOUBLE
                meaning = f"{_UNITS[feature.unit]}, or NaN for a gap"
            inputs.append(helper.make_tensor_value_info(column, kind, ["rows", 1], meaning))
        output = helper.make_tensor_value_info(name, types.DOUBLE, ["rows", *shape])
        nodes = [*self._nodes, helper.make_node("Identity", [value], [name])]
        model = helper.make_model(
            helper.make_graph(nodes, "functree", inputs, [output]),
            producer_name="functree",
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid(*each) for each in _OPSETS.items()],
        )
        helper.set_model_props(model, dict(notes))
        return model

    def _unused(self, name: str) -> str:
        while name in self._positions:
            name += "_"
        return name


def _is_text(feature: Feature) -> bool:
    return feature.kind != "continuous"
