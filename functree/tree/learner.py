"""What a learner is: any function from a view to a tree."""

from collections.abc import Callable

from functree.core.errors import call, check_callable, part_name
from functree.core.view import View
from functree.tree.nodes import Leaf, Split, Tree, check_tree

Learner = Callable[[View], Tree]


def learn(learner: Learner, view: View) -> Tree:
    """Call a learner, and check what it returns."""
    check_callable("learner", learner)
    tree = call("learner", learner, view)
    if not isinstance(tree, Leaf | Split):  # Naming a learner can take as long as a small fit.
        check_tree(tree, f"The result of the learner {part_name(learner)}")
    return tree
