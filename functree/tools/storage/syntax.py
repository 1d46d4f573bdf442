"""Writing pieces of JSON, and requiring that what is read has the right shape."""

import binascii
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from functree.core.errors import DataError, some

# Half of a UTF-16 pair, by itself. Two that JSON would join into one character are left alone.
_LONE_SURROGATE = re.compile(
    r"[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]"
)

# What a damaged document can make a constructor, or the JSON parser, raise.
FAULTS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def json_of(value: Any) -> str:
    """Standard JSON that can be stored as UTF-8."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    if text.isascii():
        return text
    return _LONE_SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def rows(lines: Iterable[str], brackets: str = "[]") -> str:
    """Pieces of JSON in brackets, each on a line of its own."""
    body = ",\n".join(lines)
    return f"{brackets[0]}\n{body}\n{brackets[1]}"


def to_base64(data: bytes | memoryview) -> str:
    """Bytes as text that needs no escapes."""
    return binascii.b2a_base64(data, newline=False).decode("ascii")


def from_base64(text: str) -> bytes:
    """Undo `to_base64`."""
    return binascii.a2b_base64(text, strict_mode=True)


@contextmanager
def located(where: str) -> Iterator[None]:
    """Say where in the document a fault was found, ahead of anything more exact."""
    try:
        yield
    except FAULTS as error:
        error.__notes__ = [f"In {where}:", *getattr(error, "__notes__", ())]
        raise


def expect_keys(written: Any, *keys: str, optional: Iterable[str] = ()) -> list[Any]:
    """The values of these keys, in an object that has no others but the optional ones."""
    if not isinstance(written, dict) or written.keys() - set(optional) != set(keys):
        raise DataError(f"Expected an object with the keys {some(keys)}, not {some([written])}.")
    return [written[key] for key in keys]


def expect_list(written: Any) -> list[Any]:
    """Require a list."""
    if not isinstance(written, list):
        raise DataError(f"Expected a list, not {some([written])}.")
    return written
