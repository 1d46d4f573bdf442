"""The recursion, written once and with a stack of its own: everything else hands it one step."""

from collections.abc import Callable, Generator, Iterator, Sequence
from operator import is_
from typing import Any, Generic, NamedTuple, TypeVar

from functree.core.view import Predicate, View
from functree.tree.nodes import Leaf, Split, Tree, check_tree, nodes

Seed = TypeVar("Seed")
Result = TypeVar("Result")
Path = tuple[int, ...]


class Fork(NamedTuple, Generic[Seed]):
    """A split whose children have yet to be unfolded from their seeds."""

    predicate: Predicate
    seeds: Sequence[Seed]
    leaf: Leaf | None = None


def unfold(
    step: Callable[[Seed], Tree | Fork[Seed]],
    seed: Seed,
    *,
    size: Callable[[Seed], float] | None = None,
) -> Tree:
    """Build a tree from the top: `step` turns a seed into a finished tree, or into a `Fork`.

    Given `size`, the smallest sibling goes first. As in quicksort, few seeds then wait at any
    time, so a lopsided tree needs no more memory than a balanced one.

    >>> def halve(span):
    ...     if len(span) == 1:
    ...         return ft.Leaf(span[0])
    ...     half = len(span) // 2
    ...     return ft.Fork(ft.Threshold("x", span[half - 1]), [span[:half], span[half:]])
    >>> ft.predict(ft.unfold(halve, range(8)), {"x": [2, 7]})
    array([2, 7])
    """
    root: list[Any] = [None]
    pending = [(seed, root, 0)]
    forks = []
    while pending:
        seed, siblings, at = pending.pop()
        made = step(seed)
        if isinstance(made, Fork):
            children: list[Any] = [None] * len(made.seeds)
            forks.append((made.predicate, children, made.leaf, siblings, at))
            waiting = [(child, children, branch) for branch, child in enumerate(made.seeds)]
            if size:
                waiting.sort(key=lambda item: size(item[0]))
            pending += waiting[::-1]
        else:
            siblings[at] = made
    for predicate, children, leaf, siblings, at in reversed(forks):
        siblings[at] = Split(predicate, children, leaf) if leaf else Split(predicate, children)
    tree: Tree = root[0]
    return tree


def fold(step: Callable[[Tree, tuple[Result, ...]], Result], tree: Tree) -> Result:
    """Reduce a tree from the bottom: `step` gets a node and the results of its children.

    >>> ft.fold(lambda node, below: sum(below) or 1, ft.id3(ft.datasets.watermelon_2()))
    9
    """
    results: list[Result] = []
    for node in reversed(list(nodes(tree))):
        results.append(step(node, tuple([results.pop() for _ in node.children])))
    return results[0]


def with_children(node: Tree, children: Sequence[Tree]) -> Tree:
    """Give a node new children; if none of them is new, it is the very same node.

    >>> tree = ft.id3(ft.datasets.weather())
    >>> ft.fold(ft.with_children, tree) is tree
    True
    """
    if isinstance(node, Leaf) or all(map(is_, children, node.children)):
        return node
    return Split(node.predicate, children, node.leaf)


def paths(tree: Tree) -> Iterator[tuple[Path, Tree]]:
    """Every node in preorder, with its path: the branches taken from the root.

    >>> [path for path, node in ft.paths(ft.cart(ft.datasets.weather(), max_depth=1))]
    [(), (0,), (1,)]
    """
    check_tree(tree)
    pending: list[tuple[Path, Tree]] = [((), tree)]
    while pending:
        path, node = pending.pop()
        yield path, node
        pending += [((*path, branch), child) for branch, child in enumerate(node.children)][::-1]


def route(tree: Tree, view: View) -> Iterator[tuple[int, Tree, View]]:
    """Send rows down a tree. Give each node that any reach: its place in `nodes`, it, and they.

    An unknown row goes down every branch, in proportion to the training weight.

    >>> data = ft.datasets.weather()
    >>> [(at, len(rows)) for at, node, rows in ft.route(ft.cart(data, max_depth=1), data)]
    [(0, 14), (1, 10), (2, 4)]
    """
    check_tree(tree)
    pending = [(0, tree, view)]
    while pending:
        at, node, view = pending.pop()
        yield at, node, view
        if isinstance(node, Split):
            end = at + node.size
            parts = view.partition(node.predicate, shares=node.shares)
            for child, part in zip(node.children[::-1], parts[::-1], strict=True):
                end -= child.size
                if len(part.rows):
                    pending.append((end, child, part))


def leaves(tree: Tree) -> tuple[Leaf, ...]:
    """The leaves from first to last, empty ones included.

    >>> len(ft.leaves(ft.id3(ft.datasets.watermelon_2())))
    9
    """
    return tuple(node for node in nodes(tree) if isinstance(node, Leaf))


def depth(tree: Tree) -> int:
    """The most splits on any path; a leaf has depth 0.

    >>> ft.depth(ft.id3(ft.datasets.watermelon_2()))
    4
    """
    return fold(lambda _, below: max(below, default=-1) + 1, tree)


def recurse(call: Generator[Any, Any, Result]) -> Result:
    """Run a recursion that is neither a fold nor an unfold: `result = yield f(child)` is a call."""
    stack, result = [call], None
    while True:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            if not stack:
                return finished.value  # type: ignore[no-any-return]
            result = finished.value
