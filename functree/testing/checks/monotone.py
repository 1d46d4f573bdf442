"""The check that a fitted model never moves the wrong way along a column."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from attrs import evolve, frozen

import functree as ft
from functree.core.common import Floats, Name
from functree.core.errors import ArgumentError, check_number, some
from functree.core.formulas import input_names
from functree.core.predicate import Predicate, features_of
from functree.core.view import check_view
from functree.tree.model import AnyModel, check_model

Row = dict[Name, Any]

_RUN = 32  # Each row is tried with up to this many neighbouring values of the column.
_ROUNDING = 1e-12


def check_monotone(
    model: AnyModel,
    monotone: Mapping[Name, int],
    *,
    data: ft.View | None = None,
    examples: int = 1000,
    seed: int = 0,
) -> None:
    """Check that a tree or any model is monotone, or show two rows on which it is not.

    It tries values on each side of every threshold in the model's trees, with gaps in the other
    columns too. For two classes, it reads the probability of the second.

    - `monotone`: 1 for each column along which the answer must never fall, and -1 for never rise.
    - `data`: a view whose rows and values are tried as well. A model that lists no trees needs it.
    - `examples` and `seed`: how many rows to move along each column, and which.

    >>> data = ft.dataset({"dose": [1, 2, 3], "age": [50, 50, 50]}, [1.0, 3.0, 2.0])
    >>> check_monotone(ft.cart(data, max_depth=1), {"dose": 1})
    >>> check_monotone(ft.cart(data), {"dose": 1})
    Traceback (most recent call last):
    AssertionError: The answer should never fall as 'dose' rises, but it goes from 3.0 to 2.0 ...
        {'dose': [2.5, 3.5], 'age': [0.0, 0.0]}
    """
    __tracebackhide__ = True
    check_model(model, "model")
    check_number("examples", examples, 1, whole=True)
    check_number("seed", seed, whole=True)
    if data is not None:
        check_view("data", data)
    elif not _trees(model):
        raise ArgumentError("This model lists no trees to take values from, so pass data=.")
    values = _values_to_try(model, data)
    _check_directions(monotone, values)
    random = np.random.default_rng(seed)
    rows = _drawn_rows(values, data, examples, random)
    for name, direction in monotone.items():
        feature = next(feature for feature in values if feature.name == name)
        along = _Along(model, values, feature, direction)
        if pair := along.wrong_step(rows, random):
            raise AssertionError(along.report(*along.simplest(*pair)))


@frozen
class _Along:
    """Moves rows along one column, and looks for a step that the answer takes the wrong way."""

    model: AnyModel
    values: Mapping[ft.Feature, list[Any]]
    feature: ft.Feature
    direction: int

    def wrong_step(self, rows: list[Row], random: np.random.Generator) -> tuple[Row, Row] | None:
        """Two rows that differ in this column alone, and whose answers are the wrong way round."""
        values = self.values[self.feature]
        length = min(_RUN, len(values))
        # The starts overhang, or the first and last values would be tried less than the others.
        starts = random.integers(1 - length, len(values), len(rows)).clip(0, len(values) - length)
        moved = [
            row | {self.feature.name: value}
            for row, start in zip(rows, starts, strict=True)
            for value in values[start : start + length]
        ]
        is_wrong = self._is_wrong(self._answers(moved).reshape(len(rows), length))
        if not is_wrong.any():
            return None
        row, step = np.argwhere(is_wrong)[0]
        return moved[row * length + step], moved[row * length + step + 1]

    def simplest(self, low: Row, high: Row) -> tuple[Row, Row]:
        """Give each other column a plain value, wherever the step is then still wrong."""
        for feature in self.values:
            if feature == self.feature:
                continue
            plain = {feature.name: feature.levels[0] if feature.levels else 0.0}
            if self._is_wrong(self._answers([low | plain, high | plain])).any():
                low = low | plain
                high = high | plain
        return low, high

    def report(self, low: Row, high: Row) -> str:
        before, after = self._answers([low, high]).tolist()
        return (
            f"The answer should never {'fall' if self.direction > 0 else 'rise'} as "
            f"{self.feature.name!r} rises, but it goes from {before} to {after} between these two "
            f"rows:\n\n    {self._table([low, high])}"
        )

    def _is_wrong(self, answers: Floats) -> Any:
        """For each step along the last axis. A missing answer counts as wrong."""
        noise = _ROUNDING * abs(answers).max(axis=-1, keepdims=True)
        return ~(self.direction * np.diff(answers) >= -noise)

    def _table(self, rows: list[Row]) -> dict[Name, list[Any]]:
        return {f.name: _as_cells(f, [row[f.name] for row in rows]) for f in self.values}

    def _answers(self, rows: list[Row]) -> Floats:
        classes = len(self.model.schema.classes)
        if classes == 2:
            return ft.predict_proba(self.model, self._table(rows))[:, 1]
        answers = ft.predict(self.model, self._table(rows))
        if classes or answers.ndim > 1 or answers.dtype.kind != "f":
            raise ArgumentError("Only a model of one number, or of two classes, can be monotone.")
        return answers


def _check_directions(monotone: object, values: Mapping[ft.Feature, list[Any]]) -> None:
    if not (isinstance(monotone, Mapping) and monotone and set(monotone.values()) <= {1, -1}):
        raise ArgumentError(f"monotone must map columns to 1 or -1, not be {some([monotone])}.")
    ordered = [feature.name for feature in values if feature.kind != "nominal"]
    if others := [name for name in monotone if name not in ordered]:
        raise ArgumentError(
            f"monotone names {some(others)}, but the model's continuous and ordinal columns are "
            f"{some(ordered, 12)}."
        )


def _trees(model: AnyModel) -> list[ft.Tree]:
    return [model] if isinstance(model, ft.Leaf | ft.Split) else list(model.trees)


def _tests(model: AnyModel) -> Iterator[Predicate]:
    """Every test of a model, and every test that is inside another."""
    nodes = (node for tree in _trees(model) for node in ft.nodes(tree))
    pending = [node.predicate for node in nodes if isinstance(node, ft.Split)]
    while pending:
        yield (test := pending.pop())
        if isinstance(test, ft.MissingTo | ft.missing.Surrogate):
            pending.append(test.predicate)
        elif isinstance(test, ft.missing.WithSurrogates):
            pending += [test.primary, *test.surrogates]


def _values_to_try(model: AnyModel, data: ft.View | None) -> dict[ft.Feature, list[Any]]:
    """For each column, its levels, or rising numbers that fall on each side of every cut."""
    tests = list(_tests(model))
    features = {feature.name: feature for feature in model.schema.features}
    features = features or _features_read_by(tests, data)
    numbers: dict[Name, set[float]] = {name: set() for name in features}
    for test in tests:
        if isinstance(test, ft.Threshold) and test.feature in numbers:
            numbers[test.feature].add(test.value)
        elif isinstance(test, ft.Intervals) and test.feature in numbers:
            numbers[test.feature].update(test.cuts)

    values: dict[ft.Feature, list[Any]] = {}
    for name, feature in features.items():
        if feature.levels:
            values[feature] = list(feature.levels)
            continue
        found = np.array([*numbers[name], *([] if data is None else data.numbers(name))])
        known = np.unique(found[np.isfinite(found)]).tolist() or [-100.0, -1.0, 0.0, 1.0, 100.0]
        # A cut stands for the values below it, so those above the last need one more.
        values[feature] = [*known, known[-1] + max(1.0, abs(known[-1]) / 8)]
    return values


def _features_read_by(tests: list[Predicate], data: ft.View | None) -> dict[Name, ft.Feature]:
    """The columns of a tree that was written by hand, whose schema lists none."""
    if data is not None:
        return {feature.name: feature for feature in data.schema.features}
    names = input_names(tuple(name for test in tests for name in features_of(test)))
    features = {name: ft.Feature(name) for name in names}
    for test in tests:
        if isinstance(test, ft.Levels):
            feature = features[test.feature]
            levels = dict.fromkeys([*feature.levels, *(x for group in test.groups for x in group)])
            features[test.feature] = evolve(feature, kind="nominal", levels=tuple(levels))
    return features


def _drawn_rows(
    values: Mapping[ft.Feature, list[Any]],
    data: ft.View | None,
    count: int,
    random: np.random.Generator,
) -> list[Row]:
    """Rows of any values, or for half of them those of `data`. Every third row has some gaps."""
    own = random.integers(len(data), size=count // 2) if data is not None else np.arange(0)
    columns = {}
    for feature, choices in values.items():
        cells = [choices[at] for at in random.integers(len(choices), size=count)]
        if data is not None:
            cells[: len(own)] = data[feature.name][own].tolist()
        is_gap = (np.arange(count) % 3 == 2) & (random.random(count) < 0.3)
        columns[feature.name] = [
            None if gap or cell != cell else cell for cell, gap in zip(cells, is_gap, strict=True)
        ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _as_cells(feature: ft.Feature, cells: list[Any]) -> list[Any]:
    """Dates and time spans are held as seconds, but a table must give them as what they are."""
    if feature.unit is None:
        return cells
    spans = [None if cell is None else timedelta(seconds=cell) for cell in cells]
    if feature.unit == "timedelta":
        return spans
    start = datetime(1970, 1, 1, tzinfo=UTC if feature.zone else None)
    return [None if span is None else start + span for span in spans]
