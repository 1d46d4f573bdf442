"""Reading a few fields of the kernel's records from Python."""

from collections.abc import Iterator
from struct import Struct
from typing import Any

import numpy as np


class Fields:
    """Reads some fields as a tuple, several times as quickly as NumPy does.

    The names must be in the order that they have in the record.

    >>> records = np.array([(1, 2.5, 3), (4, 5.5, 6)], [("a", "i4"), ("b", "f8"), ("c", "i8")])
    >>> Fields(records.dtype, "b", "c").at(records, 1)
    (5.5, 6)
    """

    def __init__(self, dtype: np.dtype[Any], *names: str) -> None:
        assert dtype.fields is not None
        layout = "="
        end = 0
        for name in names:
            kind, start, *_ = dtype.fields[name]
            layout += f"{start - end}x{_LETTERS[kind.name]}"
            end = start + kind.itemsize
        self._struct = Struct(f"{layout}{dtype.itemsize - end}x")
        self._size = dtype.itemsize

    def at(self, records: Any, place: int) -> tuple[Any, ...]:
        """Those of one record, in an array or in its bytes."""
        return self._struct.unpack_from(records, place * self._size)

    def of_each(self, records: Any) -> Iterator[tuple[Any, ...]]:
        """Those of every record."""
        return self._struct.iter_unpack(records)


_LETTERS = {"uint8": "B", "int32": "i", "int64": "q", "float64": "d"}
