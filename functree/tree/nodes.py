"""`Leaf` and `Split`: a tree is a value, whatever its depth."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
from attrs import Factory, field, frozen

from functree.core.common import as_tuple
from functree.core.errors import ArgumentError, PartError, check_callable, check_number, some
from functree.core.pickling import PickledByPublicNames
from functree.core.predicate import Predicate, branch_count
from functree.core.protocols import summary_under
from functree.core.routing import in_proportion
from functree.core.schema import Schema
from functree.core.view import View
from functree.reading.cells import family, sort_levels
from functree.targets.classes import Majority
from functree.targets.numbers import Mean
from functree.tree.notes import NO_NOTES, Notes, as_notes


class _Node(PickledByPublicNames):
    # `_arrays` is the same tree as a `TreeArrays`, once there is one. That form is read-only and
    # does not refer back to the node. It is no attrs field, so it is no part of the value.
    __slots__ = ("_arrays",)

    def __str__(self) -> str:
        from functree.tools.show.text import to_text

        return to_text(self)  # type: ignore[arg-type]

    def _repr_html_(self) -> str:
        from functree.tools.show.html import to_html

        return to_html(self)  # type: ignore[arg-type]


def _own_schema(leaf: Leaf) -> Schema:
    check_number("A leaf's weight", leaf.weight, below=True)
    check_number("A leaf's loss", leaf.loss)
    if isinstance(leaf.prediction, float | tuple) or callable(leaf.prediction):
        return Schema((), (), Mean())
    if family(leaf.prediction) in ("dict", "list", "ndarray", "NoneType"):
        raise ArgumentError(
            f"A leaf predicts a label or a float, not {leaf.prediction!r}. "
            "To give its weight by class, use Leaf.from_counts."
        )
    return Schema((), (leaf.prediction,), Majority())


def _all_in_own_class(leaf: Leaf) -> tuple[float, ...]:
    classes = leaf.schema.classes
    if classes and leaf.loss:
        raise ArgumentError("A leaf with errors needs its weight by class: use Leaf.from_counts.")
    return tuple(float(leaf.weight) * (label == leaf.prediction) for label in classes)


@frozen
class Leaf(_Node):
    """A prediction, with the weight, the total loss and the weight by class of its training rows.

    Written by hand it needs only the prediction: a float for regression, or else a label.

    - `prediction`: a label, a number, or whatever else its target gives.
    - `weight`, `loss`: the totals over its training rows.
    - `schema`: the features, the classes and the target.
    - `counts`: the weight of each of `schema.classes`.

    >>> ft.Leaf("yes").weight
    1.0
    >>> print(ft.Leaf.from_counts({"yes": 3, "no": 1}))
    all rows -> yes (weight 4, errors 1)
    """

    children: ClassVar[tuple[Tree, ...]] = ()
    size: ClassVar[int] = 1
    prediction: Any
    weight: float = 1.0
    loss: float = 0.0
    schema: Schema = field(default=Factory(_own_schema, takes_self=True), repr=False)
    counts: tuple[float, ...] = Factory(_all_in_own_class, takes_self=True)

    @classmethod
    def of(cls, view: View, parent: Leaf | None = None) -> Leaf:
        """Summarise a view's rows. With none, or if the target declines, answer as `parent`."""
        if len(view.rows):
            prediction, weight, loss, counts = view.summary
            if prediction is None:
                if parent is None:
                    raise PartError(
                        f"The target {view.schema.target} declined to fit the root, which has no "
                        "parent to answer for it."
                    )
                summary = summary_under(view.schema.target, parent.prediction, view)
                prediction, weight, loss, counts = summary
            if weight or parent is None:
                return cls(prediction, weight, loss, view.schema, counts)
        if parent is None:
            raise ArgumentError("A leaf of no rows needs a parent to answer for it.")
        return empty_leaf(parent, view.schema)

    @classmethod
    def from_counts(cls, counts: Mapping[Any, float], schema: Schema | None = None) -> Leaf:
        """Make a leaf from its weight by class."""
        schema = schema or Schema((), sort_levels(counts), Majority())
        for label, count in counts.items():
            check_number(f"The weight of class {label!r}", count, below=True)
        known = counts.keys() <= set(schema.classes)
        if not (isinstance(schema.target, Majority) and schema.classes and known):
            raise ArgumentError(f"The classes are {some(schema.classes)}, not {some(counts)}.")
        weights = np.array([counts.get(label, 0) for label in schema.classes], float)
        prediction, weight, loss, by_class = schema.target.from_counts(weights, schema.classes)
        return cls(prediction, weight, loss, schema, by_class)

    @property
    def leaf(self) -> Leaf:
        """Itself, so that `node.leaf` is any node cut down to a leaf."""
        return self

    def counts_in(self, classes: Sequence[Any]) -> tuple[float, ...]:
        """The weight in each of the given classes; a hand-written leaf may list other ones."""
        if classes is self.schema.classes:
            return self.counts
        by_label = dict(zip(self.schema.classes, self.counts, strict=True))
        if stray := [x for x, count in by_label.items() if count and x not in classes]:
            raise ArgumentError(f"A leaf has class {some(stray)}, but its tree {some(classes)}.")
        return tuple(by_label.get(label, 0.0) for label in classes)


def empty_leaf(parent: Leaf, schema: Schema) -> Leaf:
    """A leaf that no row reaches."""
    return Leaf(parent.prediction, 0.0, 0.0, schema, (0.0,) * len(schema.classes))


def _pooled(split: Split) -> Leaf:
    """The leaf that holds all the rows of a hand-written split's children."""
    split.check()
    leaves = [child.leaf for child in split.children]
    if len({leaf.schema.task for leaf in leaves}) > 1:
        mixed = some(leaf.prediction for leaf in leaves)
        raise ArgumentError(f"The leaves mix labels and floats: {mixed}. Write 1.0 for regression.")
    schema = next((leaf.schema for leaf in leaves if leaf.schema.features), leaves[0].schema)
    if schema.classes:
        if not schema.features and any(leaf.schema != schema for leaf in leaves):
            classes = sort_levels({label for leaf in leaves for label in leaf.schema.classes})
            schema = Schema((), classes, schema.target)
        counts = np.sum([leaf.counts_in(schema.classes) for leaf in leaves], axis=0)
        return Leaf.from_counts(dict(zip(schema.classes, counts.tolist(), strict=True)), schema)
    if schema.target != Mean() or not all(isinstance(x.prediction, float) for x in leaves):
        raise ArgumentError("These children do not tell what the split would predict: pass leaf=.")
    weight = math.fsum(leaf.weight for leaf in leaves)
    mean = math.fsum(leaf.prediction * leaf.weight / (weight or 1) for leaf in leaves)
    loss = math.fsum(leaf.loss + leaf.weight * (leaf.prediction - mean) ** 2 for leaf in leaves)
    return Leaf(mean, weight, loss, schema)


@frozen(eq=False, repr=False, getstate_setstate=False)
class Split(_Node):
    """A predicate and one child for each of its branches.

    - `predicate`: the test, which gives each row a branch.
    - `children`: a tree for each branch.
    - `leaf`: what the node would be if it were cut. It gives the node's `prediction`, `weight`,
      `loss`, `counts` and `schema`. By default it is pooled from the children.
    - `notes`: numbers from the search, such as a score or a p-value. They are printed and saved,
      but are no part of `==`.

    `size` is the number of nodes.

    >>> tree = ft.Split(ft.Threshold("age", 17.5), (ft.Leaf("child"), ft.Leaf("adult", weight=3)))
    >>> match tree:
    ...     case ft.Split(ft.Threshold(feature, value), (ft.Leaf(first), _)):
    ...         print(feature, value, first, tree.prediction)
    age 17.5 child adult
    """

    predicate: Predicate
    children: tuple[Tree, ...] = field(converter=as_tuple)
    leaf: Leaf = Factory(_pooled, takes_self=True)
    size: int = field(init=False)
    notes: Notes = field(default=NO_NOTES, converter=as_notes, kw_only=True)

    def __attrs_post_init__(self) -> None:
        self.check()
        object.__setattr__(self, "size", 1 + sum([child.size for child in self.children]))

    def check(self) -> None:
        """Require one tree for each branch of the predicate."""
        check_callable("A split's predicate", self.predicate)
        for child in self.children:
            if not isinstance(child, _Node):
                check_tree(child, "A split's child")
        count = len(self.children)
        if count < 2 or count != branch_count(self.predicate, count):
            raise ArgumentError(
                f"A split needs one child for each branch, and two at least, but "
                f"{self.predicate!r} was given {count}."
            )

    @property
    def prediction(self) -> Any:
        """What the node would predict as a leaf."""
        return self.leaf.prediction

    @property
    def weight(self) -> float:
        """The weight of the training rows that reach the node."""
        return self.leaf.weight

    @property
    def loss(self) -> float:
        """The total training loss that the node would have as a leaf."""
        return self.leaf.loss

    @property
    def counts(self) -> tuple[float, ...]:
        """The training weight by class."""
        return self.leaf.counts

    @property
    def schema(self) -> Schema:
        """The features, the classes and the target."""
        return self.leaf.schema

    @property
    def shares(self) -> list[float]:
        """How much of an unknown row each branch takes: its share of the training weight."""
        shares: list[float] = in_proportion(np.array([c.weight for c in self.children])).tolist()
        return shares

    def __getattr__(self, name: str) -> Any:
        # Only reached if the slot is empty: a tree made of arrays builds nodes when they are read.
        if name not in ("predicate", "children"):
            raise AttributeError(f"'Split' object has no attribute {name!r}", name=name, obj=self)
        with _BUILDING:
            try:  # Another thread may have built it while this one waited.
                return object.__getattribute__(self, name)
            except AttributeError:
                arrays = self._arrays
                built = arrays.build_children() if name == "children" else arrays.build_predicate()
                object.__setattr__(self, name, built)
        return built

    # The generated versions of these recurse, and overflow the stack at a depth of some hundreds.
    # Ours use the array form, which is built on this module, so they import it on use.

    def __eq__(self, other: object) -> bool:
        from functree.tree.equality import Comparison

        return Comparison().trees(self, other) if isinstance(other, Split) else NotImplemented

    def __hash__(self) -> int:
        from functree.tree.equality import hash_of

        return hash_of(self)

    def __getstate__(self) -> dict[str, Any]:
        from functree.tree.arrays import TreeArrays
        from functree.tree.columns import columns_of

        arrays = TreeArrays.of(self)
        return {"schema": arrays.schema, "columns": columns_of(arrays), "compiled": arrays.compiled}

    def __setstate__(self, state: dict[str, Any]) -> None:
        from functree.tree.columns import arrays_of

        root = arrays_of(state["schema"], state["columns"], compiled=state["compiled"]).tree()
        for name in "leaf", "size", "notes", "_arrays":
            object.__setattr__(self, name, getattr(root, name))

    def __repr__(self) -> str:
        pieces: list[str] = []
        pending: list[Tree | str] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, Split):
                pieces.append(f"Split(predicate={item.predicate!r}, children=(")
                pending.append(f"), leaf={item.leaf!r})")
                pending += [x for child in reversed(item.children) for x in (child, ", ")][:-1]
            else:
                pieces.append(item if isinstance(item, str) else repr(item))
        return "".join(pieces)


Tree: TypeAlias = Leaf | Split


_BUILDING = threading.RLock()


def unchecked_split(leaf: Leaf, size: int, notes: Notes, **rest: Any) -> Split:
    """A split that has its predicate and children, or else the `_arrays` that build them."""
    split = object.__new__(Split)
    put = object.__setattr__
    put(split, "leaf", leaf)
    put(split, "size", size)
    put(split, "notes", notes)
    for name, value in rest.items():
        put(split, name, value)
    return split


def nodes(tree: Tree) -> Iterator[Tree]:
    """Every node of `tree`, in preorder: a parent first, and then its children from first to last.

    >>> [node.weight for node in ft.nodes(ft.cart(ft.datasets.weather(), max_depth=1))]
    [14.0, 10.0, 4.0]
    """
    check_tree(tree)
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children[::-1]


def placed(at: int, node: Tree) -> Iterator[tuple[int, Tree]]:
    """Each child of the node that is at this place in preorder, with its own place."""
    at += 1
    for child in node.children:
        yield at, child
        at += child.size


def predicate_of(node: Tree) -> Predicate | None:
    """A node's test, if it has one."""
    return node.predicate if isinstance(node, Split) else None


def check_tree(tree: object, name: str = "tree") -> None:
    """Require a tree."""
    if not isinstance(tree, _Node):
        raise PartError(f"{name} must be a Leaf or a Split, not {type(tree).__name__}.")
