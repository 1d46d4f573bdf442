"""A tree in Graphviz's DOT language."""

from __future__ import annotations

from collections import Counter

from functree.tools.show.colours import INK, LINE, fills
from functree.tools.show.outline import outline
from functree.tools.show.text import box_texts
from functree.tree.nodes import Tree

# Graphviz reads entities such as &lt; even in a plain label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
_PIECE = 2000  # It refuses a quoted string of over 16 kB, but joins shorter ones.
_MOST_ABREAST = 12
_HEADER = f"""digraph tree {{
  graph [ordering=out, bgcolor=transparent, nodesep=0.2, ranksep=0.35];
  node [shape=box, margin="0.15,0.08", color="{LINE}"];
  node [fontname=Helvetica, fontsize=11, fontcolor="{INK}"];
  edge [color="{LINE}", arrowsize=0.6];"""


def to_dot(
    tree: Tree, *, max_depth: int | None = None, max_nodes: int | None = None, full: bool = False
) -> str:
    r"""The source of a Graphviz diagram, for `dot -Tpdf tree.dot -o tree.pdf`.

    Each box gives the condition that leads to it. A wide tree runs to the right.

    - `tree`: one tree.
    - `max_depth`: the deepest level to show.
    - `max_nodes`: the most nodes to show. The heaviest splits come first.
    - `full`: whether to list all levels and surrogates, rather than shorten long lists.

    >>> print(ft.to_dot(ft.cart(ft.datasets.weather(), max_depth=1)))
    digraph tree {
    ...
      2 [label="outlook = overcast\n→ yes\nweight 4, errors 0", ...];
      0 -> 2;
    }
    """
    entries = outline(tree, max_depth, max_nodes, full=full)
    lines = [_HEADER]
    if max(Counter(entry.depth for entry in entries).values()) > _MOST_ABREAST:
        lines.append("  graph [rankdir=LR, nodesep=0.1, ranksep=0.8, splines=line];")
        lines.append("  edge [tailport=e, headport=w];")
    for at, (entry, fill) in enumerate(zip(entries, fills(entries, tree), strict=True)):
        label = "\n".join(filter(None, box_texts(entry, tree, full=full)))
        style = "rounded,filled,dashed" if entry.hidden else "rounded,filled"
        lines.append(f'  {at} [label={_quoted(label)}, style="{style}", fillcolor="{fill}"];')
        if at:
            lines.append(f"  {entry.parent} -> {at};")
    return "\n".join([*lines, "}"])


def _quoted(text: str) -> str:
    pieces = (text[at : at + _PIECE] for at in range(0, len(text), _PIECE))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in pieces)
