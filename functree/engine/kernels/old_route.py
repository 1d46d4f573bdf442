"""The branch of a value, for growth's own records."""

import math
from typing import Any

import numpy as np

from functree.core.common import Array
from functree.engine.kernels.jit import inlined


@inlined
def branch_of(node: Any, levels: Array, value: float) -> int:
    """The branch that a value takes, or -1 if the test finds it unknown."""
    if math.isnan(value):
        return -1
    if not node.level_count:
        return 1 if value > node.cut else 0
    low, count = np.int64(node.levels), np.int64(node.level_count)
    while count > 1:
        half = count // 2
        low, count = low + half * (levels[low + half, 0] <= value), count - half
    return levels[low, 1] if levels[low, 0] == value else -1
