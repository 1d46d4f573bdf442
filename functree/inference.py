"""The parts of a conditional inference tree, to change in a copy of `ctree` or to lend out."""

from functree.algorithms.ctree.choice import by_test
from functree.algorithms.ctree.cuts import cuts
from functree.algorithms.ctree.independence import independence
from functree.algorithms.ctree.sizes import min_share, most_rows

__all__ = ["by_test", "cuts", "independence", "min_share", "most_rows"]
