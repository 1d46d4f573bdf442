"""Error against size along a pruning sequence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from functree.core.common import TOLERANCE
from functree.core.errors import ArgumentError, PartError, some
from functree.core.report import Report
from functree.core.view import View, check_view
from functree.parts.pruners.complexity import PruningSequence, weakest_links
from functree.tools.show.canvas import axes, library
from functree.tools.show.colours import LINE, PALETTE
from functree.tools.show.legends import legend_above_curves
from functree.tools.show.text import loss_name
from functree.tree.nodes import Leaf, Split, Tree, nodes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCORES = ("leaves", "risk", "error", "standard_error")
_MOST_MARKS = 40


def plot_pruning(
    sequence: PruningSequence | Tree | Report,
    held: View | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Plot error against the number of leaves, and ring the smallest subtree of least error.

    - `sequence`: a tree, or its `prune.weakest_links`. Or the table of `prune.alpha_scores`, whose
      cross-validated error is drawn with a band of one standard error.
    - `held`: a view of other rows, on which the error of each subtree is drawn too.
    - `ax`: the axes to draw on. Without them, a new figure is made.

    >>> from matplotlib.figure import Figure
    >>> train, held = ft.datasets.watermelon_holdout()
    >>> ax = ft.plot_pruning(ft.id3(train), held, ax=Figure().subplots())
    >>> [line.get_label() for line in ax.lines]
    ['training', 'held out', 'least error: 3 leaves']
    """
    if isinstance(sequence, Mapping):
        if held is not None:
            raise ArgumentError("held needs a tree or its sequence, not a table of scores.")
        return _plot_scores(sequence, ax)
    if isinstance(sequence, Leaf | Split):
        sequence = weakest_links(sequence)
    if not isinstance(sequence, PruningSequence):
        raise PartError(
            "sequence must be a tree, or come from prune.weakest_links or prune.alpha_scores, "
            f"not be {type(sequence).__name__}."
        )
    if held is not None:
        check_view("held", held)
    errors = None if held is None else sequence.errors(held)
    tree = sequence.tree
    # Not `sequence.risks`, which may be impurities, and so on another scale than the errors.
    training = sequence.over_leaves([node.loss for node in nodes(tree)]) / (tree.weight or 1)
    ax = axes(ax)
    _curve(ax, sequence.sizes, training, "training", 0)
    if errors is not None:
        _curve(ax, sequence.sizes, errors, "held out", 1)
        _ring(ax, sequence.sizes, errors)
    loss = loss_name(tree)
    return _finish(ax, sequence.sizes, "error rate" if loss == "errors" else f"mean {loss}")


def _plot_scores(scores: Mapping[str, Any], ax: Axes | None) -> Axes:
    if absent := [name for name in _SCORES if name not in scores]:
        raise ArgumentError(f"The table lacks {some(absent)}; make it with prune.alpha_scores.")
    sizes = np.asarray(scores["leaves"])
    errors = np.asarray(scores["error"])
    spread = np.asarray(scores["standard_error"])
    ax = axes(ax)
    _curve(ax, sizes, scores["risk"], "training risk", 0)
    _curve(ax, sizes, errors, "cross-validated", 1)
    ax.fill_between(sizes, errors - spread, errors + spread, color=PALETTE[1], alpha=0.25, lw=0)
    _ring(ax, sizes, errors)
    enough = errors.min() + spread[errors.argmin()]
    ax.axhline(enough, color=LINE, linestyle=":", label="least error + 1 standard error")
    return _finish(ax, sizes.tolist(), "error")


def _curve(ax: Axes, sizes: Any, errors: Any, label: str, style: int) -> None:
    marker = "os"[style] if len(sizes) <= _MOST_MARKS else ""
    colour = PALETTE[style]
    dashes = ("--", "-")[style]
    ax.plot(sizes, errors, color=colour, linestyle=dashes, marker=marker, markersize=4, label=label)


def _ring(ax: Axes, sizes: Any, errors: Any) -> None:
    best = np.flatnonzero(np.asarray(errors) <= min(errors) * (1 + TOLERANCE))[-1]
    label = f"least error: {sizes[best]:,} {'leaf' if sizes[best] == 1 else 'leaves'}"
    ink = ax.xaxis.label.get_color()
    ax.plot(sizes[best], errors[best], "o", color=ink, fillstyle="none", markersize=11, label=label)


def _finish(ax: Axes, sizes: Sequence[int], measure: str) -> Axes:
    ticker = library("ticker")
    if max(sizes) > _MOST_MARKS:  # What matters happens among the smallest subtrees.
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    else:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="leaves", ylabel=measure)
    legend_above_curves(ax)
    return ax
