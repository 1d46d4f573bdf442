"""Growth's own records, `records.NODE`, as those of `tree.layout`."""

import numpy as np

from functree.core.common import Array, Floats
from functree.core.schema import Schema
from functree.tree import layout
from functree.tree.arrays import grown_tree
from functree.tree.nodes import Tree


def packed_tree(
    schema: Schema, old: Array, levels: Array, summaries: Floats, keeps_scores: bool
) -> Tree:
    """The tree of these records, (code, branch) pairs and summaries."""
    nodes = np.zeros(len(old), layout.NODE)
    for name in "column", "first", "branches", "place", "cut", "margin", "score", "weight", "share":
        nodes[name] = old[name]
    nodes["test"] = np.where(old["level_count"], layout.LEVELS, layout.THRESHOLD)
    nodes["test"][old["branches"] == 0] = layout.LEAF
    nodes["missing"] = layout.SHARED
    nodes["start"] = old["levels"]
    nodes["count"] = old["level_count"]
    entries = np.empty(len(levels), layout.ENTRY)
    entries["key"] = levels[:, 0]
    entries["value"] = levels[:, 1]
    return grown_tree(schema, nodes, entries, summaries=summaries, keeps_scores=keeps_scores)
