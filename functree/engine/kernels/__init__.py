"""The loops that numba compiles. They allocate nothing: Python makes every array."""
