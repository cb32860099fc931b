"""The `hmmgenome` program: its commands, and how its process starts and stops."""

import gc
import io
import os
import signal
import sys
import threading
from contextlib import suppress

import click

from hmmgenome.cli.framework import LazyGroup, format_examples


@click.group(
    cls=LazyGroup,
    package="hmmgenome.cli.commands",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=format_examples(
        "hmmgenome run genome.fa.gz -o results --cores 8",
        "hmmgenome genes genome.fa.gz -o results",
        "hmmgenome compare unknown.fa --models results -o hits.tsv",
    ),
)
@click.version_option(package_name="hmmgenome", message="%(prog)s %(version)s")
def hmmgenome() -> None:
    """Find genes and CpG islands in a genome with self-training hidden Markov models."""


def main() -> None:
    # Our own threads share the work. BLAS's would slow the start and reorder sums.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run makes millions of records and features, and next to no cycles to collect.
    gc.set_threshold(100_000)
    # glibc returns freed arrays to the system, to be paged in anew, until it has seen a larger
    # allocation freed (mallopt(3), M_MMAP_THRESHOLD). This one is never touched, so it is free.
    bytes(30 << 20)
    # A thread leaving a kernel would wait 5 ms for one that parses, which is longer than it worked.
    sys.setswitchinterval(0.0002)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As in files, whatever the locale.
    sys.stderr = sys.stderr or io.StringIO()  # Python leaves None for a closed stream.
    _stop_on_signals()
    try:
        hmmgenome(prog_name="hmmgenome")
    finally:
        gc.freeze()  # Spares Python a last walk over Numba's objects as it exits.


def _stop_on_signals() -> None:
    """Exit at once on Ctrl-C or SIGTERM, leaving no partial file.

    Python runs signal handlers only between its own instructions, so a thread listens instead:
    it wakes even while the main thread is inside a kernel or the compiler.
    """
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)

    def leave_to_listener(number: int, frame: object) -> None:
        pass

    def listen() -> None:
        # A command that installs its own handler, such as a server, keeps the signal.
        while signal.getsignal(number := os.read(reader, 1)[0]) is not leave_to_listener:
            pass
        from hmmgenome.formats.output import abandon_outputs

        abandon_outputs()
        with suppress(OSError):
            os.write(2, b"\nInterrupted.\n")
        os._exit(128 + number)

    signal.signal(signal.SIGINT, leave_to_listener)
    signal.signal(signal.SIGTERM, leave_to_listener)
    threading.Thread(target=listen, daemon=True).start()
