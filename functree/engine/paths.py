"""The predicates and paths of the nodes that the kernel grows, built only when they are read."""

from collections.abc import Sequence
from typing import Any

from functree.core.common import Array, copy_of_records, lazy
from functree.core.path import Turn
from functree.core.predicate import Predicate
from functree.core.schema import Feature
from functree.engine.fields import Fields
from functree.engine.kernels.growth_state import Sapling
from functree.engine.kernels.records import SPAN
from functree.parts.splitters.levels.splitters import each_level_of
from functree.tree.arrays import predicate_of_record
from functree.tree.layout import LEVELS, NODE, SHARED, THRESHOLD
from functree.tree.predicates import Threshold

_DEPTH_AND_PARENT = Fields(SPAN, "depth", "parent")
_CHILDREN = Fields(NODE, "first", "branches")
_TEST = Fields(NODE, "test", "column", "cut", "missing", "start", "margin")


class Paths:
    """The ways from the root to each node. `tests` has the predicates that have been made."""

    def __init__(self, features: Sequence[Feature], space: Sapling) -> None:
        self.features = features
        self.space = space
        self.shared_entries = 0  # How many entries the multiway tests share.
        self.tests: dict[int, Predicate] = {}
        self._turns: dict[int, Turn] = {}
        self._weights: dict[int, list[float]] = {}

    def close(self) -> None:
        """Forget the turns, which refer back to this. Those that parts have kept still work."""
        if not self._turns:
            return
        self._turns = {}
        grown = self.space  # It will go on to another tree.
        kept = Sapling()
        kept.nodes = copy_of_records(grown.nodes[: grown.node_count])
        kept.spans = copy_of_records(grown.spans[: grown.node_count])
        kept.entries = copy_of_records(grown.entries[: grown.entry_count])
        self.space = kept

    def turn(self, at: int, parent: int, depth: int) -> Turn:
        """The last turn on the way to a node that is not the root."""
        if at not in self._turns:
            self._turns[at] = _LateTurn(self, at, parent, depth)
        return self._turns[at]

    def turn_to(self, at: int) -> Turn | None:
        """The same for any node."""
        depth, parent = _DEPTH_AND_PARENT.at(self.space.spans, at)
        return self.turn(at, parent, depth) if at else None

    def test(self, at: int) -> Predicate:
        """The predicate of a node that has one."""
        if at not in self.tests:
            space = self.space
            self.tests[at] = predicate_of(
                self.features, space.nodes[at : at + 1], space.entries, self.shared_entries
            )
        return self.tests[at]

    def weights(self, at: int) -> list[float]:
        """What each branch of a split weighs, as `Turn.weights` has it."""
        if at not in self._weights:
            first, branches = _CHILDREN.at(self.space.nodes, at)
            self._weights[at] = self.space.spans["weight_in_turn"][
                first : first + branches
            ].tolist()
        return self._weights[at]


class _LateTurn(Turn):
    """A `Turn` that works out all but its depth when it is first read."""

    _paths: Paths
    _at: int
    _parent: int

    def __init__(self, paths: Paths, at: int, parent: int, depth: int) -> None:
        vars(self).update(_paths=paths, _at=at, _parent=parent, depth=depth)

    @lazy
    def previous(self) -> Turn | None:
        return self._paths.turn_to(self._parent)

    @lazy
    def predicate(self) -> Predicate:
        return self._paths.test(self._parent)

    @lazy
    def branch(self) -> int:
        return self._at - int(self._paths.space.nodes["first"][self._parent])

    @lazy
    def weights(self) -> list[float]:
        return self._paths.weights(self._parent)

    def __reduce__(self) -> tuple[Any, ...]:
        return Turn, (self.previous, self.predicate, self.branch, self.weights, self.depth)


def predicate_of(
    features: Sequence[Feature], records: Array, entries: Array, shared_entries: int
) -> Predicate:
    """The predicate of the first of these records. Multiway tests share the first entries."""
    test, column, cut, missing, start, margin = _TEST.at(records, 0)
    if missing == SHARED:
        if test == THRESHOLD and features[column].kind == "continuous":
            return Threshold(features[column].name, cut, margin=margin)
        if test == LEVELS and start < shared_entries:
            return each_level_of(features[column])
    return predicate_of_record(features, records[0], entries)
