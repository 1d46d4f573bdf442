"""The one answer to whether the kernels can run here. Importing this does not import numba."""

import logging
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from functree.core.errors import warn

# Between them, these import every name that the engine takes from numba and llvmlite.
_KERNELS = ("functree.engine.growth", "functree.engine.kernels.route")

_ABSENT = "numba is not installed (it comes with functree's 'fast' extra)"


def can_run(work: str, *, asked: bool) -> bool:
    """Whether the kernels can do some work, such as "Growth". If not, the user is told why.

    One who `asked` for the engine gets a warning. Any other gets a line in the log, once, and
    only if numba is installed.
    """
    fault = numba_fault()
    if not fault:
        return True
    message = f"{work} runs in Python, which is slower, because {fault}."
    if asked:
        warn(message)
    elif fault != _ABSENT:
        _log_once(message)
    return False


def numba_installed() -> bool:
    """Whether numba is there at all, working or not. This does not import it."""
    return find_spec("numba") is not None


@cache  # A failed import is slow, and a second attempt would find numba half imported.
def numba_fault() -> str | None:
    """Why the kernels cannot run, as a clause to follow "because". None if they can.

    The first call imports them, if numba is installed. It compiles nothing.
    """
    if not numba_installed():
        return _ABSENT
    try:
        numba = import_module("numba")
    except Exception as error:  # llvmlite raises OSError, and a stale binary may raise anything.
        return f"numba is installed but cannot be imported ({_in_words(error)})"
    if numba.config.DISABLE_JIT:
        return "numba is turned off by the setting NUMBA_DISABLE_JIT"
    try:
        for module in _KERNELS:
            import_module(module)
    except Exception as error:  # The kernels use numba's internals, which any version may move.
        return f"functree's kernels do not work with numba {numba.__version__} ({_in_words(error)})"
    return None


def _in_words(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().removesuffix('.')}"


@cache
def _log_once(message: str) -> None:
    logging.getLogger("functree").warning(message)
