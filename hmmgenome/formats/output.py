"""Results that appear whole or not at all.

Files are written in a hidden folder beside their destination, and renamed once all are complete.
"""

import fcntl
import filecmp
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from hmmgenome.core.errors import DataError

# Locks on folders hold within one machine, so each machine tidies only its own leftovers.
_STAGING_PREFIX = f".hmmgenome-partial-{os.uname().nodename}-"
_BUFFER = 1 << 18  # Each call to the system may wait for another thread to give Python back.

_unfinished: set[Path] = set()
_publishing = threading.Lock()


@dataclass
class Outputs:
    """The files of one result, and those that it makes `obsolete`. Get one from `output_folder`."""

    folder: Path
    _staging: Path
    _inputs: Collection[Path]
    _files: ExitStack
    names: list[str] = field(default_factory=list)
    obsolete: list[str] = field(default_factory=list)

    def path(self, name: str) -> Path:
        """Return where to write the file that will become `folder / name`."""
        if (self.folder / name).is_dir():
            raise DataError(f"{self.folder / name}: a folder is in the way of this result")
        # A given model is written out again unchanged, so it is judged by its content, later.
        if not name.endswith(".model"):
            self._protect(name)
        if name not in self.names:
            self.names.append(name)
        return self._staging / name

    def open(self, name: str) -> TextIO:
        """Return a text file, which is closed for you."""
        return self._files.enter_context(self.path(name).open("w", _BUFFER, "utf-8"))

    def _protect(self, name: str) -> None:
        target = self.folder / name
        is_input = target.exists() and any(i.exists() and target.samefile(i) for i in self._inputs)
        if is_input and not self._is_unchanged(name):
            raise DataError(f"{target}: this input would be overwritten; choose another output")

    def _is_unchanged(self, name: str) -> bool:
        files = self._staging / name, self.folder / name
        return all(file.is_file() for file in files) and filecmp.cmp(*files, shallow=False)

    def _publish(self) -> None:
        """Rename the files so that the folder never holds differing ones of two results.

        The first to change replaces its predecessor in one step, once the others' have gone.
        """
        for name in [*self.names, *self.obsolete]:
            self._protect(name)
        with _locked(self.folder):
            changed = [name for name in self.names if not self._is_unchanged(name)]
            with _publishing:
                for name in [*self.obsolete, *reversed(changed[1:])]:
                    (self.folder / name).unlink(missing_ok=True)
                for name in dict.fromkeys([*changed[:1], *self.names]):
                    os.replace(self._staging / name, self.folder / name)


@contextmanager
def output_folder(folder: Path, inputs: Collection[Path] = ()) -> Iterator[Outputs]:
    """Publish the files written inside, unless that fails or would change one of `inputs`."""
    try:
        with _staging_folder(folder) as staging:
            with ExitStack() as files:
                outputs = Outputs(folder, staging, inputs, files)
                yield outputs
            outputs._publish()
    except OSError as error:
        error.strerror = error.strerror or f"{error}; is the disk full?"  # htslib gives no cause.
        if error.filename is None or _STAGING_PREFIX in str(error.filename):
            error.filename = folder
        raise


@contextmanager
def output_path(path: Path, inputs: Collection[Path] = ()) -> Iterator[Path]:
    """Yield where to write a single file. `-`, a pipe or a device is written directly."""
    if is_stream(path):
        yield Path("/dev/stdout") if str(path) == "-" else path
    else:
        with output_folder(path.parent, inputs) as outputs:
            yield outputs.path(path.name)


@contextmanager
def output_text(path: Path, inputs: Collection[Path] = ()) -> Iterator[TextIO]:
    """Yield a single text file, compressed if its name says so, or standard output for `-`."""
    from xopen import xopen

    if str(path) == "-":
        yield sys.stdout
        sys.stdout.flush()
        return
    with output_path(path, inputs) as staged, xopen(staged, "wt", threads=0) as handle:
        yield handle


def is_stream(path: Path) -> bool:
    """Tell whether a path must be written to rather than replaced.

    /dev/stdout counts even when the shell has pointed it at a plain file.
    """
    if str(path) == "-" or os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def abandon_outputs() -> None:
    """Before the process is ended: let a publication finish, allow no other, remove the rest."""
    _publishing.acquire()
    for staging in list(_unfinished):
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _staging_folder(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder, locked for as long as this process needs it."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with _locked(folder):
            _remove_leftovers(folder)
            staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
            _unfinished.add(staging)
            stack.enter_context(_locked(staging))
            stack.callback(_unfinished.discard, staging)
            stack.callback(shutil.rmtree, staging, ignore_errors=True)
        yield staging


def _remove_leftovers(folder: Path) -> None:
    """Remove the staging folders of killed runs, which are those that nobody has locked."""
    for staging in folder.glob(f"{_STAGING_PREFIX}*"):
        with suppress(OSError), _locked(staging, fcntl.LOCK_NB):
            shutil.rmtree(staging)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
