"""A tree's decision regions over two columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from functree.core.common import Array, Floats, Ints, Name
from functree.core.errors import ArgumentError, DataError, check_number, some
from functree.core.formulas import Formula, input_names
from functree.core.predicate import features_of
from functree.core.view import View
from functree.reading.rows import read_labelled, read_rows
from functree.tools.show.branches import innermost
from functree.tools.show.canvas import MOST_IN_LEGEND, axes, legend, library, literal
from functree.tools.show.colours import LINE, class_colour
from functree.tools.show.grid import Axis, as_cells, grid_tables, typical
from functree.tools.show.importance import importances
from functree.tools.show.text import prediction_text, wrap
from functree.tree.arrays import as_numbers
from functree.tree.nodes import Split, Tree, check_tree, nodes
from functree.tree.predict import leaf_index, predict
from functree.tree.walk import leaves
from functree.tree.words import column_text, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "o^sDvPX"  # Seven against eight colours, so that the pairs seldom repeat.
_MOST_TICKS = 30
_CENTURIES = 1e10  # In seconds.
_MOST_IN_TITLE = 6


def plot_regions(
    tree: Tree,
    view: View,
    columns: Sequence[Name] | None = None,
    *,
    at: Mapping[Name, Any] | None = None,
    resolution: int = 500,
    ax: Axes | None = None,
) -> Axes:
    """Colour the plane of two columns by prediction, outline the leaves, and add a view's rows.

    `columns` defaults to the two most important. The plane is a slice: each other column is held
    at its value in `at` (None for unknown), or else at its median or commonest level. The tree is
    read on a grid of `resolution` squared, so any predicate can be drawn, but a leaf that is
    thinner than one step may not show. Of a tuple of predictions, the first is drawn. A
    clustering tree, or one whose leaves hold neither classes nor numbers, is coloured by leaf.

    >>> from matplotlib.figure import Figure
    >>> data = ft.datasets.watermelon_3a()
    >>> ax = ft.plot_regions(ft.cart(data), data, ax=Figure().subplots())
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('density', 'sugar')
    """
    check_tree(tree)
    view = read_labelled("view", view, tree.schema)
    check_number("resolution", resolution, 2, 4000, whole=True)
    names = _most_important(tree, view) if columns is None else _checked(columns)
    plane = [Axis.of(view, name, dimension) for dimension, name in enumerate(names)]
    fixed = _fixed(view, names, {} if at is None else at)
    grid = (read_rows(table, view.schema) for table in grid_tables(plane, fixed, resolution))
    by_leaf = not _answers_can_be_drawn(tree)
    answer = leaf_index if by_leaf else predict
    answers = [(answer(tree, rows), leaf_index(tree, rows)) for rows in grid]
    said, reached = (np.concatenate(parts) for parts in zip(*answers, strict=True))
    ax = axes(ax)
    x, y = (_plotted(axis, axis.points) for axis in plane)
    extent = [end for axis in plane for end in _plotted(axis, np.array([axis.low, axis.high]))]
    image = {"extent": extent, "origin": "lower", "aspect": "auto"}
    size = float(np.clip(4000 / len(view), 4, 36))
    dots = {"s": size, "linewidths": size / 60, "rasterized": len(view) > 5000, "zorder": 3}
    said = said.reshape(resolution, resolution, -1)
    if by_leaf:
        _draw_leaves(ax, said[..., 0], tree, (x, y), image, dots)
    else:
        (_draw_classes if tree.schema.classes else _draw_values)(
            ax, said, view, (x, y), image, dots
        )
    ax.imshow(_borders(reached.reshape(resolution, resolution)), **image)  # type: ignore[arg-type]
    for axis, drawn in zip(plane, (ax.xaxis, ax.yaxis), strict=True):
        _label(drawn, axis)
    _title(ax, tree, fixed)
    ax.grid(False)
    return ax


def _answers_can_be_drawn(tree: Tree) -> bool:
    if tree.schema.task == "unsupervised":
        return False
    said = [tree.schema.target.answer(leaf.prediction) for leaf in leaves(tree)]
    return bool(tree.schema.classes) or any(map(callable, said)) or as_numbers(said) is not None


def _checked(columns: Any) -> tuple[Name, ...]:
    if not isinstance(columns, list | tuple) or len(columns) != 2 or columns[0] == columns[1]:
        raise ArgumentError(f"columns must be a pair of different names, not {columns!r}.")
    if any(isinstance(name, Formula) for name in columns):
        raise ArgumentError("columns cannot hold a formula; plot over the columns that it reads.")
    return tuple(columns)


def _most_important(tree: Tree, view: View) -> tuple[Name, ...]:
    has_risk = tree.schema.classes or not tree.schema.target.lossless
    found = importances(tree) if has_risk else _weight_tested(tree)
    used = sorted(filter(found.__getitem__, found), key=lambda name: -found[name])
    order = list(view.store.columns)
    ranked = [name for name in input_names((*used, *view.schema.names)) if name in order]
    if len(ranked) < 2:
        raise DataError(f"plot_regions needs two columns, but the view has only {some(ranked)}.")
    return tuple(sorted(ranked[:2], key=order.index))


def _weight_tested(tree: Tree) -> dict[Name, float]:
    weights: dict[Name, float] = defaultdict(float)
    for node in nodes(tree):
        for name in features_of(innermost(node.predicate)) if isinstance(node, Split) else ():
            weights[name] += node.weight
    return weights


def _fixed(view: View, names: Sequence[Name], at: Mapping[Name, Any]) -> dict[Name, Any]:
    if not isinstance(at, Mapping):
        raise ArgumentError(f"at must be a dict from columns to values, not {some([at])}.")
    for name in at:
        view.feature(name)  # Refuses a name that is no column.
        if name in names or isinstance(name, Formula):
            raise ArgumentError(f"at cannot hold {name!r} fixed: it is an axis or a formula.")
    others = (name for name in view.store.columns if name not in names)
    return {name: at[name] if name in at else typical(view, name) for name in others}


def _plotted(axis: Axis, places: Floats) -> Floats:
    """matplotlib counts dates in days, from an epoch of its own."""
    if axis.feature.unit != "datetime":
        return places
    epoch: float = library("dates").date2num(as_cells(axis.feature, np.zeros(1)))[0]
    return epoch + places / 86400


def _draw_classes(
    ax: Axes, said: Array, view: View, points: tuple[Floats, Floats], image: Any, dots: Any
) -> None:
    classes = view.schema.classes
    colours = [class_colour(code) for code in range(len(classes))]
    codes = np.fromiter(map(view.schema.class_codes.get, said.ravel().tolist()), np.intp)
    # Translucent, so that the regions are pale on a light page and dim on a dark one.
    tints = library("colors").to_rgba_array(colours, alpha=0.35)
    ax.imshow(tints[codes.reshape(said.shape[:2])], **image)
    handles, ink = [], ax.xaxis.label.get_color()
    for code, colour in enumerate(colours):
        if (ours := view.class_codes == code).any() or code < MOST_IN_LEGEND:
            x, y, marker = points[0][ours], points[1][ours], _MARKERS[code % len(_MARKERS)]
            handles.append(ax.scatter(x, y, color=colour, marker=marker, edgecolors=ink, **dots))
    beside: dict[str, Any] = {
        "loc": "upper left",
        "bbox_to_anchor": (1, 1),
        "ncols": 1 + (len(classes) > 12),
    }
    scale = 6 / dots["s"] ** 0.5
    texts = list(map(label_text, classes))
    legend(ax, handles, texts, frameon=False, markerscale=scale, handletextpad=0.2, **beside)


def _draw_values(
    ax: Axes, said: Array, view: View, points: tuple[Floats, Floats], image: Any, dots: Any
) -> None:
    values, observed = said[..., 0], view.y.reshape(len(view), -1)[:, 0]
    both = np.concatenate([values.ravel(), observed])
    low, high = both[np.isfinite(both)].min(), both[np.isfinite(both)].max()
    scale = {"cmap": "viridis", "vmin": low, "vmax": high}
    # matplotlib would leave a blank for infinity, such as a median that is never reached.
    drawn = ax.imshow(values.clip(low, high), **scale, **image)
    label = "prediction" if said.shape[-1] == 1 else f"first of {said.shape[-1]} predictions"
    seen = np.ones(len(view), bool)
    if view.schema.task == "survival":
        seen, label = view.events, "predicted time; triangles are censored"
    for ours, marker in (seen, "o"), (~seen, ">"):
        if ours.any():
            x, y = points[0][ours], points[1][ours]
            ax.scatter(x, y, c=observed[ours], marker=marker, edgecolors="white", **scale, **dots)
    extend = "max" if np.isposinf(values).any() else "neither"
    ax.figure.colorbar(drawn, ax=ax, label=label, extend=extend)


def _draw_leaves(
    ax: Axes, reached: Ints, tree: Tree, points: tuple[Floats, Floats], image: Any, dots: Any
) -> None:
    shown, codes = np.unique(reached, return_inverse=True)
    colours = [class_colour(code) for code in range(len(shown))]
    tints = library("colors").to_rgba_array(colours, alpha=0.35)
    ax.imshow(tints[codes.reshape(reached.shape)], **image)
    ax.scatter(*points, color=ax.xaxis.label.get_color(), **dots)
    handles = [library("patches").Patch(color=tint) for tint in tints[:MOST_IN_LEGEND]]
    listed = leaves(tree)
    texts = [wrap(prediction_text(listed[at].prediction, tree)) for at in shown.tolist()]
    legend(ax, handles, texts, of="leaves", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _borders(reached: Ints) -> Floats:
    """An image that is clear but for where two leaves meet."""
    meets = np.diff(reached, axis=0, append=reached[-1:]) != 0
    meets |= np.diff(reached, axis=1, append=reached[:, -1:]) != 0
    borders = np.tile(np.array(library("colors").to_rgba(LINE)), (*reached.shape, 1))
    borders[..., 3] = meets
    return borders


def _label(drawn: Any, axis: Axis) -> None:
    feature = axis.feature
    name = column_text(feature.name) + (" (seconds)" if feature.unit == "timedelta" else "")
    name += " (UTC)" if feature.zone else ""
    drawn.set_label_text(name, **literal([name]))
    if feature.levels:
        codes = range(0, len(feature.levels), 1 + (len(feature.levels) - 1) // _MOST_TICKS)
        texts = [label_text(feature.levels[code]) for code in codes]
        upright = drawn.axis_name == "x" and sum(map(len, texts)) > 40
        drawn.set_ticks(codes, texts, rotation=90 if upright else 0, **literal(texts))
    elif feature.unit == "datetime":
        dates = library("dates")
        locator = dates.AutoDateLocator(minticks=3, maxticks=8)
        if axis.high - axis.low > _CENTURIES:  # Its own ticks would pass the end of the calendar.
            years = as_cells(feature, np.linspace(axis.low, axis.high, 7)[1:-1]).astype("M8[Y]")
            locator = library("ticker").FixedLocator(dates.date2num(years))
        drawn.set_major_locator(locator)
        drawn.set_major_formatter(dates.ConciseDateFormatter(locator))


def _title(ax: Axes, tree: Tree, fixed: Mapping[Name, Any]) -> None:
    """Say where the slice lies, in the columns that the tree tests."""
    splits = (node for node in nodes(tree) if isinstance(node, Split))
    tested = input_names(tuple(name for node in splits for name in features_of(node.predicate)))
    held = [f"{column_text(name)} = {_cell_text(fixed[name])}" for name in tested if name in fixed]
    if len(held) > _MOST_IN_TITLE:
        held[_MOST_IN_TITLE:] = [f"and {len(held) - _MOST_IN_TITLE} more"]
    if held:
        title = wrap(f"at {', '.join(held)}", 44)
        ax.set_title(title, size="small", **literal([title]))


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "unknown" if value is None else label_text(value)
