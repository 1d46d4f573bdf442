"""What MkDocs adds to docs/, so that the same pages read well in a checkout and on the site.

The README becomes the home page. A file or folder that a page links to outside docs/ gets a page
under source/. Each row of names in reference.md gets a page of docstrings. Formulas become MathML,
which browsers draw without a script.
"""

import html
import inspect
import os
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
from latex2mathml.converter import convert
from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
# Code comes first, so that what merely looks like a link inside it is passed over.
LINK = re.compile(r"```.*?```|`[^`]*`|\]\((?!\w+:)(?P<target>[^)#]+)", re.S)
ROW = re.compile(r"^\| (?P<title>[^|]+) \| (?P<names>`\w+`.*) \|$", re.M)
NAME = re.compile(r"`(\w+)`")
DOCTEST = re.compile(r"^>>> .*(?:\n.+)*", re.M)
FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.S)


def on_config(config: MkDocsConfig) -> None:
    config.markdown_extensions.append(Doctests())
    config.nav[-1]["Reference"] += [{title: uri} for title, uri, _ in api_pages()]


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Follow the links from the README and the manual, and give a page to all that they reach."""
    waiting, seen = [ROOT / "README.md", *DOCS.glob("*.md")], set()
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen.add(path)
            text, linked = with_site_links(path)
            waiting += [each for each in linked if DOCS not in each.parents]
            if file := files.get_file_from_path(uri_of(path)):
                file.content_string = text
            else:
                files.append(File.generated(config, uri_of(path), content=text))
    for _, uri, text in api_pages():
        files.append(File.generated(config, uri, content=text))


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """In reference.md, link each name to its docstring."""

    def linked(row: re.Match[str]) -> str:
        module = module_of(row["title"])
        names = NAME.sub(lambda name: f"[{name[0]}][{identifier(module, name[1])}]", row["names"])
        return f"| {row['title']} | {names} |"

    if page.file.src_uri != "reference.md":
        return markdown
    index, heading, rest = markdown.partition("\n## A node")
    return ROW.sub(linked, index) + heading + rest


def on_page_content(content: str, **_: Any) -> str:
    def mathml(formula: re.Match[str]) -> str:
        tag, display = formula[1], "block" if formula[1] == "div" else "inline"
        drawn = convert(html.unescape(formula[2]), display=display)
        return f'<{tag} class="arithmatex">{drawn}</{tag}>'

    return FORMULA.sub(mathml, content)


def uri_of(path: Path) -> str:
    """Where a file or folder of the checkout is on the site."""
    if path == ROOT / "README.md":
        return "index.md"
    if DOCS in path.parents:
        return path.relative_to(DOCS).as_posix()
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


def api_pages() -> Iterator[tuple[str, str, str]]:
    """The title, place and text of a page for each row of names in reference.md."""
    index = (DOCS / "reference.md").read_text("utf-8").partition("\n## A node")[0]
    described = set()
    for row in ROW.finditer(index):
        title, module = row["title"].strip("`"), module_of(row["title"])
        prefix = "ft" if module == "functree" else title
        parts = [f"# {title}"]
        if module != "functree":
            parts.append(inspect.getdoc(pkgutil.resolve_name(module)) or "")
        for name in NAME.findall(row["names"]):
            defined = identifier(module, name)
            again = f"## {prefix}.{name}\n\nAnother name for [`{name}`][{defined}]."
            parts.append(again if defined in described else entry(prefix, name, defined))
            described.add(defined)
        yield title, f"api/{title.lower().replace(' ', '-')}.md", "\n\n".join(parts)


def entry(prefix: str, name: str, defined: str) -> str:
    """One name's heading, signature and docstring."""
    value = pkgutil.resolve_name(defined)
    if not (inspect.isclass(value) and attrs.has(value)):
        members = ", members: false" if inspect.ismodule(value) else ""
        options = f"heading: {prefix}.{name}, toc_label: {name}{members}"
        return f"::: {defined}\n    options: {{{options}}}"
    # mkdocstrings reads the source, so it cannot see the constructor that attrs writes.
    arguments = [
        x.replace(annotation=x.empty) for x in inspect.signature(value).parameters.values()
    ]
    signature = re.sub(r"<function (\S+) at \w+>", r"\1", str(inspect.Signature(arguments)))
    options = "show_root_heading: false, show_root_toc_entry: false, heading_level: 3"
    return (
        f'## {prefix}.{name} {{#{defined} data-toc-label="{name}"}}\n\n'
        f"```python\n{name}{signature.replace('=NOTHING', '=...')}\n```\n\n"
        f"::: {defined}\n    options: {{{options}}}"
    )


def module_of(title: str) -> str:
    """A row's title is a module in backquotes, or else a heading for names at the top level."""
    return re.sub(r"^ft\b", "functree", title.strip("`")) if "`" in title else "functree"


def identifier(module: str, name: str) -> str:
    """Name a function or class by where it is defined, since a module may share its public name."""
    value = pkgutil.resolve_name(f"{module}:{name}")
    if inspect.isfunction(value) or inspect.isclass(value):
        return f"{value.__module__}.{value.__name__}"
    return f"{module}.{name}"


class Doctests(Extension, Preprocessor):
    """Show a docstring's examples as code. Markdown would take `>>>` for a quotation."""

    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(self, "doctests", 100)

    def run(self, lines: list[str]) -> list[str]:
        text = "\n".join(lines)
        return lines if "```" in text else DOCTEST.sub(r"```pycon\n\g<0>\n```", text).split("\n")
