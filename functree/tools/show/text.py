"""A tree as text, and the words for a node that every other output shares."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from inspect import isroutine
from typing import Any

from functree.core.errors import call, part_name
from functree.targets.numbers import Centroid, Mean, Median
from functree.targets.survival import KaplanMeier
from functree.tools.show.outline import Entry, outline
from functree.tree.nodes import Leaf, Split, Tree
from functree.tree.words import column_text, label_text, list_text, one_line

# Deeper lines give their depth as a number, or a long chain would be mostly indentation.
MOST_INDENTS = 24
# In letters: the lines of a box in a diagram, and those of its small print.
_BOX_WIDTH = 36
_SMALL_WIDTH = 45
_MOST_CLASSES_IN_BOX = 3
# What a target's predictions are called. A subclass may predict anything, so it has no entry.
_VALUE_NAMES = {Mean: "mean ", Median: "median ", Centroid: "centre ", KaplanMeier: ""}


def to_text(tree: Tree, *, max_depth: int | None = None, full: bool = False) -> str:
    """One line for each node of a `tree`. This is what `print(tree)` shows.

    - `max_depth`: the deepest level to show.
    - `full`: whether to list all levels and surrogates, rather than shorten long lists.

    >>> print(ft.to_text(ft.id3(ft.datasets.weather()), max_depth=1))
    all rows (weight 14, errors 5)
    |  outlook = sunny ... (weight 5, errors 2)
    |  outlook = overcast -> yes (weight 4, errors 0)
    |  outlook = rainy ... (weight 5, errors 2)
    """
    lines = []
    for entry in outline(tree, max_depth, full=full):
        text = indent(entry.depth) + entry.condition
        if entry.hidden:
            text += " ..."
        if isinstance(entry.node, Leaf):
            text += f" -> {prediction_text(entry.speaker.prediction, tree, full=full)}"
        text += f" ({summary_text(entry.node, tree)})"
        lines.append(f"{text}; {entry.surrogates}" if entry.surrogates else text)
    return "\n".join(lines)


def indent(depth: int) -> str:
    """What comes before the line of a node."""
    return "|  " * min(depth, MOST_INDENTS) + depth_text(depth)


def depth_text(depth: int) -> str:
    """The depth as a number, where indentation has stopped showing it."""
    return f"[{depth}] " if depth > MOST_INDENTS else ""


def prediction_text(said: Any, root: Tree, *, full: bool = False) -> str:
    """What a leaf holds, by the answer that `predict` gives for it."""
    return answer_text(call("target's", root.schema.target.answer, said), root, full=full)


def answer_text(answer: Any, root: Tree, *, full: bool = False) -> str:
    """An answer of `predict`, with digits enough to tell it from the others in its tree."""
    target = root.schema.target
    if root.schema.classes:
        return label_text(answer)
    if isinstance(answer, float):
        text = _float_text(answer, root)
        if isinstance(target, KaplanMeier):
            return "median not reached" if answer == math.inf else f"median {text}"
        return text
    if isinstance(answer, tuple) and all(isinstance(value, int | float) for value in answer):
        texts = [_float_text(x, root) if isinstance(x, float) else str(x) for x in answer]
        if isinstance(target, Centroid) and len(target.columns) == len(texts):
            texts = [f"{column_text(x)}: {y}" for x, y in zip(target.columns, texts, strict=True)]
        return f"({list_text(texts, len(texts), full=full)})"
    return label_text(part_name(answer) if isroutine(answer) else answer)


def _float_text(value: float, root: Tree) -> str:
    """Six digits, or more if the value is so large that six would make all leaves alike."""
    # A negative loss, as in a boosted tree, is a gain and tells nothing of the spread.
    spread = math.sqrt(root.loss / root.weight) if root.weight and root.loss > 0 else 0
    in_spreads = abs(value) / spread if 0 < spread < math.inf else 1
    excess = min(max(1, in_spreads / 10), 1e17)
    digits = min(17, 6 + int(math.log10(excess)))
    return f"{value:.{digits}g}"


def summary_text(node: Tree, root: Tree) -> str:
    """A node's training weight, its loss if there is one, and any notes of the search."""
    amounts = [("weight", node.weight)]
    if root.schema.target.has_loss:
        amounts.append((loss_name(root), node.loss))
    if isinstance(node, Split):
        amounts += node.notes.items()
    return ", ".join(f"{one_line(name)} {amount_text(amount)}" for name, amount in amounts)


def loss_name(root: Tree) -> str:
    """The name of a tree's loss, such as errors or squared error."""
    return root.schema.target.loss_name or ("cost" if root.schema.classes else "loss")


def amount_text(value: float) -> str:
    """A weight or a loss, in about four digits."""
    return f"{value:.0f}" if 9999.5 <= value < 1e12 else f"{value:.4g}"


def hidden_text(count: int) -> str:
    """Say how many nodes are left out."""
    return f"{count:,} more {'node' if count == 1 else 'nodes'} not shown"


def box_texts(entry: Entry, root: Tree, *, full: bool = False) -> tuple[str, str, str]:
    """The condition, the prediction (for a leaf) and the small print of a node in a diagram."""
    said = ""
    if isinstance(entry.node, Leaf):
        said = f"→ {prediction_text(entry.speaker.prediction, root, full=full)}"
    lines = [wrap(summary_text(entry.node, root), _SMALL_WIDTH)]
    if entry.surrogates:
        lines.append(wrap(entry.surrogates, _SMALL_WIDTH))
    if entry.hidden:
        lines.append(hidden_text(entry.hidden))
    return wrap(entry.condition), wrap(said), "\n".join(lines)


def contents_text(entry: Entry, root: Tree, *, full: bool = False) -> str:
    """A node's weight in its largest classes or, for a split without classes, its mean."""
    if classes := root.schema.classes:
        counts = entry.node.leaf.counts_in(classes)
        _, text = largest_classes(classes, counts, len(classes) if full else _MOST_CLASSES_IN_BOX)
        return wrap(text)
    if isinstance(entry.node, Leaf):  # Its box gives its prediction already.
        return ""
    name = _VALUE_NAMES.get(type(root.schema.target), "value ")
    return wrap(name + prediction_text(entry.speaker.prediction, root, full=full))


def largest_classes(
    classes: Sequence[Any], counts: Sequence[float], most: int
) -> tuple[list[int], str]:
    """The codes of the heaviest classes, in the classes' order, and their weights in words."""
    present = [code for code, count in enumerate(counts) if count]
    by_weight = sorted(present, key=lambda code: -counts[code])
    shown = sorted(by_weight[:most])
    texts = [f"{label_text(classes[code])}: {amount_text(counts[code])}" for code in shown]
    if rest := len(present) - len(shown):
        texts.append(f"{rest} more")
    return shown, ", ".join(texts)


def wrap(text: str, width: int = _BOX_WIDTH) -> str:
    """Break a long list or sum between its items. `textwrap` would break names too."""
    width = max(width, int(math.sqrt(3 * len(text))))  # A very long one makes a square.
    first, *items = re.split(r"(?<=,) (?=\S)| (?=[-+] )", text)
    lines = [first]
    for item in items:
        if len(lines[-1]) + len(item) < width:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return "\n".join(lines)
