"""Walks over a tree. Each has a stack of its own, so that a tree may be of any depth."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from operator import is_
from typing import Any, Generic, NamedTuple, TypeVar, cast

from attrs import frozen

from functree.core.predicate import Predicate
from functree.core.view import View, divide
from functree.tree.nodes import Leaf, Split, Tree, check_tree, empty_leaf, nodes, placed

Seed = TypeVar("Seed")
Result = TypeVar("Result")
Path = tuple[int, ...]


class Fork(NamedTuple, Generic[Seed]):
    """A split whose children have yet to be unfolded from their seeds.

    - `predicate`: its test.
    - `seeds`: one for each branch.
    - `leaf`: what it would be if it were cut. By default that is pooled from its children.
    """

    predicate: Predicate
    seeds: Sequence[Seed]
    leaf: Leaf | None = None


@frozen
class Sprout(Generic[Seed]):
    """A `Fork` with seeds only for the branches that rows reach. The rest share one empty leaf."""

    predicate: Predicate
    branches: int
    seeded: Mapping[int, Seed]
    leaf: Leaf
    notes: Mapping[str, float]

    def reseeded(self, seed_of: Callable[[int], Result]) -> Sprout[Result]:
        """The same split, with another seed for each branch that has one."""
        seeded = {branch: seed_of(branch) for branch in self.seeded}
        return Sprout(self.predicate, self.branches, seeded, self.leaf, self.notes)

    def build(self, grown: Sequence[Tree]) -> Split:
        """The split, given what grew from the seeds."""
        children = list(grown)
        if len(grown) < self.branches:
            children = [empty_leaf(self.leaf, self.leaf.schema)] * self.branches
            for branch, child in zip(self.seeded, grown, strict=True):
                children[branch] = child
        return Split(self.predicate, children, self.leaf, notes=self.notes)


def unfold(
    step: Callable[[Seed], Tree | Fork[Seed] | Sprout[Seed]],
    seed: Seed,
    *,
    size: Callable[[Seed], float] | None = None,
) -> Tree:
    """Build a tree from the top: `step` turns a seed into a finished tree, or into a `Fork`.

    - `step`: a function of a seed.
    - `seed`: the root's. It may be any value, such as a view.
    - `size`: a function of a seed. With it, the smallest sibling goes first. As in quicksort, few
      seeds then wait at any time, so a lopsided tree needs no more memory than a balanced one.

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
        if isinstance(made, Fork | Sprout):
            seeds = made.seeds if isinstance(made, Fork) else list(made.seeded.values())
            children: list[Any] = [None] * len(seeds)
            forks.append((_builder(made), children, siblings, at))
            waiting = [(child, children, place) for place, child in enumerate(seeds)]
            if size:
                waiting.sort(key=lambda item: size(item[0]))
            pending += waiting[::-1]
        else:
            siblings[at] = made
    for build, children, siblings, at in reversed(forks):
        siblings[at] = build(children)
    tree: Tree = root[0]
    return tree


def _builder(made: Fork[Seed] | Sprout[Seed]) -> Callable[[Sequence[Tree]], Split]:
    """What makes the split from its children. It lets go of the seeds, which may be large."""
    if isinstance(made, Sprout):
        return made.reseeded(lambda _: None).build
    if made.leaf is None:
        return partial(Split, made.predicate)
    return partial(Split, made.predicate, leaf=made.leaf)


def fold(step: Callable[[Tree, tuple[Result, ...]], Result], tree: Tree) -> Result:
    """Reduce `tree` from the bottom: `step` gets a node and the results of its children.

    >>> ft.fold(lambda node, below: sum(below) or 1, ft.id3(ft.datasets.watermelon_2()))
    9
    """
    return fold_placed(lambda _, node, below: step(node, below), tree)


def fold_placed(step: Callable[[int, Tree, tuple[Result, ...]], Result], tree: Tree) -> Result:
    """A `fold` whose step is first told the node's place in preorder."""
    results: list[Result] = []
    for at, node in reversed(list(enumerate(nodes(tree)))):
        results.append(step(at, node, tuple([results.pop() for _ in node.children])))
    return results[0]


def scan(step: Callable[[int, Tree, tuple[Result, ...]], Result], tree: Tree) -> list[Result]:
    """A `fold_placed` that gives the result of every node, in preorder."""
    listed = list(nodes(tree))
    results: list[Any] = [None] * len(listed)
    for at, node in reversed(list(enumerate(listed))):
        results[at] = step(at, node, tuple([results[place] for place, _ in placed(at, node)]))
    return results


# A test of many levels has mostly empty branches, which share one leaf. To save time, the next
# three walks do not visit that leaf once for each branch.


def families(listed: Sequence[Tree]) -> Iterator[tuple[int, Split, list[int]]]:
    """Given the nodes in preorder, `(place, split, children's places)`, from the bottom up."""
    for at in reversed([at for at, node in enumerate(listed) if node.children]):
        split = cast(Split, listed[at])
        sizes = [child.size for child in split.children[:-1]]
        yield at, split, list(accumulate(sizes, initial=at + 1))


def distinct_nodes(tree: Tree) -> Iterator[Tree]:
    """Like `nodes`, but siblings that are one object come once."""
    check_tree(tree)
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed({id(child): child for child in node.children}.values())


def fold_distinct(step: Callable[[Tree, list[Result]], Result], tree: Tree) -> Result:
    """A `fold` whose step is pure, so that siblings that are one object can share a result."""
    results: dict[int, Result] = {}
    for node in reversed(list(distinct_nodes(tree))):
        results[id(node)] = step(node, [results[id(child)] for child in node.children])
    return results[id(tree)]


def with_children(node: Tree, children: Sequence[Tree]) -> Tree:
    """Give `node` new `children`. If none of them is new, it is the very same node.

    >>> tree = ft.id3(ft.datasets.weather())
    >>> ft.fold(ft.with_children, tree) is tree
    True
    """
    if isinstance(node, Leaf) or all(map(is_, children, node.children)):
        return node
    return Split(node.predicate, children, node.leaf, notes=node.notes)


def paths(tree: Tree) -> Iterator[tuple[Path, Tree]]:
    """Every node of `tree` in preorder, with its path: the branches taken from the root.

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
    """Send the rows of `view` down `tree`, and yield `(place, node, rows)` for each node reached.

    `place` is the node's number in `nodes(tree)`, and `rows` is a view. An unknown row goes down
    every branch, in proportion to the training weight.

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
            places = [place for place, _ in placed(at, node)]
            parts, _ = divide(view, node.predicate, len(places), node.shares)
            pending += [(places[b], node.children[b], parts[b]) for b in reversed(parts)]


def leaves(tree: Tree) -> tuple[Leaf, ...]:
    """The leaves of `tree` from first to last, empty ones included.

    >>> len(ft.leaves(ft.id3(ft.datasets.watermelon_2())))
    9
    """
    return tuple(node for node in nodes(tree) if isinstance(node, Leaf))


def depth(tree: Tree) -> int:
    """The most splits on any path of `tree`; a leaf has depth 0.

    >>> ft.depth(ft.id3(ft.datasets.watermelon_2()))
    4
    """
    return fold_distinct(lambda _, below: max(below, default=-1) + 1, tree)


def recurse(call: Generator[Any, Any, Result]) -> Result:
    """Run a recursion that is neither a fold nor an unfold: `result = yield f(child)` is a call."""
    stack = [call]
    result = None
    while True:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            if not stack:
                return finished.value  # type: ignore[no-any-return]
            result = finished.value
