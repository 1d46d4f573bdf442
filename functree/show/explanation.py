"""Why a tree predicts what it does for one row."""

from collections.abc import Hashable, Iterator, Mapping, Sized
from typing import Any

import numpy as np
from attrs import field, frozen

from functree.common import Name
from functree.core.formulas import name_text
from functree.core.predicate import Predicate, describe, features_of
from functree.core.view import View
from functree.errors import DataError
from functree.reading.rows import read_rows
from functree.reading.tables import is_named_row
from functree.show.outline import speaker_of
from functree.show.text import indent, prediction_text, summary_text
from functree.tree.nodes import Leaf, Split, Tree, check_tree
from functree.tree.numbers import number_text
from functree.tree.predicates import Intervals, IsMissing, Linear, MissingTo, Threshold
from functree.tree.predict import predict, predict_proba


@frozen
class Step:
    """A branch that the row took, and the node at its end.

    `values` pairs the columns that the test reads with the row's values, None for missing. `share`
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


def explain(tree: Tree, row: Any) -> Explanation:
    """The path behind one row's prediction, with the values that decided each step.

    `row` is a dict, a pandas series, a sequence in the features' order, or a table of one row.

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
    headline = f"predicts {prediction_text(said, tree)}"
    proportions = tuple(predict_proba(tree, view)[0].tolist()) if tree.schema.classes else ()
    if proportions:
        ranked = sorted(zip(tree.schema.classes, proportions, strict=True), key=lambda x: -x[1])
        headline += f" ({', '.join(f'{label} {_percent(p)}' for label, p in ranked if p)})"
    return Explanation(said, proportions, tuple(_steps(tree, view)), headline)


def _as_table(row: Any) -> Any:
    if isinstance(row, View) or hasattr(row, "columns"):
        return row
    if is_named_row(row) and not isinstance(row, Mapping):
        return [row]
    if not isinstance(row, Mapping | list | tuple) and not getattr(row, "ndim", 0):
        raise DataError(
            "row must be a dict, a pandas series, a sequence of values or a table of one row, "
            f"not {type(row).__name__}."
        )
    cells = row.values() if isinstance(row, Mapping) else row
    is_table = len(row) and all(isinstance(x, Sized) and not isinstance(x, str) for x in cells)
    if is_table:
        return row
    return row[None] if isinstance(row, np.ndarray) else [row]


def _steps(tree: Tree, view: View) -> Iterator[Step]:
    pending = _steps_from(tree, tree.leaf, 0, 1.0, view, tree)
    while pending:
        step, node, speaker = pending.pop()
        yield step
        pending += _steps_from(node, speaker, step.depth, step.share, view, tree)


def _steps_from(
    node: Tree, speaker: Leaf, depth: int, share: float, view: View, root: Tree
) -> list[tuple[Step, Tree, Leaf]]:
    """The steps into the children that the row enters, last first."""
    if not isinstance(node, Split):
        return []
    test = node.predicate
    taken = view.branches(test, len(node.children)).item()
    values = tuple((name, _value(view, name)) for name in features_of(test))
    reasons = _reasons(test, values, view, unknown=taken < 0)
    steps = []
    for branch, part in enumerate(node.shares) if taken < 0 else [(taken, 1.0)]:
        if not (arrived := share * part):
            continue
        child, condition = node.children[branch], describe(test, branch, root.schema)
        below, is_leaf = speaker_of(child, speaker), isinstance(child, Leaf)
        why = "; ".join(reasons + [f"{_percent(arrived)} of the row"] * (arrived < 1))
        line = indent(depth + 1) + condition + f" [{why}]" * bool(why)
        line += f" -> {prediction_text(below.prediction, root)}" * is_leaf
        line += f" ({summary_text(child, root)})"
        said = below.prediction
        step = Step(depth + 1, test, branch, condition, values, arrived, said, is_leaf, line)
        steps.append((step, child, below))
    return steps[::-1]


def _value(view: View, name: Name) -> Any:
    return None if view.unknown(name).item() else view[name].item()


def _reasons(
    test: Predicate, values: tuple[tuple[Name, Any], ...], view: View, *, unknown: bool
) -> list[str]:
    reasons = [f"{name_text(n)} is {_value_text(value, n, test, view)}" for n, value in values]
    if unknown and all(value is not None for _, value in values):
        reasons.append("unknown to this test")
    if isinstance(test, Linear) and not unknown:
        total = test.project(view).item()
        reasons.append(f"so the sum is {number_text(total, None, abs(total - test.value))}")
    return [", ".join(reasons)] if reasons else []


def _value_text(value: Any, name: Name, test: Predicate, view: View) -> str:
    feature = view.feature(name)
    if value is None or feature.kind != "continuous":
        return "missing" if value is None else str(value)
    return number_text(value, feature.unit, _room(value, test))


def _room(value: float, test: Predicate) -> float:
    """How far a value is from the cuts printed beside it, which rounding must not cross."""
    match test:
        case MissingTo(inner):
            return _room(value, inner)
        case Threshold(value=cut):
            return abs(value - cut)
        case Intervals(cuts=cuts):
            return min(abs(value - cut) for cut in cuts)
        case Linear() | IsMissing():
            return abs(value)
    return 0.0


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
