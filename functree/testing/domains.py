"""Which data a part is meant for, found out by trying it, so that a checker needs only the part."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from hypothesis import strategies as st

import functree as ft
from functree.core.formulas import input_names
from functree.core.predicate import Predicate, features_of
from functree.core.schema import Kind
from functree.core.view import check_view
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion, as_scorer
from functree.parts.criteria.table import Branchings
from functree.testing import strategies
from functree.testing.brute_force import KINDS, every_test
from functree.testing.palettes import draw_rows, drawing, pick
from functree.testing.sheet import Sheet
from functree.testing.strategies import TASKS
from functree.testing.trial import quietly
from functree.testing.watch import watch

Views = st.SearchStrategy[ft.View]
Data = Views | ft.View | None


def views(data: Data, task: Callable[[], str | None] = lambda: None, max_rows: int = 40) -> Views:
    """What a checker's `data` stands for."""
    if data is None:
        return strategies.views(task=task(), max_rows=max_rows)
    if isinstance(data, st.SearchStrategy):
        return data.map(_a_view)
    return strategies.resamples(_a_view(data), max_rows=max_rows)


def _a_view(view: ft.View) -> ft.View:
    check_view("data, or what it draws,", view)
    return view


def _easy(task: str, sign: int = 1) -> ft.View:
    """Rows with nothing awkward about them. `sign=-1` swaps the classes, or negates the target."""
    y = np.array([0, 1, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0])
    table = {"a": range(12), "b": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]}
    return ft.dataset(table, y ^ (sign < 0) if task == "classification" else y * float(sign))


def task_of(use: Callable[[ft.View], object]) -> str | None:
    """The task for which a part works on easy rows, if there is just one."""
    working = []
    for task in TASKS:
        with quietly(), suppress(Exception):
            use(_easy(task))
            working.append(task)
    return working[0] if len(working) == 1 else None


def task_of_criterion(criterion: Criterion) -> str:
    """The task under which its scores stay the same when the outcomes are flipped.

    A formula for one task often gives numbers for the other too, so trying it is not enough.
    """
    if as_scorer(criterion).task == "regression":
        return "regression"

    def scores(task: str, sign: int) -> Any:
        view = _easy(task, sign).as_root(as_scorer(criterion).target)
        return criterion(Branchings.of(view, [ft.Threshold("a", 4.5)]))

    for task in TASKS:
        with quietly(), suppress(Exception):
            if np.allclose(scores(task, 1), scores(task, -1)):
                return task
    return "classification"


def kinds_searched(
    splitter: Splitter, criteria: Callable[[ft.View], list[Criterion]], task: str | None
) -> list[str]:
    """The built-in kinds of test of which a splitter finds the very best, time after time."""

    def finds_the_best(kind: str, seed: int) -> bool:
        view = _noisy(KINDS[kind][0], task or "classification", seed).view()
        criterion = criteria(view)[0]
        with quietly(), suppress(Exception):
            found = ft.propose(splitter, view, criterion)
            every = ft.score(view, criterion, every_test(view, [kind]))
            bests = [max(x.score for x in every if features_of(x.predicate) == (n,)) for n in "abc"]
            return all(np.isclose(found.scores, best, 1e-9, 0).any() for best in bests)
        return False

    return [kind for kind in KINDS if all(finds_the_best(kind, seed) for seed in range(3))]


def _noisy(kind: Kind, task: str, seed: int) -> Sheet:
    """Three columns of one kind, with too many values and classes for a shortcut to be lucky."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(3, 60))
    y = (x.sum(axis=0) + random.normal(size=60)).argsort().argsort() // 12
    if kind == "continuous":
        columns = {ft.Feature(name): np.exp(x[at]).tolist() for at, name in enumerate("abc")}
    else:
        codes = random.integers(6, size=x.shape).tolist()
        columns = {ft.Feature(name, kind, range(6)): codes[at] for at, name in enumerate("abc")}
    return Sheet(columns, y.tolist(), [1] * 60, range(5) if task == "classification" else ())


def views_for(predicate: Predicate) -> st.SearchStrategy[ft.View]:
    """Views with the columns that a predicate reads, and values at and about its constants."""
    seen = watch(predicate)
    # It may declare columns that it reads only at times, as a test with surrogates does.
    names = list(input_names((*seen.columns, *features_of(predicate)))) or ["a", "b"]
    numbers = [x for x in seen.constants if isinstance(x, int | float) and math.isfinite(x)]
    near = [y for x in numbers for y in (x, x - 1, x + 1, x / 2, x * 2, np.nextafter(x, np.inf))]
    values = list(dict.fromkeys(map(float, [0, 1, *near, -1, 0.1, -0.7, 1 / 3, 100, -100, 1e9])))
    words = [x for x in seen.constants if isinstance(x, str) and x not in names]
    levels = list(dict.fromkeys([*(words or numbers), "p", "q", "r"]))
    features = [
        ft.Feature(name, "nominal", levels) if name in seen.nominal else ft.Feature(name)
        for name in names
    ]

    def build(draw: st.DrawFn) -> ft.View:
        rows = draw_rows(draw, len(names) + 1, 1, 16)
        columns = {
            feature: [
                pick(row[at] * 8 // 7, feature.levels or values) if row[at] < 224 else None
                for row in rows
            ]
            for at, feature in enumerate(features, 1)
        }
        return Sheet(columns, [row[0] // 128 for row in rows], [1] * len(rows), [0, 1]).view()

    return drawing(build)
