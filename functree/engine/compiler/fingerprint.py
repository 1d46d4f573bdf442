"""A hash of all that is compiled into a kernel, under which its machine code is kept on disk.

numba renews its cache when a kernel's own file changes. But it also compiles in the functions that
the kernel calls and the values of the constants that they read, which may be in any file.
"""

import hashlib
import inspect
from collections.abc import Callable
from enum import Enum
from numbers import Number
from types import CodeType, GenericAlias, ModuleType, NoneType
from typing import Any

import numba
import numpy as np

_CONSTANTS = (
    Number,
    str,
    bytes,
    Enum,
    np.generic,
    np.dtype,
    numba.types.Type,
    GenericAlias,
    NoneType,
)


def fingerprint(kernel: Callable[..., Any]) -> str:
    """Hash a kernel, and all that it reaches by name within its own package.

    Code that extends numba, such as a decorator, is not called by name. So a file that imports
    numba counts as a whole, if a file of kernels imports any function from it.
    """
    walk = _Walk(package=str(kernel.__module__).partition(".")[0])
    walk.describe([kernel, bool(numba.config.BOUNDSCHECK)])
    return hashlib.sha256(repr(walk.words).encode()).hexdigest()[:12]


class _Walk:
    """Describes values in words that are the same in every process. It skips what is foreign."""

    def __init__(self, package: str) -> None:
        self.words: list[str] = []
        self._package = package
        self._seen: set[int] = set()

    def describe(self, value: Any) -> None:
        if type(value) in (str, int):  # Most values are, so this saves time.
            self.words.append(repr(value))
        elif inspect.isfunction(value) or hasattr(value, "__wrapped__"):
            self._callable(value)
        elif self._is_own(type(value).__module__) and not isinstance(value, tuple | Enum):
            self._attributes(value)
        elif isinstance(value, _CONSTANTS):
            self.words.append(repr(value))
        elif isinstance(value, np.ndarray):
            self.words.append(f"{value.dtype!r} {value.shape} {value.tobytes().hex()}")
        elif isinstance(value, frozenset):
            self.words.append(repr(sorted(map(repr, value))))
        elif isinstance(value, dict):
            self.describe(list(value.items()))
        elif isinstance(value, tuple | list):
            self.words.append(f"{len(value)} items {getattr(value, '_fields', '')}")
            for item in value:
                self.describe(item)
        elif isinstance(value, CodeType):
            self.words.append(value.co_code.hex())
            self.describe([value.co_names, value.co_varnames, value.co_consts])
        elif isinstance(value, type):
            self.words.append(f"class {value.__name__} {getattr(value, '_fields', '')}")
            if self._is_own(value.__module__):
                self._attributes(value)
        elif callable(value):
            self.words.append(f"function {getattr(value, '__name__', '')}")

    def _attributes(self, value: Any) -> None:
        """Only the public ones, since a private one may be a cache or a serial number."""
        if self._is_new(value):
            public = [name for name in dir(value) if not name.startswith("_")]
            self.describe({name: inspect.getattr_static(value, name, None) for name in public})

    def _callable(self, value: Callable[..., Any]) -> None:
        function = inspect.unwrap(value)
        self.words.append(f"function {getattr(function, '__name__', '')}")
        is_own = inspect.isfunction(function) and self._is_own(function.__module__)
        if not (is_own and self._is_new(function)):
            return
        options = getattr(value, "targetoptions", None)
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        self.describe([options, function.__code__, function.__defaults__, enclosed])
        self.describe(function.__annotations__)  # They give the types of a `subroutine`.
        self._named(_names(function.__code__), function.__globals__)
        self._extensions(function.__globals__)

    def _extensions(self, namespace: dict[str, Any]) -> None:
        """The files that import numba, among this one and those whose functions it imports."""
        if not self._is_new(namespace):
            return
        if "numba" in namespace:
            self.describe(_defined_in(namespace))
        for value in namespace.values():
            function = inspect.unwrap(value) if callable(value) else value
            is_own = inspect.isfunction(function) and self._is_own(function.__module__)
            if is_own and "numba" in function.__globals__:
                self._extensions(function.__globals__)

    def _named(self, names: list[str], namespace: dict[str, Any]) -> None:
        """The values of these names, also where they are attributes as in `records.DONE`."""
        for name in names:
            if name not in namespace:
                continue
            value = namespace[name]
            if not isinstance(value, ModuleType):
                self.describe([name, value])
            elif self._is_own(value.__name__):
                others = [other for other in names if other != name]
                self._named(others, vars(value))

    def _is_new(self, value: Any) -> bool:
        is_new = id(value) not in self._seen
        self._seen.add(id(value))
        return is_new

    def _is_own(self, module: str | None) -> bool:
        return str(module).partition(".")[0] == self._package


def _defined_in(namespace: dict[str, Any]) -> list[Any]:
    """The functions and classes that a file defines, and does not merely import."""
    module = namespace["__name__"]
    return [x for x in namespace.values() if getattr(x, "__module__", None) == module]


def _names(code: CodeType) -> list[str]:
    """The global names and attributes that some code uses, its inner functions included."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names.update(_names(constant))
    return sorted(names)
