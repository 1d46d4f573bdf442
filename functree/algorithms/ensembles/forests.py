"""Random forests, over any learner."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, Self

import numpy as np
from attrs import Factory, evolve, field, frozen

from functree.algorithms.classic import cart
from functree.algorithms.ensembles.bags import Bags, checksum
from functree.algorithms.ensembles.base import Ensemble, feature_count, tree_seeds, with_draw
from functree.core.common import Array, Floats, Ints
from functree.core.errors import ArgumentError, check_callable, check_number, some
from functree.core.parallel import run, task_count
from functree.core.schema import Schema
from functree.core.view import View, check_view
from functree.engine.switch import with_engine
from functree.tree.edit import refit
from functree.tree.flat import Flat, as_numbers
from functree.tree.learner import Learner, learn
from functree.tree.nodes import Tree
from functree.tree.predict import blend, predict, predict_proba

# A tree, the rows that it is asked about, and their places among all the rows.
Ballot = tuple[Tree, View, Ints | slice]


def _joint_schema(trees: Sequence[Tree]) -> Schema:
    """All the features and classes of the trees, under the first one's target."""
    if not trees:
        raise ArgumentError("A forest needs one tree at least.")
    schemas = [tree.schema for tree in trees]
    features = {feature.name: feature for schema in schemas for feature in schema.features}
    classes = dict.fromkeys(label for schema in schemas for label in schema.classes)
    return Schema(features.values(), classes, schemas[0].target)


@frozen(repr=False)
class Forest(Ensemble):
    """Trees whose class proportions, numbers or survival curves are averaged. `forest` makes one.

    `model[:k]` is the first k trees, and `model.map(f)` has `f(tree)` for each. `bags` tells which
    rows each tree was given. A forest that is put together by hand has none.

    >>> data = ft.datasets.weather()
    >>> pair = ft.ensemble.Forest([ft.id3(data), ft.cart(data, max_depth=0)])
    >>> pair.map(lambda tree: tree.leaf)
    <Forest of 2 trees, 2 leaves, classification: 'outlook', 'temperature', 'humidity', 'windy'>
    """

    adds_up_trees = True
    schema: Schema = Factory(lambda self: _joint_schema(self.trees), takes_self=True)
    bags: Bags | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not self.trees:
            raise ArgumentError("A forest needs one tree at least.")
        if self.bags is not None and len(self.bags.seeds) != len(self.trees):
            raise ArgumentError("A forest's bags must have one seed for each tree.")
        task, classes = self.schema.task, set(self.schema.classes)
        for number, schema in enumerate(tree.schema for tree in self.trees):
            if schema.task != task:
                raise ArgumentError(f"The forest is for {task}, but tree {number} {schema.task}.")
            if stray := set(schema.classes) - classes:
                raise ArgumentError(f"Tree {number} has class {some(stray)}; the forest has not.")

    def predict(self, view: View) -> Array:
        if self.schema.classes:
            return Ensemble.predict(self, view)
        return mean_value(self.schema, [(t, view, slice(None)) for t in self.trees], len(view))

    def predict_proba(self, view: View) -> Floats:
        return mean_proba(self.schema, [(t, view, slice(None)) for t in self.trees], len(view))

    def map(self, f: Callable[[Tree], Tree]) -> Self:
        """The forest of `f(tree)`. If f brings other rows, as `refit` does, it has no bags."""
        check_callable("f", f)
        trees = Ensemble(self.trees).map(f).trees
        same_rows = all(new.leaf == old.leaf for new, old in zip(trees, self.trees, strict=True))
        schema = evolve(_joint_schema(trees), features=self.schema.features)
        return evolve(self, trees=trees, schema=schema, bags=self.bags if same_rows else None)

    def __getitem__(self, part: slice) -> Self:
        trees = Ensemble(self.trees)[part].trees
        bags = self.bags and evolve(self.bags, seeds=self.bags.seeds[part])
        return evolve(self, trees=trees, bags=bags)


def forest(
    data: View,
    learner: Learner = cart,
    *,
    size: int = 100,
    features: float | None = None,
    share: float | None = None,
    honest: bool = False,
    seed: int = 0,
    executor: Executor | None = None,
    tasks: int | None = None,
    progress: bool = False,
    compiled: bool | None = None,
) -> Forest:
    """Breiman's random forest (2001): `size` trees, each grown by `learner` on a bootstrap sample.

    - `features`: each node is offered this many of the features that vary there, or this share if
      it is a float. The default is a third for regression, and otherwise the square root.
    - `share`: draw this share of the rows without replacement, in place of the bootstrap.
    - `honest`: half of each sample chooses the tests, and the other half fills the leaves.
    - `executor`: any gives the same forest. The trees are dealt into `tasks` lots, by default one
      for each worker, and the data is sent once a lot. `progress` shows a tqdm bar.
    - `compiled`: whether to use the engine. By default it does if numba is installed.

    The result depends on the order of the rows, and tells k copies from weight k.

    >>> data = ft.datasets.watermelon_3()
    >>> model = ft.forest(data, ft.id3, size=20, compiled=False)
    >>> len(model.trees), ft.error(model, data) < 0.1
    (20, True)
    """
    check_view("data", data)
    check_callable("learner", learner)
    check_number("size", size, 1, whole=True)
    bags = Bags(tree_seeds(seed, size), share, honest, checksum(data, data.schema))
    member = partial(
        _member, with_engine(data, compiled), learner, feature_count(features, data), bags
    )
    lots = task_count(executor, tasks, size)
    batches = [(member, range(at * size // lots, (at + 1) * size // lots)) for at in range(lots)]
    trees = run(batches, executor, "tree", progress)
    return Forest(trees, evolve(_joint_schema(trees), features=data.schema.features), bags=bags)


def _member(data: View, learner: Learner, features: int, bags: Bags, number: int) -> Tree:
    choosing, filling = bags.halves(data, number)
    tree = learn(learner, with_draw(choosing, features, bags.seeds[number]))
    return refit(tree, filling) if bags.honest else tree


def mean_proba(schema: Schema, ballots: Iterable[Ballot], size: int) -> Floats:
    """Each row's mean class proportions over the trees that are asked about it."""

    def in_order(tree: Tree, view: View) -> Floats:
        found = predict_proba(tree, view)
        if tree.schema.classes == schema.classes:
            return found
        placed = np.zeros((len(view), len(schema.classes)))
        placed[:, [schema.class_codes[label] for label in tree.schema.classes]] = found
        return placed

    return _mean(((in_order(tree, view), places) for tree, view, places in ballots), size)


def mean_value(schema: Schema, ballots: Sequence[Ballot], size: int) -> Array:
    """Each row's mean number or, where leaves hold something else, the answer of their blend."""
    first = Flat.of(ballots[0][0])
    if first.numbers is not None or callable(first.leaf(0).prediction):
        return _mean(((predict(tree, view), places) for tree, view, places in ballots), size)
    reached: list[list[tuple[Any, float]]] = [[] for _ in range(size)]
    for tree, view, places in ballots:
        flat = Flat.of(tree)
        _, rows, nodes, shares = flat.arrivals(view)
        for row, at, share in zip(np.arange(size)[places][rows], nodes, shares, strict=True):
            reached[row].append((flat.leaf(at).prediction, share))
    answers = [blend(schema.target, *zip(*row, strict=True)) if row else np.nan for row in reached]
    numbers = as_numbers(answers)
    return np.fromiter(answers, object) if numbers is None else numbers


def _mean(answers: Iterable[tuple[Floats, Ints | slice]], size: int) -> Floats:
    """Average by row. A row that has no answer gets NaN."""
    totals, counts = None, np.zeros(size)
    for said, places in answers:
        if totals is None or not counts.any():  # An answer for no rows may not have the full shape.
            totals = np.zeros((size, *said.shape[1:]))
        elif not len(said):
            continue
        if said.shape[1:] != totals.shape[1:]:
            raise ArgumentError("The trees of a forest must all have the same number of outputs.")
        totals[places] += said
        counts[places] += 1
    assert totals is not None
    return (totals.T / np.where(counts, counts, np.nan)).T
