"""Saving a tree or an ensemble as JSON, and loading it."""

from functree.tools.storage.document import dumps, loads

__all__ = ["dumps", "loads"]
