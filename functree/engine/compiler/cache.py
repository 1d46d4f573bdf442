"""Keeping kernels on disk, so that only their first use compiles them.

numba's own cache ignores a folder that cannot be written. It also keeps an index without a lock,
so machines that share a home folder can load each other's code. Here a file's name says all that
it depends on, and there is no index.
"""

import logging
import os
import pickle
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from functree.engine.compiler.fingerprint import fingerprint, sources

_LOGGER = logging.getLogger("functree")

# Named on import, so that a numba without them is found out before any fit.
_take_apart = CompileResult._reduce
_put_together = CompileResult._rebuild


class KernelCache(NullCache):  # type: ignore[misc]
    """The files of one kernel. numba asks it before compiling. No fault of a file stops a fit."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__name__.lstrip("_")
        self._beside = Path(function.__code__.co_filename).with_name("__pycache__")
        self._sources = sources(function.__module__)  # Now, since a file may be edited later.

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or None. Then numba compiles it, and the user is told so."""
        context.refresh()
        own, others = self._folders()
        for folder in [*own, *others]:
            try:
                pieces = pickle.loads((folder / self._file_name(signature)).read_bytes())
            except (OSError, EOFError, pickle.UnpicklingError):  # Not there, or cut short.
                continue
            return _put_together(context, *pieces)

        _warn_once(can_save=bool(own))
        _LOGGER.info("Compiling the kernel '%s'.", self._name)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        own, _ = self._folders()
        if not own or compiled.library.has_dynamic_globals:  # Addresses hold in one process only.
            return
        file = own[0] / self._file_name(signature)
        unfinished = file.with_suffix(f".{uuid.uuid4().hex}")  # No reader must see half a file.
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                unfinished.write_bytes(dumps(_take_apart(compiled)))
                unfinished.replace(file)
            finally:
                unfinished.unlink(missing_ok=True)
        except OSError as error:  # The disk is full, say.
            _LOGGER.warning("functree cannot use its cache of kernels: %s", error)

    def _file_name(self, signature: Any) -> str:
        return f"{self._name}-{fingerprint(self._sources, signature)}.kernel"

    def _folders(self) -> tuple[list[Path], list[Path]]:
        """The first folder that can be written, if any; and those that cannot be.

        Another user may have compiled ahead into one of those, as when a container image was built.
        """
        folders = [self._beside, Path(user_cache_dir("functree", appauthor=False))]
        if numba.config.CACHE_DIR:
            folders.insert(0, Path(numba.config.CACHE_DIR, "functree"))
        writable = [folder for folder in folders if _can_write(folder)]
        return writable[:1], [folder for folder in folders if folder not in writable]


@cache
def _warn_once(*, can_save: bool) -> None:
    if can_save:
        outlook = "later runs will load them from disk"
    else:
        outlook = "every run will repeat it until NUMBA_CACHE_DIR names a writable folder"
    # Python shows a warning even if logging was never set up.
    _LOGGER.warning("functree is compiling its kernels. This can take a minute, and %s.", outlook)


def _can_write(folder: Path) -> bool:
    """Whether files can be put in a folder, which need not exist yet."""
    folder = folder.absolute()
    nearest = next((each for each in (folder, *folder.parents) if os.path.exists(each)), folder)
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK)
