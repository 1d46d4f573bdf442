"""The code in the README and the manual runs, and prints what the page says it prints."""

import importlib
import inspect
import re
from pathlib import Path

import pytest
from matplotlib import pyplot

import functree as ft
from tests.test_layout import MODULES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# A Python block, and the text block that follows it directly, if there is one.
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.S | re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_code_prints_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tests").symlink_to(ROOT / "tests")  # A page may read the checkout's tables.
    pyplot.switch_backend("agg")
    names = {"__name__": "page"}
    for code, shown in BLOCK.findall(page.read_text("utf-8")):
        if "ft.compiled(" in code:
            pytest.importorskip("numba")
        if "to_onnx(" in code:
            pytest.importorskip("onnxruntime")
        exec(compile(code, str(page), "exec"), names)
        pyplot.close("all")
        printed = capsys.readouterr().out
        if shown:
            assert printed.split() == shown.split(), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_changelog_starts_with_this_version():
    versions = re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)
    assert versions[0] == ft.__version__


@pytest.mark.parametrize("module_name", MODULES)
def test_each_public_function_names_its_options_in_its_docstring(module_name):
    module = importlib.import_module(module_name)
    lacking = []
    for function in filter(inspect.isfunction, (getattr(module, name) for name in module.__all__)):
        prose = inspect.getdoc(function).partition(">>> ")[0]
        named = re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", prose)))
        for name, parameter in inspect.signature(function).parameters.items():
            is_option = parameter.default is not parameter.empty
            if (is_option or parameter.kind is parameter.KEYWORD_ONLY) and name not in named:
                lacking.append(f"{function.__name__}({name})")
    assert lacking == []
