"""The nodes that an output shows, in the order in which it shows them."""

import heapq
from typing import NamedTuple

from functree.core.errors import check_number
from functree.tools.show.branches import Way
from functree.tree.nodes import Leaf, Split, Tree, check_tree, placed


class Entry(NamedTuple):
    """One node of an outline.

    - `parent`: its parent's place in the outline, or -1.
    - `condition`: the branch that leads to it, in words.
    - `surrogates`: what else leads to it, in words, if anything.
    - `speaker`: the leaf whose prediction it gives: its own, or its parent's if it is empty.
    - `hidden`: how many nodes lie in those of its branches that are left out.
    """

    node: Tree
    depth: int
    parent: int
    condition: str
    surrogates: str
    speaker: Leaf
    hidden: int = 0


def outline(
    tree: Tree, max_depth: int | None = None, max_nodes: int | None = None, *, full: bool = False
) -> list[Entry]:
    """List nodes in preorder. Past `max_nodes`, only the heaviest splits show their children."""
    check_tree(tree)
    if max_depth is not None:
        check_number("max_depth", max_depth, whole=True)
    if max_nodes is not None:
        check_number("max_nodes", max_nodes, 1, whole=True)
    shown = _branches_shown(tree, max_depth, max_nodes or tree.size)
    entries: list[Entry] = []
    root = Entry(tree, depth=0, parent=-1, condition="all rows", surrogates="", speaker=tree.leaf)
    pending = [(0, root, Way(tree.schema, full))]
    while pending:
        at, entry, way = pending.pop()
        node = entry.node
        count = shown.get(at, 0)
        if isinstance(node, Split) and count:
            test = node.predicate
            branches = range(count)
            children = zip(branches, placed(at, node), way.onwards(test, branches), strict=False)
            for branch, (child_at, child), onwards in reversed(list(children)):
                below = Entry(
                    child,
                    depth=entry.depth + 1,
                    parent=len(entries),
                    condition=way.condition(test, branch),
                    surrogates=way.surrogates(test, branch),
                    speaker=speaker_of(child, entry.speaker),
                )
                pending.append((child_at, below, onwards))
        entries.append(entry._replace(hidden=sum(child.size for child in node.children[count:])))
    return entries


def speaker_of(node: Tree, parents_speaker: Leaf) -> Leaf:
    """The leaf that answers for a node: as in prediction, an empty one answers as its parent."""
    return node.leaf if node.weight else parents_speaker


def proportions_of(speaker: Leaf, root: Tree) -> tuple[float, ...]:
    """A leaf's class proportions, in the order of its tree's classes; none for regression."""
    classes = root.schema.classes
    counts = speaker.counts_in(classes)
    if total := sum(counts):
        return tuple(count / total for count in counts)
    return tuple(float(label == speaker.prediction) for label in classes)


def _branches_shown(tree: Tree, max_depth: int | None, max_nodes: int) -> dict[int, int]:
    """How many branches each open split shows, by its place in preorder."""
    shown = {}
    room = max_nodes - 1
    waiting = [(0.0, 0, 0, tree)]
    while waiting and room:
        _, depth, at, node = heapq.heappop(waiting)
        count = len(node.children)
        # A split shows all its branches or none, unless it has more than `max_nodes`.
        if depth == max_depth or room < count < max_nodes:
            continue
        shown[at] = min(count, room)
        room -= shown[at]
        for child_at, child in placed(at, node):
            if child.children:
                heapq.heappush(waiting, (-child.weight, depth + 1, child_at, child))
    return shown
