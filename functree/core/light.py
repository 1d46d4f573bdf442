"""Refusing weights that cannot be frequencies, where a limit or a test reads them as such."""

from functree.core.errors import DataError
from functree.core.view import View

FEW_ROWS = 10  # Fewer rows teach little, whatever they weigh.


class LightRows(DataError):
    """The weights are so far below 1 that nothing would be learned."""


def are_light(rows: int, weight: float) -> bool:
    """Whether these are many rows, with a mean weight of a quarter at most."""
    return rows >= max(FEW_ROWS, 4 * weight)


def refuse_if_light(view: View, part: object) -> None:
    """A part that counts weight gives up on a node. Refuse if that is a root of light rows.

    Rows that were divided at a gap are light by right, and pure ones leave nothing to learn.
    """
    is_whole_root = view.path is None and view.fractions is None
    if is_whole_root and are_light(len(view), view.weight) and not view.is_pure:
        raise LightRows(
            f"These {len(view)} rows weigh {view.weight:g}, too little to split under {part}. "
            "Weights count as frequencies, so scale them to a mean of 1."
        )
