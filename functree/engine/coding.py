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


@frozen(slots=False, eq=False)
class Coding:
    """Some columns of `length` rows, with the arrays that `search_state.Columns` describes."""

    length: int
    records: Array
    codes: Array
    values: Floats
    examples: Array
    edges: Floats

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
        records = np.zeros(len(slots) + len(levels), COLUMN)
        of_numbers = records[: len(slots)]
        of_levels = records[len(slots) :]
        # The most that a column could need. Pages that are never touched cost no memory.
        most_edges = max([len(each.cuts) for each in edges or ()], default=0)
        highest = max([length if edges is None else most_edges + 1, *level_counts])
        bytes_each = length << shift_for(highest)
        records["first_byte"] = np.arange(len(records)) * bytes_each
        codes = np.empty(len(records) * bytes_each + 4, np.uint8)
        of_numbers["first_value"] = slots * length
        of_numbers["is_ordered"] = of_numbers["continuous"] = True
        records["threshold"] = np.nan
        values = numbers.reshape(-1)

        if len(levels):
            of_levels["has_levels"] = True
            of_levels["gap"] = np.maximum(level_counts, 1)
            for block in blocks(len(levels), length):
                code_levels(np.array(levels[block], np.intp), of_levels[block], codes)
        if edges is not None:
            neighbours = _code_bins(numbers, slots, edges, of_numbers, codes)
            return cls(length, records, codes, values, np.empty(0, np.uint32), neighbours)
        of_numbers["first_code"] = np.arange(len(slots)) * (length + 1)
        examples = np.empty(len(slots) * (length + 1), np.uint32)
        for block in blocks(len(slots), length) if len(slots) else ():
            code_ranks(*rising(numbers[slots[block]]), of_numbers[block], codes, examples)
        return cls(length, records, codes, values, examples, _NO_EDGES)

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
