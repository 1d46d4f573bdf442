"""The parts of Weka's J48, to switch off in a copy of the recipe or to lend to another learner.

Weka's absolute tolerances live here and nowhere else.
"""

from functree.algorithms.j48.choice import first_best_ratio, many_valued, snap_to_data
from functree.algorithms.j48.scoring import information_gain, mdl_corrected, thresholds
from functree.algorithms.j48.stops import collapse, min_gap, min_objects, side_minimum
from functree.algorithms.j48.tolerance import EPSILON, FirstBestClass, TolerantThreshold

__all__ = [
    "EPSILON",
    "FirstBestClass",
    "TolerantThreshold",
    "collapse",
    "first_best_ratio",
    "information_gain",
    "many_valued",
    "mdl_corrected",
    "min_gap",
    "min_objects",
    "side_minimum",
    "snap_to_data",
    "thresholds",
]
