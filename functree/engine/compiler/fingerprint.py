"""The hash under which a kernel's machine code is kept on disk.

numba compiles in the functions that a kernel calls and the values of the constants that they read,
which may be in any file. So the hash covers all those files, and what the code is compiled for.
"""

import hashlib
import re
import sys
from collections.abc import Iterator

import numba
from numba.core.registry import cpu_target

_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def sources(module: str) -> dict[str, bytes]:
    """The source of each module that can be compiled into this module's kernels.

    Imports are followed from file to file within its folder and this one. A module of the package
    that lies elsewhere counts too, but not those that it imports in turn.
    """
    package = module.partition(".")[0]
    followed = _folder_of(module), _folder_of(__name__)
    found: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name in found or name.partition(".")[0] not in (package, "functree"):
            continue
        found[name] = _source_of(name)
        if _folder_of(name) in followed:
            waiting += _imported_by(found[name])
    return found


def fingerprint(source: dict[str, bytes], signature: object) -> str:
    """A hash of a kernel's `sources`, the types that it is called with, and the machine."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.implementation.cache_tag, numba.__version__
    settings = [str(signature), processor, versions, bool(numba.config.BOUNDSCHECK)]
    digest = hashlib.sha256(repr(settings).encode())
    for name in sorted(source):
        digest.update(source[name])
    return digest.hexdigest()[:20]


def _folder_of(module: str) -> str:
    return module.rpartition(".")[0]


def _source_of(module: str) -> bytes:
    loaded = sys.modules[module]
    return loaded.__spec__.loader.get_data(loaded.__file__)  # type: ignore[no-any-return, union-attr]


def _imported_by(source: bytes) -> Iterator[str]:
    """The modules that a file imports from, or imports from their folder."""
    for module, names in _IMPORT.findall(source.decode(errors="replace")):
        inner = [f"{module}.{name}" for name in re.findall(r"\w+", names)]
        yield from (name for name in (module, *inner) if name in sys.modules)
