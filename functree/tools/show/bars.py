"""Importances as bars."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING

from functree.core.common import Name
from functree.core.errors import ArgumentError, check_number, some
from functree.tools.show.canvas import (
    LINE_SPACING,
    axes,
    fitted,
    literal,
    name_axis,
    room,
    settle,
    tick_size,
)
from functree.tools.show.colours import LINE, PALETTE
from functree.tools.show.importance import importances
from functree.tree.model import AnyModel
from functree.tree.words import column_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LETTERS = 80  # A new figure is made wide enough for names of this length.


def plot_importances(
    model: AnyModel | Mapping[Name, float], *, most: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw a bar for each feature, with the most important at the top.

    - `model`: a tree or an ensemble, whose `ft.importances` are drawn. Or a dict from features to
      numbers, such as `permutation_importances` gives.
    - `most`: the most bars to draw. There are fewer if `ax` has no room for their names.
    - `ax`: the axes to draw on. Without them, a new figure is sized to fit.

    >>> from matplotlib.figure import Figure
    >>> tree = ft.cart(ft.datasets.watermelon_3a())
    >>> ax = ft.evaluation.plot_importances(tree, ax=Figure().subplots())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['density', 'sugar']
    """
    check_number("most", most, 1, whole=True)
    values = model if isinstance(model, Mapping) else importances(model)
    if not values or not all(isinstance(value, Real) for value in values.values()):
        raise ArgumentError(f"model must give a number for each feature, not {some([values])}.")
    ranked = sorted(values, key=values.__getitem__, reverse=True)

    texts = [column_text(name) for name in ranked[:most]]
    letters = min(max(map(len, texts)), _MOST_LETTERS)
    ax = axes(ax, (max(6.4, 0.18 * letters), 1.2 + 0.26 * len(texts)))
    width, height = room(ax)
    size = tick_size(ax.yaxis)
    shown = ranked[: min(most, max(1, int(height / (LINE_SPACING * size))))]
    lines = int(height / len(shown) / (LINE_SPACING * size))
    names = [fitted(ax, text, size, 0.6 * width, lines=lines) for text in texts[: len(shown)]]
    ax.barh(range(len(shown)), [values[name] for name in shown], color=PALETTE[0])
    ax.axvline(0, color=LINE, linewidth=0.8)
    ax.set_yticks(range(len(shown)), names, **literal(names))
    ax.set_ylim(len(shown) - 0.4, -0.6)
    ax.locator_params("x", nbins=4)
    settle(ax)
    left_out = f" ({len(shown)} of {len(ranked):,} features)" if shown != ranked else ""
    name_axis(ax.xaxis, getattr(values, "measure", "importance") + left_out)
    settle(ax)
    return ax
