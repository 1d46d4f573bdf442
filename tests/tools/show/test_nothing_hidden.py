"""In every plot of real tables with long names, nothing is clipped and nothing is covered."""

from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import functree as ft
from tests.references import FOLDER

LONGER = " as recorded at the time of the first visit"


@cache
def table(name, target, *, longer=False, **options):
    frame = pd.read_csv(FOLDER / f"{name}.csv").drop(columns="weight", errors="ignore")
    if longer:
        frame.columns = [x if x in (target, *options.values()) else x + LONGER for x in frame]
    return ft.dataset(frame, target, **options)


credit = partial(table, "j48/credit_g", "class")
soybean = partial(table, "j48/soybean", "class")
vote = partial(table, "j48/vote", "Class")
amounts = partial(table, "j48/credit_g", "credit_amount", task="regression")
veteran = partial(table, "ctree/veteran", "time", event="status")


def small(view):
    return ft.cart(view, max_depth=3, min_leaf=5)


def regions(view, columns, ax):
    return ft.plot_regions(small(view), view, columns, resolution=60, ax=ax)


def held_out_pruning(ax):
    train, held = ft.holdout(credit())
    return ft.plot_pruning(ft.cart(train), held, ax=ax)


def dependence(view, name, ax):
    return ft.evaluation.plot_partial_dependence(small(view), view, name, resolution=10, ax=ax)


def rounds(ax):
    train, held = ft.holdout(vote())
    model = ft.boost(train, rounds=8, max_depth=1, compiled=False)
    views = {f"training{LONGER}": train, f"held out{LONGER}": held}
    return ft.evaluation.plot_staged(model, views, metric=ft.log_loss, ax=ax)


PLOTS = {
    "tree": lambda ax: ft.plot_tree(ft.cart(credit(), max_depth=5), max_nodes=15, ax=ax),
    "tree of 19 classes": lambda ax: ft.plot_tree(small(soybean()), ax=ax),
    "tree of means": lambda ax: ft.plot_tree(small(amounts(longer=True)), max_nodes=7, ax=ax),
    "regions of levels": lambda ax: regions(credit(), ["purpose", "credit_history"], ax),
    "regions of 19 classes": lambda ax: regions(soybean(longer=True), None, ax),
    "regions of means": lambda ax: regions(amounts(longer=True), None, ax),
    "regions of times": lambda ax: regions(veteran(longer=True), None, ax),
    "pruning": held_out_pruning,
    "pruning by folds": lambda ax: ft.plot_pruning(
        ft.prune.alpha_scores(partial(ft.cart, max_depth=4), credit(), folds=2), ax=ax
    ),
    "curves": lambda ax: ft.survival.plot_curves(small(veteran()), ax=ax),
    "curves of long rules": lambda ax: ft.survival.plot_curves(small(veteran(longer=True)), ax=ax),
    "curves of rows": lambda ax: ft.survival.plot_curves(small(veteran()), veteran(), ax=ax),
    "importances": lambda ax: ft.evaluation.plot_importances(small(vote(longer=True)), ax=ax),
    "dependence": lambda ax: dependence(credit(longer=True), f"duration{LONGER}", ax),
    "dependence on levels": lambda ax: dependence(credit(), "credit_history", ax),
    "dependence of 19 classes": lambda ax: dependence(soybean(), "leafspot-size", ax),
    "rounds": rounds,
}
AXES = {
    "its own figure": lambda: None,
    "no layout engine": lambda: pyplot.subplots()[1],
    "one of three panels": lambda: pyplot.subplots(1, 3, figsize=(12, 4), layout="constrained")[1][
        1
    ],
}


def labels_of(ax):
    """Every text around the axes that is drawn."""
    if not ax.axison:
        return []
    texts = [ax.title, ax.xaxis.label, ax.yaxis.label]
    for axis in ax.xaxis, ax.yaxis:
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
        texts += [label for place, label in ticks if low <= place <= high]
    return [text for text in texts if text.get_text()]


def faults(ax):
    figure = ax.figure
    figure.canvas.draw()
    legend = ax.get_legend()
    around = [text for each in figure.axes for text in labels_of(each)] + (
        [legend] if legend else []
    )
    boxes = {artist: artist.get_window_extent().padded(-1) for artist in [*around, *ax.texts]}
    for artist, box in boxes.items():
        if figure.bbox.count_contains(box.corners()) < 4:
            yield f"{artist} runs off the figure"
    for first, second in combinations(boxes, 2):
        if boxes[first].overlaps(boxes[second]):
            yield f"{first} covers {second}"
    for other in set(figure.axes) - {ax}:
        yield from (f"{x} covers other axes" for x in around if boxes[x].overlaps(other.bbox))
    if legend and boxes[legend].overlaps(ax.bbox):
        if ax.images:
            yield "the legend covers an image"
        for drawn in [*ax.lines, *ax.collections]:
            paths = drawn.get_paths() if drawn in ax.collections else [drawn.get_path()]
            placed = (path.transformed(drawn.get_transform()) for path in paths)
            if any(path.intersects_bbox(boxes[legend], filled=False) for path in placed):
                yield f"the legend covers {drawn}"
    if ax.axison and min(ax.bbox.size) < 0.8 * figure.dpi:
        yield "the axes are squeezed to under 0.8 inches"


@pytest.fixture(autouse=True)
def _figures_off_screen():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)
@pytest.mark.parametrize(
    "axes",
    [
        pytest.param(make, id=name, marks=[pytest.mark.slow] if at else [])
        for at, (name, make) in enumerate(AXES.items())
    ],
)
def test_nothing_is_clipped_or_covered(plot, axes):
    assert list(faults(plot(axes()))) == []


def test_the_check_sees_a_legend_that_is_clipped_or_that_covers_a_curve():
    _, ax = pyplot.subplots()
    ax.plot(np.arange(9), label="a line")
    ax.legend(loc="center")
    assert list(faults(ax)) == ["the legend covers Line2D(a line)"]
    ax.legend(loc="upper left", bbox_to_anchor=(1.1, 1))
    assert list(faults(ax)) == ["Legend runs off the figure"]
