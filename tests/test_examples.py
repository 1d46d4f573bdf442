"""Every example runs. Each asserts what it is meant to show."""

import ast
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot

FOLDER = Path(__file__).parent.parent / "examples"
each_example = pytest.mark.parametrize(
    "path", sorted(FOLDER.rglob("*.py")), ids=lambda path: path.stem
)


@each_example
def test_the_docstring_has_a_title_and_a_description_for_the_gallery(path):
    title, description, *_ = ast.get_docstring(ast.parse(path.read_text("utf-8"))).split("\n\n")
    assert len(title) < 50
    assert not title.endswith(".")
    assert description.endswith((".", "?"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:shap")
@each_example
def test_example(path, monkeypatch, capsys):
    if "ft.compiled(" in path.read_text("utf-8"):
        pytest.importorskip("numba")
    pyplot.switch_backend("agg")
    monkeypatch.setattr(pyplot, "show", lambda: pyplot.close("all"))
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out
