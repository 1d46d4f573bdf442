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
# A module imports only from its own layer and those before it. "*" stands for the files that lie
# directly in the package, such as the public namespaces.
LAYERS = "core targets reading tree parts growth engine algorithms tools * sklearn testing".split()  # noqa: SIM905
DISPLAY = ("__str__", "_repr_html_")  # These methods may import the tools that show a value.
VALUE = ("__eq__", "__hash__", "__getstate__", "__setstate__")  # A node asks its array form.
ON_USE = ("tree", "engine")  # A function there may import the kernel that routes rows.
MODULES = [
    "functree",
    *(f"functree.{name}" for name in ("stop", "estimate", "prune", "directions", "weka")),
    *(f"functree.{name}" for name in ("missing", "rpart_parts", "targets")),
    *(f"functree.{name}" for name in ("ensemble", "evaluation", "inference", "survival")),
    *(f"functree.{name}" for name in ("exchange", "datasets", "sklearn")),
    *(f"functree.{name}" for name in ("testing", "testing.strategies")),
]


def layer_of(module):
    folder = module.removeprefix("functree.").partition(".")[0]
    return folder if (ROOT / "functree" / folder / "__init__.py").exists() else "*"


def imports_in(node, layer, in_function=False):
    """The names that are imported from this package, but for the imports on use."""
    hooks = DISPLAY + VALUE if layer == "tree" else DISPLAY
    if isinstance(node, ast.ImportFrom) and node.module.startswith("functree"):
        if not (in_function and (layer, layer_of(node.module)) == ON_USE):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.FunctionDef) and node.name in hooks):
        for child in ast.iter_child_nodes(node):
            yield from imports_in(child, layer, in_function or isinstance(node, ast.FunctionDef))


@cache
def import_graph():
    """For each module, the modules that it imports."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "functree").rglob("*.py")
    }
    return {
        module: {
            name if name in paths else name.rpartition(".")[0]
            for name in imports_in(ast.parse(path.read_text("utf-8")), layer_of(module))
        }
        for module, path in paths.items()
    }


def test_imports_point_one_way():
    upward = [
        (module, imported)
        for module, imports in import_graph().items()
        for imported in imports
        if LAYERS.index(layer_of(imported)) > LAYERS.index(layer_of(module))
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


if __name__ == "__main__":
    (ROOT / "tests/signatures.txt").write_text("\n".join(signatures()) + "\n", "utf-8")
