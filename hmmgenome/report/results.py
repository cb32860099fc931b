"""What a genome's result folder holds, gathered for a page."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path

from hmmgenome.core.archive import Data
from hmmgenome.core.errors import DataError
from hmmgenome.formats.gff import read_features
from hmmgenome.formats.text import naming

SEQUENCE = "genome.fa"
ANNOTATION = "annotation.gff3"
OVERVIEW = "overview.json"
REPORT = "report.html"

_BLOCK = 1 << 24


@dataclass(slots=True)
class Finding:
    """A gene with its coding parts, or an island."""

    id: str
    type: str
    sequence: str
    start: int
    end: int
    strand: str
    posterior: float | None
    attributes: dict[str, str | int | float]
    parts: list[tuple[int, int]] = field(default_factory=list)

    @property
    def length(self) -> int:
        """The coding length of a gene, or the span of anything else."""
        return sum(end - start for start, end in self.parts) or self.end - self.start

    @property
    def intron_lengths(self) -> list[int]:
        return [right[0] - left[1] for left, right in pairwise(sorted(self.parts))]


@dataclass(frozen=True)
class Results:
    """`decisions` holds the .json file of each step that ran: `genes`, `cpg` or both."""

    folder: Path
    decisions: dict[str, Data]
    findings: list[Finding]

    @classmethod
    def read(cls, folder: Path, steps: Collection[str]) -> "Results":
        for name in [SEQUENCE, f"{SEQUENCE}.fai"] + ([ANNOTATION] if steps else []):
            if not (folder / name).is_file():
                raise DataError(f"{folder}: {name} is missing; `hmmgenome run` writes this folder")
        decisions = {step: read_json(folder / f"{step}.json") for step in steps}
        return cls(folder, decisions, _read_findings(folder / ANNOTATION) if steps else [])

    @property
    def genes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.type == "gene"]

    @property
    def islands(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.type == "CpG_island"]

    def overview(self) -> Data:
        """Return the genome's row of summary.tsv. A step that did not run leaves `None`."""
        lengths, gc = _measure(self.folder / SEQUENCE)
        bases, genes = sum(lengths), self.decisions.get("genes", {})
        coding = sum(gene.length for gene in self.genes)
        warnings = [text for step in self.decisions.values() for text in step.get("warnings", [])]
        return {
            "genome": self.folder.absolute().name,
            "sequences": len(lengths),
            "bases": bases,
            "n50": _n50(lengths),
            "gc_percent": gc if gc is None else round(100 * gc, 2),
            "kind": genes.get("kind"),
            "table": genes.get("table"),
            "genes": len(self.genes) if genes else None,
            "coding_percent": round(100 * coding / bases, 2) if genes else None,
            "cpg_islands": len(self.islands) if "cpg" in self.decisions else None,
            "warnings": list(dict.fromkeys(warnings)),
        }


def read_json(path: Path) -> Data:
    with naming(path):
        try:
            return dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError) as error:
            raise DataError(f"the file is damaged ({error})") from None


def _read_findings(path: Path) -> list[Finding]:
    findings: list[Finding] = []
    owners: dict[object, Finding] = {}
    for row in read_features(path):
        attributes = dict(row.attributes)
        name, parent = str(attributes.pop("ID", "")), attributes.pop("Parent", None)
        if parent in owners:
            owners[name] = owner = owners[parent]
            if row.type == "CDS":
                owner.parts.append((row.start, row.end))
                owner.attributes |= attributes | {"protein": name}
        elif row.type != "region":
            owners[name] = Finding(
                name, row.type, row.sequence, row.start, row.end, row.strand, row.score, attributes
            )
            findings.append(owners[name])
    return findings


def _measure(fasta: Path) -> tuple[list[int], float | None]:
    """Return the sequences' lengths, and the share of G and C among their known bases."""
    import pysam

    weak = strong = 0
    with pysam.FastaFile(str(fasta)) as sequences:
        lengths = list(sequences.lengths)
        for name, length in zip(sequences.references, lengths, strict=True):
            for start in range(0, length, _BLOCK):
                letters = sequences.fetch(name, start, start + _BLOCK).encode()
                weak += len(letters) - len(letters.translate(None, b"ATat"))
                strong += len(letters) - len(letters.translate(None, b"CGcg"))
    return lengths, strong / (weak + strong) if weak + strong else None


def _n50(lengths: list[int]) -> int:
    longest_first, half = sorted(lengths, reverse=True), sum(lengths) / 2
    totals = zip(longest_first, accumulate(longest_first), strict=True)
    return next(length for length, total in totals if total >= half)
