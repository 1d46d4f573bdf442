"""A tree as the columns of `tree.columns`, with its arrays in base64.

Nothing is compressed and no length is stated, so a column takes memory in proportion to its text.
"""

from typing import Any

import numpy as np

from functree.core.common import Array
from functree.core.errors import DataError, check_choice, check_number
from functree.core.schema import Schema
from functree.tools.storage.listed import read_leaf, write_leaf
from functree.tools.storage.schemas import SchemaWriter, schema_at
from functree.tools.storage.soundness import check_columns
from functree.tools.storage.syntax import (
    expect_keys,
    expect_list,
    from_base64,
    json_of,
    located,
    rows,
    to_base64,
)
from functree.tools.storage.values import Codec
from functree.tree.arrays import TreeArrays
from functree.tree.columns import Columns, arrays_of, columns_of
from functree.tree.nodes import Tree

_DTYPES = {
    name: np.dtype(name).newbyteorder("<")
    for name in ("uint8", "int8", "uint16", "int32", "float64")
}
_NAMES = {dtype.newbyteorder("="): name for name, dtype in _DTYPES.items()}


def write_packed(tree: TreeArrays, schemas: SchemaWriter, codec: Codec) -> str:
    """The columns, one to a line."""
    columns = columns_of(tree)
    check_columns(tree.schema, columns)  # What could not be loaded is better refused now.
    lines = [f'"schema": {schemas.place(tree.schema)}']
    for name, values in columns.items():
        if isinstance(values, np.ndarray):
            text = _write_array(values)
        elif name == "leaves":
            text = json_of([write_leaf(leaf, schemas, codec) for leaf in values])
        else:
            text = json_of([codec.write(value) for value in values])
        lines.append(f'"{name}": {text}')
    return rows(lines, "{}")


def _write_array(values: Array) -> str:
    name = _NAMES[values.dtype]
    data = to_base64(np.ascontiguousarray(values, _DTYPES[name]).data)
    width = f'"width": {values.shape[1]}, ' if values.ndim > 1 else ""
    return f'{{"dtype": "{name}", {width}"data": "{data}"}}'


def read_packed(written: dict[str, Any], schemas: list[Schema], codec: Codec) -> Tree:
    """Undo `write_packed`."""
    schema = schema_at(written.pop("schema", None), schemas)
    columns: Columns = {}
    for name, column in written.items():
        with located(f"the column {name!r}"):
            if name == "leaves":
                columns[name] = tuple(read_leaf(x, schemas, codec) for x in expect_list(column))
            elif name in ("predicates", "notes"):
                columns[name] = codec.read_tuple(column)
            else:
                columns[name] = _read_array(column)
    check_columns(schema, columns)
    return arrays_of(schema, columns, compiled=True).tree()


def _read_array(written: Any) -> Array:
    name, data = expect_keys(written, "dtype", "data", optional=["width"])
    check_choice("dtype", name, _DTYPES)
    values = np.frombuffer(from_base64(data), _DTYPES[name])
    if "width" not in written:
        return values
    check_number("width", written["width"], 1, len(values), whole=True)
    if len(values) % written["width"]:
        raise DataError(f"Its {len(values)} numbers do not fill rows of {written['width']}.")
    return values.reshape(-1, written["width"])
