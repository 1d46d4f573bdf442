"""The parts of a conditional inference tree, to change in a copy of `ctree` or to lend out."""

from functree.inference.choice import by_test
from functree.inference.cuts import cuts
from functree.inference.independence import independence
from functree.inference.limits import min_share, most_rows

__all__ = ["by_test", "cuts", "independence", "min_share", "most_rows"]
