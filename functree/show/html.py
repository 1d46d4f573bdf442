"""A tree as collapsible HTML, with no script."""

import html
from collections.abc import Sequence
from itertools import accumulate

from functree.errors import check_number
from functree.show.colours import PALETTE, class_colour, heights
from functree.show.outline import Entry, outline
from functree.show.text import (
    MOST_INDENTS,
    amount_text,
    hidden_text,
    prediction_text,
    printable,
    summary_text,
)
from functree.tree.nodes import Leaf, Tree

# Browsers flatten elements nested over 512 deep, libxml2 stops at 256, and the page needs some.
_DEEPEST = 200
_OPEN_LINES = 40
_MOST_IN_KEY = 24
_MOST_IN_BAR = 8

# Text takes the page's colour and greys are translucent, so one style suits light and dark pages.
_STYLE = """<style>
.functree{font:13px/1.65 system-ui,sans-serif;overflow-x:auto;text-align:left}
.functree summary,.functree p{margin:0;padding:0}
.functree summary,.functree .leaf{white-space:nowrap}
.functree summary{cursor:pointer;display:block}
.functree summary:hover{background:#8882}
.functree summary::-webkit-details-marker{display:none}
.functree summary::before,.functree .leaf::before{content:"";display:inline-block;width:14px}
.functree summary::before{content:"\\25b8"}
.functree [open]>summary::before{content:"\\25be"}
.functree details>:not(summary){margin:0 0 0 4px;padding-left:12px;border-left:1px solid #8886}
.functree details.flat>:not(summary){margin:0;padding:0;border:0}
.functree span{display:inline-block;vertical-align:top;white-space:pre-wrap;
width:max-content;max-width:60em}
.functree i{display:inline-block;width:56px;height:10px;margin-right:7px;border-radius:2px;
box-shadow:0 0 0 1px #8888;print-color-adjust:exact}
.functree .key i{width:10px;margin-right:4px}
.functree .key span{margin:0 14px 4px 0}
.functree small{font-size:12px;opacity:.75;margin-left:4px}
</style>"""


def to_html(tree: Tree, *, max_depth: int | None = None, max_nodes: int | None = 2000) -> str:
    """A fragment of HTML in which each split folds away. This is what a notebook shows.

    Bars give the class proportions or, in regression, the prediction between the least and the
    greatest. Past `max_nodes` the heaviest splits are shown, and nothing deeper than 200 ever is,
    since browsers limit nesting. The output says what it leaves out; `subtree` reaches the rest.

    >>> page = ft.to_html(ft.id3(ft.datasets.weather()), max_nodes=4)
    >>> page.count("<details"), "Showing 4 of 8 nodes" in page
    (3, True)
    """
    if max_depth is not None:
        check_number("max_depth", max_depth, whole=True)
    entries = outline(tree, _DEEPEST if max_depth is None else min(max_depth, _DEEPEST), max_nodes)
    open_depth = _open_depth(entries)
    # The last two classes keep notebooks from reading a pair of $ as mathematics.
    pieces = ['<div class="functree tex2jax_ignore mathjax_ignore">', _STYLE, _key(tree)]
    endings: list[str] = []
    for entry, height in zip(entries, heights(entries), strict=True):
        while len(endings) > entry.depth:
            pieces.append(endings.pop())
        line = _bar(entry, height, tree) + _words(entry, tree)
        if isinstance(entry.node, Leaf):
            pieces.append(f'<p class="leaf">{line}</p>')
            continue
        options = " open" * (entry.depth < open_depth)
        options += ' class="flat"' * (entry.depth >= MOST_INDENTS)
        pieces.append(f"<details{options}><summary>{line}</summary>")
        note = f'<p class="leaf"><small>{hidden_text(entry.hidden)}</small></p>'
        endings.append(note * bool(entry.hidden) + "</details>")
    return "".join([*pieces, *endings[::-1], _footnote(entries, tree), "</div>"])


def _open_depth(entries: Sequence[Entry]) -> int:
    """The deepest level down to which the tree fits on a screen; the root always starts open."""
    depths = sorted(entry.depth for entry in entries)
    return max(1, depths[_OPEN_LINES] - 1) if len(depths) > _OPEN_LINES else depths[-1]


def _words(entry: Entry, root: Tree) -> str:
    text = f"[{entry.depth}] " * (entry.depth > MOST_INDENTS) + _escape(entry.condition)
    if isinstance(entry.node, Leaf):
        text += f" → <b>{_escape(prediction_text(entry.speaker.prediction, root))}</b>"
    return f"<span>{text} <small>{summary_text(entry.node, root)}</small></span>"


def _bar(entry: Entry, height: float | None, root: Tree) -> str:
    classes = root.schema.classes
    if not classes:
        if height is None:
            return ""
        said = prediction_text(entry.speaker.prediction, root)
        return _stripes([(PALETTE[0], height), ("#0000", 1 - height)], said)
    counts = entry.node.leaf.counts_in(classes)
    present = [code for code, count in enumerate(counts) if count]
    shown = sorted(sorted(present, key=lambda code: -counts[code])[:_MOST_IN_BAR])
    total = sum(counts)
    stripes = [(class_colour(code), counts[code] / total) for code in shown]
    titles = [f"{classes[code]}: {amount_text(counts[code])}" for code in shown]
    if rest := len(present) - len(shown):
        stripes.append(("#0000", 1 - sum(share for _, share in stripes)))
        titles.append(f"{rest} more")
    return _stripes(stripes, ", ".join(titles) or "no training rows")


def _stripes(stripes: Sequence[tuple[str, float]], title: str) -> str:
    """A bar as one element, however many colours it has."""
    ends = accumulate(share for _, share in stripes)
    stops = [f"{colour} 0 {end:.0%}" for (colour, _), end in zip(stripes, ends, strict=True)]
    paint = stripes[0][0] if stripes else "none"
    if len(stripes) > 1:
        paint = f"linear-gradient(90deg,{','.join(stops)})"
    return f'<i style="background:{paint}" title="{_escape(title)}"></i>'


def _key(tree: Tree) -> str:
    classes = tree.schema.classes
    items = [
        f'<span><i style="background:{class_colour(code)}"></i>{_escape(str(label))}</span>'
        for code, label in enumerate(classes[:_MOST_IN_KEY])
    ]
    if len(classes) > _MOST_IN_KEY:
        items.append(f"<span>and {len(classes) - _MOST_IN_KEY:,} more</span>")
    return f'<p class="key">{"".join(items)}</p>' if items else ""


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


def _escape(text: str) -> str:
    return html.escape(printable(text))
