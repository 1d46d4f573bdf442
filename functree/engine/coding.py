"""The one coding of columns. Each cell becomes a small whole number, and a gap the last of them.

A number's code is the rank of its value, or its bin. A level's code is its place among the levels.
"""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from functree.core.common import Array, Floats, Ints, lazy
from functree.core.forms import Edges
from functree.core.order import blocks, rising
from functree.engine.kernels.codes import code_bins, code_levels, code_ranks, shift_for
from functree.engine.kernels.records import COLUMN

_NO_EDGES = np.empty((2, 0))
_ROWS_IN_BLOCK = 256
_BY_SHIFT = ("<u1", "<u2", "<u4")


def _blank(*flags: str) -> bytes:
    """A column's record with these flags set. Repeating bytes is quicker than setting fields."""
    record = np.zeros(1, COLUMN)
    record["threshold"] = np.nan
    for flag in flags:
        record[flag] = True
    return record.tobytes()


_OF_NUMBERS = _blank("is_ordered", "continuous")
_OF_LEVELS = _blank("has_levels")


@frozen(slots=False, eq=False)
class Coding:
    """Some columns of `length` rows, with the arrays that `search_state.Columns` describes."""

    length: int
    records: Array
    codes: Array
    values: Floats
    examples: Array
    edges: Floats | None = None

    @classmethod
    def of(
        cls,
        numbers: Floats,
        slots: Ints,
        edges: Sequence[Edges] | None = None,
        levels: Sequence[Ints] | Ints = (),
        level_counts: Sequence[int] = (),
    ) -> "Coding":
        """Code some `slots` of `(columns, rows)` numbers, and then some columns of `levels`.

        Given each one's `edges`, the numbers are binned. A gap among levels is -1.
        """
        length = numbers.shape[1]
        blanks = bytearray(_OF_NUMBERS * len(slots) + _OF_LEVELS * len(levels))
        records = np.frombuffer(blanks, COLUMN)
        of_numbers = records[: len(slots)]
        # The most that a column could need. Pages that are never touched cost no memory.
        highest = length if edges is None else 1 + max([0, *(len(x.cuts) for x in edges)])
        bytes_each = length << shift_for(max([highest, *level_counts]))
        records["first_byte"] = _multiples(bytes_each, len(records))
        codes = np.empty(len(records) * bytes_each + 4, np.uint8)
        of_numbers["first_value"] = slots * length
        values = numbers.reshape(-1)

        if len(levels):
            of_levels = records[len(slots) :]
            of_levels["gap"] = np.maximum(level_counts, 1)
            for block in blocks(len(levels), length):
                code_levels(np.array(levels[block], np.intp), of_levels[block], codes)
        if edges is not None:
            neighbours = _code_bins(numbers, slots, edges, of_numbers, codes)
            return cls(length, records, codes, values, np.empty(0, np.uint32), neighbours)
        of_numbers["first_code"] = _multiples(length + 1, len(slots))
        examples = np.empty(len(slots) * (length + 1), np.uint32)
        for block in blocks(len(slots), length) if len(slots) else ():
            rows, in_order = rising(numbers.take(slots[block], axis=0))
            code_ranks(rows, in_order, of_numbers[block], codes, examples)
        return cls(length, records, codes, values, examples)

    @lazy
    def _by_row(self) -> dict[bytes, Array]:
        return {}

    def by_row(self, records: Array) -> Array:
        """`(rows, columns)`: the codes of some columns side by side, as histograms read them."""
        key = records["first_byte"].tobytes()
        if (codes := self._by_row.get(key)) is None:
            codes = np.empty((self.length, len(records)), _BY_SHIFT[records["shift"].max()])
            for at, (first, shift) in enumerate(records[["first_byte", "shift"]].tolist()):
                own = self.codes[first : first + (self.length << shift)]
                codes[:, at] = own.view(_BY_SHIFT[shift])
            self._by_row.clear()
            self._by_row[key] = codes
        return codes


def _multiples(step: int, count: int) -> Ints:
    return np.arange(0, step * count, step)


def _code_bins(
    numbers: Floats, slots: Ints, edges: Sequence[Edges], records: Array, codes: Array
) -> Floats:
    """Write the codes of binned columns, and give the neighbours of their edges end to end."""
    counts = np.array([len(each.cuts) for each in edges], np.intp)
    records["is_binned"] = True
    records["gap"] = counts + 1
    records["first_code"] = counts.cumsum() - counts
    room = np.empty(_ROWS_IN_BLOCK, np.intp)
    for at, slot in enumerate(slots):
        values = numbers[slot]
        values.setflags(write=False)  # One type of array means one compilation.
        code_bins(values, edges[at].cuts, records[at], codes, room)
    return np.hstack([_NO_EDGES, *([each.lows, each.highs] for each in edges)])
