"""Random numbers that are a hash of where they are needed, so that no order of work changes them.

The kernels call these same functions. A key has 32 bits, and no product passes 2^63, so Python's
integers and the machine's give the same results.
"""

_32_BITS = 0xFFFFFFFF


def mix(key: int, number: int) -> int:
    """A new key from a key and a number."""
    key = (key + (number + 1) * 0x9E3779B9) & _32_BITS
    key = ((key ^ key >> 16) * 0x21F0AAAD) & _32_BITS
    key = ((key ^ key >> 15) * 0x735A2D97) & _32_BITS
    return key ^ key >> 15


def key_of_seed(seed: int) -> int:
    """A key from the last 64 bits of a seed."""
    high = (seed >> 32) & _32_BITS
    return mix(high, 0) ^ (seed & _32_BITS)


def uniform(key: int) -> float:
    """A key as a number in [0, 1)."""
    return key / (_32_BITS + 1)


def place_to_swap(key: int, at: int, length: int) -> int:
    """One step of Fisher and Yates's shuffle: a random place from `at` to the end."""
    return at + mix(key ^ 0x5BD1E995, at) % (length - at)
