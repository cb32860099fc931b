"""Reading GFF3 and its relatives, GTF and GFF2."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from sys import intern
from typing import TextIO
from urllib.parse import unquote

from hmmgenome.core.errors import DataError
from hmmgenome.formats.rows import Layout, parse_number, parse_span
from hmmgenome.formats.text import PathLike, lines, open_text
from hmmgenome.sequence.features import Feature

_PHASES = {".": None, "": None, "0": 0, "1": 1, "2": 2}
_GTF_START = re.compile(r"[^\s=;]+ +[^\s=]")
_GTF_ATTRIBUTE = re.compile(r'(?<![^\s;])([^\s;"]+) +(?:"([^"]*)"|([^\s;]+))')
_GROUP = re.compile(r"[^\s=;.][^\s=;]*")  # GFF2 ties rows together with a bare name.
_REGION = re.compile(r'"?##sequence-region\s+(\S+)\s+\d+\s+(\d{1,15})\b')


def read_features(path: PathLike) -> Iterator[Feature]:
    """Yield the rows of a GFF3 or GTF file, one at a time."""
    with open_text(path) as handle:
        yield from parse(handle, {})


def parse(
    handle: TextIO, lengths: dict[str, int], unwanted: Container[str] = ()
) -> Iterator[Feature]:
    """Yield each row whose type is wanted, and note in `lengths` the sequences' declared ones."""
    layout = replace(COLUMNS, parse=lambda row: None if row[2] in unwanted else to_feature(row))
    return filter(None, layout.rows(annotation_lines(handle, lengths)))


def annotation_lines(handle: TextIO, lengths: dict[str, int]) -> Iterator[str]:
    """Yield the lines before any embedded FASTA, noting `##sequence-region` in `lengths`."""
    for line in lines(handle):
        if line[0] in '#>"':
            if line.startswith("##FASTA") or (line[0] == ">" and line.count("\t") < 7):
                return
            if region := _REGION.match(line):
                lengths[unquote(region[1])] = int(region[2])
        yield line


def to_feature(columns: list[str]) -> Feature:
    name, _, type, first, last, score, strand, phase = columns[:8]
    if strand not in ("+", "-", ".", "?"):
        raise DataError(f"the strand {strand[:40]!r} is not +, - or .")
    if phase not in _PHASES:
        raise DataError(f"the phase {phase[:40]!r} is not 0, 1, 2 or .")
    return Feature(
        intern(unquote(name)),
        intern(type),
        *parse_span(first, last, base=1),
        strand,
        None if score in (".", "") else parse_number(score, "score"),
        _PHASES[phase],
        parse_attributes(" ".join(columns[8:])),
    )


def is_gtf(attributes: str) -> bool:
    return _GTF_START.match(attributes) is not None


def parse_attributes(text: str) -> dict[str, str]:
    if is_gtf(text):
        return {intern(key): quoted or bare for key, quoted, bare in _GTF_ATTRIBUTE.findall(text)}
    if _GROUP.fullmatch(text):
        return {"transcript_id": text}
    pairs = (pair.partition("=") for pair in text.split(";") if "=" in pair)
    return {intern(key.strip()): unquote(value.strip()) for key, _, value in pairs}


COLUMNS: Layout = Layout("GFF3 or GTF", least=8, most=9, start_column=3, parse=list)
