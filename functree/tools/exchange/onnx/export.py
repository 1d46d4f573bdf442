"""`to_onnx`: what a model adds up, and the link that turns the sum into its answer."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from functree.algorithms.ensembles.boosted import Boosted
from functree.algorithms.ensembles.forests import Forest
from functree.algorithms.ensembles.losses import Logistic, Loss, Poisson, Softmax, Tweedie
from functree.core.common import Floats, Name
from functree.core.errors import DataError, PartError
from functree.core.formulas import Formula, input_names
from functree.core.predicate import features_of
from functree.core.schema import Feature
from functree.tools.exchange.onnx.graph import Graph
from functree.tools.exchange.onnx.sums import sum_of_trees
from functree.tools.exchange.parts import Objective
from functree.tree.arrays import TreeArrays
from functree.tree.model import AnyModel, Model, check_model

# By the method that gives a loss's answer, so that a subclass which keeps it is served too.
_LINKS = {
    Loss.answer: "identity",
    Poisson.answer: "log",
    Tweedie.answer: "log",
    Logistic.answer: "two classes",
    Softmax.answer: "softmax",
}


def to_onnx(model: AnyModel) -> Any:
    """The model as an `onnx.ModelProto`, which runs without functree and gives the same answers.

    It has an input of shape `(rows, 1)` for each column that the model reads, named `str(name)`.
    Numbers are doubles, with NaN for a gap, and dates are seconds since 1970 in UTC. Levels are
    `str(level)`, or as the training table spaced them, with empty text for a gap. The output is
    what `predict_proba` gives, or `predict` if there are no classes. The metadata lists the
    classes, as JSON.

    A model that could divide a row is refused: convert `ft.missing.undivided(model)`. So is
    anything else that ONNX cannot express exactly. It needs the extra `onnx`.

    - `model`: a tree, a forest or a boosted model.

    >>> tree = ft.missing.undivided(ft.id3(ft.datasets.weather()))
    >>> [column.name for column in ft.exchange.to_onnx(tree).graph.input]
    ['outlook', 'humidity', 'windy']
    """
    check_model(model, "model")
    if isinstance(model, Model) and not (
        isinstance(model, Forest | Boosted) and model.adds_up_trees
    ):
        raise PartError(
            f"ONNX cannot express the model {type(model).__name__}, which predicts in its own "
            "way. It takes a tree, a forest or a boosted model."
        )
    trees = [TreeArrays.of(tree) for tree in (model.trees if isinstance(model, Model) else [model])]
    graph = Graph(_columns(model, trees))
    value, shape = _raw_scores(graph, model, trees)
    if isinstance(model, Boosted):
        if model.offset is not None:
            value = graph.add("Add", value, _offset(graph, model.offset))
        value = _answer(graph, model.loss, value)

    if classes := model.schema.classes:
        notes = {"classes": json.dumps([str(label) for label in classes])}
        return graph.model(value, "probabilities", [len(classes)], notes)
    if not shape:
        value = graph.add("Squeeze", value, graph.constant([1], np.int64))
    return graph.model(value, "prediction", shape, {})


def _columns(model: AnyModel, trees: list[TreeArrays]) -> list[Name]:
    """The model's features, and then any other columns that it names."""
    names = list(model.schema.names)
    for tree in trees:
        if tree.features != model.schema.features:
            names += [feature.name for feature in tree.features]
        names += [name for test in tree.own_predicates.values() for name in features_of(test)]
    if isinstance(model, Boosted) and model.offset is not None:
        names += input_names((model.offset,))
    return names


def _raw_scores(
    graph: Graph, model: AnyModel, trees: list[TreeArrays]
) -> tuple[str, tuple[int, ...]]:
    """The weighted sum of the trees as `(rows, scores)`, and the shape of one row's in functree."""
    answers = [_answers(tree, model) for tree in trees]
    start = np.asarray(model.start if isinstance(model, Boosted) else np.zeros_like(answers[0][0]))
    weights = model.weights if isinstance(model, Model) else [1.0]

    constant = start.ravel()
    split_trees = []
    values = []
    for tree, by_node, weight in zip(trees, answers, weights, strict=True):
        if by_node[0].size != start.size:
            raise DataError("The trees of a forest must all have the same number of outputs.")
        steps = weight * by_node.reshape(len(by_node), -1)
        if len(steps) == 1:
            constant = constant + steps[0]
        else:
            split_trees.append(tree)
            values.append(steps)
    total = sum_of_trees(graph, split_trees, values) if values else _zeros(graph, model)
    return graph.add("Add", total, graph.constant(constant)), start.shape


def _answers(tree: TreeArrays, model: AnyModel) -> Floats:
    """What each node of one of a model's trees adds to the sum, before it is weighted."""
    if tree.schema.classes:
        columns = [model.schema.class_codes[label] for label in tree.schema.classes]
        proportions = np.zeros((len(tree.nodes), len(model.schema.classes)))
        proportions[:, columns] = tree.proportions
        return proportions
    # A forest blends leaves that hold no numbers before it answers, which is no sum.
    is_blended = tree.numbers is None and isinstance(model, Model)
    if tree.holds_models or is_blended or tree.answers.dtype != float:
        held = type(tree.leaf(len(tree.nodes) - 1).prediction).__name__
        raise DataError(
            f"ONNX cannot express leaves that hold a {held}, as those of the target "
            f"{type(tree.schema.target).__name__} do here. It needs numbers or class proportions."
        )
    return tree.answers


def _zeros(graph: Graph, model: AnyModel) -> str:
    """A model without a split reads its first column, only to count the rows."""
    if not model.schema.features:
        raise DataError("This model is a constant and names no column, so it would have no input.")
    shape = graph.add("Shape", graph.input(model.schema.features[0]))
    return graph.add("ConstantOfShape", shape, value=graph.tensor([0.0]))


def _offset(graph: Graph, name: Name) -> str:
    """A column, or the log of one, such as an exposure."""
    if isinstance(name, Formula) and name.function is np.log:
        return graph.add("Log", graph.input(Feature(name.inputs[0])))
    return graph.input(Feature(name))


def _answer(graph: Graph, loss: Loss, raw: str) -> str:
    """`loss.answer`, for the built-in links."""
    method: Any = getattr(loss.answer, "__func__", None)
    link = _LINKS.get(method)
    if isinstance(loss, Objective) and method is Objective.answer:
        link = loss.link
    if link == "identity":
        return raw
    if link == "log":
        return graph.add("Exp", raw)
    if link == "logit":
        return _sigmoid(graph, raw)
    if link == "two classes":
        first = _sigmoid(graph, graph.add("Neg", raw))
        return graph.add("Concat", first, _sigmoid(graph, raw), axis=1)
    if link == "softmax":
        return graph.add("Softmax", raw, axis=1)
    raise PartError(
        f"ONNX cannot express the answer of the loss {loss if link else type(loss).__name__}. It "
        "has the identity, log, logit and softmax links of the built-in losses."
    )


def _sigmoid(graph: Graph, raw: str) -> str:
    """1 / (1 + exp(-raw)). A runtime's own `Sigmoid` may be an approximation."""
    one = graph.constant(1.0)
    return graph.add("Div", one, graph.add("Add", one, graph.add("Exp", graph.add("Neg", raw))))
