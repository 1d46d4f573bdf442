"""The gallery: each example is run, and gets a page with its figures, its output and its code.

An example's docstring gives its title, a description and, last, its paper.
"""

import ast
import io
import re
import runpy
from collections.abc import Iterator
from contextlib import redirect_stdout
from html import escape
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import matplotlib.pyplot as plt
from PIL import Image

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
INDEX = "examples/index.md"
SECTIONS = {"Using functree": EXAMPLES, "Published methods": EXAMPLES / "gallery"}
INTRODUCTION = """\
Each example is a script that runs in a clone, as in `python examples/diagonal.py`, once the `dev`
extra is installed. The published methods use only public names, so you can copy one and change it.
"""
THUMBNAIL_PIXELS = (560, 400)
THUMBNAIL_LINES = 8


class Example(NamedTuple):
    path: Path
    title: str
    description: str
    code: str

    @classmethod
    def read(cls, path: Path) -> "Example":
        source = path.read_text("utf-8")
        module = ast.parse(source)
        title, _, description = ast.get_docstring(module).partition("\n\n")
        code = "\n".join(source.splitlines()[module.body[0].end_lineno :]).strip()
        return cls(path, title, description, code)

    @property
    def name(self) -> str:
        """Its place beneath the gallery's folder on the site, without a suffix."""
        return self.path.relative_to(EXAMPLES).with_suffix("").as_posix()

    @property
    def summary(self) -> str:
        """The first sentence of its description."""
        return re.split(r"(?<=[.?])\s", self.description, maxsplit=1)[0].replace("\n", " ")


def examples_in(folder: Path) -> list[Example]:
    """In the order of their titles, but with the quickstart first."""
    examples = map(Example.read, folder.glob("*.py"))
    return sorted(examples, key=lambda each: (each.name != "quickstart", each.title.lower()))


def navigation() -> list[object]:
    sections = (
        {heading: [f"examples/{each.name}.md" for each in examples_in(folder)]}
        for heading, folder in SECTIONS.items()
    )
    return [{"All examples": INDEX}, *sections]


def gallery_files() -> Iterator[tuple[str, str | bytes]]:
    """The place on the site and the content of every page and image."""
    index = ["# Gallery", INTRODUCTION]
    for heading, folder in SECTIONS.items():
        cards = []
        for example in examples_in(folder):
            output, figures = run(example.path)
            yield f"examples/{example.name}.md", page(example, output, len(figures))
            for number, figure in enumerate(figures):
                yield f"examples/{example.name}-{number}.png", figure
            if figures:
                yield f"examples/{example.name}-small.png", thumbnail(figures[0])
            cards.append(card(example, output, has_figure=bool(figures)))
        index += [f"## {heading}", '<div class="grid cards gallery" markdown>', *cards, "</div>"]
    yield INDEX, "\n\n".join(index)


def run(path: Path) -> tuple[str, list[bytes]]:
    """What a script prints, and the figures that it draws."""
    plt.switch_backend("agg")
    with redirect_stdout(io.StringIO()) as output, patch.object(plt, "show"), plt.rc_context():
        runpy.run_path(str(path), run_name="__main__")
        return output.getvalue(), take_figures()


def take_figures() -> list[bytes]:
    """Close pyplot's figures, and give each as a PNG."""
    figures = []
    for number in plt.get_fignums():
        image = io.BytesIO()
        plt.figure(number).savefig(image, format="png", dpi=110, bbox_inches="tight")
        figures.append(image.getvalue())
    plt.close("all")
    return figures


def thumbnail(figure: bytes) -> bytes:
    image = Image.open(io.BytesIO(figure))
    image.thumbnail(THUMBNAIL_PIXELS)
    small = io.BytesIO()
    image.save(small, format="png")
    return small.getvalue()


def page(example: Example, output: str, figures: int) -> str:
    parts = [
        f"# {example.title}",
        example.description,
        *(f"![{example.title}]({example.path.stem}-{number}.png)" for number in range(figures)),
        "## Code",
        f'```python title="examples/{example.name}.py"\n{example.code}\n```',
        "## Output",
        f"```text\n{output.strip()}\n```",
    ]
    return "\n\n".join(parts)


def card(example: Example, output: str, *, has_figure: bool) -> str:
    """A thumbnail, a title and a summary. Without a figure, the thumbnail is the first output."""
    if has_figure:
        picture = f"![{example.title}]({example.name}-small.png)"
    else:
        lines = map(escape, output.splitlines()[:THUMBNAIL_LINES])
        picture = f"<samp>{'<br>'.join(lines)}</samp>"
    return f"- [{picture} **{example.title}**]({example.name}.md)\n  {example.summary}"
