"""The errors and the warning that functree raises, and the checks that raise them."""

import importlib
import math
import sys
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable
from itertools import islice
from numbers import Integral, Real
from types import FrameType, MethodType, ModuleType
from typing import Any, TypeVar

T = TypeVar("T")
Validator = Callable[[Any, Any, Any], None]


class FunctreeError(Exception):
    """The base of every error that functree raises itself."""


class DataError(FunctreeError, ValueError):
    """A table, or a saved tree, cannot be used as it is."""


class ArgumentError(FunctreeError, ValueError):
    """An argument has a value that makes no sense."""


class LimitError(FunctreeError, ValueError):
    """The work would take unreasonable time or memory; the message names the setting to change."""


class PartError(FunctreeError, TypeError, ValueError):
    """A part is of the wrong kind, or returned something that its contract rules out."""


class DataWarning(UserWarning):
    """A table or a part can be used, but probably does not do what its owner thinks it does."""


def warn(message: str) -> None:
    """Issue a `DataWarning` that points at the first line outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("functree."):
        frame = frame.f_back
        level = level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def some(values: Iterable[object], most: int = 8) -> str:
    """List the first few values for a message."""
    shown = [repr(value)[:80] for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def part_name(part: object) -> str:
    """Name a part: a function by its name, a value by its settings."""
    if isinstance(part, MethodType):
        return f"{type(part.__self__).__name__}.{part.__name__}"
    return getattr(part, "__name__", None) or repr(part)


def call(role: str, part: Callable[..., T], *arguments: Any) -> T:
    """Call a part; if it raises, add a note that says which part it was."""
    try:
        return part(*arguments)
    except Exception as error:
        noted = any(note.startswith("Raised by the") for note in getattr(error, "__notes__", ()))
        if not noted and not isinstance(error, FunctreeError):
            error.add_note(f"Raised by the {role} {part_name(part)}.")
        raise


def check_number(
    name: str,
    value: object,
    low: float = 0,
    high: float = math.inf,
    *,
    whole: bool = False,
    above: bool = False,
    below: bool = False,
) -> None:
    """Require low <= value <= high; `above` and `below` exclude the ends."""
    if isinstance(value, Integral if whole else Real) and not isinstance(value, bool):
        number = float(value)
        if (low < number if above else low <= number) and (
            number < high if below else number <= high
        ):
            return
    bounds = [f" {'above' if above else 'at least'} {low}"] * (low > -math.inf)
    bounds += [f" {'below' if below else 'at most'} {high}"] * (high < math.inf or below)
    kind = "a whole number" if whole else "a number"
    given = "a tree; make the part first, then apply it" if hasattr(value, "children") else ""
    raise ArgumentError(
        f"{name} must be {kind}{' and'.join(bounds)}, not {given or some([value])}."
    )


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Require one of a few values."""
    if not isinstance(value, Hashable) or value not in choices:
        raise ArgumentError(f"{name} must be one of {some(choices)}, not {some([value])}.")


def check_callable(name: str, value: object) -> None:
    """Require a part, as opposed to its name or to a class that has yet to be given settings."""
    if isinstance(value, type):
        raise PartError(f"{name} is the class {value.__name__}; call it: {value.__name__}(...).")
    if not callable(value):
        raise PartError(f"{name} must be a function or a callable part, not {some([value])}.")


def number(low: float = 0, high: float = math.inf, **options: bool) -> Validator:
    """Make an attrs validator of `check_number`."""
    return lambda self, field, value: check_number(
        f"{type(self).__name__}: {field.name}", value, low, high, **options
    )


def one_of(*choices: object) -> Validator:
    """Make an attrs validator of `check_choice`."""
    return lambda _, field, value: check_choice(field.name, value, choices)


def a_part(_: Any, field: Any, value: Any) -> None:
    """The attrs validator of `check_callable`."""
    check_callable(field.name, value)


def optional_import(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module.partition('.')[0]}, which comes with functree's '{extra}' extra: "
            f'pip install ".[{extra}]" in a clone.'
        ) from error
