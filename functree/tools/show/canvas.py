"""What the plots share: their axes, and text that appears as it was typed and has room."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from functree.core.errors import PartError, optional_import

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS_PER_INCH = 72
LINE_SPACING = 1.3  # The height of a line of text, over the size of its font.
_EDGE = 4  # Pixels that are kept clear around a figure.


def library(module: str) -> Any:
    """One of matplotlib's modules, imported on use."""
    return optional_import(f"matplotlib.{module}", "plot")


def axes(ax: "Axes | None", inches: tuple[float, float] | None = None) -> "Axes":
    """The caller's axes, or else those of a new figure."""
    if ax is None:
        ax = library("pyplot").subplots(figsize=inches, layout="constrained")[1]
    if not isinstance(ax, library("axes").Axes):
        raise PartError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    return cast("Axes", ax)


def figure_of(ax: "Axes") -> Any:
    """The whole figure, also for axes in a subfigure."""
    return ax.figure.figure


def points(ax: "Axes", pixels: float) -> float:
    """A length on the figure, in the unit of font sizes."""
    return float(pixels * POINTS_PER_INCH / ax.figure.dpi)


def room(ax: "Axes") -> tuple[float, float]:
    """The width and height that the axes may take, in points."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return points(ax, box.width), points(ax, box.height)


def settle(ax: "Axes") -> None:
    """Lay the figure out. If it has no layout engine, shrink the axes until their labels fit."""
    figure = figure_of(ax)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        return
    used = cast("Any", ax.get_tightbbox()).get_points()
    low, high = figure.bbox.padded(-_EDGE).get_points()
    to_pixels = ax.figure.transSubfigure
    corners = ax.get_position().transformed(to_pixels).get_points()
    inwards = used.clip(low, high) - used
    if inwards.any() and (np.diff(corners + inwards, axis=0) > 0).all():
        ax.set_position(
            library("transforms").Bbox(corners + inwards).transformed(to_pixels.inverted())
        )


def literal(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties that turn off mathematics, and add installed fonts for other scripts."""
    fonts = library("font_manager")
    default = fonts.FontProperties()
    families = list(default.get_family())
    lacking = set(map(ord, "".join(texts))) - {ord("\n")}
    lacking.difference_update(fonts.get_font(fonts.findfont(default)).get_charmap())
    # Last Resort claims every letter, and draws a box for each.
    plain = (f for f in fonts.fontManager.ttflist if f.style == "normal" and f.weight == 400)
    usable = (font for font in plain if not font.name.startswith("Last Resort"))
    for font in sorted(usable, key=lambda font: ("Sans" not in font.name, font.name)):
        if not lacking:
            break
        try:
            found = lacking.intersection(fonts.get_font(font.fname).get_charmap())
        except (OSError, RuntimeError):  # matplotlib's list outlives the fonts that are removed.
            continue
        if found:
            families.append(font.name)
            lacking -= found
    return {"family": families, "parse_math": False, "usetex": False}


def text_width(ax: "Axes", text: str, size: float) -> float:
    """How many points wide a text would be drawn."""
    drawn = library("text").Text(0, 0, text, size=size, figure=ax.figure, **literal([text]))
    return points(ax, drawn.get_window_extent().width)


def wrapped(ax: "Axes", text: str, size: float, width: float) -> str:
    """A text broken into lines of at most so many points."""
    lines = text
    letters = len(text)
    while letters > 1 and (needed := text_width(ax, lines, size)) > width:
        letters = max(1, min(letters - 1, int(letters * width / needed)))
        lines = textwrap.fill(text, letters)
    return lines


def fitted(ax: "Axes", text: str, size: float, width: float, *, lines: int) -> str:
    """A text wrapped to a width or, if that takes too many lines, one line without its middle."""
    whole = wrapped(ax, text, size, width)
    if len(whole.splitlines()) <= lines:
        return whole
    short = text
    kept = len(text) // 2
    while kept > 1 and (needed := text_width(ax, short, size)) > width:
        kept = max(1, min(kept - 1, int(kept * width / needed)))
        short = f"{text[:kept]}…{text[-kept:]}"
    return short


def name_axis(axis: Any, text: str) -> None:
    """Label the x or y axis, in lines that are no longer than it is."""
    width, height = room(axis.axes)
    length = width if axis.axis_name == "x" else height
    lines = wrapped(axis.axes, text, axis.label.get_size(), 0.8 * length)
    axis.set_label_text(lines, **literal([lines]))


def tick_size(axis: Any) -> float:
    """The size of the font of an axis's ticks."""
    return float(axis.get_major_ticks(1)[0].label1.get_size())


def name_ticks(axis: Any, texts: Sequence[str]) -> None:
    """Name the places 0, 1, 2, ... along an axis, or as many of them as have room."""
    ax = axis.axes
    size = tick_size(axis)
    width, height = room(ax)
    is_across = axis.axis_name == "x"
    length, depth = (width, height) if is_across else (height, width)
    # The other axis's labels and a legend have yet to take their part of the length.
    most = max(1, int(0.6 * length / size))
    places = range(0, len(texts), 1 + (len(texts) - 1) // most)
    shown = [texts[place] for place in places]
    slot = 0.85 * length / len(shown)
    longest_word = max(text_width(ax, word, size) for text in shown for word in text.split(" "))
    upright = is_across and longest_word > slot
    if is_across and not upright:
        shown = [fitted(ax, text, size, slot, lines=3) for text in shown]
    else:
        lines = int(0.9 * slot / (LINE_SPACING * size))
        shown = [fitted(ax, text, size, 0.35 * depth, lines=lines) for text in shown]
    axis.set_ticks(places, shown, rotation=90 if upright else 0, **literal(shown))
