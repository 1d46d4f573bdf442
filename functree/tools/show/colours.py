"""The colours that all outputs share."""

import math
from collections.abc import Sequence
from typing import Any

from functree.core.errors import call
from functree.tools.show.outline import Entry
from functree.tree.nodes import Leaf, Tree

# Okabe and Ito's palette for colour-blind readers. Grey stands for its black, which would vanish
# on a dark page.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999")
INK = "#1a1a1a"
FAINT_INK = "#444444"
LINE = "#888888"
PAPER = "#f4f4f4"


def class_colour(code: int) -> str:
    """The colour of a class. Past the palette's end it comes round again, paler and then darker."""
    lap, place = divmod(code, len(PALETTE))
    colour = PALETTE[place]
    shades = [colour, mix(colour, "#ffffff", 0.5), mix(colour, "#000000", 0.35)]
    return shades[lap % len(shades)]


def line_style(number: int) -> dict[str, Any]:
    """The look of one of many curves. Past the palette's end they are dashed, and then dotted."""
    lap, place = divmod(number, len(PALETTE))
    return {"color": PALETTE[place], "linestyle": ("-", "--", ":")[lap % 3]}


def mix(colour: str, other: str, share: float) -> str:
    """Move a colour some share of the way to another."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(ours + share * (theirs - ours)) for ours, theirs in pairs).hex()


def heights(entries: Sequence[Entry]) -> list[float | None]:
    """Place each node's answer between the least (0) and the greatest (1), if it is a float."""
    target = entries[0].node.schema.target
    said = [call("target's", target.answer, entry.speaker.prediction) for entry in entries]
    # Halved, so that the difference of two huge values is finite.
    halves = [x / 2 if isinstance(x, float) and not math.isnan(x) else None for x in said]
    known = [half for half in halves if half is not None and math.isfinite(half)]
    low, high = min(known, default=0), max(known, default=0)

    def height(half: float | None) -> float | None:
        if half is not None and math.isinf(half):  # Such as a median that is never reached.
            return float(half > 0)
        return None if half is None or low == high else (half - low) / (high - low)

    return list(map(height, halves))


def fills(entries: Sequence[Entry], root: Tree) -> list[str]:
    """A pale fill for each node's box, on which ink can be read whatever the page's colour."""
    codes = root.schema.class_codes

    def fill(entry: Entry, height: float | None) -> str:
        if not isinstance(entry.node, Leaf):
            return PAPER
        if codes:
            return mix("#ffffff", class_colour(codes.get(entry.speaker.prediction, -1)), 0.35)
        return mix("#ffffff", PALETTE[0], 0.2 if height is None else 0.08 + 0.42 * height)

    return list(map(fill, entries, heights(entries)))
