"""What a tree's nodes would hold on other rows, found by an engine without building any."""

from functree.core.common import add_by_bin
from functree.core.view import View
from functree.parts.targets.classes import Majority
from functree.tree.flat import Flat
from functree.tree.nodes import Leaf, Tree


def changed_leaves(tree: Tree, view: View, inner: bool = False) -> list[tuple[Leaf, Leaf]] | None:
    """Each leaf, and with `inner` each split's, whose counts `refit` would change: old and new.

    None means that only `refit` can tell: there is no engine, there are no classes, or some row is
    unknown, so that the shares would change as well.
    """
    engine, schema, target = view.context.engine, view.schema, view.schema.target
    if not (engine and isinstance(target, Majority) and target.counts_as_usual and tree.children):
        return None
    flat = Flat.of(tree)
    arrivals = flat.arrivals(view, inner)
    if arrivals is None or arrivals.shares.min() < 1 or tree.schema != schema:
        return None
    width = len(schema.classes)
    cells = arrivals.nodes * width + view.class_codes[arrivals.rows]
    counts = add_by_bin(cells, view.weights[arrivals.rows], tree.size * width).reshape(-1, width)
    changed = []
    for at, row in enumerate(map(tuple, counts.tolist())):
        node = flat.listed[at]
        if (inner or not node.children) and row != node.counts:
            prediction, weight, loss, by_class = target.from_counts(counts[at], schema.classes)
            changed.append((node.leaf, Leaf(prediction, weight, loss, schema, by_class)))
    return changed
