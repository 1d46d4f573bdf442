"""What the plots share: their axes, and text that appears as it was typed."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

from functree.core.errors import PartError, optional_import

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_IN_LEGEND = 24


def library(module: str) -> Any:
    """One of matplotlib's modules, imported on use."""
    return optional_import(f"matplotlib.{module}", "plot")


def axes(ax: "Axes | None", inches: tuple[float, float] | None = None) -> "Axes":
    """The caller's axes, or else those of a new figure."""
    if ax is None:
        ax = library("pyplot").subplots(figsize=inches, layout="constrained")[1]
    if not isinstance(ax, library("axes").Axes):
        raise PartError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    return cast("Axes", ax)


def literal(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties that turn off mathematics, and add installed fonts for other scripts."""
    fonts = library("font_manager")
    default = fonts.FontProperties()
    families = list(default.get_family())
    lacking = set(map(ord, "".join(texts))) - {ord("\n")}
    lacking.difference_update(fonts.get_font(fonts.findfont(default)).get_charmap())
    # Last Resort claims every letter, and draws a box for each.
    plain = (f for f in fonts.fontManager.ttflist if f.style == "normal" and f.weight == 400)
    usable = (font for font in plain if not font.name.startswith("Last Resort"))
    for font in sorted(usable, key=lambda font: ("Sans" not in font.name, font.name)):
        if not lacking:
            break
        try:
            found = lacking.intersection(fonts.get_font(font.fname).get_charmap())
        except (OSError, RuntimeError):  # matplotlib's list outlives the fonts that are removed.
            continue
        if found:
            families.append(font.name)
            lacking -= found
    return {"family": families, "parse_math": False, "usetex": False}


def legend(
    ax: "Axes",
    handles: Sequence[Any],
    labels: Sequence[str],
    *,
    of: str = "classes",
    **options: Any,
) -> None:
    """Add a key to the classes, or to as many as fit."""
    texts = labels[:MOST_IN_LEGEND]
    title = f"{len(texts)} of {len(labels):,} {of}" if len(texts) < len(labels) else None
    # The labels are set afterwards, since some versions drop one that starts with an underscore.
    made = ax.legend(handles[: len(texts)], ["-"] * len(texts), title=title, **options)
    style = literal(texts)
    for shown, text in zip(made.get_texts(), texts, strict=True):
        shown.set(text=text, **style)
