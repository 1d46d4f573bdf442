"""The array form of a tree. `tree.layout` describes its records."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from numbers import Real
from types import MappingProxyType
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from functree.core.arrays import label_array
from functree.core.common import Array, Floats, Ints, copy_of_records, lazy, read_only
from functree.core.errors import ArgumentError, call, some
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.core.target_form import form_of
from functree.targets.classes import Majority
from functree.targets.numbers import Summed
from functree.tree import layout
from functree.tree.encoding import encode_tests, predicates_of_records
from functree.tree.encoding import predicate_of_record as predicate_of_record
from functree.tree.grid import takes_matrix
from functree.tree.nodes import Leaf, Split, Tree, check_tree, empty_leaf, unchecked_split
from functree.tree.nodes import nodes as nodes_of
from functree.tree.notes import NO_NOTES, Notes
from functree.tree.predicates import MissingTo
from functree.tree.structure import Structure, records_for, records_in_preorder, shares_by_weight


def _locked(by_place: Mapping[int, Any]) -> Mapping[int, Any]:
    return MappingProxyType(dict(by_place))


@frozen(slots=False, eq=False, repr=False, kw_only=True)
class TreeArrays(Structure):
    """A tree as read-only arrays. All but the records is in preorder, or keyed by place in it.

    - `features`: what the records' columns index. The schema's features come first.
    - `own_predicates`: the objects that splits hold, in preorder. Others are made from the records.
    - `own_notes`: splits' notes. With `keeps_scores`, any other split has its record's score.
    - `own_leaves`, `counts`, `predictions`, `losses`: what the nodes hold. That is a `Leaf` for
      each; or else weights by class; or else predicted numbers and losses.
    - `compiled`: whether the kernel made it, and so may route any rows.

    It holds no `Split`, so a root can keep it without making a cycle.
    """

    schema: Schema
    features: tuple[Feature, ...]
    own_predicates: Mapping[int, Predicate] = field(default={}, converter=_locked)
    own_notes: Mapping[int, Notes] = field(default={}, converter=_locked)
    keeps_scores: bool = False
    own_leaves: tuple[Leaf, ...] | None = None
    counts: Floats | None = None
    predictions: Floats | None = None
    losses: Floats | None = None
    compiled: bool = False

    def __attrs_post_init__(self) -> None:
        for array in self.nodes, self.entries, self.counts, self.predictions, self.losses:
            if array is not None:
                read_only(array)

    # From nodes

    @staticmethod
    def of(tree: Tree) -> "TreeArrays":
        """The array form of any tree. It is made once, and then kept by the root."""
        check_tree(tree)
        arrays: TreeArrays | None = getattr(tree, "_arrays", None)
        if arrays is None:
            # A lone leaf is copied, or its arrays would refer back to it.
            arrays = _from_nodes(list(nodes_of(tree)) if tree.children else [evolve(tree)])
            object.__setattr__(tree, "_arrays", arrays)
        return arrays

    # To nodes

    def tree(self) -> Tree:
        """The root. Its test and its children are built when they are first read."""
        (leaf,) = self._leaves_at(slice(1), self.nodes["weight"][:1])
        if len(self.nodes) == 1:
            return leaf
        notes = self._notes(0, self.nodes["score"][0])
        return unchecked_split(leaf, len(self.nodes), notes, _arrays=self)

    def build_predicate(self) -> Predicate:
        """The root's test."""
        if 0 in self.own_predicates:
            return self.own_predicates[0]
        return predicate_of_record(self.features, self.nodes[0], self.entries)

    def build_children(self) -> tuple[Tree, ...]:
        """The root's children, with all the nodes beneath them."""
        counts = self.in_preorder(self.nodes["branches"]).tolist()
        notes = self.notes()
        leaves = self.leaves
        predicates = self.predicates
        built: list[Tree] = []  # The subtrees that wait for their parent, with the first on top.
        for at in range(len(counts) - 1, 0, -1):
            if not counts[at]:
                built.append(leaves[at])
                continue
            children = tuple(built[: -counts[at] - 1 : -1])
            size = 1
            for child in children:
                size += child.size
            noted = notes.get(at, NO_NOTES)
            split = unchecked_split(
                leaves[at], size, noted, predicate=predicates[at], children=children
            )
            built[-counts[at] :] = [split]
        return tuple(reversed(built))

    @lazy
    def predicates(self) -> Mapping[int, Predicate]:
        """Each split's test, by its place, in preorder."""
        unmade = ~self.is_leaf
        unmade[list(self.own_predicates)] = False
        if not unmade.any():
            return self.own_predicates
        records = self.in_preorder(self.nodes)[unmade]
        made = predicates_of_records(self.features, records, self.entries)
        by_place = dict(zip(records["place"].tolist(), made, strict=True))
        if self.own_predicates:
            by_place = dict(sorted({**self.own_predicates, **by_place}.items()))
        return _locked(by_place)

    def notes(self) -> Mapping[int, Notes]:
        """The notes of the splits that have any, by place."""
        if not self.keeps_scores:
            return self.own_notes
        splits = self.nodes[self.nodes["branches"] > 0]
        return {at: self._notes(at, score) for at, score in splits[["place", "score"]].tolist()}

    def _notes(self, at: int, score: float) -> Notes:
        if at in self.own_notes:
            return self.own_notes[at]
        return Notes({"score": score}) if self.keeps_scores else NO_NOTES

    @lazy
    def leaves(self) -> tuple[Leaf, ...]:
        """Each node as a leaf."""
        if self.own_leaves is not None:
            return self.own_leaves
        leaves = list(self._leaves_at(self.speakers, self.weights[self.speakers]))
        for at in np.flatnonzero(self.weights == 0).tolist():
            said = leaves[at]
            if self.predictions is not None:
                said = evolve(said, prediction=as_values(self.predictions[at : at + 1])[0])
            leaves[at] = empty_leaf(said, self.schema)
        return tuple(leaves)

    def _leaves_at(self, places: Any, weights: Floats) -> Sequence[Leaf]:
        schema = self.schema
        if self.own_leaves is not None:
            return self.own_leaves[places]  # type: ignore[no-any-return]
        if self.counts is not None:
            assert isinstance(schema.target, Majority)
            summaries = map(schema.target.from_counts, self.counts[places], repeat(schema.classes))
            return [
                Leaf(said, weight, loss, schema, by_class)
                for said, weight, loss, by_class in summaries
            ]
        assert self.predictions is not None and self.losses is not None
        values = as_values(self.predictions[places])
        losses = self.losses[places].tolist()
        return list(map(Leaf, values, weights.tolist(), losses, repeat(schema), repeat(())))

    def leaf(self, at: int) -> Leaf:
        """The leaf that answers for a node."""
        return self.leaves[self.speakers.item(at)]

    # What the nodes answer

    @lazy
    def labels(self) -> Array:
        """The classes."""
        return read_only(label_array(self.schema.classes))

    @lazy
    def codes(self) -> Ints:
        """The class that each node predicts, by its place in `labels`."""
        target = self.schema.target
        if isinstance(target, Majority):
            from_counts = self.counts is not None and form_of(target).leaves == "heaviest"
            if from_counts or target.redecides:
                return read_only(np.array(target.decide(self.proportions)))
        said = self._said()
        if stray := set(said) - self.schema.class_codes.keys():
            classes = some(self.schema.classes)
            raise ArgumentError(f"A leaf predicts {some(stray)}, but the classes are {classes}.")
        return read_only(np.array([self.schema.class_codes[label] for label in said]))

    def class_weights(self) -> Floats:
        """`(nodes, classes)`: each node's training weight by class."""
        if self.counts is not None:
            return np.where(self.weights[:, None] > 0, self.counts, 0.0)
        classes = self.schema.classes
        counts = np.zeros((len(self.nodes), len(classes)))
        full = np.flatnonzero(self.weights).tolist()
        if full:
            leaves = self.leaves
            counts[full] = [leaves[at].counts_in(classes) for at in full]
        return counts

    @lazy
    def proportions(self) -> Floats:
        """Each node's class proportions."""
        counts = self.counts
        if counts is None or not self.nodes["weight"].all():
            counts = self.class_weights().take(self.speakers, axis=0)
        totals = counts.sum(axis=1, keepdims=True)
        if not totals.all():  # Only a root without weight has no ancestor to speak for it.
            counts[totals[:, 0] == 0, self.schema.class_codes[self.leaf(0).prediction]] = 1
            totals[totals == 0] = 1
        return read_only(counts / totals)

    @lazy
    def numbers(self) -> Floats | None:
        """Each node's number or numbers, or None if some hold anything else."""
        if self.predictions is not None:
            return read_only(self.predictions.take(self.speakers, axis=0))
        numbers = as_numbers(self._said())
        return None if numbers is None else read_only(numbers)

    @lazy
    def answers(self) -> Array:
        """What `predict` gives for each node, where leaves hold neither labels nor models."""
        target = self.schema.target
        if form_of(target).answers == "held" and self.numbers is not None:
            return self.numbers
        answers = [call("target's", target.answer, each) for each in self._said()]
        numbers = as_numbers(answers)
        return read_only(np.fromiter(answers, object) if numbers is None else numbers)

    @lazy
    def node_losses(self) -> Floats:
        """Each node's training loss as a leaf."""
        if self.losses is None:
            return read_only(np.array([leaf.loss for leaf in self.leaves], float))
        return read_only(np.where(self.weights > 0, self.losses, 0.0))

    @lazy
    def holds_models(self) -> bool:
        """Whether some node's prediction is a function of the rows."""
        return any(callable(leaf.prediction) for leaf in self.own_leaves or ())

    def _said(self) -> list[Any]:
        leaves = self.leaves
        return [leaves[at].prediction for at in self.speakers.tolist()]

    @lazy
    def takes_matrix(self) -> bool:
        """Whether a bare array, with a column for each feature, has all that the records read."""
        return 0 < len(self.features) == len(self.schema.features) and takes_matrix(self.schema)


def grown_tree(
    schema: Schema,
    nodes: Array,
    entries: Array,
    *,
    predicates: Sequence[Predicate] = (),
    summaries: Floats | None = None,
    leaves: Sequence[Leaf] | None = None,
    notes: Mapping[int, Notes] | None = None,
    keeps_scores: bool = False,
) -> Tree:
    """The tree that a kernel has grown. The arrays are copied, and all are in the order of `nodes`.

    - `nodes`, `entries`: the records. Their columns index `schema.features`.
    - `predicates`: the list that `PREDICATE` records index.
    - `summaries`: for each node, its weight by class under a `Majority`, its sums under a `Summed`,
      or else its weight, its loss and its means.
    - `leaves`: in place of `summaries`, a `Leaf` for each node.
    - `notes`: the notes of some splits, by record.
    - `keeps_scores`: whether the other splits note their scores.
    """
    places = nodes["place"]
    features = schema.features
    own_predicates = {}
    if len(predicates):
        nodes = nodes.copy()  # Encoding the tests changes their records.
        asked = np.flatnonzero(nodes["test"] == layout.PREDICATE)
        tests = [
            predicates[at] if missing < 0 else MissingTo(predicates[at], missing)
            for at, missing in nodes[["start", "missing"]][asked].tolist()
        ]
        own_predicates = dict(sorted(zip(places[asked].tolist(), tests, strict=True)))
        features, added = encode_tests(schema, tests, asked, nodes, len(entries))
        entries = np.concatenate([entries, np.array(added, layout.ENTRY)])

    records = records_in_preorder(nodes)
    held: dict[str, Any]
    if leaves is not None:
        held = {"own_leaves": tuple([leaves[at] for at in records.tolist()])}
    else:
        assert summaries is not None
        held = held_by(schema, summaries.take(records, axis=0))
    arrays = TreeArrays(
        nodes=copy_of_records(nodes),
        entries=copy_of_records(entries),
        schema=schema,
        features=features,
        own_predicates=own_predicates,
        own_notes={places.item(at): each for at, each in notes.items()} if notes else {},
        keeps_scores=keeps_scores,
        compiled=True,
        **held,
    )
    return arrays.tree()


def held_by(schema: Schema, summaries: Floats) -> dict[str, Floats]:
    """The fields of `TreeArrays` for summaries like those of `grown_tree`, but in preorder."""
    target = schema.target
    if isinstance(target, Majority):
        return {"counts": summaries}
    if isinstance(target, Summed):
        predictions = target.prediction_of(summaries)
        losses = target.loss_of(summaries)
    else:
        has_one_output = summaries.shape[1] == 3 and target.task != "unsupervised"
        predictions = summaries[:, 2] if has_one_output else summaries[:, 2:]
        losses = summaries[:, 1]
    return {"predictions": np.array(predictions, float), "losses": np.array(losses, float)}


def _from_nodes(listed: Sequence[Tree]) -> TreeArrays:
    """The array form of nodes that are in preorder."""
    schema = listed[0].schema
    leaves = tuple([node.leaf for node in listed])
    splits = {at: node for at, node in enumerate(listed) if isinstance(node, Split)}
    predicates = {at: split.predicate for at, split in splits.items()}

    nodes, records = records_for([len(node.children) for node in listed])
    nodes["weight"][records] = [leaf.weight for leaf in leaves]
    nodes["share"] = shares_by_weight(nodes)
    features, entries = encode_tests(schema, [*predicates.values()], records[[*splits]], nodes)
    return TreeArrays(
        nodes=nodes,
        entries=np.array(entries, layout.ENTRY),
        schema=schema,
        features=features,
        own_predicates=predicates,
        own_notes={at: split.notes for at, split in splits.items() if split.notes is not NO_NOTES},
        own_leaves=leaves,
    )


def as_values(numbers: Floats) -> list[Any]:
    """Each node's float, or tuple of floats."""
    return numbers.tolist() if numbers.ndim == 1 else list(map(tuple, numbers.tolist()))


def as_numbers(values: Sequence[Any]) -> Floats | None:
    """Numbers, or tuples of equally many numbers, as an array; None for anything else."""
    if not all(
        issubclass(kind, Real | tuple | list | np.ndarray) for kind in set(map(type, values))
    ):
        return None
    try:
        array = np.array(values)
    except ValueError:
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None
