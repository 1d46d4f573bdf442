"""A small table of results."""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any


class Report(dict[str, tuple[Any, ...]]):
    """A dict of equally long columns that prints as a table.

    `pandas.DataFrame(report)` and `polars.DataFrame(report)` convert it.

    >>> ft.Report({"name": ("a", "b"), "score": (0.5, 1 / 3)}, caption="Two scores")
    Two scores
    name  score
    a     0.5
    b     0.333333
    """

    def __init__(self, columns: Mapping[str, Iterable[Any]], caption: str = "") -> None:
        super().__init__({name: tuple(cells) for name, cells in columns.items()})
        self.caption = caption

    def _rows(self) -> list[list[str]]:
        cells = zip(*self.values(), strict=True)
        return [list(self), *([_text(cell) for cell in row] for row in cells)]

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(text + " " * (w - _width(text)) for text, w in zip(row, widths, strict=True))
            for row in rows
        ]
        return "\n".join(line.rstrip() for line in [self.caption, *lines] if line)

    def _repr_html_(self) -> str:
        rows = "".join(
            "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in row) + "</tr>"
            for at, row in enumerate(self._rows())
            for tag in ["td" if at else "th"]
        )
        caption = f"<caption>{html.escape(self.caption)}</caption>"
        # The classes keep notebooks from reading a pair of $ as mathematics.
        return f'<table class="tex2jax_ignore mathjax_ignore">{caption}{rows}</table>'


def _text(cell: object) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
