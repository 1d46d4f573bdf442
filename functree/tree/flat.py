"""A tree's nodes beside its array form."""

from typing import Any

from functree.core.common import lazy
from functree.tree.arrays import TreeArrays
from functree.tree.arrays import as_numbers as as_numbers
from functree.tree.nodes import Tree, nodes
from functree.tree.send import send


class Flat:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.arrays = TreeArrays.of(tree)

    @classmethod
    def of(cls, tree: Tree) -> "Flat":
        return cls(tree)

    @lazy
    def listed(self) -> list[Tree]:
        return list(nodes(self.tree))

    def arrivals(self, rows: Any, inner: bool = False) -> Any:
        return send(self.arrays, rows, inner=inner)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.arrays, name)
