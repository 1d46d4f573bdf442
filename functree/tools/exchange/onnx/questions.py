"""Trees as questions of yes or no, which are all that ONNX's `TreeEnsemble` asks.

A question compares one *operand* with a cut, or looks for it in a set. An operand is a column of
numbers, or the codes of a column of levels. A test with more branches becomes several questions.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from functree.core.common import Array, Floats, Ints, Name
from functree.core.errors import DataError, LimitError, some
from functree.core.predicate import Predicate, features_of
from functree.core.schema import Feature
from functree.parts.routing.undivided import dividing_records
from functree.tools.exchange.parts import Among
from functree.tree import layout
from functree.tree.arrays import TreeArrays
from functree.tree.encoding import predicate_of_record
from functree.tree.predicates import Intervals, IsMissing, Levels, MissingTo, Threshold
from functree.tree.structure import runs

AT_MOST = 0
BELOW = 1
IN_SET = 6  # ONNX's numbers for these three modes.

_DEEPEST = 3000  # ONNX Runtime reads a tree by recursion, and crashes where its stack ends.

# `yes` and `no` are the places of the next questions. The place of a leaf holds none.
QUESTION = np.dtype(
    [
        ("mode", "u1"),
        ("operand", "i8"),
        ("cut", "f8"),
        ("unknown_is_yes", "?"),
        ("yes", "i8"),
        ("no", "i8"),
    ]
)


class Operand(NamedTuple):
    """A column as numbers. A gap is NaN, or with `codes_gap` it has the code after the levels'."""

    feature: Feature
    codes_gap: bool = False


class Questions(NamedTuple):
    """One tree. Its records keep their places in `asked`, and further questions follow them.

    `members[i]` is in the set of the question at `owners[i]`.
    """

    asked: Array
    owners: Ints
    members: Floats


def questions_of(arrays: TreeArrays, operands: dict[Operand, int]) -> Questions:
    """The questions of a tree that has a split. It adds to `operands`, which numbers them."""
    nodes = arrays.nodes
    is_cut = nodes["test"] == layout.THRESHOLD
    is_pair = (nodes["test"] == layout.LEVELS) & (nodes["branches"] == 2)
    is_simple = (is_cut | is_pair) & (nodes["missing"] != layout.ASKED)

    others = _OtherTests(arrays, operands)
    for record in np.flatnonzero(~is_simple & (nodes["branches"] > 0)).tolist():
        others.add(record)
    if len(dividing_records(arrays)):
        raise DataError(
            "This model would divide a row that has a gap or a new level among its branches, "
            "which ONNX cannot do. Convert ft.missing.undivided(model), in which such a row "
            "takes the heaviest branch."
        )
    if arrays.depths.max() > _DEEPEST:
        raise LimitError(f"A tree in ONNX may have a depth of {_DEEPEST:,} at most. Prune it.")

    numbers = np.zeros(len(arrays.features), int)
    for column in np.unique(nodes["column"][is_simple]).tolist():
        numbers[column] = operands.setdefault(Operand(arrays.features[column]), len(operands))
    asked = np.zeros(others.count, QUESTION)
    simple = nodes[is_simple]
    is_set = simple["test"] == layout.LEVELS
    # A set holds the levels of the branch that unknown rows do not take.
    yes = is_set & (simple["missing"] == 0)
    places = np.flatnonzero(is_simple)
    asked["mode"][places] = np.where(is_set, IN_SET, AT_MOST)
    asked["operand"][places] = numbers.take(simple["column"])
    asked["cut"][places] = simple["cut"]
    asked["unknown_is_yes"][places] = ~is_set & (simple["missing"] == 0)
    asked["yes"][places] = simple["first"] + yes
    asked["no"][places] = simple["first"] + ~yes

    entries = arrays.entries[runs(simple["start"][is_set], simple["count"][is_set])]
    owners = places[is_set].repeat(simple["count"][is_set])
    is_member = entries["value"] != nodes["missing"].take(owners)
    owners = np.append(owners[is_member], np.array(others.owners, int))
    members = np.append(entries["key"][is_member], np.array(others.members, float))
    asked[list(others.asked)] = list(others.asked.values())

    # ONNX has no empty set, but nothing is below minus infinity either.
    is_empty = (asked["mode"] == IN_SET) & (np.bincount(owners, minlength=len(asked)) == 0)
    asked["mode"][is_empty] = BELOW
    asked["cut"][is_empty] = -math.inf
    return Questions(asked, owners, members)


class _OtherTests:
    """The questions of the tests that are read one by one, from their predicates."""

    def __init__(self, arrays: TreeArrays, operands: dict[Operand, int]) -> None:
        self._arrays = arrays
        self._operands = operands
        self.count = len(arrays.nodes)
        self.asked: dict[int, tuple[Any, ...]] = {}
        self.owners: list[int] = []
        self.members: list[int] = []

    def add(self, record: int) -> None:
        """Put the test of one split as questions, of which the first is at the split's place."""
        arrays = self._arrays
        node = arrays.nodes[record]
        test = arrays.own_predicates.get(int(node["place"]))
        test = _unwrapped(test or predicate_of_record(arrays.features, node, arrays.entries))
        children = list(range(node["first"], node["first"] + node["branches"]))
        unknown = children[max(node["missing"], 0)]

        if isinstance(test, Threshold) and test.exact_cut is not None:
            self._ask_cuts(record, self._numbers(test), [test.exact_cut], children, unknown)
        elif type(test) is Intervals:
            self._ask_cuts(record, self._numbers(test), test.cuts, children, unknown)
        elif type(test) is Levels:
            feature = self._levels(test, [level for group in test.groups for level in group])
            sets = {
                child: [feature.codes[level] for level in group]
                for child, group in zip(children, test.groups, strict=True)
                if child != unknown
            }
            self._ask_sets(record, Operand(feature), sets, [*sets, unknown])
        elif type(test) is Among:
            feature = self._levels(test, test.levels)
            codes = [feature.codes[level] for level in test.levels]
            if unknown == children[1]:
                codes.append(len(feature.levels))
            self._ask_sets(record, Operand(feature, True), {children[1]: codes}, children[::-1])
        elif type(test) is IsMissing and self._is_continuous(test.feature):
            self._ask_cuts(record, self._numbers(test), [math.inf], children, children[1])
        elif type(test) is IsMissing:
            feature = self._levels(test, [])
            gap = {children[1]: [len(feature.levels)]}
            self._ask_sets(record, Operand(feature, True), gap, children[::-1])
        else:
            raise _refusal(test, "It has thresholds, intervals, levels and tests for a gap.")

    def _ask_cuts(
        self, at: int, operand: Operand, cuts: Sequence[float], ends: list[int], unknown: int
    ) -> None:
        """Bisect the cuts, which lie between the ends."""
        half = len(ends) // 2
        low, high = ends[:half], ends[half:]
        yes, no = self._ask(at, AT_MOST, operand, cuts[half - 1], unknown in low, low, high)
        if len(low) > 1:
            self._ask_cuts(yes, operand, cuts[: half - 1], low, unknown)
        if len(high) > 1:
            self._ask_cuts(no, operand, cuts[half:], high, unknown)

    def _ask_sets(
        self, at: int, operand: Operand, sets: dict[int, list[int]], ends: list[int]
    ) -> None:
        """Halve the ends. The last takes whatever is in no other's set."""
        half = len(ends) // 2
        first, rest = ends[:half], ends[half:]
        yes, no = self._ask(at, IN_SET, operand, 0.0, False, first, rest)
        members = [code for end in first for code in sets[end]]
        self.members += members
        self.owners += [at] * len(members)
        if len(first) > 1:
            self._ask_sets(yes, operand, sets, first)
        if len(rest) > 1:
            self._ask_sets(no, operand, sets, rest)

    def _ask(
        self, at: int, mode: int, operand: Operand, cut: float, unknown_is_yes: bool, *sides: Any
    ) -> list[int]:
        """Write a question. Each side leads to its one end, or else to a new place."""
        following = []
        for ends in sides:
            following.append(ends[0] if len(ends) == 1 else self.count)
            self.count += len(ends) > 1
        number = self._operands.setdefault(operand, len(self._operands))
        self.asked[at] = (mode, number, cut, unknown_is_yes, *following)
        return following

    def _is_continuous(self, name: Name) -> bool:
        """A hand-written tree has no features, so its other tests must tell."""
        if name in self._arrays.schema.positions:
            return self._arrays.schema.feature(name).kind == "continuous"
        tests = map(_unwrapped, self._arrays.own_predicates.values())
        return not any(isinstance(test, Levels | Among) and test.feature == name for test in tests)

    def _numbers(self, test: Threshold | Intervals | IsMissing) -> Operand:
        feature = self._arrays.schema.feature(test.feature)
        if feature.kind != "continuous":
            raise _refusal(test, "That column has levels, so test it with Levels.")
        return Operand(feature)

    def _levels(self, test: Levels | Among | IsMissing, listed: Sequence[Hashable]) -> Feature:
        """The test's column, with any levels that only the test lists."""
        schema = self._arrays.schema
        feature = schema.feature(test.feature)
        if test.feature in schema.positions and feature.kind == "continuous":
            raise _refusal(test, "That column has numbers, so test it with Threshold or Intervals.")
        new = [level for level in listed if level not in feature.codes]
        if feature.levels and not new:
            return feature
        return evolve(feature, kind="nominal", levels=[*feature.levels, *new])


def _unwrapped(test: Predicate) -> Predicate:
    while type(test) is MissingTo:
        test = test.predicate
    return test


def _refusal(test: Predicate, reason: str) -> DataError:
    name = getattr(test, "__name__", type(test).__name__)
    columns = f" of {some(features_of(test))}" if features_of(test) else ""
    return DataError(f"ONNX cannot express the test {name}{columns}. {reason}")
