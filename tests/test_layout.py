"""The rule of imports, and what is public."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A module imports only from its own layer and those before it. It is in the layer that names it
# most closely.
LAYERS = """
    core parts.targets algorithms.survival.targets reading tree parts.criteria parts.candidates
    parts.selectors parts.splitters parts.stop_rules parts.routing growth parts.pruners
    targets directions stop missing prune estimate engine
    algorithms weka rpart_parts inference ensemble
    algorithms.j48.recipe algorithms.rpart.recipe algorithms.ctree.recipe
    tools algorithms.survival.plot survival evaluation exchange datasets migrations sklearn testing
""".split()  # noqa: SIM905
DISPLAY = {("tree.nodes", "tools")}  # A node prints itself.
MODULES = [
    "functree",
    *(f"functree.{name}" for name in ("stop", "estimate", "prune", "directions", "weka")),
    *(f"functree.{name}" for name in ("missing", "rpart_parts", "targets")),
    *(f"functree.{name}" for name in ("ensemble", "evaluation", "inference", "survival")),
    *(f"functree.{name}" for name in ("datasets", "sklearn", "testing", "testing.strategies")),
]


def layer_of(name):
    layers = [x for x in LAYERS if f"{name}.".startswith(f"{x}.")]
    return max(layers, key=len)


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("functree"):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (layer_of(name.removeprefix("functree.")) for name in names)


def test_imports_point_one_way():
    package, faults = ROOT / "functree", set()
    on_top = {package / name for name in ("__init__.py", "__main__.py", "parts/__init__.py")}
    for path in set(package.rglob("*.py")) - on_top:
        name = ".".join(path.relative_to(package).with_suffix("").parts)
        own = LAYERS.index(layer_of(name))
        faults |= {(name, x) for x in imported_layers(path) if LAYERS.index(x) > own}
    assert faults == DISPLAY


def test_no_modules_import_each_other_but_for_a_nodes_display():
    def imports(path):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                named = [f"{node.module}.{alias.name}" for alias in node.names]
                yield from (name if name in paths else node.module for name in named)

    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "functree").rglob("*.py")
    }
    graph = {name: set(imports(path)) for name, path in paths.items()}
    graph["functree.tree.nodes"] -= {"functree.tools.show.text", "functree.tools.show.html"}
    assert len(list(TopologicalSorter(graph).static_order())) > len(paths)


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
    return re.sub(r"<function (\S+) at \w+>", r"\1", str(shown))


def members(kind):
    """The public methods and attributes that this package gives a class."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("functree")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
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


def test_released_signatures_have_only_gained_options():
    def split(line):
        name, _, arguments = line.partition("(")
        in_order, _, by_keyword = arguments.removesuffix(")").partition("*, ")
        return name, (in_order.rstrip(", "), re.split(r", (?=\w+(?:=|$))", by_keyword))

    now = dict(map(split, signatures()))
    released = (ROOT / "tests/release/signatures.txt").read_text("utf-8").splitlines()
    for name, (in_order, by_keyword) in map(split, released):
        assert now[name][0] == in_order, name
        assert set(by_keyword) <= {"", *now[name][1]}, name
        assert all("=" in option for option in set(now[name][1]) - set(by_keyword)), name


if __name__ == "__main__":
    (ROOT / "tests/signatures.txt").write_text("\n".join(signatures()) + "\n", "utf-8")
