"""A tree drawn with matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from functree.core.common import Floats
from functree.tools.show.canvas import POINTS_PER_INCH, axes, library, literal, room
from functree.tools.show.colours import FAINT_INK, INK, LINE, class_colour, fills
from functree.tools.show.layout import arrange
from functree.tools.show.legends import MOST_IN_LEGEND, legend_below
from functree.tools.show.outline import Entry, outline
from functree.tools.show.text import box_texts, contents_text
from functree.tree.nodes import Tree
from functree.tree.words import label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from functree.tools.show.lettering import Lettering

# Lengths are in data units, each of which is a point when the diagram is at its full size.
_PAD = 6.0
_BAR = 5.0
_SIBLING_GAP = 8.0
_LEVEL_GAP = 24.0
# The size and colour of a box's condition, prediction and small print, and of its contents.
_STYLES = [(10.0, INK), (11.0, INK), (8.0, FAINT_INK)]
_CONTENTS_SIZE = 9.0
_MOST_INCHES = 40
_LEAST_INCHES = (2.5, 1)
_PAGE = (10 * POINTS_PER_INCH, np.inf)  # A notebook shrinks what is too wide, but scrolls down.


class _Boxes(NamedTuple):
    """The nodes that are shown, and the `(x, y)` centre and `(width, height)` of each one's box."""

    entries: Sequence[Entry]
    centres: Floats
    sizes: Floats


def plot_tree(
    tree: Tree,
    *,
    max_depth: int | None = None,
    max_nodes: int | None = 31,
    full: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a `tree` as boxes, each with the condition that leads to it, and its classes or mean.

    The tree runs downwards, or to the right if that fits much better. Where it is cut short, a
    dashed box says how many nodes it hides.

    - `max_depth`: the deepest level to show.
    - `max_nodes`: the most boxes to draw, or None for all. The heaviest splits come first.
    - `full`: whether to list all levels and surrogates, rather than shorten long lists.
    - `ax`: the axes to draw on. Without them, a new figure is sized to fit.

    >>> from matplotlib.figure import Figure
    >>> ax = ft.plot_tree(ft.id3(ft.datasets.weather()), ax=Figure().subplots())
    >>> [text.get_text() for text in ax.texts[:3]]
    ['all rows', 'weight 14, errors 5', 'outlook = sunny']
    """
    entries = outline(tree, max_depth, max_nodes, full=full)
    is_new = ax is None
    space = _PAGE if is_new else room(axes(ax))
    labels, contents = _letterings(entries, tree, full)
    stacks = [label + below for label, below in zip(labels, contents, strict=True)]
    sizes = np.array([_box_size(stack, bool(tree.schema.classes)) for stack in stacks])
    centres, depth_axis = _place(entries, sizes, space)
    boxes = _Boxes(entries, centres, sizes)
    width, height = _span(centres, sizes)

    ax = axes(ax, _figure_inches(width, height))
    ax.set(xlim=(-_PAD, width + _PAD), ylim=(height + _PAD, -_PAD), aspect="equal")
    ax.set_axis_off()
    _draw_edges(ax, boxes, depth_axis)
    _draw_boxes(ax, boxes, tree)
    for stack, centre, size in zip(stacks, centres, sizes, strict=True):
        _stack_up(stack, centre, size)
    for texts in labels + contents:
        for text in texts:
            ax.add_artist(text)
    if classes := tree.schema.classes:
        _draw_bars(ax, boxes, tree)
        patch = library("patches").Patch
        handles = [patch(color=class_colour(code)) for code in range(MOST_IN_LEGEND)]
        legend_below(ax, handles, list(map(label_text, classes)), grow=is_new)
    return ax


def _letterings(
    entries: Sequence[Entry], root: Tree, full: bool
) -> tuple[list[list[Lettering]], list[list[Lettering]]]:
    """For each box, the texts of its label, and the text of its contents if it has one."""
    labels = [box_texts(entry, root, full=full) for entry in entries]
    contents = [contents_text(entry, root, full=full) for entry in entries]
    style = literal([*contents, *(text for label in labels for text in label)])
    # After `literal`, which tells how to install matplotlib if it is not there.
    from functree.tools.show.lettering import Lettering

    def lettered(texts: Sequence[str], styles: Sequence[tuple[float, str]]) -> list[Lettering]:
        return [
            Lettering(text, size, color=colour, **style)
            for text, (size, colour) in zip(texts, styles, strict=True)
            if text
        ]

    return (
        [lettered(label, _STYLES) for label in labels],
        [lettered([text], [(_CONTENTS_SIZE, INK)]) for text in contents],
    )


def _box_size(stack: Sequence[Lettering], has_bar: bool) -> tuple[float, float]:
    widths, heights = zip(*(text.extent() for text in stack), strict=True)
    # Small text is fitted to whole pixels, and comes out wider than it measures.
    width = 1.08 * max(widths) + 2 * _PAD
    height = sum(heights) + _PAD + (1.5 * _BAR if has_bar else 0)
    return width, height


def _stack_up(stack: Sequence[Lettering], centre: Floats, size: Floats) -> None:
    """Place a box's texts one beneath the other."""
    top = centre[1] - size[1] / 2 + _PAD / 2
    for text in stack:
        _, height = text.extent()
        text.set_position((centre[0], top + height / 2))
        top += height


def _place(
    entries: Sequence[Entry], sizes: Floats, space: tuple[float, float]
) -> tuple[Floats, int]:
    """The boxes' centres, and the axis along which depth runs."""
    gaps = (_SIBLING_GAP, _LEVEL_GAP)
    downwards = arrange(entries, sizes, gaps)
    rightwards = arrange(entries, sizes[:, ::-1], gaps)[:, ::-1]

    def scale(centres: Floats) -> float:
        return float(min(1, *np.divide(space, _span(centres, sizes))))

    if scale(rightwards) > 1.25 * scale(downwards):
        return rightwards, 0
    return downwards, 1


def _span(centres: Floats, sizes: Floats) -> Floats:
    span: Floats = (centres + sizes / 2).max(axis=0)
    return span


def _figure_inches(width: float, height: float) -> tuple[float, float]:
    inches = (np.array([width, height]) + 2 * _PAD) / POINTS_PER_INCH
    inches *= min(1, _MOST_INCHES / inches.max())
    wide, tall = np.maximum(inches + 0.2, _LEAST_INCHES)
    return wide, tall


def _draw_edges(ax: Axes, boxes: _Boxes, depth_axis: int) -> None:
    starts = boxes.centres[[entry.parent for entry in boxes.entries[1:]]]
    ends = boxes.centres[1:]
    corners = np.stack([starts, starts, ends, ends], axis=1)
    # Edges turn only in the gap between two levels, where there is no box to cross.
    near_sides = (boxes.centres - boxes.sizes / 2)[1:, depth_axis, None]
    corners[:, 1:3, depth_axis] = near_sides - _LEVEL_GAP / 2
    lines = library("collections").LineCollection(corners, colors=LINE, linewidths=0.9, zorder=0)
    ax.add_collection(lines, autolim=False)


def _draw_boxes(ax: Axes, boxes: _Boxes, root: Tree) -> None:
    box = library("patches").FancyBboxPatch
    drawn = library("collections").PatchCollection(
        [
            box(centre - size / 2, *size, boxstyle="round,pad=0,rounding_size=4")
            for centre, size in zip(boxes.centres, boxes.sizes, strict=True)
        ],
        facecolors=fills(boxes.entries, root),
        edgecolors=LINE,
        linewidths=0.8,
        linestyles=["dashed" if entry.hidden else "solid" for entry in boxes.entries],
    )
    ax.add_collection(drawn, autolim=False)


def _draw_bars(ax: Axes, boxes: _Boxes, root: Tree) -> None:
    """At the foot of each box, a stripe for each class, as long as its share of the weight."""
    stripes = []
    colours = []
    for entry, (x, y), (width, height) in zip(*boxes, strict=True):
        counts = entry.node.leaf.counts_in(root.schema.classes)
        scale = (width - 2 * _PAD) / (sum(counts) or 1)
        start = x - width / 2 + _PAD
        bottom = y + height / 2 - 0.7 * _PAD
        top = bottom - _BAR
        for code, (count, so_far) in enumerate(zip(counts, accumulate(counts), strict=True)):
            if count:
                right = start + scale * so_far
                left = right - scale * count
                stripes.append([(left, top), (right, top), (right, bottom), (left, bottom)])
                colours.append(class_colour(code))
    bars = library("collections").PolyCollection(stripes, facecolors=colours, linewidths=0)
    ax.add_collection(bars, autolim=False)
