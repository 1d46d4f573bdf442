"""Where the bins of a column end. A *gap* g lies between its distinct values g and g + 1."""

import numpy as np

from functree.core.common import TOLERANCE, Bools, Floats, Ints

# A stretch is wide if it is this many times as long as a bin's worth of the values on one side.
_WIDE = 8
_FEWEST_VALUES_BESIDE = 8
_BINS_FOR_A_WIDE_STRETCH = 16


def gaps_between_bins(distinct: Floats, weights: Floats, bins: int) -> Ints:
    """The gaps at which bins end, given the distinct values in rising order and their weights.

    A wide empty stretch has an edge, and so has each side of a value that is heavier than a bin.
    The other rows share the remaining bins equally.

    >>> gaps_between_bins(np.arange(7.0), np.array([1, 1, 90, 1, 1, 1, 1]), bins=4)
    array([1, 2, 3])
    """
    if len(distinct) <= bins:
        return np.arange(len(distinct) - 1)
    has_edge = np.zeros(len(distinct) - 1, bool)
    has_edge[_wide_stretches(distinct, bins)] = True
    light = np.array(weights, float)
    _set_heavy_values_apart(light, has_edge, bins)

    below = light.cumsum()
    shared = bins - np.count_nonzero(has_edge)
    quantiles = below[-1] * np.arange(1, shared) / shared
    ends = below.searchsorted(quantiles * (1 - TOLERANCE))
    has_edge[ends.clip(max=len(has_edge) - 1)] = True
    return np.flatnonzero(has_edge)


def _wide_stretches(distinct: Floats, bins: int) -> Ints:
    """The few widest, as before a code of -99999."""
    beside = max(len(distinct) // bins, _FEWEST_VALUES_BESIDE)
    nothing = np.full(beside, np.inf)
    with np.errstate(all="ignore"):
        spans = distinct[beside:] - distinct[:-beside]
        spans_below = np.concatenate([nothing, spans])[: len(distinct) - 1]
        spans_above = np.concatenate([spans, nothing])[1 : len(distinct)]
        widths = np.diff(distinct) / np.minimum(spans_below, spans_above)
    wide = np.flatnonzero(widths > _WIDE)
    widest_first = wide[np.argsort(-widths[wide], kind="stable")]
    return widest_first[: (bins - 1 + _BINS_FOR_A_WIDE_STRETCH // 2) // _BINS_FOR_A_WIDE_STRETCH]


def _set_heavy_values_apart(light: Floats, has_edge: Bools, bins: int) -> None:
    """Give heavy values their edges, heaviest first while bins last, and take away their weight.

    That leaves the other bins lighter, so more values may then be heavy.
    """
    edges = np.count_nonzero(has_edge)
    while True:
        heavy = np.flatnonzero(light > light.sum() / (bins - edges) * (1 + TOLERANCE))
        if not len(heavy):
            return
        for at in heavy[np.argsort(-light[heavy], kind="stable")].tolist():
            sides = has_edge[max(at - 1, 0) : at + 1]
            edges += sides.tolist().count(False)
            if edges >= bins:
                return
            sides[:] = True
            light[at] = 0
