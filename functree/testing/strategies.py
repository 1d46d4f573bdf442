"""Hypothesis strategies for the values that parts receive.

They build valid values without filtering, favour the awkward ones, and shrink towards few rows,
few columns and small whole numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from string import ascii_lowercase
from typing import Any

import numpy as np
from attrs import evolve
from hypothesis import strategies as st
from toolz import unique

import functree as ft
from functree.core.common import Floats, Name
from functree.core.errors import ArgumentError, check_choice, check_number
from functree.core.light import are_light
from functree.core.predicate import Predicate
from functree.core.schema import Kind
from functree.core.view import check_view
from functree.parts.criteria.gain import default_criterion
from functree.testing.palettes import (
    COUNTS,
    NUMBERS,
    OUTCOMES,
    WEIGHTS,
    blobs,
    draw_rows,
    drawing,
    pick,
)
from functree.testing.sheet import Sheet

__all__ = ["distributions", "moments", "predicates", "resamples", "tables", "trees", "views"]

KINDS: tuple[Kind, ...] = ("continuous", "nominal", "ordinal")
TASKS = ("classification", "regression")


def _check_classes(classes: int | None) -> None:
    if classes is not None:
        check_number("classes", classes, 2, 256, whole=True)


def distributions(*, classes: int | None = None) -> st.SearchStrategy[Floats]:
    """Class proportions: pure, nearly pure, with exact zeros, with ties, and nearly uniform.

    `classes` is their number, by default from 2 to 12.

    >>> from hypothesis import find
    >>> find(distributions(classes=3), lambda p: p.min() > 0).round(2)
    array([0.33, 0.33, 0.33])
    """
    _check_classes(classes)

    def build(style: bytes, cells: bytes) -> Floats:
        counts = np.array([pick(byte, pick(style[0], COUNTS)) for byte in cells], float)
        counts[0] += not counts.any()
        proportions: Floats = counts / counts.sum()
        return proportions

    cells = st.binary(min_size=classes or 2, max_size=classes or 12)
    return st.builds(build, blobs(1), cells)


def moments() -> st.SearchStrategy[Floats]:
    """What a regression impurity receives: the means of (1, z, z^2) over a few numbers z.

    >>> from hypothesis import find
    >>> find(moments(), lambda m: m[1] > 0)
    array([1., 1., 1.])
    """
    samples = st.lists(st.integers(-100, 100), min_size=1, max_size=4)
    return st.builds(
        lambda z, unit: ((np.array(z)[:, None] * unit) ** np.arange(3)).mean(axis=0),
        samples,
        st.sampled_from([1.0, 0.125, 2.0**-20, 1024.0]),
    )


def tables(
    *,
    task: str = "classification",
    classes: int | None = None,
    max_branches: int = 4,
    missing: bool = True,
    weighted: bool = True,
) -> st.SearchStrategy[ft.Counts]:
    """Tables of some candidate splits of one node. Each has two branches or more that hold weight.

    - `task`: "classification" or "regression".
    - `classes`: how many there are. By default, from 2 to 6.
    - `max_branches`: the most branches that a candidate has.
    - `missing`: whether some rows may be unknown to the tests.
    - `weighted`: whether the weights may be other than 1.

    >>> from hypothesis import find
    >>> find(tables(), lambda table: True)
    Counts([[[1.0, 0.0], [1.0, 0.0]]])
    """
    check_choice("task", task, TASKS)
    _check_classes(classes)
    check_number("max_branches", max_branches, 2, whole=True)
    check_choice("missing", missing, [True, False])
    check_choice("weighted", weighted, [True, False])

    def build(draw: st.DrawFn) -> ft.Counts:
        style = draw(blobs(5))
        kinds = classes or pick(style[0], [2, 2, 3, 4, 6])
        branches = pick(style[1], range(2, max_branches + 1))
        count = pick(style[2], [1, 2, 4])
        weights = pick(style[3], [w for w in WEIGHTS if all(w)]) if weighted else [1]
        sums = np.zeros((count, branches + 1, kinds if task == "classification" else 3))
        for at, row in enumerate(draw_rows(draw, 7, 2, 30)):
            y = pick(row[0], range(kinds))
            own = np.eye(kinds)[y] if task == "classification" else np.array([1, y, y * y])
            places = np.array([pick(byte, range(branches)) for byte in row[3 : 3 + count]])
            if at == 0:
                first = places
            elif at == 1:
                places = (first + 1 + places % (branches - 1)) % branches
            elif missing and style[4] > 160 and row[2] > 200:
                places[:] = branches
            sums[range(count), places] += own * pick(row[1], weights)
        return ft.Counts(sums[:, :-1], unknown=sums[0, -1], task=task)

    return drawing(build)


def views(
    *,
    task: str | None = None,
    kinds: Collection[str] = KINDS,
    missing: bool = True,
    weighted: bool = True,
    classes: int | None = None,
    outputs: int = 1,
    min_rows: int = 1,
    max_rows: int = 40,
    max_features: int = 4,
    extras: Collection[Name] | Mapping[Name, Sequence[Any]] = (),
) -> st.SearchStrategy[ft.View]:
    """Data sets with columns "a", "b", and so on.

    They have tied, tiny, huge and adjacent numbers, constant and blank columns, and levels and
    classes that no row has. The target often follows the features.

    - `task`: by default, classification or regression. It may also be "survival", or
      "unsupervised", for which "a" is continuous.
    - `kinds`: the kinds of column to draw.
    - `missing`: whether there may be gaps.
    - `weighted`: whether there may be whole, fractional, zero, tiny and huge weights. In a
      table of ten rows or more, tiny ones stand beside ordinary ones.
    - `classes`: how many there are. By default, from 2 to 8.
    - `outputs`: how many numbers a regression's target has.
    - `min_rows`, `max_rows`, `max_features`: limits on the size.
    - `extras`: columns that are not features, and have no gaps. A list of names draws 0 and 1 for
      each. A dict, such as `{"group": ["f", "m"], "hours": [0.5, 2, 8]}`, gives the values.

    >>> from hypothesis import find
    >>> find(views(task="classification"), lambda view: ft.depth(ft.cart(view)) == 1)
    <View of 2 rows, weight 2, classification: 'a'>
    """
    check_choice("task", task, [None, *TASKS, "survival", "unsupervised"])
    check_number("outputs", outputs, 1, 6 if task == "regression" else 1, whole=True)
    if isinstance(kinds, str) or not kinds or not set(kinds) <= set(KINDS):
        raise ArgumentError(f"kinds must list some of {KINDS}, not {kinds!r}.")
    check_choice("missing", missing, [True, False])
    check_choice("weighted", weighted, [True, False])
    _check_classes(classes)
    check_number("min_rows", min_rows, 1, whole=True)
    check_number("max_rows", max_rows, min_rows, 300, whole=True)
    check_number("max_features", max_features, 1, 12, whole=True)
    palettes = _palettes_of(extras, ascii_lowercase[:max_features])
    allowed = [kind for kind in ("continuous", "continuous", "nominal", "ordinal") if kind in kinds]

    def build(draw: st.DrawFn) -> ft.View:
        styles = [draw(blobs(4)) for _ in range(max_features)]
        aim, outcome, weighing, signal, gaps = (draw(blobs(1))[0] for _ in range(5))
        # A row has a byte for its outcome, one for its weight, and one for each column.
        rows = draw_rows(draw, 2 + max_features + len(palettes), min_rows, max_rows)
        # Each column keeps its own byte of the rows, so dropping one leaves the others as they are.
        slots = [slot for slot, style in enumerate(styles) if style[0] > 90] or [0]
        columns = dict(
            _column(name, styles[slot], [row[2 + slot] for row in rows], allowed, missing * gaps)
            for name, slot in zip(ascii_lowercase, slots, strict=False)
        )
        labels: list[Any] = []
        if (task or pick(aim, ["classification", *TASKS])) == "classification":
            labels = list(range(classes or pick(outcome, [2, 2, 2, 3, 3, 4, 5, 6, 8])))
        outcomes = labels or [float(y) for y in pick(outcome, OUTCOMES)]
        # On pure noise, every pruner would cut every tree down to its root.
        share = pick(signal, [0, 0, 0.5, 0.8])
        last = 1 + max_features
        cells = [row[0] * (1 - share) + (row[2] + row[last]) / 2 * share for row in rows]
        y = [pick(int(cell) if signal % 32 < 31 else 255, outcomes) for cell in cells]
        palette = pick(weighing, WEIGHTS) if weighted else [1]
        weights = [pick(row[1], palette) for row in rows]
        weights[-min_rows:] = [weight or 1 for weight in weights[-min_rows:]]
        if are_light(len(weights) - weights.count(0), sum(weights)):
            weights = _beside_heavy_rows(weights)
        sheet = _recast(Sheet(columns, y, weights, labels), task, outputs)
        for at, (feature, values) in enumerate(palettes.items(), 2 + max_features):
            sheet = sheet.with_column(feature, [pick(row[at], values) for row in rows])
        return evolve(sheet, extras=[feature.name for feature in palettes]).view()

    return drawing(build)


def _beside_heavy_rows(weights: list[float]) -> list[float]:
    """Make every fourth row heavy, since `c45` refuses a long table of light rows alone.

    The others are lifted to 1e-5. Far below that, rounding would decide a sound part's choice.
    """
    lift = max(1, 1e-5 / min(filter(None, weights)))
    return [weight * lift if at % 4 else 4 for at, weight in enumerate(weights)]


def _palettes_of(extras: Any, features: str) -> dict[ft.Feature, list[Any]]:
    """Each extra column, with the values that it may have."""
    if isinstance(extras, str) or not isinstance(extras, Collection):
        raise ArgumentError(f"extras takes a list of names, or a dict of values, not {extras!r}.")
    palettes = {}
    for name in extras:
        values = extras[name] if isinstance(extras, Mapping) else [0, 1]
        if name in list(features):
            raise ArgumentError(f"The extra {name!r} has the name of a feature that is drawn.")
        if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
            raise ArgumentError(f"The extra {name!r} needs a list of values, not {values!r}.")
        if all(isinstance(value, Real) for value in values):
            palettes[ft.Feature(name)] = [float(value) for value in values]
        else:
            palettes[ft.Feature(name, "nominal", tuple(unique(values)))] = list(values)
    return palettes


def _recast(sheet: Sheet, task: str | None, outputs: int) -> Sheet:
    """Make the rarer kinds of target from one column of outcomes."""
    y = sheet.y
    count = len(sheet.y)
    if task == "survival":
        return evolve(sheet, y=[abs(x) for x in y], events=[int(i % 3 < 2) for i in range(count)])
    if task == "unsupervised":
        others = {f: cells for f, cells in sheet.columns.items() if f.name != "a"}
        gaps = next(iter(sheet.columns.values()))
        first = [None if gap is None else x for x, gap in zip(y, gaps, strict=True)]
        return evolve(sheet, columns={ft.Feature("a"): first, **others}, y=[None] * count)
    if outputs > 1:
        return evolve(sheet, y=[[y[(i + k) % count] for k in range(outputs)] for i in range(count)])
    return sheet


def _column(
    name: str, style: bytes, cells: list[int], kinds: Sequence[Any], gaps: int
) -> tuple[ft.Feature, list[Any]]:
    kind = pick(style[1], kinds)
    if kind == "continuous":
        feature = ft.Feature(name)
        palette = [*map(float, pick(style[2], NUMBERS))]
    else:
        feature = ft.Feature(name, kind, "pqrstu"[: pick(style[2], [2, 3, 3, 4, 5, 6])])
        palette = list(feature.levels)  # type: ignore[arg-type]
    known = pick(style[3], [256, 256, 230, 230, 200, 200, 150, 50]) if gaps >= 128 else 256
    return feature, [pick(c * 256 // known, palette) if c < known else None for c in cells]


def resamples(view: ft.View, *, max_rows: int = 40) -> st.SearchStrategy[ft.View]:
    """Data sets like `view`, made of its rows with some cells swapped.

    Use it for held-out rows, or for a part that needs the columns of your own data. Each has up to
    `max_rows` rows.

    >>> from hypothesis import find
    >>> find(resamples(ft.datasets.weather()), lambda view: True)
    <View of 1 rows, weight 1, classification: 'outlook', 'temperature', 'humidity', 'windy'>
    """
    check_view("view", view)
    check_number("max_rows", max_rows, 1, 300, whole=True)
    # A byte can choose among 256 rows.
    sheet = Sheet.of(view).take(np.linspace(0, len(view) - 1, min(len(view), 256), dtype=int))

    def build(draw: st.DrawFn) -> ft.View:
        rows = draw_rows(draw, len(sheet.columns) + 2, 1, max_rows)

        def mix(at: int, cells: Sequence[Any]) -> list[Any]:
            return [pick((row[0] + 2 * max(row[at] - 128, 0)) % 256, cells) for row in rows]

        columns = {f: mix(at, cells) for at, (f, cells) in enumerate(sheet.columns.items(), 2)}
        drawn = sheet.take(pick(row[0], range(len(sheet.y))) for row in rows)
        return evolve(drawn, columns=columns, y=mix(1, sheet.y)).view()

    return drawing(build)


def predicates(view: ft.View) -> st.SearchStrategy[Predicate]:
    """Tests of the features of `view`, of every built-in kind. They need not separate its rows.

    >>> from hypothesis import find
    >>> find(predicates(ft.datasets.weather()), callable)
    Levels(feature='outlook', groups=(('sunny',), ('overcast',), ('rainy',)))
    """
    check_view("view", view)
    return blobs(4).map(lambda style: _predicate(view, style))


def _predicate(view: ft.View, style: bytes) -> Predicate:
    feature = pick(style[0], view.schema.features)
    name = feature.name
    levels = feature.levels
    test: Predicate = ft.IsMissing(name)
    if feature.kind == "continuous":
        values = np.unique(view[name][np.isfinite(view[name])]).tolist() or [0.0]
        cuts = [ft.midpoint(*gap) for gap in pairwise(values)] or values
        cut = pick(style[1], cuts)
        builders: list[Callable[[], Predicate]] = [
            *[lambda: ft.Threshold(name, cut)] * 4,
            lambda: ft.Intervals(name, sorted({cuts[0], cut, cuts[-1]})),
            lambda: ft.Linear({view.schema.continuous[0]: 0.5} | {name: -1}, -cut),
        ]
        test = pick(style[2], builders)()
    elif len(levels) > 1:
        at = pick(style[1], range(1, len(levels)))
        groups: list[Any] = [
            [(x,) for x in levels],
            [levels[:at], levels[at:]],
            [levels[::2], levels[1::2]],
        ]
        test = ft.Levels(name, pick(style[2], groups[:1] + groups))
    variants: list[Predicate] = [*[test] * 14, ft.MissingTo(test, 0), ft.IsMissing(name)]
    return pick(style[3], variants)


def trees(view: ft.View | None = None, *, max_splits: int = 24) -> st.SearchStrategy[ft.Tree]:
    """Trees whose nodes are true to `view`; without one, each has its own from `views()`.

    Their tests are the best by gain, or any at all, or peel off a few rows. So the trees are bushy
    or deep, binary or multiway, and have useless splits and empty branches. Each has up to
    `max_splits` splits.

    >>> from hypothesis import find
    >>> ft.depth(find(trees(ft.datasets.weather()), lambda tree: tree.size > 1))
    1
    """
    check_number("max_splits", max_splits, 0, 300, whole=True)
    if view is None:
        return views().flatmap(lambda drawn: trees(drawn, max_splits=max_splits))
    check_view("view", view)
    root = view.as_root()

    def build(draw: st.DrawFn) -> ft.Tree:
        habit = draw(blobs(1))[0]
        styles = draw_rows(draw, 6, 0, max_splits)[::-1]

        def step(seed: tuple[ft.View, ft.Leaf | None]) -> Any:
            rows, parent = seed
            leaf = ft.Leaf.of(rows, parent)
            if not styles or len(rows) < 1 + (parent is not None):
                return leaf
            style = styles.pop()
            if parent is not None and style[4] < (200 if rows.is_pure else 20):
                return leaf
            test = _test(rows, style, pick(habit, ["any", "best", "best", "peel"]))
            return ft.Fork(test, [(part, leaf) for part in rows.partition(test)], leaf)

        return ft.unfold(step, (root, None))

    return drawing(build)


def _test(rows: ft.View, style: bytes, habit: str) -> Predicate:
    if habit == "peel":
        return _predicate(rows, bytes([style[0], 0, style[2] // 2, 0]))
    if habit == "best" and style[5] > 40 and not rows.is_pure:
        splitter = ft.concat(ft.thresholds, ft.multiway)
        criterion = default_criterion(rows.schema.target)
        if winner := ft.best(splitter(rows, criterion)):
            return winner.predicate
    return _predicate(rows, style)
