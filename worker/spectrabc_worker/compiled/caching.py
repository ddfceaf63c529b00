"""Keeping compiled kernels on disk.

Numba tries NUMBA_CACHE_DIR, then the folder of the source, then the user's cache folder.
"""

import logging
from functools import cache
from typing import Any

_log = logging.getLogger(__name__)


def keep_on_disk(dispatcher: Any) -> None:
    """Cache a Numba function on disk. This replaces Numba's `cache=True`."""
    try:
        try:
            from spectrabc_worker.compiled.locking_cache import install

            install(dispatcher, _announce)
        except (ImportError, AttributeError):  # It extends private parts, which a release may move.
            dispatcher.enable_caching()
    except RuntimeError:
        _say(
            "No folder can hold the compiled kernels, so each run compiles them. Set "
            "NUMBA_CACHE_DIR to a folder that you can write to."
        )


def _announce() -> None:
    _say("Compiling the numerical kernels. Each is compiled once. This can take a minute.")


@cache
def _say(message: str) -> None:
    _log.warning(message)
