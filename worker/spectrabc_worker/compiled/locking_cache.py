"""Numba's cache, extended so that one process compiles a kernel and the others load it quickly.

This uses Numba's private parts, which is why pyproject.toml caps its version.
"""

__lazy_modules__ = ["filelock"]

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

_PATIENCE_SECONDS = 120.0  # Twice the longest compilation: the lock holder may be suspended.


def install(dispatcher: Any, announce: Callable[[], None]) -> None:
    """`announce` is called before compiling. Raises `RuntimeError` if no folder can be used."""
    store = _Cache(dispatcher.py_func, announce)
    load_or_compile = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        # Take Numba's lock before the file lock, or two threads could deadlock.
        with global_compiler_lock, store.held:
            return load_or_compile(signature)

    dispatcher._cache, dispatcher.compile = store, in_turn


class _TemporaryLocator(caching.UserWideCacheLocator):  # type: ignore[misc]
    """For a user with no home to write to, as in many containers and batch jobs."""

    def __init__(self, py_func: Any, py_file: str):
        super().__init__(py_func, py_file)
        self._root = Path(tempfile.gettempdir(), f"spectrabc-kernels-{os.getuid()}")
        self._cache_path = str(self._root / self.get_suitable_cache_subpath(py_file))

    def ensure_cache_path(self) -> None:
        self._root.mkdir(mode=0o700, exist_ok=True)
        found = self._root.lstat()
        if found.st_uid != os.getuid() or found.st_mode & 0o077:  # Its files are run as code.
            raise PermissionError(self._root)
        super().ensure_cache_path()


class _Locators(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (
        *caching.CompileResultCacheImpl._locator_classes,
        *([_TemporaryLocator] if os.name == "posix" else []),
    )


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Locators

    def __init__(self, function: Any, announce: Callable[[], None]):
        super().__init__(function)
        # Looked up now, so that a Numba without them is noticed while there is still a choice.
        self._load, self._guard = self._load_overload, self._guard_against_spurious_io_errors
        self._announce = announce
        self.held = ExitStack()
        """Holds the file lock from a cache miss until the kernel is compiled and saved."""
        self._lock = Path(self.cache_path, f"{function.__module__}.{function.__name__}.lock")

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole library of functions, which only compiling needs.
        rtsys.initialize(context)
        with self._guard():  # On Windows, another process may have the index open.
            if (found := self._load(signature, context)) is not None:
                return found
        self._announce()
        self.held.enter_context(_alone(self._lock))
        return super().load_overload(signature, context)  # Another process may have saved it.

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # On a full disk, the next run just compiles again.
            super().save_overload(signature, compiled)


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Lock `path` across processes. If locking fails or times out, continue without it."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # Its `Timeout` is an `OSError`.
            stack.enter_context(FileLock(path, timeout=_PATIENCE_SECONDS))
        yield
