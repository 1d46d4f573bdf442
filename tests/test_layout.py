"""The rule of imports, and what is public."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from functree.core.context import Context

ROOT = Path(__file__).parent.parent
# A module imports only from its own layer and those before it. It is in the layer that names it
# most closely.
LAYERS = """
    core targets reading tree
    parts.criteria parts.candidates
    parts.selectors parts.splitters parts.stop_rules parts.routing growth parts.pruners
    directions stop missing prune estimate engine
    algorithms weka rpart_parts inference ensemble
    algorithms.j48.recipe algorithms.rpart.recipe algorithms.ctree.recipe
    tools algorithms.survival.plot survival evaluation exchange datasets migrations sklearn testing
""".split()  # noqa: SIM905
DISPLAY = ("__str__", "_repr_html_")  # These methods may import the tools that show a value.
ON_USE = ("functree.tree.send", "functree.engine.router")  # A compiled tree asks the kernel.
MODULES = [
    "functree",
    *(f"functree.{name}" for name in ("stop", "estimate", "prune", "directions", "weka")),
    *(f"functree.{name}" for name in ("missing", "rpart_parts", "targets")),
    *(f"functree.{name}" for name in ("ensemble", "evaluation", "inference", "survival")),
    *(f"functree.{name}" for name in ("exchange", "datasets", "sklearn")),
    *(f"functree.{name}" for name in ("testing", "testing.strategies")),
]


def layer_of(module):
    """The place of a module's layer. `functree` itself and its command are above them all."""
    if module in ("functree", "functree.__main__"):
        return len(LAYERS)
    layers = [layer for layer in LAYERS if f"{module}.".startswith(f"functree.{layer}.")]
    assert layers, f"{module} is in no layer."
    return LAYERS.index(max(layers, key=len))


def imports_in(node):
    """The names that are imported from this package, but for those by which a value is shown."""
    if isinstance(node, ast.ImportFrom) and node.module.startswith("functree"):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.FunctionDef) and node.name in DISPLAY):
        for child in ast.iter_child_nodes(node):
            yield from imports_in(child)


@cache
def import_graph():
    """For each module, the modules that it imports."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "functree").rglob("*.py")
    }
    graph = {
        module: {
            name if name in paths else name.rpartition(".")[0]
            for name in imports_in(ast.parse(path.read_text("utf-8")))
        }
        for module, path in paths.items()
    }
    graph[ON_USE[0]].remove(ON_USE[1])
    return graph


def test_imports_point_one_way():
    upward = [
        (module, imported)
        for module, imports in import_graph().items()
        for imported in imports
        if layer_of(imported) > layer_of(module)
    ]
    assert not upward


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(import_graph()).static_order()) == import_graph().keys()


def test_only_the_lazy_property_touches_a_dict_of_attributes():
    package = ROOT / "functree"
    found = [p for p in package.rglob("*.py") if "__dict__" in p.read_text("utf-8")]
    assert found == [package / "core/common.py"]


def test_importing_loads_no_optional_dependency():
    code = "import sys, functree; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    optional = {
        "sklearn",
        "matplotlib",
        "hypothesis",
        "tqdm",
        "pandas",
        "polars",
        "pyarrow",
        "scipy",
        "numba",
        "llvmlite",
    }
    assert "functree.algorithms" in loaded
    assert not optional & set(loaded)


@pytest.mark.parametrize("name", MODULES)
def test_every_public_name_is_in_the_reference_and_has_a_docstring(name):
    module = importlib.import_module(name)
    listed = set(re.findall(r"`([\w.]+)", (ROOT / "docs/reference.md").read_text("utf-8")))
    assert not set(module.__all__) - {each.rpartition(".")[2] for each in listed}
    assert all(getattr(module, each).__doc__ for each in module.__all__)


def test_the_examples_use_public_names_only():
    import functree

    for path in (ROOT / "examples").rglob("*.py"):
        code = path.read_text("utf-8")
        assert set(re.findall(r"\bft\.(\w+)", code)) <= set(functree.__all__), path
        assert set(re.findall(r"^from (functree\S*)", code, re.M)) <= set(MODULES), path
        assert not re.search(r"\._[a-z]", code), path


def arguments_text(value):
    arguments = inspect.signature(value).parameters.values()
    shown = inspect.Signature([x.replace(annotation=x.empty) for x in arguments])
    text = re.sub(r"<function (\S+) at \w+>", r"\1", str(shown))
    return text.replace(repr(Context()), "Context()")  # Its fields are not public.


@cache
def fitted_attributes(kind):
    """Those that an estimator gains in `fit`."""
    if not hasattr(kind, "get_params"):
        return set()
    estimator = kind(compiled=False).fit([[0], [1]], [0, 1])
    return {name for name in vars(estimator) if name.endswith("_")}


def members(kind):
    """The public methods and attributes that this package gives a class."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("functree")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    names |= fitted_attributes(kind)
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(kind, name, None)
        yield name + (
            arguments_text(member) if callable(member) and inspect.isroutine(member) else ""
        )


def signatures():
    """Each public callable with its arguments and their defaults, in words that do not vary."""
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            is_class = inspect.isclass(value) and not issubclass(value, Exception)
            yield path + (arguments_text(value) if is_class or inspect.isfunction(value) else "")
            if is_class:
                yield from (f"{path}.{member}" for member in members(value))


def test_the_record_of_public_names_is_up_to_date():
    assert list(signatures()) == (ROOT / "tests/signatures.txt").read_text("utf-8").splitlines()


def split(line):
    """A name, its arguments that may be given in order, and those that go by keyword alone."""
    name, _, arguments = line.partition("(")
    in_order, _, by_keyword = arguments.removesuffix(")").partition("*, ")
    lists = [re.split(r", (?=\**\w+(?:=|,|$))", x.rstrip(", ")) for x in (in_order, by_keyword)]
    return name, [list(filter(None, each)) for each in lists]


def has_only_gained_options(released, now):
    (in_order, by_keyword), (in_order_now, by_keyword_now) = released, now
    gained = [*in_order_now[len(in_order) :], *set(by_keyword_now) - set(by_keyword)]
    return (
        in_order_now[: len(in_order)] == in_order
        and set(by_keyword) <= set(by_keyword_now)
        and all("=" in option for option in gained)
    )


@pytest.mark.parametrize("release", [1, 2])
def test_released_signatures_have_only_gained_options(release):
    now = dict(map(split, signatures()))
    lines = (ROOT / f"tests/release/signatures_{release}.txt").read_text("utf-8").splitlines()
    released = dict(map(split, lines))
    assert not released.keys() - now.keys()
    assert not [name for name in released if not has_only_gained_options(released[name], now[name])]


if __name__ == "__main__":
    (ROOT / "tests/signatures.txt").write_text("\n".join(signatures()) + "\n", "utf-8")
