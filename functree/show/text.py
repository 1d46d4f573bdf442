"""A tree as text, and the words for a node that every other output shares."""

import math
import re
from typing import Any

from functree.errors import part_name
from functree.show.outline import Entry, outline
from functree.tree.nodes import Leaf, Split, Tree

# Deeper lines give their depth as a number, or a long chain would be mostly indentation.
MOST_INDENTS = 24
_BOX_WIDTH = 36


def to_text(tree: Tree, *, max_depth: int | None = None) -> str:
    """One line for each node. This is what `print(tree)` shows.

    >>> print(ft.to_text(ft.id3(ft.datasets.weather()), max_depth=1))
    all rows (weight 14, errors 5)
    |  outlook = sunny ... (weight 5, errors 2)
    |  outlook = overcast -> yes (weight 4, errors 0)
    |  outlook = rainy ... (weight 5, errors 2)
    """
    lines = []
    for entry in outline(tree, max_depth):
        text = indent(entry.depth) + entry.condition + " ..." * bool(entry.hidden)
        if isinstance(entry.node, Leaf):
            text += f" -> {prediction_text(entry.speaker.prediction, tree)}"
        lines.append(f"{text} ({summary_text(entry.node, tree)})")
    return "\n".join(lines)


def indent(depth: int) -> str:
    """What comes before the line of a node."""
    return "|  " * min(depth, MOST_INDENTS) + f"[{depth}] " * (depth > MOST_INDENTS)


def prediction_text(said: Any, root: Tree) -> str:
    """A prediction, with digits enough to tell it from the others in its tree."""
    if root.schema.classes:
        return str(said)
    if isinstance(said, tuple) and all(isinstance(value, int | float) for value in said):
        return f"({', '.join(f'{value:.6g}' for value in said)})"
    if not isinstance(said, float):
        return part_name(said) if hasattr(said, "__name__") else str(said)
    spread = math.sqrt(abs(root.loss) / root.weight) if root.weight else 0
    offset = abs(said) / spread if 0 < spread < math.inf else 1
    return f"{said:.{min(17, 6 + int(math.log10(min(max(1, offset / 10), 1e17))))}g}"


def summary_text(node: Tree, root: Tree) -> str:
    """A node's training weight, its loss if there is one, and any notes of the search."""
    amounts = [("weight", node.weight)]
    if not root.schema.target.lossless:
        amounts.append((loss_name(root), node.loss))
    if isinstance(node, Split):
        amounts += node.notes.items()
    return ", ".join(f"{name} {amount_text(amount)}" for name, amount in amounts)


def loss_name(root: Tree) -> str:
    """What a tree's loss adds up."""
    return root.schema.target.loss_name or ("cost" if root.schema.classes else "loss")


def amount_text(value: float) -> str:
    """A weight or a loss, in about four digits."""
    return f"{value:.0f}" if 9999.5 <= value < 1e12 else f"{value:.4g}"


def hidden_text(count: int) -> str:
    """Say how many nodes are left out."""
    return f"{count:,} more node{'s' * (count != 1)} not shown"


def box_texts(entry: Entry, root: Tree) -> tuple[str, str, str]:
    """The condition, the prediction (for a leaf) and the small print of a node in a diagram."""
    is_leaf = isinstance(entry.node, Leaf)
    said = f"→ {prediction_text(entry.speaker.prediction, root)}" if is_leaf else ""
    notes = summary_text(entry.node, root) + f"\n{hidden_text(entry.hidden)}" * bool(entry.hidden)
    return wrap(entry.condition), wrap(said), notes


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


def printable(text: str) -> str:
    """Spell out the control characters that no font has and that XML forbids; keep line breaks."""
    text = re.sub(r"\r\n?", "\n", text).replace("\t", "    ")
    return re.sub(r"[\0-\t\v-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], text)
