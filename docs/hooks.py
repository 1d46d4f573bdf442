"""What MkDocs adds to docs/, so that the same pages read well in a checkout and on the site.

The README becomes the home page. A file or folder that a page links to outside docs/ gets a page
under source/. `gallery.py` makes the pages of the examples, and `api.py` those of the docstrings.
Formulas become MathML, which browsers draw without a script.
"""

import html
import os
import re
from pathlib import Path
from typing import Any

import api
import gallery
from latex2mathml.converter import convert
from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
AT_THE_ROOT = {ROOT / "README.md": "index.md", ROOT / "CHANGELOG.md": "changelog.md"}
# Code comes first, so that what merely looks like a link inside it is passed over.
LINK = re.compile(r"```.*?```|`[^`]*`|\]\((?!\w+:)(?P<target>[^)#]+)", re.S)
DOCTEST = re.compile(r"^>>> .*(?:\n.+)*", re.M)
FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.S)


def on_config(config: MkDocsConfig) -> None:
    config.markdown_extensions.append(Doctests())
    config.nav.insert(1, {"Gallery": gallery.navigation()})
    config.nav.append({"Reference": api.navigation()})


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Follow the links from the README and the manual, and give a page to all that they reach."""
    made = dict([*gallery.gallery_files(), *api.api_files()])
    for uri, content in made.items():
        files.append(File.generated(config, uri, content=content))
    waiting = [*AT_THE_ROOT, *DOCS.glob("*.md")]
    seen = set()
    while waiting:
        if (path := waiting.pop()) not in seen and uri_of(path) not in made:
            seen.add(path)
            text, linked = with_site_links(path)
            waiting += [each for each in linked if DOCS not in each.parents]
            if file := files.get_file_from_path(uri_of(path)):
                file.content_string = text
            else:
                files.append(File.generated(config, uri_of(path), content=text))


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    return api.with_links(markdown) if page.file.src_uri == "reference.md" else markdown


def on_page_content(content: str, **_: Any) -> str:
    def mathml(formula: re.Match[str]) -> str:
        tag = formula[1]
        display = "block" if tag == "div" else "inline"
        drawn = convert(html.unescape(formula[2]), display=display)
        return f'<{tag} class="arithmatex">{drawn}</{tag}>'

    return FORMULA.sub(mathml, content)


def uri_of(path: Path) -> str:
    """Where a file or folder of the checkout is on the site."""
    if path in AT_THE_ROOT:
        return AT_THE_ROOT[path]
    if DOCS in path.parents:
        return path.relative_to(DOCS).as_posix()
    if path in gallery.SECTIONS.values():
        return gallery.INDEX
    if gallery.EXAMPLES in path.parents:
        return path.relative_to(ROOT).with_suffix(".md").as_posix()
    return f"source/{path.relative_to(ROOT).as_posix().removesuffix('.md')}.md"


def markdown_of(path: Path) -> str:
    """A page as it is, a folder as a list of links, and any other file as a block of code."""
    if path.suffix == ".md":
        return path.read_text("utf-8")
    if path.is_dir():
        names = [each.relative_to(path).as_posix() for each in sorted(path.rglob("*.py"))]
        body = "\n".join(f"- [`{name}`]({path.name}/{name})" for name in names)
    else:
        body = f"````{path.suffix[1:] or 'text'}\n{path.read_text('utf-8')}````"
    title = path.relative_to(ROOT).as_posix()
    return f"---\ntitle: {title}\nsearch: {{exclude: true}}\n---\n# `{title}`\n\n{body}\n"


def with_site_links(path: Path) -> tuple[str, list[Path]]:
    """A page whose links lead to places on the site, and the paths that they led to before."""
    linked = []

    def moved(match: re.Match[str]) -> str:
        if not match["target"] or not (target := path.parent / match["target"]).exists():
            return match[0]  # MkDocs reports a broken link.
        linked.append(target.resolve())
        link = os.path.relpath(uri_of(linked[-1]), Path(uri_of(path)).parent)
        return f"]({Path(link).as_posix()}"

    return LINK.sub(moved, markdown_of(path)), linked


class Doctests(Extension, Preprocessor):
    """Show a docstring's examples as code. Markdown would take `>>>` for a quotation."""

    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(self, "doctests", 100)

    def run(self, lines: list[str]) -> list[str]:
        text = "\n".join(lines)
        return lines if "```" in text else DOCTEST.sub(r"```pycon\n\g<0>\n```", text).split("\n")
