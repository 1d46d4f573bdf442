"""Every example runs. Each asserts what it is meant to show."""

import ast
import runpy
from pathlib import Path

import numpy as np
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


@pytest.mark.slow
def test_the_causal_forests_intervals_cover_the_effect_as_often_as_they_claim():
    pytest.importorskip("numba")
    example = runpy.run_path(str(FOLDER / "gallery/causal_forest.py"))
    rng = np.random.default_rng(1)
    covered = []
    for _ in range(10):
        queries = rng.random((200, 3))
        estimates, errors = example["effects"](*example["study"](rng), queries)
        covered.append(abs(estimates - example["true_effect"](queries)) <= 1.96 * errors)
    assert 0.90 <= np.mean(covered) <= 0.98
