"""A column along one of matplotlib's axes: its places, its ticks and its name."""

from typing import Any

import numpy as np

from functree.core.common import Floats
from functree.tools.show.canvas import library, name_axis, name_ticks
from functree.tools.show.grid import SECONDS_PER_DAY, Axis, as_cells
from functree.tree.words import column_text, label_text

_CENTURIES = 1e10  # In seconds.


def plotted(axis: Axis, places: Floats) -> Floats:
    """Places in matplotlib's units. It counts dates in days, from an epoch of its own."""
    if axis.feature.unit != "datetime":
        return places
    epoch: float = library("dates").date2num(as_cells(axis.feature, np.zeros(1)))[0]
    return epoch + places / SECONDS_PER_DAY


def mark(drawn: Any, axis: Axis) -> None:
    """Give `ax.xaxis` or `ax.yaxis` the name of a column, and ticks for its levels or dates."""
    feature = axis.feature
    if feature.levels:
        name_ticks(drawn, list(map(label_text, feature.levels)))
    elif feature.unit == "datetime":
        dates = library("dates")
        locator = dates.AutoDateLocator(minticks=3, maxticks=8)
        if axis.high - axis.low > _CENTURIES:  # Its own ticks would pass the end of the calendar.
            years = as_cells(feature, np.linspace(axis.low, axis.high, 7)[1:-1]).astype("M8[Y]")
            locator = library("ticker").FixedLocator(dates.date2num(years))
        drawn.set_major_locator(locator)
        drawn.set_major_formatter(dates.ConciseDateFormatter(locator))
    name = column_text(feature.name)
    if feature.unit == "timedelta":
        name += " (seconds)"
    if feature.zone:
        name += " (UTC)"
    name_axis(drawn, name)
