"""The core's hashes, which several kernels call."""

from functree.core.hashing import mix, place_to_swap, uniform
from functree.engine.compiler.subroutines import subroutine

__all__ = ["mix", "place_to_swap"]

subroutine(mix)
subroutine(place_to_swap)
subroutine(uniform)
