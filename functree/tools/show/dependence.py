"""A model's partial dependence on one column, as curves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from functree.core.common import Floats, Name
from functree.core.errors import check_number
from functree.core.schema import Schema
from functree.core.view import View, check_view
from functree.tools.evaluation.dependence import partial_dependence
from functree.tools.show.canvas import axes, name_axis, settle
from functree.tools.show.colours import line_style
from functree.tools.show.grid import Axis, as_cells
from functree.tools.show.legends import legend_below
from functree.tools.show.rulers import mark, plotted
from functree.tree.model import AnyModel
from functree.tree.words import column_text, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_partial_dependence(
    model: AnyModel, view: View, name: Name, *, resolution: int = 50, ax: Axes | None = None
) -> Axes:
    """Plot a model's mean answer when one column is set to each of its values in every row.

    There is a curve for each class or output. Of two classes, only the second is drawn. Marks along
    the foot show the deciles of a continuous column, and so where the rows are.

    - `model`: a tree or any other model.
    - `view`: the rows to average over. They also set the range of the axis, but for far outliers.
    - `name`: the column.
    - `resolution`: the most values of a continuous column to try. They are its quantiles.
    - `ax`: the axes to draw on. Without them, a new figure is made.

    >>> from matplotlib.figure import Figure
    >>> data = ft.dataset({"x": [1, 2, 3, 4]}, [0.0, 0.0, 5.0, 5.0])
    >>> ax = Figure().subplots()
    >>> ax = ft.evaluation.plot_partial_dependence(ft.cart(data), data, "x", resolution=4, ax=ax)
    >>> ax.lines[0].get_ydata()
    array([0., 0., 5., 5.])
    """
    check_view("view", view)
    check_number("resolution", resolution, 2, whole=True)
    axis = Axis.of(view, name, 0)
    levels = axis.feature.levels
    known = axis.points[np.isfinite(axis.points)]
    places = np.arange(len(levels), dtype=float) if levels else _grid(known, resolution)
    means = partial_dependence(model, view, name, grid=as_cells(axis.feature, places))
    curves = means.reshape(len(places), -1).T
    labels, measure = _words(model.schema, len(curves))

    is_new = ax is None
    ax = axes(ax, (6.4, 4))
    lines = []
    for number, curve in enumerate(curves[-len(labels) :]):
        style: dict[str, Any] = line_style(number)
        if levels or len(places) == 1:  # Nothing lies between two levels, or beside one point.
            style |= {"linestyle": "", "marker": "o^s"[number % 3]}
        lines += ax.plot(plotted(axis, places), curve, **style)
    if not levels:
        axis = _without_outliers(axis, known)
        deciles = plotted(axis, np.quantile(known, np.arange(1, 10) / 10))
        ink = ax.xaxis.label.get_color()
        ax.vlines(deciles, 0, 0.025, transform=ax.get_xaxis_transform(), color=ink, linewidth=0.8)
    ax.set_xlim(*plotted(axis, np.array([axis.low, axis.high])))
    mark(ax.xaxis, axis)
    name_axis(ax.yaxis, measure)
    if len(labels) > 1:
        legend_below(ax, lines, labels, of="curves", grow=is_new)
    settle(ax)
    name_axis(ax.yaxis, measure)  # Again, for the height that is left.
    settle(ax)
    return ax


def _grid(values: Floats, count: int) -> Floats:
    """All the different values or, if there are too many, some that follow where the rows are."""
    distinct = np.unique(values)
    if len(distinct) <= count:
        return distinct
    # Quantiles of the distinct values, or one common value would take up most of the grid.
    return np.quantile(distinct, np.linspace(0, 1, count), method="nearest")


def _without_outliers(axis: Axis, values: Floats) -> Axis:
    """The axis without values so far off that they would squeeze the others into a corner."""
    low, high = np.quantile(np.unique(values), [0.05, 0.95], method="nearest")
    reach = 5 * (high - low)
    near = values[(values >= low - reach) & (values <= high + reach)]
    if len(near) == len(values):
        return axis
    margin = np.ptp(near) / 20
    return axis._replace(low=near.min() - margin, high=near.max() + margin)


def _words(schema: Schema, curves: int) -> tuple[list[str], str]:
    """The label of each curve to draw, and that of the y axis."""
    classes = list(map(label_text, schema.classes))
    if len(classes) == 2:
        return classes[1:], f"mean probability of {classes[1]}"
    if classes:
        return classes, "mean probability"
    outputs = list(map(column_text, schema.outputs)) or [f"output {at}" for at in range(curves)]
    return outputs, "mean prediction"
