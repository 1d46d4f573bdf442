"""Draw an oblique tree, its regions and its pruning sequence.

python examples/figures.py docs/images/overview.png

Without a path, the figure goes to a new temporary folder.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import functree as ft


def wedges(rows: int) -> ft.View:
    """Three classes that meet along slanted lines, with noise."""
    rng = np.random.default_rng(1)
    x, y = rng.uniform(-1, 1, (2, rows))
    labels = np.where(y > 0.7 * x + 0.35, "heath", np.where(x + 0.6 * y > 0.2, "marsh", "wood"))
    x, y = np.array([x, y]) + rng.normal(0, 0.09, (2, rows))
    return ft.dataset({"x": x, "y": y}, labels)


def overview() -> Figure:
    """Grow on half of the rows, and keep the subtree that does best on the other half."""
    train, held = ft.holdout(wedges(500), 1 / 2, seed=0)
    splitter = ft.concat(ft.binary, ft.linear(ft.directions.logistic()))
    sequence = ft.prune.weakest_links(ft.grow(train, splitter=splitter))
    _, _, best = min(zip(sequence.errors(held), sequence.sizes, range(len(sequence)), strict=True))
    tree = sequence[best]

    figure = Figure(figsize=(12, 3.5), layout="constrained")
    left, middle, right = figure.subplots(1, 3, width_ratios=[1.7, 1, 1])
    ft.plot_tree(tree, ax=left)
    ft.plot_regions(tree, train, ax=middle)
    ft.plot_pruning(sequence, held, ax=right)
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Draw the figure of the README.")
    parser.add_argument("path", nargs="?", type=Path, help="where to write it")
    path = parser.parse_args().path or Path(tempfile.mkdtemp()) / "overview.png"
    overview().savefig(path, dpi=110)
    print(f"Wrote {path}")
