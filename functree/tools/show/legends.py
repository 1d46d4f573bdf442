"""Legends that cover nothing, and stay on the figure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from functree.tools.show.canvas import (
    POINTS_PER_INCH,
    figure_of,
    library,
    literal,
    points,
    room,
    settle,
    text_width,
    wrapped,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_IN_LEGEND = 24
# In points: the font, and what an entry needs besides its text, for its handle and the gaps.
_SIZE = 9
_HANDLE = 4 * _SIZE


def legend_below(
    ax: "Axes",
    handles: Sequence[Any],
    labels: Sequence[str],
    *,
    of: str = "classes",
    grow: bool,
    **options: Any,
) -> None:
    """Put a legend beneath the axes, in as many columns as fit.

    With `grow`, the figure is made taller to hold it. Otherwise it takes at most half of the axes'
    height, and its title says how many entries it shows.
    """
    settle(ax)
    width, height = room(ax)
    texts = [wrapped(ax, label, _SIZE, width - _HANDLE) for label in labels[:MOST_IN_LEGEND]]
    widest = max(text_width(ax, text, _SIZE) for text in texts)
    options["ncols"] = max(1, int(width / (widest + _HANDLE)))
    options |= {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": _beneath(ax)}
    for count in range(len(texts), 0, -1):
        title = f"{count} of {len(labels):,} {of}" if count < len(labels) else None
        needed = _legend(ax, handles[:count], texts[:count], title=title, **options)
        if grow or needed <= height / 2:
            break
    if grow:
        figure = figure_of(ax)
        figure.set_figheight(figure.get_figheight() + needed / POINTS_PER_INCH)
    settle(ax)


def legend_above_curves(ax: "Axes") -> None:
    """Put the legend of a few labelled lines at the top, and raise the y limit to clear it."""
    settle(ax)
    width, height = room(ax)
    texts = [wrapped(ax, str(line.get_label()), _SIZE, width - _HANDLE) for line in ax.lines]
    widest = max(text_width(ax, text, _SIZE) for text in texts)
    columns = max(1, int(width / (widest + _HANDLE)))
    needed = _legend(ax, list(ax.lines), texts, loc="upper center", ncols=columns)
    left_for_curves = max(0.2, 1 - (needed + _SIZE) / height)
    low, high = ax.get_ylim()
    ax.set_ylim(low, low + (high - low) / left_for_curves)
    settle(ax)


def _legend(ax: "Axes", handles: Sequence[Any], texts: Sequence[str], **options: Any) -> float:
    """Give the axes this legend, and return its height in points."""
    # The texts are set afterwards, since some versions drop one that starts with an underscore.
    legend = ax.legend(
        handles,
        ["-"] * len(texts),
        frameon=False,
        fontsize=_SIZE,
        title_fontsize=_SIZE,
        borderaxespad=0.2,
        columnspacing=1,
        handlelength=1.6,
        handletextpad=0.5,
        **options,
    )
    style = literal(texts)
    for shown, text in zip(legend.get_texts(), texts, strict=True):
        shown.set(text=text, **style)
    return points(ax, legend.get_window_extent().height)


def _beneath(ax: "Axes") -> Any:
    """The axes' own coordinates, moved down past the ticks and the label of the x axis."""
    labels = ax.xaxis.get_tightbbox() if ax.axison else None
    inches = (labels.y0 - ax.bbox.y0) / ax.figure.dpi if labels else 0
    shift = library("transforms").ScaledTranslation(0, inches, figure_of(ax).dpi_scale_trans)
    return ax.transAxes + shift
