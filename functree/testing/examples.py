"""Examples: the named arguments of a law, kept in a form that no part can spoil.

A view is kept as a `Sheet`, and a tree counts only for its tests. `thaw` makes the real values
afresh for every call, and `assignments` writes the Python that makes the same ones.
"""

import inspect
import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import attrs
import numpy as np
from hypothesis import strategies as st

import functree as ft
from functree.core.errors import part_name
from functree.testing.sheet import Sheet

Example = Mapping[str, Any]


def named(**values: Any) -> st.SearchStrategy[Example]:
    """Examples in which each value is drawn if it is a strategy, and is otherwise as given."""
    drawn = [x if isinstance(x, st.SearchStrategy) else st.just(x) for x in values.values()]
    return st.tuples(*drawn).map(lambda each: dict(zip(values, each, strict=True)))


def freeze(example: Example) -> Example:
    """Keep what a strategy drew."""
    return {name: Sheet.of(x) if isinstance(x, ft.View) else x for name, x in example.items()}


def thaw(example: Example) -> dict[str, Any]:
    """Make the values that a law receives."""
    values: dict[str, Any] = {}
    for name, value in example.items():
        if isinstance(value, Sheet):
            value = value.view()
        elif isinstance(value, ft.Leaf | ft.Split):
            value = _refit(value, values["train"])
        elif isinstance(value, np.ndarray | list):
            value = value.copy()
        values[name] = value
    return values


def _refit(tree: ft.Tree, train: ft.View) -> ft.Tree:
    leaf = ft.Leaf.of(train)

    def step(node: ft.Tree, below: tuple[ft.Tree, ...]) -> ft.Tree:
        return ft.Split(node.predicate, below, leaf) if isinstance(node, ft.Split) else leaf

    return ft.refit(ft.fold(step, tree), train)


def assignments(example: Example) -> list[str]:
    """Lines of Python that give each value its name."""
    lines = []
    for name, value in example.items():
        if isinstance(value, ft.Leaf | ft.Split):
            tests = ft.fold(_node_source, value)
            lines += ["leaf = ft.Leaf.of(train)", f"{name} = ft.refit({tests}, train)"]
        elif "<" in (text := source(value)) and callable(value):  # It has no name to go by.
            lines.append(f"# {name} is {title(value)}")
        elif text != name:
            lines.append(f"{name} = {text}")
    return lines


def title(part: object) -> str:
    """Name a part for a message, without the addresses that change from run to run."""
    return re.sub(r"<(?:function )?(?:\S+\.)?(\S+)(?: object)? at 0x\w+>", r"\1", part_name(part))


def _node_source(node: ft.Tree, below: tuple[str, ...]) -> str:
    if isinstance(node, ft.Leaf):
        return "leaf"
    return f"ft.Split({source(node.predicate)}, [{', '.join(below)}])"


def source(value: Any) -> str:
    """A Python expression for a value, given `ft`, `np` and the user's own names."""
    match value:
        case Sheet():
            arguments = value.arguments()
            given = [
                source(arguments.pop(name)) for name in ("table", "target") if name in arguments
            ]
            given += [f"{name}={source(argument)}" for name, argument in arguments.items()]
            under = "" if value.target is None else f".as_root({source(value.target)})"
            return f"ft.dataset({', '.join(given)}){under}"
        case np.ndarray():
            return f"np.array({source(value.tolist())})"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case list():
            return f"[{', '.join(map(source, value))}]"
        case tuple():
            return f"({', '.join(map(source, value))}{',' * (len(value) == 1)})"
        case dict():
            return f"{{{', '.join(f'{source(k)}: {source(v)}' for k, v in value.items())}}}"
    if inspect.ismethod(value):
        return f"{source(value.__self__)}.{value.__name__}"
    if attrs.has(kind := type(value)):
        given = [
            f"{field.alias}=" * field.kw_only + source(getattr(value, field.name))
            for field in attrs.fields(kind)
            if field.init and field.eq
        ]
        return f"{source(kind)}({', '.join(given)})"
    name = getattr(value, "__qualname__", None) or repr(value)
    return _public_names().get(id(value), name)


@cache
def _public_names() -> dict[int, str]:
    """How to write each public class and function, in a namespace or at the top."""
    top = dict(inspect.getmembers(ft))
    homes = {f"ft.{name}": top[name] for name in ft.__all__ if inspect.ismodule(top[name])}
    return {
        id(value): f"{prefix}.{name}"
        for prefix, home in (homes | {"ft": ft}).items()
        for name, value in inspect.getmembers(home, callable)
        if name in home.__all__
    }
