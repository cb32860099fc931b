"""Files that genome browsers open as they are: sorted, bgzipped GFF3 and indexed FASTA."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import pysam

from hmmgenome.core.errors import DataError
from hmmgenome.core.progress import track
from hmmgenome.formats import fasta, gff, gff3
from hmmgenome.formats.output import Outputs
from hmmgenome.formats.text import PathLike, display_name, open_text
from hmmgenome.sequence.genome import Genome

TBI_LIMIT = 1 << 29
"""The last position that a TBI index can hold."""

_LINES_AT_ONCE = 1 << 16


class _Row(NamedTuple):
    sequence: str
    start: int
    end: int
    is_region: bool
    id: str | int | float | None
    text: str


def write_merged(paths: Iterable[PathLike], outputs: Outputs, name: str) -> int:
    """Write the rows of GFF3 files in order, plain and bgzipped with an index. Count them."""
    lengths, sequences = _read_all(paths)
    with outputs.open(name) as handle:
        handle.write(gff3.HEADER)
        handle.writelines(gff3.format_region(*item) for item in lengths.items())
        for sequence in dict.fromkeys([*lengths, *sequences]):
            # The sort is stable, so a parent stays ahead of children that start with it.
            rows = sorted(sequences.get(sequence, ()), key=lambda r: (r.start, not r.is_region))
            handle.writelines(row.text for row in rows)
    ends = [*lengths.values(), *(row.end for rows in sequences.values() for row in rows)]
    use_csi = max(ends, default=0) >= TBI_LIMIT
    index, other = ("csi", "tbi") if use_csi else ("tbi", "csi")
    compressed = str(outputs.path(f"{name}.gz"))
    pysam.tabix_compress(str(outputs.path(name)), compressed)
    index_path = str(outputs.path(f"{name}.gz.{index}"))
    pysam.tabix_index(compressed, preset="gff", csi=use_csi, index=index_path)
    outputs.obsolete.append(f"{name}.gz.{other}")
    return sum(map(len, sequences.values()))


def write_indexed_fasta(genome: Genome, outputs: Outputs, name: str) -> None:
    """Write a genome as plain FASTA, with its .fai index."""
    index, step = outputs.open(f"{name}.fai"), fasta.WIDTH * _LINES_AT_ONCE
    with outputs.path(name).open("wb") as handle:
        offset = 0
        for record in track(genome, "Writing FASTA", genome.length, size=lambda r: r.length):
            offset += handle.write(fasta.format_entry(record.name, "", record.description).encode())
            width = min(record.length, fasta.WIDTH)
            index.write(f"{record.name}\t{record.length}\t{offset}\t{width}\t{width + 1}\n")
            for start in range(0, record.length, step):
                offset += handle.write(fasta.wrap(record.letters(start, start + step)).encode())


def _read_all(paths: Iterable[PathLike]) -> tuple[dict[str, int], dict[str, dict[_Row, None]]]:
    """Return declared lengths, and each sequence's distinct rows in their order of arrival."""
    lengths: dict[str, int] = {}
    sequences: dict[str, dict[_Row, None]] = defaultdict(dict)
    owners: dict[object, PathLike] = {}
    for path in paths:
        declared: dict[str, int] = {}
        with open_text(path) as handle:
            lines = gff.annotation_lines(handle, declared)
            for row in replace(gff.COLUMNS, parse=_to_row).rows(lines):
                if row in sequences[row.sequence]:
                    continue
                if row.id and owners.setdefault(row.id, path) != path:
                    other = display_name(owners[row.id])
                    raise DataError(f"the ID '{row.id}' belongs to another feature in {other}")
                sequences[row.sequence][row] = None
            for name, length in declared.items():
                if lengths.setdefault(name, length) != length:
                    raise DataError(f"'{name}' has another length here than in the files before")
    return lengths, sequences


def _to_row(columns: list[str]) -> _Row:
    feature = gff.to_feature(columns)
    attributes = " ".join(columns[8:]) or "."
    if gff.is_gtf(attributes):
        raise DataError("this is GTF, and GFF3 is needed")
    name, start, end = gff3.escape_name(feature.sequence), feature.start, feature.end
    text = "\t".join([name, *columns[1:3], str(start + 1), str(end), *columns[5:8], attributes])
    is_region = feature.type == "region"
    return _Row(feature.sequence, start, end, is_region, feature.attributes.get("ID"), f"{text}\n")
