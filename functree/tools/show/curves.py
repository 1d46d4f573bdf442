"""Survival curves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from functree.algorithms.survival.curves import curves, overall_curve
from functree.core.errors import ArgumentError
from functree.targets.survival import Curve, curve_of
from functree.tools.show.canvas import axes
from functree.tools.show.colours import line_style
from functree.tools.show.legends import legend_below
from functree.tools.show.rule import rules
from functree.tools.show.text import amount_text
from functree.tree.model import AnyModel, Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_curves(tree: AnyModel, rows: Any = None, *, ax: Axes | None = None) -> Axes:
    """Plot the survival curve of each leaf or, given `rows`, the one predicted for each of them.

    A leaf's curve ends at the last time at which one of its rows was seen. The legend gives each
    leaf's rule and weight.

    - `tree`: a survival tree or forest.
    - `rows`: a table of rows to predict. A forest needs them.
    - `ax`: the axes to draw on. Without them, a new figure is sized to hold the legend.

    >>> from matplotlib.figure import Figure
    >>> data = ft.dataset({"x": [1, 1, 2, 2], "e": [1, 1, 1, 0]}, [2, 3, 5, 8], event="e")
    >>> ax = ft.survival.plot_curves(ft.cart(data), ax=Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['x <= 1.5 (weight 2)', 'x > 1.5 (weight 2)']
    """
    labelled = _of_leaves(tree) if rows is None else _of_rows(tree, rows)
    is_new = ax is None
    ax = axes(ax, (7, 4))
    lines = []
    for at, (_, curve) in enumerate(labelled):
        times = [0, *curve.times, curve.end]
        heights = np.append(1, curve.at(times[1:]))
        lines += ax.step(times, heights, where="post", **line_style(at))
    ax.set(xlabel="time", ylabel="survival", xlim=(0, None), ylim=(-0.02, 1.02))
    if lines:
        labels = [label for label, _ in labelled]
        legend_below(ax, lines, labels, of="curves", grow=is_new)
    return ax


def _of_leaves(tree: AnyModel) -> list[tuple[str, Curve]]:
    if isinstance(tree, Model):
        raise ArgumentError("A forest has a curve for each row, so pass the rows to plot.")
    labelled = []
    for rule in rules(tree):
        if rule.weight or not tree.children:
            premise = "; ".join(map(str, rule.conditions)) or "all rows"
            label = f"{premise} (weight {amount_text(rule.weight)})"
            labelled.append((label, curve_of(rule.prediction)))
    return labelled


def _of_rows(tree: AnyModel, rows: Any) -> list[tuple[str, Curve]]:
    whole = overall_curve(tree)
    heights = curves(tree, rows, np.array(whole.times)).clip(max=1)
    return [(f"row {at}", Curve(whole.times, x, end=whole.end)) for at, x in enumerate(heights)]
