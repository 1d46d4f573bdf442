"""Between predicates and the records of `tree.layout`, in both directions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from functree.core.common import Array, Name
from functree.core.predicate import Predicate, features_of
from functree.core.schema import Feature, Schema
from functree.tree import layout
from functree.tree.predicates import Intervals, IsMissing, Levels, Linear, MissingTo, Threshold
from functree.tree.surrogates import WithSurrogates

Entry = tuple[int, float]


def predicate_of_record(features: Sequence[Feature], node: Any, entries: Array) -> Predicate:
    """The test of one node's record, which may be of any kind but `LEAF` and `PREDICATE`."""
    kind = int(node["test"])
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


def predicates_of_records(
    features: Sequence[Feature], nodes: Array, entries: Array
) -> Iterator[Predicate]:
    """`predicate_of_record` for many. Most are bare cuts, which are quicker to read from lists."""
    fields = nodes[["test", "missing", "column", "cut", "margin"]].tolist()
    for at, (kind, missing, column, cut, margin) in enumerate(fields):
        if kind == layout.THRESHOLD and missing < 0:
            yield _cut_at(features[column], cut, margin)
        else:
            yield predicate_of_record(features, nodes[at], entries)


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


# What a test puts in its node's record, which is its kind, column and cut, and its entries.
Encoded = tuple[int, int, float, Sequence[Entry]]
_CALLED: Encoded = (layout.PREDICATE, 0, 0.0, ())
_FEATURES_FOR_EACH_TEST = 256
_WRAPPERS = (MissingTo, WithSurrogates)
_WRITTEN = ["test", "column", "cut", "missing", "start", "count"]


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
    if len(features) > len(schema.features):
        positions = {feature.name: at for at, feature in enumerate(features)}

    entries: list[Entry] = []
    records = []
    for test, missing in unwrapped:
        kind, column, cut, own = _encoded(test, features, positions) or _CALLED
        records.append((kind, column, cut, missing, used + len(entries), len(own)))
        entries += own
    written = np.array(records, [(name, layout.NODE[name]) for name in _WRITTEN])
    for name in _WRITTEN:
        nodes[name][places] = written[name]
    return features, entries


def _unwrapped(test: Predicate) -> tuple[Predicate, int]:
    """The test that places the known rows, and what becomes of the others."""
    missing = layout.SHARED
    while isinstance(test, _WRAPPERS) and test.is_standard:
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
    the columns of the tests that its rows come to. It stays one too if the features far outnumber
    the tests, or each of many small trees would hold a long list of them.
    """
    if len(schema.features) > _FEATURES_FOR_EACH_TEST * len(tests):
        return schema.features
    names: dict[Name, None] = {}
    for test in tests:
        if not isinstance(test, Threshold):
            return schema.features
        if test.feature not in schema.positions and test.exact_cut is not None:
            names[test.feature] = None
    return (*schema.features, *map(Feature, names)) if names else schema.features


def _encoded(
    test: Predicate, features: Sequence[Feature], positions: Mapping[Name, int]
) -> Encoded | None:
    """A test as a record, if one can hold it."""
    if isinstance(test, Threshold):
        column = positions.get(test.feature)
        cut = test.exact_cut
        if column is None or cut is None or features[column].kind != "continuous":
            return None
        return layout.THRESHOLD, column, cut, ()

    if not (isinstance(test, Levels | Linear | Intervals | IsMissing) and test.is_standard):
        return None
    if any(name not in positions for name in features_of(test)):
        return None
    columns = [positions[name] for name in features_of(test)]
    if isinstance(test, IsMissing):
        return layout.IS_MISSING, columns[0], 0.0, ()
    if isinstance(test, Levels):
        return _encoded_levels(test, features[columns[0]], columns[0])

    if any(features[column].kind != "continuous" for column in columns):
        return None
    if isinstance(test, Intervals):
        return layout.INTERVALS, columns[0], 0.0, [(0, cut) for cut in test.cuts]
    terms = [(positions[name], coefficient) for name, coefficient in test.terms]
    return layout.LINEAR, 0, test.value, terms


def _encoded_levels(test: Levels, feature: Feature, column: int) -> Encoded | None:
    listed = [(level, branch) for branch, group in enumerate(test.groups) for level in group]
    if not listed or any(level not in feature.codes for level, _ in listed):
        return None
    entries = sorted((feature.codes[level], branch) for level, branch in listed)
    return layout.LEVELS, column, 0.0, entries
