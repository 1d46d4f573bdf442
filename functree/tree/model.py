"""What a model is: a tree, or anything else that predicts, such as a forest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from functree.core.arrays import label_array
from functree.core.claims import Claim, Declaring
from functree.core.common import Array, Floats, Ints
from functree.core.errors import PartError
from functree.core.schema import Schema
from functree.core.view import View
from functree.reading.plain import PlainColumns, cells_of_row
from functree.reading.rows import check_width, read_rows
from functree.targets.classes import Majority
from functree.tree.arrays import TreeArrays
from functree.tree.grid import is_matrix, takes_matrix
from functree.tree.nodes import Leaf, Split, Tree


class _EqualWeights:
    """The default of `Model.weights`. Unlike a property, it lets a model assign its own."""

    def __get__(self, model: Model | None, owner: type) -> Any:
        if model is None:
            return self
        return tuple(1 / len(model.trees) for _ in model.trees)


class Model(Declaring):
    """The base of all models but single trees. Give `schema`, and `predict` or `predict_proba`.

    Those two get a view. `ft.predict` reads any table for them, and checks what they return.
    A model that is made of `trees` lists them, and then `apply` and `importances` take it too.

    >>> class Vote(ft.ensemble.Model):
    ...     def __init__(self, *trees):
    ...         self.trees, self.schema = trees, trees[0].schema
    ...     def predict_proba(self, view):
    ...         votes = [ft.predict(tree, view)[:, None] == ft.classes(self) for tree in self.trees]
    ...         return np.mean(votes, axis=0)
    >>> data = ft.datasets.weather()
    >>> ft.error(Vote(ft.id3(data), ft.c45(data), ft.cart(data, max_depth=0)), data)
    0.0
    """

    __slots__ = ()

    schema: Schema
    """The features, the classes and the target of the data that it was made from."""

    trees: Sequence[Tree] = ()

    weights: Sequence[float] = _EqualWeights()  # type: ignore[assignment]
    """What each tree counts for. By default they are equal, and add up to 1."""

    adds_up_trees: ClassVar[Any] = Claim()
    """Its probabilities, numbers or raw scores are a constant plus its trees', by `weights`."""

    def predict(self, view: View) -> Array:
        """Each row's label or value. By default, the class that the probabilities decide."""
        if not self.schema.classes:
            raise PartError(f"The model {type(self).__name__} must define predict(view).")
        proportions = np.asarray(self.predict_proba(view), float)
        return label_array(self.schema.classes).take(decided(self.schema, proportions))

    def predict_proba(self, view: View) -> Floats:
        """`(rows, classes)`: the probabilities, in the order of `schema.classes`."""
        raise PartError(f"The model {type(self).__name__} must define predict_proba(view).")


AnyModel = Tree | Model


def read_once(rows: Any, schema: Schema) -> View:
    """`read_rows`, but a plain row or array is routed as it is, and read only if need be."""
    if is_matrix(rows) and len(rows) and schema.features and takes_matrix(schema):
        check_width(rows.shape[1], schema)
        return PlainColumns(rows, schema, np.asarray(rows, float)).view()
    if (cells := cells_of_row(rows, schema)) is not None:
        return PlainColumns(rows, schema, cells).view()
    return read_rows(rows, schema)


def decided(schema: Schema, proportions: Floats) -> Ints:
    """The class that a schema's target chooses for each row of proportions."""
    target = schema.target if isinstance(schema.target, Majority) else Majority()
    return target.decide(proportions)


def check_model(model: object, name: str = "tree") -> None:
    """Require a tree or a model."""
    if not isinstance(model, Leaf | Split | Model):
        raise PartError(
            f"{name} must be a Leaf or a Split, or an ft.ensemble.Model, "
            f"not {type(model).__name__}."
        )
    if not isinstance(getattr(model, "schema", None), Schema):
        raise PartError(f"The model {type(model).__name__} needs a schema: keep the view's.")


def weighted_trees(model: AnyModel) -> list[tuple[Tree, float]]:
    """The trees that a model is made of, each with its weight. A tree is made of itself."""
    check_model(model)
    if not isinstance(model, Model):
        return [(model, 1.0)]
    if not len(model.trees):
        raise PartError(f"This needs trees, and the model {type(model).__name__} lists none.")
    if len(model.weights) != len(model.trees):
        raise PartError(
            f"The model {type(model).__name__} has {len(model.trees)} trees, but "
            f"{len(model.weights)} weights. It needs one weight for each tree."
        )
    return list(zip(model.trees, model.weights, strict=True))


def is_constant(model: AnyModel) -> bool:
    """Whether it is a sum of no trees, as when boosting stops at round 0."""
    return isinstance(model, Model) and bool(model.adds_up_trees) and not len(model.trees)


def leaf_count(model: AnyModel) -> int:
    """The number of leaves in all of a model's trees, found without building their nodes."""
    trees = model.trees if isinstance(model, Model) else [model]
    return sum(int(TreeArrays.of(tree).is_leaf.sum()) for tree in trees)
