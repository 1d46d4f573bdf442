"""A tree drawn with matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from functree.core.common import Floats
from functree.tools.show.canvas import MOST_IN_LEGEND, axes, legend, library, literal
from functree.tools.show.colours import FAINT_INK, INK, LINE, class_colour, fills
from functree.tools.show.layout import arrange
from functree.tools.show.outline import Entry, outline
from functree.tools.show.text import box_texts
from functree.tree.nodes import Tree
from functree.tree.words import label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from functree.tools.show.lettering import Lettering

# Lengths are in data units, each of which is a point when the diagram is at its full size.
_PAD, _BAR, _SIBLING_GAP, _LEVEL_GAP = 6.0, 5.0, 8.0, 24.0
_STYLES = [(10.0, INK), (11.0, INK), (8.0, FAINT_INK)]
_MOST_INCHES = 40
_PAGE = np.array([10 * 72, np.inf])  # A notebook shrinks what is too wide, but scrolls down freely.


def plot_tree(
    tree: Tree,
    *,
    max_depth: int | None = None,
    max_nodes: int | None = 31,
    full: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree as boxes, each with the condition that leads to it and a bar of its classes.

    The tree runs downwards, or to the right if that fits much better. Past `max_nodes`, the
    heaviest splits are shown, and a dashed box says how many nodes it hides. Without `ax`, a new
    figure is sized to fit. `full` is as in `to_text`.

    >>> from matplotlib.figure import Figure
    >>> ax = ft.plot_tree(ft.id3(ft.datasets.weather()), ax=Figure().subplots())
    >>> [text.get_text() for text in ax.texts[:3]]
    ['all rows', 'weight 14, errors 5', 'outlook = sunny']
    """
    entries = outline(tree, max_depth, max_nodes, full=full)
    ax_given = ax is not None and axes(ax)
    labels = _labels(entries, tree, full)
    extents = [np.array([text.extent() for text in label]) for label in labels]
    # Small text is fitted to whole pixels, and comes out wider than it measures.
    sizes = np.array([(each[:, 0].max() * 1.08, each[:, 1].sum()) for each in extents])
    sizes += (2 * _PAD, _PAD + 1.5 * _BAR if tree.schema.classes else _PAD)
    room = np.divide(ax_given.bbox.size, ax_given.figure.dpi / 72) if ax_given else _PAGE
    centres, along = _place(entries, sizes, room)
    span = _span(centres, sizes)
    inches = (span + 2 * _PAD) / 72
    inches = np.maximum(inches * min(1, _MOST_INCHES / inches.max()) + (0.2, 0.5), (2, 1.2))
    ax = ax_given or axes(None, tuple(inches))
    ax.set(xlim=(-_PAD, span[0] + _PAD), ylim=(span[1] + _PAD, -_PAD), aspect="equal")
    ax.set_axis_off()
    _draw_edges(ax, entries, centres, sizes, along)
    _draw_boxes(ax, entries, centres, sizes, tree)
    for label, extent, (x, y), (_, height) in zip(labels, extents, centres, sizes, strict=True):
        middles = y - height / 2 + _PAD / 2 + extent[:, 1].cumsum() - extent[:, 1] / 2
        for text, middle in zip(label, middles, strict=True):
            text.set_position((x, middle))
            ax.add_artist(text)
    if tree.schema.classes:
        _draw_bars(ax, entries, centres, sizes, tree)
        _draw_key(ax, tree)
    return ax


def _labels(entries: Sequence[Entry], root: Tree, full: bool) -> list[list[Lettering]]:
    texts = [box_texts(entry, root, full=full) for entry in entries]
    style = literal(text for label in texts for text in label)
    from functree.tools.show.lettering import Lettering

    return [
        [
            Lettering(text, height, color=colour, **style)
            for text, (height, colour) in zip(label, _STYLES, strict=True)
            if text
        ]
        for label in texts
    ]


def _place(entries: Sequence[Entry], sizes: Floats, room: Floats) -> tuple[Floats, int]:
    """The boxes' centres, and the axis along which depth runs."""
    gaps = (_SIBLING_GAP, _LEVEL_GAP)
    down, right = arrange(entries, sizes, gaps), arrange(entries, sizes[:, ::-1], gaps)[:, ::-1]
    down_scale, right_scale = (min(1, *room / _span(each, sizes)) for each in (down, right))
    return (right, 0) if right_scale > 1.25 * down_scale else (down, 1)


def _span(centres: Floats, sizes: Floats) -> Floats:
    span: Floats = (centres + sizes / 2).max(axis=0)
    return span


def _draw_edges(
    ax: Axes, entries: Sequence[Entry], centres: Floats, sizes: Floats, along: int
) -> None:
    # Edges turn only in the gap between two levels, where there is no box to cross.
    parents = [entry.parent for entry in entries[1:]]
    corners = np.stack([centres[parents], centres[parents], centres[1:], centres[1:]], axis=1)
    corners[:, 1:3, along] = (centres - sizes / 2)[1:, along, None] - _LEVEL_GAP / 2
    lines = library("collections").LineCollection(corners, colors=LINE, linewidths=0.9, zorder=0)
    ax.add_collection(lines, autolim=False)


def _draw_boxes(
    ax: Axes, entries: Sequence[Entry], centres: Floats, sizes: Floats, root: Tree
) -> None:
    box = library("patches").FancyBboxPatch
    boxes = library("collections").PatchCollection(
        [
            box(centre - size / 2, *size, boxstyle="round,pad=0,rounding_size=4")
            for centre, size in zip(centres, sizes, strict=True)
        ],
        facecolors=fills(entries, root),
        edgecolors=LINE,
        linewidths=0.8,
        linestyles=["dashed" if entry.hidden else "solid" for entry in entries],
    )
    ax.add_collection(boxes, autolim=False)


def _draw_bars(
    ax: Axes, entries: Sequence[Entry], centres: Floats, sizes: Floats, root: Tree
) -> None:
    stripes, colours = [], []
    for entry, (x, y), (width, height) in zip(entries, centres, sizes, strict=True):
        counts = entry.node.leaf.counts_in(root.schema.classes)
        start, bottom = x - width / 2 + _PAD, y + height / 2 - _PAD * 0.7
        scale, top = (width - 2 * _PAD) / (sum(counts) or 1), bottom - _BAR
        for code, (count, end) in enumerate(zip(counts, accumulate(counts), strict=True)):
            if count:
                left, right = start + scale * (end - count), start + scale * end
                stripes.append([(left, top), (right, top), (right, bottom), (left, bottom)])
                colours.append(class_colour(code))
    bars = library("collections").PolyCollection(stripes, facecolors=colours, linewidths=0)
    ax.add_collection(bars, autolim=False)


def _draw_key(ax: Axes, root: Tree) -> None:
    classes = root.schema.classes
    patch = library("patches").Patch
    handles = [patch(color=class_colour(code)) for code in range(MOST_IN_LEGEND)]
    texts = list(map(label_text, classes))
    longest = max(map(len, texts[:MOST_IN_LEGEND]))
    letters = ax.bbox.width / ax.figure.dpi * 14
    legend(
        ax,
        handles,
        texts,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=max(1, int(letters / (longest + 7))),
        borderaxespad=0,
        frameon=False,
        fontsize=9,
        handlelength=1,
    )
