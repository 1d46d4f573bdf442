"""A small table of results."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from numbers import Real
from typing import Any

# The styles are inline, since notebooks remove style sheets from untrusted output.
_CELL = "padding:0.25em 0.8em;font-variant-numeric:tabular-nums"
_HEADER = f"{_CELL};border-bottom:1px solid"
_CAPTION = "caption-side:top;text-align:left;padding:0.25em 0.8em"


class Report(dict[str, tuple[Any, ...]]):
    """A dict of equally long columns that prints as a table.

    `pandas.DataFrame(report)` and `polars.DataFrame(report)` convert it.

    - `columns`: the cells of each column, by its name.
    - `caption`: a line above the table.
    - `measure`: the name of what the scores measure. It is shown unless the header has it.

    >>> ft.Report({"name": ("a", "b"), "score": (0.5, 1 / 3)}, caption="Two scores")
    Two scores
    name  score
    a     0.5
    b     0.333333
    """

    measure = ""  # For a pickle that has none.

    def __init__(
        self, columns: Mapping[str, Iterable[Any]], caption: str = "", *, measure: str = ""
    ) -> None:
        super().__init__({name: tuple(cells) for name, cells in columns.items()})
        self.caption = caption
        self.measure = measure

    def __repr__(self) -> str:
        columns = [_padded([str(name), *map(_text, cells)]) for name, cells in self.items()]
        lines = ["  ".join(row) for row in zip(*columns, strict=True)]
        return "\n".join(line.rstrip() for line in [*self._captions(), *lines] if line)

    def _captions(self) -> list[str]:
        is_shown = not self.measure or all(name in self for name in self.measure.split(", "))
        return [self.caption] if is_shown else [self.caption, f"Measure: {self.measure}"]

    def _repr_html_(self) -> str:
        columns = [_html_column(name, cells) for name, cells in self.items()]
        rows = [f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True)]
        caption = "<br>".join(escape(line) for line in self._captions() if line)
        # The classes keep notebooks from reading a pair of $ as mathematics.
        return (
            '<table class="tex2jax_ignore mathjax_ignore" style="border-collapse:collapse">'
            + (f'<caption style="{_CAPTION}">{caption}</caption>' if caption else "")
            + f"<thead>{''.join(rows[:1])}</thead><tbody>{''.join(rows[1:])}</tbody></table>"
        )


def _text(cell: object, form: str = ".6g") -> str:
    return format(cell, form) if isinstance(cell, float) else str(cell)


def _padded(texts: Sequence[str]) -> list[str]:
    width = max(map(_width, texts))
    return [text + " " * (width - _width(text)) for text in texts]


def _width(text: str) -> int:
    """The number of a terminal's cells that a text takes. A Chinese character takes two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def _html_column(name: object, cells: Sequence[Any]) -> list[str]:
    """A header and its cells. Numbers are aligned on the right, and text on the left."""
    filled = [cell for cell in cells if str(cell) not in ("", "None")]
    numeric = all(isinstance(cell, Real) and not isinstance(cell, bool) for cell in filled)
    align = f"text-align:{'right' if numeric else 'left'}"
    form = _number_form([cell for cell in cells if isinstance(cell, float)])
    header = f'<th style="{_HEADER};{align}">{escape(str(name))}</th>'
    return [header, *(f'<td style="{_CELL};{align}">{escape(_text(x, form))}</td>' for x in cells)]


def _number_form(numbers: Sequence[float]) -> str:
    """One format for a column, which shows 3 digits of its largest number and 2 of its least."""
    sizes = [abs(number) for number in numbers if number and math.isfinite(number)]
    if not sizes:
        return ".0f"
    highest = math.floor(math.log10(max(sizes)))
    lowest = math.floor(math.log10(min(sizes)))
    all_whole = all(size.is_integer() for size in sizes)
    decimals = 0 if all_whole else max(2 - highest, 1 - lowest, 0)
    too_wide = max(highest, 0) + decimals > 7
    return ".3g" if too_wide else f".{decimals}f"
