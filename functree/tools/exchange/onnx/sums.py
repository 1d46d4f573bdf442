"""The sum of many trees' answers, by ONNX's `TreeEnsemble`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from functree.core.common import Array, Bools, Floats, Ints
from functree.tools.exchange.onnx.graph import Graph
from functree.tools.exchange.onnx.questions import IN_SET, Operand, Questions, questions_of
from functree.tree.arrays import TreeArrays


def sum_of_trees(graph: Graph, trees: Sequence[TreeArrays], values: Sequence[Floats]) -> str:
    """`(rows, outputs)`. Each tree has a split, and its `values` are `(nodes, outputs)`."""
    operands: dict[Operand, int] = {}
    questions = [questions_of(tree, operands) for tree in trees]
    columns = [_column(graph, each) for each in operands]
    leaves = [
        by_node.take(tree.nodes["place"][tree.nodes["branches"] == 0], axis=0)
        for tree, by_node in zip(trees, values, strict=True)
    ]
    said = np.concatenate(leaves)

    # In ONNX a leaf adds to one output only.
    if np.count_nonzero(said, axis=1).max() <= 1:
        outputs = (said != 0).argmax(axis=1)
        return _ensemble(graph, columns, questions, outputs, said.sum(axis=1), said.shape[1])
    # So otherwise each tree has an output of its own, for the number of its leaf.
    counts = [len(each) for each in leaves]
    outputs = np.arange(len(trees)).repeat(counts)
    numbers = np.concatenate([np.arange(count, dtype=float) for count in counts])
    reached = _ensemble(graph, columns, questions, outputs, numbers, len(trees))
    reached = graph.add("Transpose", graph.add("Cast", reached, to=graph.WHOLE))
    total = graph.constant(0.0)
    for at, each in enumerate(leaves):
        own = graph.add("Gather", reached, graph.constant(at, np.int64))
        total = graph.add("Add", total, graph.add("Gather", graph.constant(each), own))
    return total


def _column(graph: Graph, operand: Operand) -> str:
    feature = operand.feature
    if feature.kind == "continuous":
        return graph.input(feature)
    return graph.codes(feature, gap=len(feature.levels) if operand.codes_gap else np.nan)


def _ensemble(
    graph: Graph,
    columns: list[str],
    trees: Sequence[Questions],
    outputs: Ints,
    steps: Floats,
    width: int,
) -> str:
    """Leaf i, counting through all the trees, adds `steps[i]` to `outputs[i]`."""
    roots, (asked, owners, members) = _joined(trees)
    is_leaf = asked["yes"] == asked["no"]
    # ONNX numbers the leaves and the questions apart.
    numbers = np.where(is_leaf, is_leaf.cumsum(), (~is_leaf).cumsum()) - 1
    if (reads_copy := _every_other_in_a_chain(asked)).any():
        asked["operand"][reads_copy] += len(columns)
        columns = columns * 2
    questions = asked[~is_leaf]
    sets = {}
    if len(members):
        sets["membership_values"] = graph.tensor(_listed_sets(asked, owners, members))
    return graph.add(
        "TreeEnsemble",
        graph.add("Concat", *columns, axis=1),
        n_targets=width,
        tree_roots=numbers.take(roots),
        nodes_modes=graph.tensor(questions["mode"], np.uint8),
        nodes_featureids=questions["operand"],
        nodes_splits=graph.tensor(questions["cut"]),
        nodes_missing_value_tracks_true=questions["unknown_is_yes"],
        nodes_truenodeids=numbers.take(questions["yes"]),
        nodes_trueleafs=is_leaf.take(questions["yes"]),
        nodes_falsenodeids=numbers.take(questions["no"]),
        nodes_falseleafs=is_leaf.take(questions["no"]),
        leaf_targetids=outputs,
        leaf_weights=graph.tensor(steps),
        **sets,
    )


def _joined(trees: Sequence[Questions]) -> tuple[Ints, Questions]:
    """The place of each root, and all the trees' questions end to end."""
    sizes = np.array([len(tree.asked) for tree in trees])
    roots = sizes.cumsum() - sizes
    asked = np.concatenate([tree.asked for tree in trees])
    asked["yes"] += roots.repeat(sizes)
    asked["no"] += roots.repeat(sizes)
    owners = np.concatenate([tree.owners + root for tree, root in zip(trees, roots, strict=True)])
    return roots, Questions(asked, owners, np.concatenate([tree.members for tree in trees]))


def _every_other_in_a_chain(asked: Array) -> Bools:
    """The questions that must read a copy of their operand.

    Where "no" leads from a set to another set of the same operand, ONNX Runtime 1.32 merges the
    two if it takes their subtrees for equal, and it overlooks which output a leaf adds to.
    """
    following = asked.take(asked["no"])
    is_linked = (asked["mode"] == IN_SET) & (following["mode"] == IN_SET)
    is_linked &= asked["operand"] == following["operand"]
    reads_copy = np.zeros(len(asked), bool)
    links = np.flatnonzero(is_linked)
    links = np.setdiff1d(links, asked["no"][links])  # The first of each chain.
    while len(links):
        reached = asked["no"][links]
        reads_copy[reached] = ~reads_copy[links]
        links = reached[is_linked[reached]]
    return reads_copy


def _listed_sets(asked: Array, owners: Ints, members: Floats) -> Floats:
    """The sets in the order of their questions, each followed by NaN."""
    ends = np.flatnonzero(asked["mode"] == IN_SET)
    order = np.append(owners, ends).argsort(kind="stable")
    return np.append(members, np.full(len(ends), np.nan)).take(order)
