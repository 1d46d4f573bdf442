"""Whether some columns are a tree. The kernels check no index, so every index is checked here."""

import numpy as np

from functree.core.common import Array, Ints
from functree.core.errors import DataError, check_callable, check_number, some
from functree.core.predicate import branch_count
from functree.core.schema import Schema
from functree.core.target_form import form_of
from functree.targets.classes import Majority
from functree.tools.storage.listed import HEAVIEST, check_leaf
from functree.tools.storage.syntax import expect_keys, located
from functree.tree import layout
from functree.tree.columns import OF_SPLITS, Columns, has_entries
from functree.tree.structure import reads_its_column

_WHOLE = ("branches", "test", "column", "missing", "count", "key")


def check_columns(schema: Schema, columns: Columns) -> None:
    """Require that `arrays_of` makes a tree of these columns, which routes as its tests read."""
    if "leaves" in columns:
        held = ["leaves"]
    elif schema.classes:
        held = ["weight", "counts"]
    else:
        held = ["weight", "prediction", "loss"]
    always = "branches", *OF_SPLITS, "key", "value"
    expect_keys(columns, *always, *held, optional=["score", "predicates", "notes"])
    for name in _WHOLE:
        if columns[name].dtype.kind not in "iu" or columns[name].ndim != 1:
            raise DataError(f"The column {name!r} must be a list of whole numbers.")

    branches = columns["branches"].astype(np.intp)
    _check_shape(branches)
    _check_notes(columns, branches)
    _check_tests(schema, columns, branches[branches > 0])
    if "leaves" in columns:
        _check_leaves(schema, columns, len(branches))
    else:
        _check_numbers(schema, columns, len(branches))


def _require(holds: Array | np.bool_, fault: str) -> None:
    if np.count_nonzero(holds) < holds.size:
        raise DataError(fault)


def _require_shape(columns: Columns, name: str, *shape: int) -> None:
    if columns[name].shape != shape:
        raise DataError(f"The column {name!r} has the shape {columns[name].shape}, not {shape}.")


def _check_shape(branches: Ints) -> None:
    if not len(branches):
        raise DataError("It has no nodes.")
    _require((branches == 0) | (branches > 1), "A split needs two branches at least.")
    still_to_come = 1 + (branches - 1).cumsum()
    _require(still_to_come[:-1] > 0, "It has nodes to which no split leads.")
    _require(still_to_come[-1] == 0, "It has splits whose children are missing.")


def _check_notes(columns: Columns, branches: Ints) -> None:
    for place, _ in columns.get("notes", ()):
        check_number("The place of a note", place, 0, len(branches) - 1, whole=True)
        _require(branches[place] > 0, "A leaf has notes.")


# Tests. Here `branches` has a number for each split.


def _check_tests(schema: Schema, columns: Columns, branches: Ints) -> None:
    for name in columns.keys() & {*OF_SPLITS, "score"}:
        _require_shape(columns, name, len(branches))
    kinds = columns["test"]
    missing = columns["missing"]
    counts = columns["count"]
    _require((kinds > layout.LEAF) & (kinds <= layout.PREDICATE), "A test is of no known kind.")
    _require((missing >= layout.SHARED) & (missing < branches), "Gaps take no branch of a split.")
    _require(~np.isnan(columns["cut"]), "A cut is NaN.")
    _require(np.where(has_entries(kinds), counts > 0, counts == 0), "A test has a wrong count.")
    for name in "key", "value":
        _require_shape(columns, name, int(counts.sum(dtype=np.int64)))

    is_multiway = (kinds == layout.LEVELS) | (kinds == layout.PREDICATE)
    expected = np.where(kinds == layout.INTERVALS, counts + np.intp(1), 2)
    _require(is_multiway | (branches == expected), "A split needs one child for each branch.")
    _check_predicates(columns, branches[kinds == layout.PREDICATE])

    reads = reads_its_column(kinds)
    _require(reads | (columns["column"] == 0), "A test has a column that it does not read.")
    levels = np.zeros(len(kinds), np.intp)
    levels[reads] = _level_counts(schema, columns["column"][reads])
    is_ordered = (kinds == layout.THRESHOLD) & (levels >= 0)
    cuts = columns["cut"][is_ordered]
    _require((cuts >= 0) & (cuts < levels[is_ordered]), "A cut lies outside its column's levels.")
    _require((kinds != layout.INTERVALS) | (levels < 0), "Intervals test a column of levels.")
    if len(columns["key"]):
        _check_entries(schema, columns, branches, levels)


def _level_counts(schema: Schema, tested: Array) -> Ints:
    """How many levels each of these columns has, or -1 if it is continuous."""
    _require((tested >= 0) & (tested < len(schema.features)), "A test reads no known column.")
    counts = np.bincount(tested)
    for column in counts.nonzero()[0].tolist():
        feature = schema.features[column]
        counts[column] = -1 if feature.kind == "continuous" else len(feature.levels)
    return counts.take(tested)


def _check_predicates(columns: Columns, branches: Ints) -> None:
    predicates = columns.get("predicates", ())
    if len(predicates) != len(branches):
        raise DataError(f"It has {len(predicates)} predicates for {len(branches)} splits.")
    for test, count in zip(predicates, branches.tolist(), strict=True):
        check_callable("A split's predicate", test)
        if branch_count(test, count) != count:
            raise DataError(f"A split has {count} children for the test {some([test])}.")


def _check_entries(schema: Schema, columns: Columns, branches: Ints, levels: Ints) -> None:
    owners = np.arange(len(branches)).repeat(columns["count"])
    kinds = columns["test"].take(owners)
    keys = columns["key"]
    values = columns["value"]
    starts_a_run = owners[1:] != owners[:-1]
    _require(~np.isnan(values), "An entry is NaN.")

    other = kinds != layout.LEVELS
    is_level = (keys >= 0) & (keys < levels.take(owners))
    is_branch = (values >= 0) & (values < branches.take(owners)) & (values == np.floor(values))
    _require(other | is_level, "A test lists a level that its column does not have.")
    _require(other | is_branch, "A level takes no branch of its split.")
    _require(other[1:] | starts_a_run | (keys[1:] > keys[:-1]), "A test's levels do not rise.")

    other = kinds != layout.INTERVALS
    _require(other[1:] | starts_a_run | (values[1:] > values[:-1]), "A test's cuts do not rise.")

    terms = (kinds == layout.LINEAR).nonzero()[0]
    if len(terms):
        _check_terms(schema, owners.take(terms), keys.take(terms), values.take(terms))


def _check_terms(schema: Schema, owners: Ints, keys: Array, coefficients: Array) -> None:
    _require(_level_counts(schema, keys) < 0, "A linear test adds up a column of levels.")
    _require(np.isfinite(coefficients) & (coefficients != 0), "A coefficient is 0 or infinite.")
    pairs = np.sort(owners * len(schema.features) + keys)
    _require(pairs[1:] > pairs[:-1], "A linear test has a column twice.")


# What the nodes hold


def _check_leaves(schema: Schema, columns: Columns, size: int) -> None:
    leaves = columns["leaves"]
    if len(leaves) != size:
        raise DataError(f"It has {len(leaves)} leaves for {size} nodes.")
    if leaves[0].schema is not schema and leaves[0].schema != schema:
        raise DataError("The root's schema is not the tree's.")
    with located("the column 'leaves'"):
        for leaf in leaves:
            check_leaf(leaf, leaves[0])


def _check_numbers(schema: Schema, columns: Columns, size: int) -> None:
    _require_shape(columns, "weight", size)
    weights = columns["weight"].astype(float)
    _require((weights >= 0) & (weights <= HEAVIEST), "A weight is negative, too large or NaN.")
    if schema.classes:
        if not isinstance(schema.target, Majority):
            raise DataError(f"The leaves of {schema.target!r} do not follow from counts.")
        _require_shape(columns, "counts", size, len(schema.classes))
        counts = columns["counts"].astype(float)
        _require((counts >= 0) & (counts <= HEAVIEST), "A count is negative, too large or NaN.")
        totals = np.einsum("ij->i", counts)
        _require(abs(totals - weights) <= 1e-6 * weights, "Counts do not add up to their weight.")
        return
    if form_of(schema.target).leaves == "curve":
        raise DataError("A survival node predicts a number, which is no curve.")
    _require_shape(columns, "prediction", size, *columns["prediction"].shape[1:])
    _require_shape(columns, "loss", size)
    _require(~np.isnan(columns["prediction"]), "A prediction is NaN.")
    _require(~np.isnan(columns["loss"]), "A loss is NaN.")
