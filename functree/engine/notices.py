"""Telling the user that the engine has left some work to Python."""

import logging

from functree.core.errors import warn

_LOGGER = logging.getLogger("functree")


def report_slow(message: str, asked: bool) -> None:
    """Say why Python did the engine's work: a warning if the user asked for it, else a log line."""
    if asked:
        warn(message)
    else:
        _LOGGER.info(message)
