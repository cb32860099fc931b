"""What the names of files say: a genome's name, or the format to write."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from hmmgenome.core.errors import DataError

STEPS = ("cpg", "genes")
"""The commands that annotate a genome. Each names its model and its report, as in `cpg.json`."""

EXPORT_FORMATS = {
    "genbank": (".gbk", ".gb", ".gbff"),
    "gtf": (".gtf",),
    "bed12": (".bed", ".bed12"),
    "tbl": (".tbl",),
}

_SEQUENCE = r"\.(fa|fna|fas|fsa|fasta|ffn|mfa|seq|fq|fastq|gb|gbk|gbff|genbank|embl)"
_TRACK = r"\.(bedgraph|bdg|bg|bed|tsv|txt)"
_COMPRESSION = r"(\.(gz|bgz|bz2|xz|zst))?"


def genome_name(path: str | os.PathLike[str]) -> str:
    """Return the file's name without its sequence and compression endings."""
    name = Path(path).name
    stem = re.sub(f"({_SEQUENCE})?{_COMPRESSION}$", "", name, count=1, flags=re.IGNORECASE)
    return "stdin" if name == "-" else stem if stem.strip(".") else name


def name_genomes(paths: Iterable[str | os.PathLike[str]]) -> dict[str, Path]:
    """Return each genome's file by name. A folder stands for the sequence files in it."""
    named: dict[str, Path] = {}
    for path in map(Path, paths):
        for file in _sequence_files(path) if path.is_dir() else [path]:
            name = genome_name(file)
            if name in named:
                raise DataError(f"two genomes have the name '{name}': {named[name]} and {file}")
            named[name] = file
    return named


def track_name(path: Path) -> str:
    return re.sub(f"(?<=.)({_TRACK})?{_COMPRESSION}$", "", path.name, count=1, flags=re.IGNORECASE)


def ending(path: Path) -> str:
    """Return the ending that names a file's format, in lower case: `.bed` for `a.BED.gz`."""
    return Path(re.sub(f"{_COMPRESSION}$", "", path.name.lower())).suffix


def export_format(path: Path) -> str | None:
    return next((name for name, ends in EXPORT_FORMATS.items() if ending(path) in ends), None)


def _sequence_files(folder: Path) -> list[Path]:
    pattern = re.compile(f"[^.].*{_SEQUENCE}{_COMPRESSION}", re.IGNORECASE)
    files = sorted(f for f in folder.iterdir() if pattern.fullmatch(f.name) and not f.is_dir())
    if not files:
        raise DataError(f"{folder}: the folder holds no FASTA or GenBank file")
    return files


def model_files(paths: Iterable[str | os.PathLike[str]]) -> dict[str, Path]:
    """Return the model files among files, folders and results folders, by name."""
    named: dict[str, Path] = {}
    for path in map(Path, paths):
        files = [path]
        if path.is_dir():
            files = _models_in(path / "models") or _models_in(path)
            if not files:
                raise DataError(f"{path}: no .model files; make them with `hmmgenome train genome`")
        for file in files:
            other = named.setdefault(file.stem, file)
            if other != file and not other.samefile(file):
                raise DataError(f"two models are named '{file.stem}': {other} and {file}")
    return named


def _models_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.model"))
