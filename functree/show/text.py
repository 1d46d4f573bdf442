"""A tree as text, and the words for a node that every other output shares."""

import math

from functree.data.targets import Majority, Mean
from functree.errors import check_number
from functree.tree.nodes import Leaf, Split, Tree, check_tree
from functree.tree.predicates import describe

# Deeper lines give their depth as a number, or a long chain would be mostly indentation.
_MOST_INDENTS = 24


def to_text(tree: Tree, *, max_depth: int | None = None) -> str:
    """One line for each node. This is what `print(tree)` shows.

    >>> print(ft.to_text(ft.id3(ft.datasets.weather()), max_depth=1))
    all rows (weight 14, errors 5)
    |  outlook = sunny ... (weight 5, errors 2)
    |  outlook = overcast -> yes (weight 4, errors 0)
    |  outlook = rainy ... (weight 5, errors 2)
    """
    check_tree(tree)
    if max_depth is not None:
        check_number("max_depth", max_depth, whole=True)
    lines = []
    pending: list[tuple[int, str, Tree]] = [(0, "all rows", tree)]
    while pending:
        depth, condition, node = pending.pop()
        indent = "|  " * min(depth, _MOST_INDENTS) + f"[{depth}] " * (depth > _MOST_INDENTS)
        if isinstance(node, Leaf):
            condition += f" -> {prediction_text(node, tree)}"
        elif depth == max_depth:
            condition += " ..."
        else:
            pending += [(depth + 1, *branch) for branch in branches(node, tree)][::-1]
        lines.append(f"{indent}{condition} ({summary_text(node, tree)})")
    return "\n".join(lines)


def branches(node: Split, root: Tree) -> list[tuple[str, Tree]]:
    """Each child of a node, with the condition that leads to it."""
    return [(describe(node.predicate, b, root.schema), c) for b, c in enumerate(node.children)]


def prediction_text(node: Tree, root: Tree) -> str:
    """A node's prediction, with digits enough to tell it from the others in its tree."""
    said = node.prediction
    if root.schema.classes or not isinstance(said, float | tuple):
        return str(said)
    if isinstance(said, tuple):
        return f"({', '.join(f'{value:.6g}' for value in said)})"
    spread = math.sqrt(root.loss / root.weight) if root.weight else 0
    offset = abs(said) / spread if spread else 1
    return f"{said:.{min(17, 6 + int(math.log10(min(max(offset / 10, 1), 1e17))))}g}"


def summary_text(node: Tree, root: Tree) -> str:
    """A node's training weight and loss."""
    target = type(root.schema.target)
    if issubclass(target, Majority):
        loss = "errors" if target.cost is Majority.cost else "cost"
    else:
        loss = "squared error" if target.losses is Mean.losses else "loss"
    return f"weight {_amount(node.weight)}, {loss} {_amount(node.loss)}"


def _amount(value: float) -> str:
    return f"{value:.0f}" if 1e4 <= value < 1e12 else f"{value:.4g}"
