"""Check a part of your own against the laws of its kind. It needs the `testing` extra."""

from functree.errors import optional_import

optional_import("hypothesis", "testing")
