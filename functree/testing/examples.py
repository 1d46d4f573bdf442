"""Examples: the named arguments of a law, kept in a form that no part can spoil.

A view is kept as a `Sheet`, and a tree counts only for its tests. `thaw` makes the real values
afresh for every call, and `assignments` writes the Python that makes the same ones.
"""

import inspect
import math
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from random import Random
from typing import Any

import attrs
import numpy as np
from hypothesis import HealthCheck, Verbosity, given, settings
from hypothesis import strategies as st

import functree as ft
from functree.errors import ArgumentError, part_name
from functree.testing.sheet import Sheet

Example = Mapping[str, Any]


def draw_examples(strategy: st.SearchStrategy[Example], count: int, seed: int) -> list[Example]:
    """Draw from a strategy, with a result that depends on the seed alone."""
    drawn: list[Example] = []

    def run() -> None:
        @settings(database=None, verbosity=Verbosity.quiet, suppress_health_check=list(HealthCheck))
        @given(strategy)
        def keep(example: Example) -> None:
            drawn.append({name: _freeze(value) for name, value in example.items()})

        # Hypothesis's own engine mixes in constants from whatever modules are loaded, and caches
        # them on disk. Its entry for fuzzers reads the bytes that it is given, and nothing else.
        for buffer in islice(_buffers(seed), 10 * count):
            if len(drawn) < count:
                keep.hypothesis.fuzz_one_input(buffer)  # type: ignore[attr-defined]

    # Hypothesis refuses to start inside one of its own tests, unless on another thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(run).result()
    if not drawn:
        raise ArgumentError("The strategy gave no example: it filters out or draws too much.")
    return drawn


def _buffers(seed: int) -> Iterator[bytes]:
    """Low bytes make simple values. So start with none set, and keep one buffer in six low."""
    random, size = Random(seed), 2**14
    yield bytes(size)
    while True:
        yield (random.getrandbits(8 * size) & random.getrandbits(8 * size)).to_bytes(size)
        yield from (random.randbytes(size) for _ in range(5))


def _freeze(value: Any) -> Any:
    return Sheet.of(value) if isinstance(value, ft.View) else value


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
    return re.sub(r"<function (?:\S+\.)?(\S+) at 0x\w+>", r"\1", part_name(part))


def _node_source(node: ft.Tree, below: tuple[str, ...]) -> str:
    if isinstance(node, ft.Leaf):
        return "leaf"
    return f"ft.Split({source(node.predicate)}, [{', '.join(below)}])"


def source(value: Any) -> str:
    """A Python expression for a value, given `ft`, `np` and the user's own names."""
    match value:
        case Sheet():
            arguments = value.arguments()
            given = [source(arguments.pop(name)) for name in ("table", "target")]
            given += [f"{name}={source(argument)}" for name, argument in arguments.items()]
            return f"ft.dataset({', '.join(given)})"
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
    homes = {"ft.": ft, "ft.stop.": ft.stop, "ft.prune.": ft.prune, "ft.weka.": ft.weka}
    found = [prefix for prefix, home in homes.items() if getattr(home, name, homes) is value]
    return "".join(found[:1]) + name
