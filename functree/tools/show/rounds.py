"""A measure of an ensemble against its number of trees."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from functree.core.errors import ArgumentError
from functree.core.view import View
from functree.tools.evaluation.own_measure import measure_for
from functree.tools.evaluation.staged import staged
from functree.tools.show.canvas import axes, library, name_axis, settle
from functree.tools.show.colours import line_style
from functree.tools.show.legends import legend_below
from functree.tree.metrics import Metric
from functree.tree.model import Model
from functree.tree.words import label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_staged(
    model: Model,
    views: View | Mapping[str, View],
    *,
    metric: Metric | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a measure after each round of boosting, or as a forest gains its trees.

    - `model`: a forest or a boosted model.
    - `views`: the rows to measure on, or a dict of them, such as `{"training": a, "held out": b}`.
    - `metric`: a function of a model and a view. By default, the model's own loss.
    - `ax`: the axes to draw on. Without them, a new figure is made.

    >>> from matplotlib.figure import Figure
    >>> data = ft.dataset({"x": [1, 2]}, [0.0, 8.0])
    >>> model = ft.boost(data, rounds=3, rate=1, compiled=False)
    >>> ft.evaluation.plot_staged(model, data, ax=Figure().subplots()).lines[0].get_ydata()
    array([4.  , 1.  , 0.25])
    """
    named = views if isinstance(views, Mapping) else {"": views}
    if not named:
        raise ArgumentError("views must hold one view at least.")
    curves = [staged(model, view, metric=metric) for view in named.values()]

    is_new = ax is None
    ax = axes(ax, (6.4, 4))
    lines = []
    for number, curve in enumerate(curves):
        marker = "o" if len(curve) == 1 else ""
        lines += ax.plot(range(1, len(curve) + 1), curve, marker=marker, **line_style(number))
    ax.xaxis.set_major_locator(library("ticker").MaxNLocator(5, integer=True, min_n_ticks=1))
    name_axis(ax.xaxis, "trees")
    name_axis(ax.yaxis, measure_for(metric, model).name)
    if isinstance(views, Mapping):
        legend_below(ax, lines, list(map(label_text, views)), of="curves", grow=is_new)
    settle(ax)
    return ax
