"""Progress of long work: a bar on a terminal, plain lines in a log, and silence for a library."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

logger = logging.getLogger(__name__)

_SECONDS_BEFORE_BAR = 0.5
_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(
    task: str, total: int | None = None, unit: str = "bases"
) -> Iterator[Callable[[int], object]]:
    """Yield a function to call with each amount of work done. Quick work shows nothing."""
    if not (logger.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield _line_writer(task, total, unit)
        return
    from tqdm import tqdm

    with tqdm(
        desc=task,
        total=total,
        unit=f" {unit}",
        unit_scale=total is None or total >= 1000,
        leave=False,
        delay=_SECONDS_BEFORE_BAR,
    ) as bar:
        yield bar.update


def track(
    items: Iterable[Item],
    task: str,
    total: int | None = None,
    unit: str = "bases",
    size: Callable[[Item], int] = lambda item: 1,
) -> Iterator[Item]:
    """Yield `items`, counting the `size` of each as progress."""
    with progress(task, total, unit) as advance:
        for item in items:
            yield item
            advance(size(item))


def _line_writer(task: str, total: int | None, unit: str) -> Callable[[int], None]:
    done, last = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last
        done += amount
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            share = f" of {total:,}" if total else ""
            logger.info("%s: %s%s %s", task, f"{done:,}", share, unit)

    return advance
