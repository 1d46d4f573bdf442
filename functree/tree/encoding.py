"""Between predicates and the records of `tree.layout`, in both directions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from functree.core.common import Array, Name
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.tree import layout
from functree.tree.predicates import Intervals, IsMissing, Levels, Linear, MissingTo, Threshold
from functree.tree.surrogates import WithSurrogates

Entry = tuple[int, float]


def predicate_of_record(features: Sequence[Feature], node: Any, entries: Array) -> Predicate:
    """The test of one node's record, which may be of any kind but `LEAF` and `PREDICATE`."""
    kind = node["test"]
    test: Predicate
    if kind == layout.THRESHOLD:
        test = _cut_at(features[node["column"]], node["cut"], node["margin"])
    elif kind == layout.IS_MISSING:
        test = IsMissing(features[node["column"]].name)
    else:
        start = node["start"]
        test = _with_entries(features, node, entries[start : start + node["count"]].tolist())
    missing = int(node["missing"])
    return MissingTo(test, missing) if missing >= 0 else test


def _cut_at(feature: Feature, cut: float, margin: float) -> Predicate:
    if feature.kind == "continuous":
        return Threshold(feature.name, cut, margin=margin)
    count = int(cut) + 1
    return Levels(feature.name, [feature.levels[:count], feature.levels[count:]])


def _with_entries(features: Sequence[Feature], node: Any, entries: list[Entry]) -> Predicate:
    if node["test"] == layout.LINEAR:
        terms = [(features[column].name, coefficient) for column, coefficient in entries]
        return Linear(terms, node["cut"], margin=node["margin"])
    feature = features[node["column"]]
    if node["test"] == layout.INTERVALS:
        return Intervals(feature.name, [cut for _, cut in entries], margin=node["margin"])
    groups: list[list[Any]] = [[] for _ in range(node["branches"])]
    for code, branch in entries:
        groups[int(branch)].append(feature.levels[code])
    return Levels(feature.name, groups)


class Encoded(NamedTuple):
    """What a test puts in its node's record, and in the entries."""

    kind: int
    column: int = 0
    cut: float = 0.0
    entries: Sequence[Entry] = ()


def encode_tests(
    schema: Schema, tests: Sequence[Predicate], places: Any, nodes: Array, used: int = 0
) -> tuple[tuple[Feature, ...], list[Entry]]:
    """Write each test into its record of `nodes`, or mark that record `PREDICATE`.

    `places` indexes the tests' records, and `used` is the number of entries that there already are.
    The result is the features that the records index, and the entries to add.
    """
    unwrapped = [_unwrapped(test) for test in tests]
    features = _features_for(schema, [test for test, _ in unwrapped])
    positions = schema.positions
    if features is not schema.features:
        positions = {feature.name: at for at, feature in enumerate(features)}

    entries: list[Entry] = []
    records = []
    for test, missing in unwrapped:
        kind, column, cut, own = _encoded(test, features, positions) or Encoded(layout.PREDICATE)
        records.append((kind, column, cut, missing, used + len(entries), len(own)))
        entries += own
    names = "test", "column", "cut", "missing", "start", "count"
    for name, values in zip(names, zip(*records, strict=True), strict=False):  # There may be none.
        nodes[name][places] = values
    return features, entries


def _unwrapped(test: Predicate) -> tuple[Predicate, int]:
    """The test that places the known rows, and what becomes of the others."""
    missing = layout.SHARED
    while isinstance(test, MissingTo | WithSurrogates) and test.is_standard:
        if isinstance(test, MissingTo):
            missing = test.branch
            test = test.predicate
        else:
            missing = layout.ASKED
            test = test.primary
    return test, missing


def _features_for(schema: Schema, tests: Sequence[Predicate]) -> tuple[Feature, ...]:
    """The schema's features, and then any other columns that a tree of thresholds tests.

    In any other tree, a test of such a column stays a predicate. So a hand-written tree needs only
    the columns of the tests that its rows come to.
    """
    names = {}
    for test in tests:
        if not isinstance(test, Threshold):
            return schema.features
        if test.exact_cut is not None and test.feature not in schema.positions:
            names[test.feature] = None
    return (*schema.features, *map(Feature, names)) if names else schema.features


def _encoded(
    test: Predicate, features: Sequence[Feature], positions: Mapping[Name, int]
) -> Encoded | None:
    """A test as a record, if one can hold it."""
    if isinstance(test, Linear) and test.is_standard:
        columns = [positions.get(name, -1) for name in test.features]
        if any(column < 0 or features[column].kind != "continuous" for column in columns):
            return None
        terms = [(positions[name], coefficient) for name, coefficient in test.terms]
        return Encoded(layout.LINEAR, cut=test.value, entries=terms)

    if not isinstance(test, Threshold | Levels | Intervals | IsMissing):
        return None
    if (column := positions.get(test.feature)) is None:
        return None
    feature = features[column]
    if isinstance(test, Threshold):
        cut = test.exact_cut
        if cut is None or feature.kind != "continuous":
            return None
        return Encoded(layout.THRESHOLD, column, cut)
    if not test.is_standard:
        return None
    if isinstance(test, IsMissing):
        return Encoded(layout.IS_MISSING, column)
    if isinstance(test, Levels):
        return _encoded_levels(test, feature, column)
    if feature.kind != "continuous":
        return None
    return Encoded(layout.INTERVALS, column, entries=[(0, cut) for cut in test.cuts])


def _encoded_levels(test: Levels, feature: Feature, column: int) -> Encoded | None:
    listed = [(level, branch) for branch, group in enumerate(test.groups) for level in group]
    if not listed or any(level not in feature.codes for level, _ in listed):
        return None
    entries = sorted((feature.codes[level], branch) for level, branch in listed)
    return Encoded(layout.LEVELS, column, entries=entries)
