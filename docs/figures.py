"""Draw the images of the manual again: `python docs/figures.py`.

An image that directly follows a block of code, or that block's output, is the figure that the block
draws. The images are kept in the repository, so that the pages show them in a checkout too.
"""

import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
from gallery import EXAMPLES, run, take_figures

DOCS = Path(__file__).resolve().parent
BLOCK = re.compile(
    r"^```python\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n.*?^```\n)?"
    r"(?:\n!\[[^\]]*\]\((?P<image>[^)]+)\))?",
    re.S | re.M,
)


def draw_page(page: Path) -> None:
    blocks = list(BLOCK.finditer(page.read_text("utf-8")))
    if not any(block["image"] for block in blocks):
        return
    names = {"__name__": "page"}
    for block in blocks:
        exec(block["code"], names)
        figures = take_figures()
        if block["image"]:
            (DOCS / block["image"]).write_bytes(figures[0])


if __name__ == "__main__":
    plt.switch_backend("agg")
    _, (overview,) = run(EXAMPLES / "figures.py")
    (DOCS / "images/overview.png").write_bytes(overview)
    # A page may read the checkout's tables. What it writes is thrown away.
    with TemporaryDirectory() as folder, chdir(folder):
        Path("tests").symlink_to(DOCS.parent / "tests")
        for page in sorted(DOCS.glob("*.md")):
            draw_page(page)
