"""Numba's disk cache, made quick to load and safe for many processes at once."""

import fcntl
import functools
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

logger = logging.getLogger(__name__)


def enable_cache(dispatcher: Any) -> None:
    """Keep a kernel's machine code on disk. One process compiles it while the others wait."""
    cache = _open_cache(dispatcher.py_func)
    if cache is None:
        return
    lock = Path(cache.cache_path, f"{dispatcher.__module__}.{dispatcher.__name__}.lock")
    load_or_compile = dispatcher.compile

    def in_turn(signature: object) -> object:
        with global_compiler_lock, _locked(lock):
            return load_or_compile(signature)

    dispatcher._cache, dispatcher.compile = cache, in_turn


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba imports its whole compiler first, which doubles a command's start-up. Finished
        # machine code needs only the memory runtime.
        rtsys.initialize(target_context)
        compiled = self._load_overload(sig, target_context)
        if compiled is None:
            _announce_compiling()
            target_context.refresh()
        return compiled


@functools.cache
def _announce_compiling() -> None:
    logger.info("First run: compiling for this processor, which takes some seconds")


def _open_cache(function: Callable[..., object]) -> _Cache | None:
    """Use the first writable of NUMBA_CACHE_DIR, the package, ~/.cache and a temporary folder."""
    with suppress(RuntimeError):
        return _Cache(function)
    folder = Path(tempfile.gettempdir(), f"hmmgenome-kernels-{os.getuid()}")
    with suppress(OSError, RuntimeError):
        folder.mkdir(mode=0o700, exist_ok=True)
        # The cache holds code, so a folder that another user made is not to be trusted.
        if folder.lstat().st_uid == os.getuid():
            numba.config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]
            return _Cache(function)
    return None


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with ExitStack() as held:
        with suppress(OSError):  # Some cluster file systems have no locks.
            fcntl.lockf(held.enter_context(path.open("a")), fcntl.LOCK_EX)
        yield
