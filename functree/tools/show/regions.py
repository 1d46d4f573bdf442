"""A model's decision regions over two columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from functree.core.common import Array, Bools, Floats, Ints, Name
from functree.core.errors import ArgumentError, DataError, PartError, check_number, some
from functree.core.formulas import Formula, input_names
from functree.core.predicate import features_of
from functree.core.view import View
from functree.reading.rows import read_labelled, read_rows
from functree.tools.show.branches import innermost
from functree.tools.show.canvas import axes, library, literal, room, settle, wrapped
from functree.tools.show.colours import LINE, class_colour
from functree.tools.show.grid import Axis, grid_tables, typical
from functree.tools.show.importance import importances
from functree.tools.show.legends import MOST_IN_LEGEND, legend_below
from functree.tools.show.rulers import mark, plotted
from functree.tools.show.text import prediction_text, wrap
from functree.tree.arrays import as_numbers
from functree.tree.model import AnyModel, Model, check_model
from functree.tree.nodes import Split, Tree, nodes
from functree.tree.predict import leaf_index, predict
from functree.tree.walk import leaves
from functree.tree.words import column_text, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "o^sDvPX"  # Seven against eight colours, so that the pairs seldom repeat.
# Translucent, so that the regions are pale on a light page and dim on a dark one, and a dot stands
# out from its own class's region.
_TINT = 0.16
_TITLE_SIZE = 8
_MOST_TITLE_LINES = 2
_MOST_IN_TITLE = 6


class _Plane(NamedTuple):
    """Axes that span two columns, and the places of a view's rows on them."""

    ax: Axes
    extent: tuple[float, float, float, float]
    x: Floats
    y: Floats
    is_new: bool

    @property
    def dot_area(self) -> float:
        """In square points. The more rows there are, the smaller their dots."""
        return float(np.clip(12000 / len(self.x), 4, 36))

    def paint(self, cells: Array, **style: Any) -> Any:
        """Fill the plane with a grid of colours or numbers."""
        return self.ax.imshow(cells, extent=self.extent, origin="lower", aspect="auto", **style)

    def dots(self, rows: Bools | slice, zorder: float = 3, **style: Any) -> Any:
        """Draw some of the view's rows."""
        return self.ax.scatter(
            self.x[rows],
            self.y[rows],
            s=self.dot_area,
            linewidths=self.dot_area**0.5 / 9,
            rasterized=len(self.x) > 5000,
            zorder=zorder,
            **style,
        )


def plot_regions(
    tree: AnyModel,
    view: View,
    columns: Sequence[Name] | None = None,
    *,
    at: Mapping[Name, Any] | None = None,
    resolution: int = 500,
    ax: Axes | None = None,
) -> Axes:
    """Colour the plane of two columns by a model's prediction, and add the rows of a view.

    Of several outputs, the first is drawn. A clustering tree, or one whose leaves hold neither
    classes nor numbers, is coloured by leaf.

    - `tree`: a tree, whose leaves are outlined, or an ensemble or any other model.
    - `view`: the rows to draw. They also set the range of each axis.
    - `columns`: the two names to plot. By default, the two most important.
    - `at`: a dict of the values at which other columns are held, with None for unknown. A column
      that it leaves out is held at its median or commonest level.
    - `resolution`: the model is read on a grid of this many steps each way. So any test can be
      drawn, but a leaf that is thinner than one step may not show.
    - `ax`: the axes to draw on. Without them, a new figure is made.

    >>> from matplotlib.figure import Figure
    >>> data = ft.datasets.watermelon_3a()
    >>> ax = ft.plot_regions(ft.cart(data), data, ax=Figure().subplots())
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('density', 'sugar')
    """
    check_model(tree)
    view = read_labelled("view", view, tree.schema)
    check_number("resolution", resolution, 2, 4000, whole=True)
    names = _most_important(tree, view) if columns is None else _checked(columns)
    across = Axis.of(view, names[0], 0)
    up = Axis.of(view, names[1], 1)
    fixed = _fixed(view, names, {} if at is None else at)
    tables = grid_tables([across, up], fixed, resolution)
    answers, reached = _read_grid(tree, (read_rows(table, view.schema) for table in tables))

    left, right = plotted(across, np.array([across.low, across.high]))
    bottom, top = plotted(up, np.array([up.low, up.high]))
    x = plotted(across, across.points)
    y = plotted(up, up.points)
    plane = _Plane(axes(ax), (left, right, bottom, top), x, y, is_new=ax is None)
    ax = plane.ax
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.grid(False)
    mark(ax.yaxis, up)
    settle(ax)
    mark(ax.xaxis, across)
    _title(ax, tree, fixed)

    square = (resolution, resolution)
    if answers is None:
        assert reached is not None
        assert not isinstance(tree, Model)
        _draw_leaves(plane, reached.reshape(square), tree)
    elif tree.schema.classes:
        _draw_classes(plane, answers.reshape(square), view)
    else:
        _draw_values(plane, answers.reshape(*square, -1), view)
    if reached is not None:
        plane.paint(_borders(reached.reshape(square)))
    # A colour bar has taken some of the width, or a legend some of the height.
    if ax.get_legend() is None:
        mark(ax.xaxis, across)
        _title(ax, tree, fixed)
    mark(ax.yaxis, up)
    settle(ax)
    return ax


def _read_grid(model: AnyModel, blocks: Iterable[View]) -> tuple[Array | None, Ints | None]:
    """Each cell's prediction, if it can be drawn, and its leaf, if the model is one tree."""
    if isinstance(model, Model):
        answers = np.concatenate([predict(model, rows) for rows in blocks])
        if not model.schema.classes and answers.dtype.kind not in "fiu":
            raise ArgumentError("plot_regions needs a model that predicts classes or numbers.")
        return answers, None
    if not _answers_can_be_drawn(model):
        return None, np.concatenate([leaf_index(model, rows) for rows in blocks])
    pairs = [(predict(model, rows), leaf_index(model, rows)) for rows in blocks]
    answers, reached = map(np.concatenate, zip(*pairs, strict=True))
    return answers, reached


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


def _most_important(model: AnyModel, view: View) -> tuple[Name, ...]:
    try:
        found = importances(model)
    except PartError:  # It has no loss, or no trees.
        found = _weight_tested(model.trees if isinstance(model, Model) else [model])
    used = sorted((name for name in found if found[name]), key=lambda name: -found[name])
    order = list(view.store.columns)
    ranked = [name for name in input_names((*used, *view.schema.names)) if name in order]
    if len(ranked) < 2:
        raise DataError(f"plot_regions needs two columns, but the view has only {some(ranked)}.")
    return tuple(sorted(ranked[:2], key=order.index))


def _weight_tested(trees: Iterable[Tree]) -> dict[Name, float]:
    weights: dict[Name, float] = defaultdict(float)
    splits = (node for tree in trees for node in nodes(tree) if isinstance(node, Split))
    for split in splits:
        for name in features_of(innermost(split.predicate)):
            weights[name] += split.weight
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


def _draw_classes(plane: _Plane, answers: Array, view: View) -> None:
    classes = view.schema.classes
    colours = [class_colour(code) for code in range(len(classes))]
    codes = np.fromiter(map(view.schema.class_codes.get, answers.ravel().tolist()), np.intp)
    tints = library("colors").to_rgba_array(colours, alpha=_TINT)
    plane.paint(tints[codes.reshape(answers.shape)])
    ink = plane.ax.xaxis.label.get_color()
    handles = []
    for code, colour in enumerate(colours):
        rows = view.class_codes == code
        if rows.any() or code < MOST_IN_LEGEND:
            marker = _MARKERS[code % len(_MARKERS)]
            zorder = 4 - rows.mean()  # A rare class lies on top, or a common one would hide it.
            handles.append(plane.dots(rows, zorder, color=colour, marker=marker, edgecolors=ink))
    texts = list(map(label_text, classes))
    legend_below(plane.ax, handles, texts, grow=plane.is_new, markerscale=6 / plane.dot_area**0.5)


def _draw_values(plane: _Plane, answers: Array, view: View) -> None:
    outputs = answers.shape[-1]
    label = "prediction" if outputs == 1 else f"first of {outputs} predictions"
    values = answers[..., 0]
    # Rows without a target, such as those of an isolation forest, are drawn in plain white.
    has_target = view.schema.task != "unsupervised"
    observed = view.y.reshape(len(view), -1)[:, 0] if has_target else np.empty(0)
    both = np.concatenate([values.ravel(), observed])
    finite = both[np.isfinite(both)]
    low, high = finite.min(), finite.max()
    scale = {"cmap": "viridis", "vmin": low, "vmax": high}
    # matplotlib would leave a blank for infinity, such as a median that is never reached.
    image = plane.paint(values.clip(low, high), **scale)
    if has_target:
        censored = np.zeros(len(view), bool)
        if view.schema.task == "survival":
            censored = ~view.events
            label = "predicted time\n(triangles are censored)"
        for rows, marker in (~censored, "o"), (censored, ">"):
            if rows.any():
                plane.dots(rows, c=observed[rows], marker=marker, edgecolors="white", **scale)
    else:
        plane.dots(slice(None), color="white", edgecolors="black")
    extend = "max" if np.isposinf(values).any() else "neither"
    plane.ax.figure.colorbar(image, ax=plane.ax, label=label, extend=extend)
    settle(plane.ax)


def _draw_leaves(plane: _Plane, reached: Ints, tree: Tree) -> None:
    shown, codes = np.unique(reached, return_inverse=True)
    colours = [class_colour(code) for code in range(len(shown))]
    tints = library("colors").to_rgba_array(colours, alpha=_TINT)
    plane.paint(tints[codes.reshape(reached.shape)])
    plane.dots(slice(None), color=plane.ax.xaxis.label.get_color())
    handles = [library("patches").Patch(color=tint) for tint in tints[:MOST_IN_LEGEND]]
    listed = leaves(tree)
    texts = [wrap(prediction_text(listed[at].prediction, tree)) for at in shown.tolist()]
    legend_below(plane.ax, handles, texts, of="leaves", grow=plane.is_new)


def _borders(reached: Ints) -> Floats:
    """An image that is clear but for where two leaves meet."""
    meets = np.diff(reached, axis=0, append=reached[-1:]) != 0
    meets |= np.diff(reached, axis=1, append=reached[:, -1:]) != 0
    borders = np.tile(np.array(library("colors").to_rgba(LINE)), (*reached.shape, 1))
    borders[..., 3] = meets
    return borders


def _title(ax: Axes, model: AnyModel, fixed: Mapping[Name, Any]) -> None:
    """Say where the slice lies, in as many of the columns that the model reads as have room."""
    read = [name for name in input_names(_tested(model)) if name in fixed]
    held = [f"{column_text(name)} = {_cell_text(fixed[name])}" for name in read[:_MOST_IN_TITLE]]
    width, _ = room(ax)
    for count in range(len(held), 0, -1):
        rest = [f"and {len(read) - count} more"] if count < len(read) else []
        title = wrapped(ax, f"at {', '.join(held[:count] + rest)}", _TITLE_SIZE, 0.9 * width)
        ax.set_title(title, size=_TITLE_SIZE, **literal([title]))
        if len(title.splitlines()) <= _MOST_TITLE_LINES:
            return


def _tested(model: AnyModel) -> tuple[Name, ...]:
    if isinstance(model, Model):
        return model.schema.names
    splits = (node for node in nodes(model) if isinstance(node, Split))
    return tuple(name for split in splits for name in features_of(split.predicate))


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "unknown" if value is None else label_text(value)
