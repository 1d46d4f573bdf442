"""What a notebook shows for a view and for an ensemble."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

import attrs
import numpy as np

from functree.algorithms.ensembles.bags import Bags, KeptBags
from functree.core.common import Floats, Name, add_by_bin
from functree.core.errors import PartError
from functree.core.report import Report
from functree.core.schema import Feature
from functree.core.view import View
from functree.tools.show.branches import percent
from functree.tools.show.importance import importances
from functree.tools.show.text import amount_text
from functree.tree.arrays import TreeArrays
from functree.tree.model import Model, leaf_count
from functree.tree.numbers import number_text
from functree.tree.words import column_text, label_text, list_text

_MOST_COLUMNS = 50
_MOST_IMPORTANCES = 10


def view_html(view: View) -> str:
    """A view's size and target, and a table of each column's kind, values and gaps."""
    heading = f"View of {len(view):,} rows, weight {amount_text(view.weight)}, {view.schema.task}"
    features = view.schema.names
    others = [name for name in view.store.columns if name not in view.schema.positions]
    names = [*features, *others]
    shown = names[:_MOST_COLUMNS]
    columns = {
        "column": map(column_text, shown),
        "kind": (_kind_text(view, name) for name in shown),
        "values": (_values_text(view, name) for name in shown),
        "missing": (int(view.unknown(name).sum()) for name in shown),
    }
    caption = f"The first {len(shown)} of {len(names):,} columns" if shown != names else ""
    return _display(heading, _target_lines(view), Report(columns, caption))


def ensemble_html(model: Model) -> str:
    """An ensemble's size and settings, and a table of its most important features."""
    depth = max((TreeArrays.of(tree).depths.max() for tree in model.trees), default=0)
    size = f"{len(model.trees):,} trees, {leaf_count(model):,} leaves, depth up to {depth}"
    heading = f"{type(model).__name__} of {size}, {model.schema.task}"
    lines = []
    if classes := model.schema.classes:
        lines.append(f"Classes: {list_text(map(label_text, classes), len(classes))}")
    if settings := ", ".join(_settings(model)):
        lines.append(f"Settings: {settings}")
    try:
        shares = importances(model)
    except PartError as error:  # Such as a survival forest, whose trees have no loss.
        return _display(heading, [*lines, f"No importances: {error}"])
    return _display(heading, lines, _importance_table(shares))


def _display(heading: str, lines: Iterable[str], table: Report | None = None) -> str:
    text = "<br>".join([f"<b>{escape(heading)}</b>", *map(escape, lines)])
    below = table._repr_html_() if table else ""
    # The classes keep notebooks from reading a pair of $ as mathematics.
    opening = '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
    return f"{opening}<p>{text}</p>{below}</div>"


def _kind_text(view: View, name: Name) -> str:
    feature = view.feature(name)
    kind = feature.unit or feature.kind
    return kind if name in view.schema.positions else f"{kind}, not a feature"


def _values_text(view: View, name: Name) -> str:
    feature = view.feature(name)
    if feature.kind == "continuous":
        return _range_text(view.numbers(name), feature)
    count = len(feature.levels)
    levels = list_text(map(label_text, feature.levels), count)
    return f"{count:,} {'level' if count == 1 else 'levels'}: {levels}"


def _range_text(values: Floats, feature: Feature) -> str:
    known = values[~np.isnan(values)]
    if not len(known):
        return "no value"
    low, high = float(known.min()), float(known.max())
    ends = (number_text(end, feature.unit, high - low, feature.zone) for end in (low, high))
    return " to ".join(ends)


def _target_lines(view: View) -> Iterator[str]:
    if view.store.outcomes is None or not len(view):
        return
    if classes := view.schema.classes:
        weights = add_by_bin(view.class_codes, view.weights, len(classes))
        texts = (
            f"{label_text(label)} ({percent(weight / view.weight)})"
            for label, weight in zip(classes, weights, strict=True)
        )
        yield f"Target: {list_text(texts, len(classes))}"
    else:
        outputs = view.y.reshape(len(view), -1).T
        ranges = (_range_text(output, Feature("target")) for output in outputs)
        yield f"Target: {list_text(ranges, len(outputs))}"
    if view.schema.task == "survival":
        yield f"Events: {view.events.sum():,}. Censored: {(~view.events).sum():,}"
    if view.unlabelled:
        yield f"Rows left out for having no target: {len(view.unlabelled):,}"


def _settings(model: Any) -> Iterator[str]:
    """What an ensemble keeps of the options that it was grown with, as `name=value`."""
    for field in attrs.fields(type(model)):
        value = getattr(model, field.name)
        if isinstance(value, Bags):
            yield "bootstrap samples" if value.share is None else f"share={value.share:g}"
            yield f"honest={value.honest}"
            yield f"draw_by_weight={value.by_weight}"
        elif isinstance(value, KeptBags):
            yield "custom samples"
        elif field.name not in ("trees", "schema") and value is not None:
            yield f"{field.name}={_setting_text(value)}"


def _setting_text(value: object) -> str:
    if isinstance(value, tuple):
        return f"({list_text(map(_setting_text, value), len(value))})"
    return amount_text(value) if isinstance(value, float) else repr(value)


def _importance_table(shares: Mapping[Name, float]) -> Report:
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)
    shown = ranked[:_MOST_IMPORTANCES]
    columns = {
        "feature": map(column_text, shown),
        "importance": (round(shares[name], 3) for name in shown),
    }
    caption = f"The {len(shown)} most important of {len(ranked):,}" if shown != ranked else ""
    return Report(columns, caption)
