"""What commands say on standard error."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hmmgenome.core.errors import DataError

EXPECTED_ERRORS = (DataError, OSError, MemoryError)
"""Failures that get one line and exit code 1. Anything else is a bug, and keeps its traceback."""

_ERASE_PROGRESS_BAR = "\r\x1b[K"

logger = logging.getLogger("hmmgenome")


def explain(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def counted(number: int, noun: str) -> str:
    """Return, for example, '1 gene' or '4,301 genes'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.title()}: " if record.levelno >= logging.WARNING else ""
        erase = _ERASE_PROGRESS_BAR if sys.stderr.isatty() else ""
        return f"{erase}{level}{record.getMessage()}"


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        thread = threading.get_ident()
        self.addFilter(lambda record: record.thread == thread)

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def logging_to_stderr(quiet: bool) -> Iterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    level = logger.level
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        with _attached(handler):
            yield
    finally:
        logger.setLevel(level)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Yield a list that receives the warnings that this thread logs inside."""
    collector = _Collector()
    with _attached(collector):
        yield collector.messages


@contextmanager
def _attached(handler: logging.Handler) -> Iterator[None]:
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
