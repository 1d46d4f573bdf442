"""Random forests, over any learner."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from attrs import Factory, asdict, evolve, field, frozen

from functree.algorithms.classic import cart
from functree.algorithms.ensembles.bags import (
    Bags,
    KeptBags,
    bags_from,
    check_of,
    checksum,
    packed,
    packed_groups,
)
from functree.algorithms.ensembles.base import Ensemble, feature_count, tree_seeds
from functree.algorithms.ensembles.members import Member
from functree.algorithms.ensembles.samples import Sample, by_group, halved, thinned
from functree.core.common import Array, Bools, Floats
from functree.core.errors import (
    ArgumentError,
    check_callable,
    check_choice,
    check_number,
    part_name,
    some,
    warn,
)
from functree.core.parallel import run, task_count
from functree.core.routing import members
from functree.core.sampling import group_numbers
from functree.core.schema import Schema
from functree.core.target_form import form_of
from functree.core.view import View, check_view
from functree.engine.switch import with_engine
from functree.parts.pruners.blind import reads_only_the_tree
from functree.targets.survival import medians_of_blends
from functree.tree.arrays import as_numbers
from functree.tree.arrivals import Arrivals
from functree.tree.committee import Committee
from functree.tree.learner import Learner
from functree.tree.nodes import Tree
from functree.tree.predict import blend

# The share of the trees that miss even the heaviest row, so that it has an answer out of bag.
_LEAST_OUT = 0.1


def _joint_schema(trees: Sequence[Tree]) -> Schema:
    """All the features and classes of the trees, under the first one's target."""
    if not trees:
        raise ArgumentError("A forest needs one tree at least.")
    schemas = [tree.schema for tree in trees]
    features = {feature.name: feature for schema in schemas for feature in schema.features}
    classes = dict.fromkeys(label for schema in schemas for label in schema.classes)
    outputs = list(dict.fromkeys(schema.outputs for schema in schemas if schema.outputs))
    if len(outputs) > 1:
        raise ArgumentError(f"The trees predict different outputs: {some(outputs)}.")
    target = schemas[0].target
    return Schema(features.values(), classes, target, outputs=outputs[0] if outputs else ())


@frozen(repr=False)
class Forest(Ensemble):
    """Trees whose class proportions, numbers or survival curves are averaged. `forest` makes one.

    `model[:k]` is the first k trees, and `model.map(f)` has `f(tree)` for each.

    - `trees`: any trees for one task.
    - `schema`: by default, all the trees' features and classes.
    - `bags`: which rows each tree was given. A forest that is put together by hand has none.

    >>> data = ft.datasets.weather()
    >>> pair = ft.ensemble.Forest([ft.id3(data), ft.cart(data, max_depth=0)])
    >>> pair.map(lambda tree: tree.leaf)
    <Forest of 2 trees, 2 leaves, classification: 'outlook', 'temperature', 'humidity', 'windy'>
    """

    adds_up_trees = True
    schema: Schema = Factory(lambda self: _joint_schema(self.trees), takes_self=True)
    bags: Bags | KeptBags | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not self.trees:
            raise ArgumentError("A forest needs one tree at least.")
        if self.bags is not None and len(self.bags) != len(self.trees):
            raise ArgumentError("A forest's bags must have one seed for each tree, or one sample.")
        task = self.schema.task
        classes = set(self.schema.classes)
        for number, schema in enumerate(tree.schema for tree in self.trees):
            if schema.task != task:
                raise ArgumentError(f"The forest is for {task}, but tree {number} {schema.task}.")
            if stray := set(schema.classes) - classes:
                raise ArgumentError(f"Tree {number} has class {some(stray)}; the forest has not.")

    def predict(self, view: View) -> Array:
        if self.schema.classes:
            return Ensemble.predict(self, view)
        return mean_value(self.schema, self._committee, view)

    def predict_proba(self, view: View) -> Floats:
        return self._committee.mean(view)

    @cached_property
    def _committee(self) -> Committee:
        return Committee.of(self.trees, self.schema.classes)

    def map(self, f: Callable[[Tree], Tree]) -> Self:
        """The forest of `f(tree)`.

        A tree may learn from f about rows that it was not given. So the forest can be read out of
        bag afterwards only if f is a built-in pruner that takes no rows.
        """
        check_callable("f", f)
        trees = Ensemble(self.trees).map(f).trees
        bags = self.bags if reads_only_the_tree(f) else None
        schema = evolve(_joint_schema(trees), features=self.schema.features)
        return evolve(self, trees=trees, schema=schema, bags=bags)

    def __getitem__(self, part: slice) -> Self:
        trees = Ensemble(self.trees)[part].trees
        return evolve(self, trees=trees, bags=self.bags and self.bags[part])

    def __getstate__(self) -> dict[str, Any]:
        # The classes of bags have no public names, so a pickle holds only their fields.
        state = asdict(self, recurse=False)
        return state | {"bags": self.bags and asdict(self.bags, recurse=False)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(state["bags"], dict):
            state = state | {"bags": bags_from(state["bags"])}
        for name, value in state.items():
            object.__setattr__(self, name, value)


def forest(
    data: View,
    learner: Learner = cart,
    *,
    size: int = 100,
    features: float | None = None,
    sample: Sample | None = None,
    share: float | None = None,
    honest: bool = False,
    seed: int = 0,
    executor: Executor | None = None,
    tasks: int | None = None,
    progress: bool = False,
    compiled: bool | None = None,
    draw_by_weight: bool | None = None,
) -> Forest:
    """Breiman's random forest (2001): `size` trees, each grown by `learner` on a bootstrap sample.

    - `data`: the training rows.
    - `learner`: any function from a view to a tree. One with a recursion of its own must search
      `view.offered()` at each node. For survival, `cart` with no limit gets leaves of 15 rows.
    - `size`: the number of trees.
    - `features`: each node is offered this many of the features that vary there, or this share if
      it is a float. The default is a third for regression, and otherwise the square root.
    - `sample`: `sample(view, seed)` gives a tree's rows in place of the bootstrap, as
      `ft.ensemble.by_group` does. If it gives two views, the first chooses the tests, and the
      second fills the leaves.
    - `share`: draw this share of the rows without replacement, in place of the bootstrap.
    - `honest`: half of each sample chooses the tests, and the other half fills the leaves.
    - `draw_by_weight`: the bootstrap draws rows in proportion to their weights, each time with the
      mean weight. The heaviest row is still out of bag for a tenth of the trees. With `share` or
      `by_group`, some of the light rows that were drawn are left out, and the others weigh more.
      With False, which is the default for a share of 1, every row is equally likely and keeps its
      weight.
    - `seed`: it decides all the draws.
    - `executor`, `tasks`: any executor gives the same forest. The trees are split into `tasks`
      batches, by default one for each worker, and each batch gets one copy of the data.
    - `progress`: show a tqdm bar.
    - `compiled`: whether to use the engine. By default it does where numba works, even on a
      tiny table, unless the view was made with `compiled=False`.

    The result depends on the order of the rows. A row of weight 3 is not treated as three rows.

    >>> data = ft.datasets.watermelon_3()
    >>> model = ft.forest(data, ft.id3, size=20, compiled=False)
    >>> len(model.trees), ft.error(model, data) < 0.1
    (20, True)
    """
    check_view("data", data)
    check_callable("learner", learner)
    check_number("size", size, 1, whole=True)
    check_choice("honest", honest, [True, False])
    check_choice("draw_by_weight", draw_by_weight, [None, True, False])
    seeds = tree_seeds(seed, size)
    redrawn = None
    groups = None
    if sample is None:
        redrawn = _built_in_bags(data, seeds, share, honest, draw_by_weight)
        sample = redrawn.sample
    else:
        _check_own_sample(sample, share, draw_by_weight)
        if isinstance(sample, by_group) and _goes_by_weight(data, sample.share, draw_by_weight):
            groups = packed_groups(group_numbers(data, sample.name))
        sample = halved(sample) if honest else sample
        sample = thinned(sample) if groups else sample
    member = Member(
        data=with_engine(data.as_root(), compiled),
        learner=_with_leaf_size(learner, data),
        features=feature_count(features, data),
        sample=sample,
        seeds=seeds,
        record=check_of if redrawn else packed,
    )
    count = task_count(executor, tasks, size)
    ends = [at * size // count for at in range(count + 1)]
    grown = run([(member, range(*pair)) for pair in pairwise(ends)], executor, "tree", progress)
    trees = [each.tree for each in grown]
    if any(each.ignores_draw for each in grown):
        warn(
            f"The learner {part_name(learner)} ignores the forest's draw of {member.features} "
            "features for each node, so its trees are only bagged. Search view.offered() at each "
            "node, or pass features=1.0."
        )
    records = [each.record for each in grown]
    bags: Bags | KeptBags | None = None
    if redrawn:
        bags = evolve(redrawn, checks=records)
    elif None not in records:
        bags = KeptBags(records, checksum(data, data.schema), groups)
    return Forest(trees, evolve(_joint_schema(trees), features=data.schema.features), bags=bags)


def _built_in_bags(
    data: View, seeds: list[int], share: float | None, honest: bool, by_weight: bool | None
) -> Bags:
    """The bags that `forest` draws when it is given no `sample`, as yet without their checks."""
    bags = Bags(seeds, share, honest, checksum(data, data.schema))
    if not _goes_by_weight(data, share, by_weight):
        return bags
    return evolve(bags, by_weight=True, least_out=_LEAST_OUT if share is None else 0.0)


def _goes_by_weight(data: View, share: float | None, draw_by_weight: bool | None) -> bool:
    """Whether weights bear on the draw. A share of 1 asks for all the rows as they are."""
    is_wanted = share != 1 if draw_by_weight is None else draw_by_weight
    return is_wanted and bool(np.ptp(data.weights))


def _check_own_sample(sample: Sample, share: float | None, draw_by_weight: bool | None) -> None:
    check_callable("sample", sample)
    if share is not None or (draw_by_weight and not isinstance(sample, by_group)):
        raise ArgumentError(
            "sample draws the rows itself, so it cannot be combined with share or draw_by_weight. "
            "For a share of the groups, use by_group(name, share=...)."
        )


def _with_leaf_size(learner: Learner, data: View) -> Learner:
    """For survival, keep `cart` from growing in full: a curve from a row or two is mostly noise."""
    recipe = learner.func if isinstance(learner, partial) else learner
    options = learner.keywords if isinstance(learner, partial) else {}
    limits = {"max_depth", "max_leaves", "min_gain", "min_leaf", "min_split", "stop"}
    is_limited = any(options.get(name) is not None for name in limits)
    if data.schema.task != "survival" or recipe is not cart or is_limited:
        return learner
    rows = min(15, len(data) / 8)  # A tiny table must still be split.
    sized: dict[str, Any] = options | {"min_leaf": rows * data.weight / len(data)}
    return partial(cart, **sized)


def mean_value(
    schema: Schema, committee: Committee, view: View, asked: Bools | None = None
) -> Array:
    """Each row's mean number or, where leaves hold something else, the answer of their blend.

    `asked` is as in `Committee.mean`.
    """
    first = committee.trees[0]
    if first.predictions is not None or first.numbers is not None or first.holds_models:
        return committee.mean(view, asked)
    return _blended(schema, committee, view, asked)


def _blended(schema: Schema, committee: Committee, view: View, asked: Bools | None) -> Array:
    """Entry i says that row `rows[i]` reaches the leaf of `values[which[i]]` with `shares[i]`."""
    size = len(view)
    values: list[Any] = []
    entries = []
    for arrays, _, places, blocks in committee.sent(view, asked):
        _, owners, nodes, shares = Arrivals.joined(blocks)
        reached, which = np.unique(nodes, return_inverse=True)
        entries.append((np.arange(size)[places][owners], len(values) + which, shares))
        values += [arrays.leaf(at).prediction for at in reached.tolist()]
    rows, which, shares = map(np.concatenate, zip(*entries, strict=True))
    if form_of(schema.target).answers == "medians":
        answered: Array = medians_of_blends(values, rows, which, shares, size)
        return answered
    answers: list[Any] = [np.nan] * size
    for row, own in members(rows, size).items():
        answers[row] = blend(schema.target, [values[at] for at in which[own]], shares[own])
    numbers = as_numbers(answers)
    return np.fromiter(answers, object) if numbers is None else numbers
