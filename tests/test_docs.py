"""The code in the README and the manual runs, and prints what the page says it prints."""

import re
from pathlib import Path

import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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
