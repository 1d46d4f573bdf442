"""Saving a tree as JSON, and loading it."""

from functree.storage.document import dumps, loads

__all__ = ["dumps", "loads"]
