"""Whether the kernels can run here. Importing this module does not import numba."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec


def numba_installed() -> bool:
    """Whether numba is there at all, working or not. This does not import it."""
    return find_spec("numba") is not None


def numba_fault() -> str | None:
    """Why the kernels cannot run, as a clause to follow "because". None if they can.

    The first call imports numba, if it is installed.
    """
    if not numba_installed():
        return "numba is not installed (it comes with functree's 'fast' extra)"
    return _fault_of_installed()


@cache  # A failed import is slow, and a second attempt would find numba half imported.
def _fault_of_installed() -> str | None:
    try:
        numba = import_module("numba")
    except Exception as error:  # llvmlite raises OSError, and a stale binary may raise anything.
        cause = f"{type(error).__name__}: {str(error).strip().removesuffix('.')}"
        return f"numba is installed but cannot be imported ({cause})"
    if numba.config.DISABLE_JIT:
        return "numba is turned off by the setting NUMBA_DISABLE_JIT"
    return None
