"""Which data a part is meant for, found out by trying it, so that a checker needs only the part."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product
from random import Random
from typing import Any

import attrs
import numpy as np
from hypothesis import strategies as st

import functree as ft
from functree.common import Name
from functree.core.predicate import Predicate
from functree.criteria.base import Criterion
from functree.criteria.table import Branchings
from functree.testing.palettes import draw_rows, pick
from functree.testing.run import quietly
from functree.testing.sheet import Sheet
from functree.testing.strategies import TASKS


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
    """A formula for one task often gives numbers for the other too, but not symmetric ones."""
    if getattr(criterion, "task", None) == "regression":
        return "regression"

    def scores(task: str, sign: int) -> Any:
        view = _easy(task, sign).as_root(getattr(criterion, "target", None))
        return criterion(Branchings.of(view, [ft.Threshold("a", 4.5)]))

    for task in TASKS:
        with quietly(), suppress(Exception):
            if np.allclose(scores(task, 1), scores(task, -1)):
                return task
    return "classification"


def views_for(predicate: Predicate) -> st.SearchStrategy[ft.View]:
    """Views with the columns that a predicate reads, and values at and about its constants."""
    constants = list(dict.fromkeys(_constants(predicate)))
    numbers = [x for x in constants if isinstance(x, int | float) and math.isfinite(x)]
    near = [
        y for x in numbers for y in (x, x - 1, x + 1, x / 2, x * 2, math.nextafter(x, math.inf))
    ]
    values = list(dict.fromkeys(map(float, [0, 1, *near, -1, 0.1, -0.7, 1 / 3, 100, -100, 1e9])))
    names = _columns_read(predicate)
    words = [x for x in constants if isinstance(x, str) and x not in names]
    levels = list(dict.fromkeys([*words, *numbers, "p", "q", "r"]))

    def build(features: list[ft.Feature], rows: list[bytes]) -> ft.View:
        columns = {
            feature: [
                pick(row[at] * 8 // 7, feature.levels or values) if row[at] < 224 else None
                for row in rows
            ]
            for at, feature in enumerate(features, 1)
        }
        return Sheet(columns, [row[0] // 128 for row in rows], [1] * len(rows), [0, 1]).view()

    def variety(features: list[ft.Feature]) -> int:
        """The right kinds of column are those on which it runs, and uses the most branches."""
        random = Random(0)
        with quietly(), suppress(Exception):
            view = build(features, [random.randbytes(len(names) + 1) for _ in range(200)])
            return len(set(np.ravel(predicate(view)).tolist()) - {-1})
        return -1

    kinds = [[ft.Feature(name), ft.Feature(name, "nominal", levels)] for name in names]
    kinds = [both[::-1] for both in kinds] if words else kinds  # The first wins a tie.
    features = max(map(list, islice(product(*kinds), 64)), key=variety)

    @st.composite
    def views(draw: st.DrawFn) -> ft.View:
        return build(features, draw_rows(draw, len(names) + 1, 1, 16))

    return views()


def _constants(value: Any, depth: int = 0) -> Iterator[Any]:
    """The numbers and texts in a part's settings, or in its code and the names that that uses."""
    if isinstance(value, str | int | float):
        yield value
    elif depth < 6:
        for inner in _insides(value):
            yield from _constants(inner, depth + 1)


def _insides(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray | np.generic):
        return list(np.ravel(value)[:32].tolist())
    if isinstance(value, tuple | list | set | frozenset | dict):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return list(islice(items.items() if isinstance(items, dict) else items, 32))
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if inspect.isfunction(value):
        used = inspect.getclosurevars(value)
        literals = [x for x in value.__code__.co_consts if x is not value.__doc__]
        return [*literals, value.__defaults__, *used.nonlocals.values(), *used.globals.values()]
    if attrs.has(type(value)):
        return list(attrs.astuple(value, recurse=False))
    if callable(value) and not isinstance(value, type):
        return [*getattr(value, "__dict__", {}).values(), type(value).__call__]
    return []


def _columns_read(predicate: Predicate) -> list[Name]:
    """Show a predicate a view that has every column, and note which it asks for."""
    names: dict[Name, None] = {}
    easy = _easy("classification")

    class Spy(ft.View):
        def feature(self, name: Name) -> ft.Feature:
            self.numbers(name)
            return ft.Feature(name, "nominal", "pq")

        def numbers(self, name: Name) -> Any:
            if isinstance(name, ft.Formula):
                return name(self)
            names[name] = None
            return np.arange(len(self), dtype=float)

        def codes(self, name: Name) -> Any:
            return self.numbers(name).astype(np.intp) % 2

        def __getitem__(self, name: Name) -> Any:
            return self.numbers(name)

    with quietly(), suppress(Exception):
        predicate(Spy(easy.store, easy.schema, easy.rows, easy.weights))
    return list(names) or list(easy.schema.names)
