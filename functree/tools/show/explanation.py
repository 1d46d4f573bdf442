"""Why a tree predicts what it does for one row."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence, Sized
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from functree.core.common import Name
from functree.core.errors import DataError
from functree.core.predicate import Predicate, features_of
from functree.core.view import View
from functree.reading.rows import read_rows
from functree.reading.tables import has_names, is_named_row
from functree.tools.show.branches import Way, innermost, percent
from functree.tools.show.outline import speaker_of
from functree.tools.show.text import answer_text, indent, prediction_text, summary_text
from functree.tree.nodes import Leaf, Split, Tree, check_tree
from functree.tree.numbers import number_text
from functree.tree.predicates import Intervals, IsMissing, Linear, MissingTo, Threshold
from functree.tree.predict import predict, predict_proba
from functree.tree.surrogates import Surrogate, WithSurrogates
from functree.tree.walk import route
from functree.tree.words import column_text, label_text, list_text, quoted


@frozen
class Step:
    """A branch that the row took, and the node at its end.

    `values` pairs the columns that the test read with the row's values, None for missing. `share`
    is how much of the row arrives, and `prediction` is what the node would say as a leaf.
    """

    depth: int
    predicate: Predicate
    branch: int
    condition: str
    values: tuple[tuple[Name, Hashable], ...]
    share: float
    prediction: Any
    is_leaf: bool
    _line: str = field(repr=False, eq=False)

    def __str__(self) -> str:
        return self._line


@frozen(repr=False)
class Explanation:
    """One row's `prediction`, its class `proportions` if any, and the `steps` that led to them.

    The steps are in preorder: a single path, unless the row met an unknown value and was divided.

    >>> tree = ft.cart(ft.dataset({"x": [1, 2, 3, 4]}, list("abbb")))
    >>> [(step.condition, step.share) for step in ft.explain(tree, {"x": None}).steps]
    [('x <= 1.5', 0.25), ('x > 1.5', 0.75)]
    """

    prediction: Any
    proportions: tuple[float, ...]
    steps: tuple[Step, ...]
    _headline: str = field(eq=False)

    def __repr__(self) -> str:
        return "\n".join([self._headline, *map(str, self.steps)])


def explain(tree: Tree, row: Any, *, full: bool = False) -> Explanation:
    """The path behind one row's prediction, with the values that decided each step.

    A threshold is printed with digits enough to show on which side of it the row lies.

    - `tree`: one tree.
    - `row`: a dict, a pandas series, a sequence in the features' order, or a table of one row.
    - `full`: whether to list all levels and classes, rather than shorten long lists.

    >>> day = {"outlook": "sunny", "temperature": 70, "humidity": None, "windy": True}
    >>> ft.explain(ft.id3(ft.datasets.weather()), day)
    predicts no (no 60%, yes 40%)
    |  outlook = sunny [outlook is sunny] (weight 5, errors 2)
    |  |  humidity <= 77.5 [humidity is missing; 40% of the row] -> yes (weight 2, errors 0)
    |  |  humidity > 77.5 [humidity is missing; 60% of the row] -> no (weight 3, errors 0)
    """
    check_tree(tree)
    view = read_rows(_as_table(row), tree.schema)
    if len(view) != 1:
        raise DataError(f"explain takes one row, but was given {len(view)}.")
    (said,) = predict(tree, view).tolist()
    said = tuple(said) if isinstance(said, list) else said
    headline = f"predicts {answer_text(said, tree, full=full)}"
    proportions = tuple(predict_proba(tree, view)[0].tolist()) if tree.schema.classes else ()
    if proportions:
        pairs = zip(tree.schema.classes, proportions, strict=True)
        ranked = sorted(pairs, key=lambda pair: pair[1], reverse=True)
        texts = [f"{label_text(label)} {percent(share)}" for label, share in ranked if share]
        headline += f" ({list_text(texts, len(texts), full=full)})"
    return Explanation(said, proportions, tuple(_steps(tree, view, full)), headline)


def _as_table(row: Any) -> Any:
    """One row as a table. What is a table already stays as it is."""
    if not isinstance(row, Mapping):
        if isinstance(row, View) or has_names(row):
            return row
        if is_named_row(row):
            return [row]
        if not isinstance(row, list | tuple) and not np.ndim(row):
            raise DataError(
                "row must be a dict, a pandas series, a sequence of values or a table of one row, "
                f"not {type(row).__name__}."
            )
    cells = row.values() if isinstance(row, Mapping) else row
    is_table = len(row) and all(isinstance(x, Sized) and not isinstance(x, str) for x in cells)
    if is_table:
        return row
    return row[None] if isinstance(row, np.ndarray) else [row]


def _steps(tree: Tree, row: View, full: bool) -> Iterator[Step]:
    # For each depth down to the node in hand: the leaf that answers there, and the way there.
    above = [(tree.leaf, Way(tree.schema, full))]
    for _, node, part in route(tree, row.as_root().reweight([1.0])):
        if (turn := part.path) is None:
            continue
        test = turn.predicate
        branch = turn.branch
        depth = turn.depth
        share = part.weight
        speaker, way = above[depth - 1]
        speaker = speaker_of(node, speaker)
        if isinstance(node, Split):
            above[depth:] = [(speaker, next(way.onwards(test, [branch])))]
        asked, reasons = _reasons(test, branch, len(turn.weights), row, way)
        if share < 1:
            reasons.append(f"{percent(share)} of the row")
        condition = way.condition(_sharpened(test, row), branch)
        line = indent(depth) + condition
        if reasons:
            line += f" [{'; '.join(reasons)}]"
        is_leaf = isinstance(node, Leaf)
        if is_leaf:
            line += f" -> {prediction_text(speaker.prediction, tree, full=full)}"
        line += f" ({summary_text(node, tree)})"
        names = dict.fromkeys(name for each in asked for name in features_of(each))
        values = tuple((name, _value(row, name)) for name in names)
        yield Step(depth, test, branch, condition, values, share, speaker.prediction, is_leaf, line)


def _value(row: View, name: Name) -> Any:
    return None if row.unknown(name).item() else row[name].item()


def _reasons(
    test: Predicate, branch: int, count: int, row: View, way: Way
) -> tuple[list[Predicate], list[str]]:
    """The tests that were asked about the row, and what they found."""
    if not (isinstance(test, WithSurrogates) and test.is_standard):
        return [test], _findings(test, count, row)
    asked = [test.primary]
    reasons = _findings(test.primary, 2, row)
    if row.branches(test.primary, 2).item() >= 0 or not test.surrogates:
        return asked, reasons
    for surrogate in test.surrogates:
        asked.append(surrogate)
        if surrogate(row).item() >= 0:
            condition = way.condition(_sharpened(surrogate, row), branch)
            by = f"by the surrogate {condition} (agrees {percent(surrogate.agreement)})"
            return asked, [*reasons, by, *_findings(surrogate.predicate, 2, row)]
    return asked, [*reasons, "no surrogate knows the row, so it follows the majority"]


def _findings(test: Predicate, count: int, row: View) -> list[str]:
    """The row's values in the columns that one test reads, if it names any."""
    names = features_of(test)
    inner = innermost(test)
    found = [f"{column_text(name)} is {_value_text(name, inner, row)}" for name in names]
    if (taken := row.branches(inner, count).item()) < 0:
        if not any(row.unknown(name).item() for name in names):
            found.append("unknown to this test")
    elif isinstance(inner, Linear):
        total = inner.project(row).item()
        found.append(f"so the sum is {number_text(total, None, _distance(total, [inner.value]))}")
    elif isinstance(inner, Threshold) and inner.is_standard:
        is_above = row.numbers(inner.feature).item() > inner.value
        if is_above and not taken:
            found.append("within this test's tolerance")
    return [", ".join(found)] if found else []


def _value_text(name: Name, test: Predicate, row: View) -> str:
    feature = row.feature(name)
    value = _value(row, name)
    if value is None:
        return "missing"
    if feature.kind != "continuous":
        return quoted(value) if value == "missing" else label_text(value)
    match test:
        case Threshold(value=cut):
            room = _distance(value, [cut])
        case Intervals(cuts=cuts):
            room = _distance(value, cuts)
        case Linear(terms, cut):
            # The rounding of all the terms together must not carry their sum across the cut.
            room = _distance(test.project(row).item(), [cut]) / len(terms) / abs(dict(terms)[name])
            room = room if room < abs(value) else abs(value)
        case IsMissing():
            room = abs(value)
        case _:
            room = 0.0
    return number_text(value, feature.unit, room, feature.zone)


def _sharpened(test: Predicate, row: View) -> Predicate:
    """The same test, with a margin so small that printing cannot round a cut past the row."""
    match test:
        case MissingTo(inner, is_standard=True) | Surrogate(inner, is_standard=True):
            return evolve(test, predicate=_sharpened(inner, row))
        case WithSurrogates(primary, is_standard=True):
            return evolve(test, primary=_sharpened(primary, row))
        case Threshold(feature, cut, is_standard=True):
            room = _distance(row.numbers(feature).item(), [cut])
        case Intervals(feature, cuts, is_standard=True):
            room = _distance(row.numbers(feature).item(), cuts)
        case Linear(value=cut):
            room = _distance(test.project(row).item(), [cut])
        case _:
            return test
    return evolve(test, margin=room) if room < test.margin else test


def _distance(value: float, cuts: Sequence[float]) -> float:
    """How far a value is from the nearest cut. Printing must round both by less than this."""
    return min(0.0 if value == cut else abs(value - cut) for cut in cuts)
