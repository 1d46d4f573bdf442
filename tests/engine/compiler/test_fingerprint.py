"""Nothing that is compiled into a kernel escapes the hash under which it is kept."""

import ast
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

import functree as ft
from functree.engine.compiler.fingerprint import sources

ROOT = Path(ft.__file__).parents[1]
WITH_KERNELS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "functree").rglob("*.py"))
    if "\n@entry" in path.read_text("utf-8")
]


@cache
def statements_of(module):
    return ast.parse(Path(import_module(module).__file__).read_text("utf-8")).body


def names_in(node, kind):
    return {x.id for x in ast.walk(node) if isinstance(x, ast.Name) and isinstance(x.ctx, kind)}


def needed_by(module, name):
    """The (module, name) of all that a global name is imported from or defined with."""
    for statement in statements_of(module):
        if isinstance(statement, ast.ImportFrom) and statement.module.startswith("functree"):
            for alias in statement.names:
                inner = f"{statement.module}.{alias.name}"
                if name == (alias.asname or alias.name) and inner in sys.modules:
                    yield from ((inner, each) for each in vars(sys.modules[inner]))
                elif name == (alias.asname or alias.name):
                    yield statement.module, alias.name
            continue
        is_named = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        if name in ({statement.name} if is_named else names_in(statement, ast.Store)):
            yield from ((module, used) for used in names_in(statement, ast.Load))


def reached_from(module):
    """The modules that hold anything which this one's kernels name, however indirectly."""
    functions = [each for each in statements_of(module) if isinstance(each, ast.FunctionDef)]
    waiting = [
        (module, function.name)
        for function in functions
        if any("entry" in names_in(each, ast.Load) for each in function.decorator_list)
    ]
    seen = set(waiting)
    while waiting:
        new = set(needed_by(*waiting.pop())) - seen
        seen |= new
        waiting += new
    return {name for name, _ in seen}


def test_the_kernels_are_found():
    assert {"functree.engine.kernels.route", "functree.algorithms.optimal.kernels"} < {
        *WITH_KERNELS
    }
    assert "functree.tree.layout" in reached_from("functree.engine.kernels.route")


@pytest.mark.parametrize("module", WITH_KERNELS)
def test_the_hash_covers_every_file_that_a_kernel_draws_on(module):
    assert not reached_from(module) - sources(module).keys()


@pytest.mark.parametrize("module", WITH_KERNELS)
def test_the_hash_leaves_out_the_rest_of_the_package(module):
    import_module(module)
    assert not {"functree", "functree.tree.predict"} & sources(module).keys()
