"""The reference: each row of names in reference.md gets a page of docstrings."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path

import attrs

from functree.testing import laws

REFERENCE = Path(__file__).resolve().parent / "reference.md"
AFTER_THE_NAMES = "\n## A node"
ROW = re.compile(r"^\| (?P<topic>[^|]+) \| (?P<names>`.*) \|$", re.M)
# A module is followed by a colon, and holds the names after it. Those before any are in `ft`.
NAME = re.compile(r"`(?P<name>[\w.]+)`(?P<colon>:)?")


def rows() -> Iterator[re.Match[str]]:
    return ROW.finditer(REFERENCE.read_text("utf-8").partition(AFTER_THE_NAMES)[0])


def uri_of(topic: str) -> str:
    return f"api/{re.sub(r'[^a-z0-9]+', '-', topic.lower())}.md"


def navigation() -> list[object]:
    topics = ({row["topic"]: uri_of(row["topic"])} for row in rows())
    return [{"All names": "reference.md"}, *topics]


def names_in(row: re.Match[str]) -> Iterator[tuple[str, re.Match[str]]]:
    """Each name of a row, after the module that it is in."""
    module = "ft"
    for found in NAME.finditer(row["names"]):
        if found["colon"]:
            module = found["name"]
        else:
            yield module, found


def with_links(markdown: str) -> str:
    """The text of reference.md, with each name linked to its docstring."""

    def linked(row: re.Match[str]) -> str:
        names = row["names"]
        for module, found in reversed(list(names_in(row))):
            link = f"[{found[0]}][{identifier(module, found['name'])}]"
            names = names[: found.start()] + link + names[found.end() :]
        return f"| {row['topic']} | {names} |"

    tables, heading, rest = markdown.partition(AFTER_THE_NAMES)
    return ROW.sub(linked, tables) + heading + rest


def api_files() -> Iterator[tuple[str, str]]:
    """The place on the site and the text of each topic's page."""
    described = set()
    for row in rows():
        parts = [f"# {row['topic']}"]
        for module, found in names_in(row):
            name = found["name"]
            defined = identifier(module, name)
            again = f"## {module}.{name}\n\nAnother name for [`{name}`][{defined}]."
            parts.append(again if defined in described else entry(module, name, defined))
            described.add(defined)
        yield uri_of(row["topic"]), "\n\n".join(parts)


def entry(module: str, name: str, defined: str) -> str:
    """One name's heading, signature and docstring."""
    value = pkgutil.resolve_name(defined)
    label = f"{module}.{name}".removeprefix("ft.").removeprefix("functree.")
    if value is laws:
        options = f"heading: {module}.{name}, toc_label: {label}, members: false"
        return "\n\n".join([f"::: {defined}\n    options: {{{options}}}", *tables_of_laws()])
    if not (inspect.isclass(value) and attrs.has(value)):
        members = ", members: false" if inspect.ismodule(value) else ""
        options = f"heading: {module}.{name}, toc_label: {label}{members}"
        return f"::: {defined}\n    options: {{{options}}}"
    # mkdocstrings reads the source, so it cannot see the constructor that attrs writes.
    parameters = inspect.signature(value).parameters.values()
    untyped = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    signature = re.sub(r"<function (\S+) at \w+>", r"\1", str(untyped))
    options = "show_root_heading: false, show_root_toc_entry: false, heading_level: 3"
    return (
        f'## {module}.{name} {{#{defined} data-toc-label="{label}"}}\n\n'
        f"```python\n{name}{signature.replace('=NOTHING', '=...')}\n```\n\n"
        f"::: {defined}\n    options: {{{options}}}"
    )


def tables_of_laws() -> Iterator[str]:
    """For each kind of part, its laws and their claims, which begin their docstrings."""
    for kind in laws.__all__:
        lines = [f"### laws.{kind}", "", "| Law | Claim |", "|---|---|"]
        module = getattr(laws, kind)
        for name, law in vars(module).items():
            if name in module.__all__ and inspect.isfunction(law):
                lines.append(f"| `{name}` | {inspect.getdoc(law).splitlines()[0]} |")
        yield "\n".join(lines)


def identifier(module: str, name: str) -> str:
    """Name a function or class by where it is defined, since a module may share its public name."""
    module = re.sub(r"^ft\b", "functree", module)
    value = pkgutil.resolve_name(f"{module}:{name}")
    if inspect.isfunction(value) or inspect.isclass(value):
        return f"{value.__module__}.{value.__name__}"
    return f"{module}.{name}"
