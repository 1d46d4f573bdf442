"""A tree as collapsible HTML, with no script."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from itertools import accumulate, pairwise

from functree.core.errors import check_number
from functree.tools.show.colours import PALETTE, class_colour, heights
from functree.tools.show.outline import Entry, outline
from functree.tools.show.text import (
    MOST_INDENTS,
    depth_text,
    hidden_text,
    largest_classes,
    prediction_text,
    summary_text,
)
from functree.tree.nodes import Leaf, Tree
from functree.tree.words import label_text

# Browsers flatten elements nested over 512 deep, libxml2 stops at 256, and the page needs some.
_DEEPEST = 200
_OPEN_LINES = 40
_MOST_IN_KEY = 24
_MOST_IN_BAR = 8
_BAR_WIDTH = 56
_KEY_WIDTH = 10

# Text takes the page's colour and greys are translucent, so one style suits light and dark pages.
# An untrusted notebook drops this, so the tree must stand without it: <ul> indents by
# itself, and each stripe of a bar carries its own colour and width.
_STYLE = """<style>
.functree{font:13px/22px system-ui,sans-serif;overflow-x:auto;text-align:left}
.functree summary,.functree p{margin:0;padding:0}
.functree summary,.functree details p{white-space:pre}
.functree summary{cursor:pointer;display:block}
.functree summary:hover{background:#8882}
.functree summary::-webkit-details-marker{display:none}
.functree summary::before,.functree details p::before{content:"";display:inline-block;width:14px}
.functree summary::before{content:"\\25b8"}
.functree [open]>summary::before{content:"\\25be"}
.functree details>ul{margin:0 0 0 4px;padding:0 0 0 12px;border-left:1px solid #8886}
.functree i{display:inline-flex;vertical-align:middle;height:10px;margin-top:-1px;
border-radius:2px;overflow:hidden;box-shadow:0 0 0 1px #8888}
.functree span{display:inline-block;margin:0 10px 4px 0}
.functree small{font-size:12px;line-height:1;opacity:.75;margin-left:4px}
</style>"""


def to_html(
    tree: Tree, *, max_depth: int | None = None, max_nodes: int | None = 2000, full: bool = False
) -> str:
    """A fragment of HTML in which each split folds away. This is what a notebook shows.

    Bars give the class proportions or, in regression, the prediction between the least and the
    greatest. The output says what it leaves out, and `subtree` reaches the rest.

    - `tree`: one tree.
    - `max_depth`: the deepest level to show. It is at most 200, since browsers limit nesting.
    - `max_nodes`: the most nodes to show, or None for all. The heaviest splits come first.
    - `full`: whether to list all levels and surrogates, rather than shorten long lists.

    >>> page = ft.to_html(ft.id3(ft.datasets.weather()), max_nodes=4)
    >>> page.count("<details"), "Showing 4 of 8 nodes" in page
    (3, True)
    """
    if max_depth is not None:
        check_number("max_depth", max_depth, whole=True)
    deepest = _DEEPEST if max_depth is None else min(max_depth, _DEEPEST)
    entries = outline(tree, deepest, max_nodes, full=full)
    open_depth = _open_depth(entries)
    # The last two classes keep notebooks from reading a pair of $ as mathematics.
    pieces = ['<div class="functree tex2jax_ignore mathjax_ignore">', _STYLE, _key(tree)]
    endings: list[str] = []
    for entry, height in zip(entries, heights(entries), strict=True):
        while len(endings) > entry.depth:
            pieces.append(endings.pop())
        line = _bar(entry, height, tree) + _words(entry, tree, full)
        if isinstance(entry.node, Leaf):
            pieces.append(f"<p>{line}</p>")
            continue
        opening = "<details open>" if entry.depth < open_depth else "<details>"
        start, end = ("<ul>", "</ul>") if entry.depth < MOST_INDENTS else ("", "")
        pieces.append(f"{opening}<summary>{line}</summary>{start}")
        if entry.hidden:
            end = f"<p><small>{hidden_text(entry.hidden)}</small></p>{end}"
        endings.append(f"{end}</details>")
    return "".join([*pieces, *endings[::-1], _footnote(entries, tree), "</div>"])


def _open_depth(entries: Sequence[Entry]) -> int:
    """The deepest level down to which the tree fits on a screen; the root always starts open."""
    depths = sorted(entry.depth for entry in entries)
    if len(depths) <= _OPEN_LINES:
        return depths[-1]
    return max(1, depths[_OPEN_LINES] - 1)


def _words(entry: Entry, root: Tree, full: bool) -> str:
    text = depth_text(entry.depth) + escape(entry.condition)
    if isinstance(entry.node, Leaf):
        text += f" → <b>{escape(prediction_text(entry.speaker.prediction, root, full=full))}</b>"
    small = "; ".join(filter(None, [summary_text(entry.node, root), entry.surrogates]))
    return f"{text} <small>{escape(small)}</small>"


def _bar(entry: Entry, height: float | None, root: Tree) -> str:
    classes = root.schema.classes
    if not classes:
        if height is None:
            return ""
        said = prediction_text(entry.speaker.prediction, root)
        return _stripes([(PALETTE[0], height)], said)
    counts = entry.node.leaf.counts_in(classes)
    shown, title = largest_classes(classes, counts, _MOST_IN_BAR)
    total = sum(counts)
    stripes = [(class_colour(code), counts[code] / total) for code in shown]
    return _stripes(stripes, title or "no training rows")


def _stripes(stripes: Sequence[tuple[str, float]], title: str, width: int = _BAR_WIDTH) -> str:
    """A bar of colours with their shares. What they leave over stays clear."""
    ends = [round(width * end) for end in accumulate(share for _, share in stripes)]
    paints = [*(colour for colour, _ in stripes), "transparent"]
    pieces = (
        f'<u style="border-left:{end - start}px solid {paint}"></u>'
        for paint, (start, end) in zip(paints, pairwise([0, *ends, width]), strict=True)
        if end > start
    )
    return f'<i title="{escape(title)}">{"".join(pieces)}</i>\N{EN SPACE}'


def _key(tree: Tree) -> str:
    classes = tree.schema.classes
    items = [
        f"<span>{_stripes([(class_colour(code), 1)], text, _KEY_WIDTH)}{escape(text)}</span>"
        for code, text in enumerate(map(label_text, classes[:_MOST_IN_KEY]))
    ]
    if len(classes) > _MOST_IN_KEY:
        items.append(f"<span>and {len(classes) - _MOST_IN_KEY:,} more</span>")
    return f'<p class="key">{" ".join(items)}</p>' if items else ""


def _footnote(entries: Sequence[Entry], tree: Tree) -> str:
    if len(entries) == tree.size:
        return ""
    remedy = "to_html(tree, max_depth=None, max_nodes=None) shows more"
    if any(entry.hidden and entry.depth == _DEEPEST for entry in entries):
        remedy = f"Browsers limit nesting, so this stops at depth {_DEEPEST}"
    return (
        f"<p><small>Showing {len(entries):,} of {tree.size:,} nodes. {remedy}; "
        "print(tree) shows all, and subtree(tree, path) any part.</small></p>"
    )
