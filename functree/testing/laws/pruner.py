"""The laws of a pruner. Every node of `tree` is true to the rows in `train`."""

from functools import partial

import functree as ft
from functree.parts.pruners.replace import Pruner
from functree.testing.claims import (
    require_repeatable,
    require_same_tree,
    require_true_summaries,
    require_untouched,
)
from functree.testing.compiled import require_same_when_compiled
from functree.testing.contract import Contract

__all__ = [
    "LAWS",
    "deterministic",
    "gives_a_tree",
    "idempotent",
    "leaves_input_alone",
    "never_grows",
    "same_tree_when_compiled",
    "true_summaries",
]


def leaves_input_alone(pruner: Pruner, tree: ft.Tree) -> None:
    """It does not change the tree that it is given."""
    require_untouched(partial(pruner, tree), tree)


def gives_a_tree(pruner: Pruner, tree: ft.Tree) -> None:
    """It gives a tree, with the same features and classes."""
    pruned = pruner(tree)
    if not isinstance(pruned, ft.Leaf | ft.Split):
        raise AssertionError(f"It gives {pruned!r}.")
    if pruned.schema != tree.schema:
        raise AssertionError(f"Its tree has {pruned.schema}; use node.leaf.")


def deterministic(pruner: Pruner, tree: ft.Tree) -> None:
    """It gives the same tree every time."""
    require_repeatable(partial(pruner, tree), partial(pruner, tree.leaf))


def never_grows(pruner: Pruner, tree: ft.Tree) -> None:
    """It only cuts subtrees or raises them: it adds no node, and no test of its own."""
    pruned = pruner(tree)
    if not _within(pruned, tree):
        raise AssertionError(f"From\n\n{tree}\n\nit makes\n\n{pruned}")


def true_summaries(pruner: Pruner, tree: ft.Tree, train: ft.View) -> None:
    """Each node's prediction, weight and loss are those of the training rows that reach it."""
    require_true_summaries(pruner(tree), train)


def idempotent(pruner: Pruner, tree: ft.Tree, train: ft.View) -> None:
    """Pruning a second time changes nothing."""
    once = pruner(tree)
    require_same_tree(once, pruner(once), train, lambda: "That is pruned once, and this twice:")


def same_tree_when_compiled(pruner: Pruner, train: ft.View) -> None:
    """It prunes a tree that the kernel grew as it does the same tree from Python."""
    require_same_when_compiled(lambda view: pruner(ft.cart(view, max_depth=4)), train)


LAWS = (
    leaves_input_alone,
    gives_a_tree,
    deterministic,
    never_grows,
    true_summaries,
    idempotent,
    same_tree_when_compiled,
)
CONTRACT = Contract("pruner", LAWS, at_work=lambda _, tree: tree.size > 1, idle="was given a leaf")


def _within(small: ft.Tree, large: ft.Tree) -> bool:
    """Whether cutting and raising can make one tree of the other."""
    splits = [node for node in ft.nodes(small) if isinstance(node, ft.Split)]

    def fits(split: ft.Split, node: ft.Split, below: tuple[set[int], ...]) -> bool:
        """Whether the node has the split's test, and each child can become the split's child."""
        if split.predicate != node.predicate or len(split.children) != len(below):
            return False
        pairs = zip(split.children, below, strict=True)
        return all(not child.children or id(child) in ids for child, ids in pairs)

    def step(node: ft.Tree, below: tuple[set[int], ...]) -> set[int]:
        """Which of the small tree's splits this node can become."""
        if isinstance(node, ft.Leaf):
            return set()
        return {id(split) for split in splits if fits(split, node, below)}.union(*below)

    return not splits or id(small) in ft.fold(step, large)
