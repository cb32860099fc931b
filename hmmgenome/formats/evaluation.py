"""How well one annotation file agrees with another. Every rate is a percentage."""

from collections.abc import Iterable, Set
from itertools import accumulate

import numpy as np

from hmmgenome.core.errors import DataError
from hmmgenome.formats.annotations import AnnotationFile, check_names, read_annotation
from hmmgenome.formats.islands import select_islands
from hmmgenome.formats.text import PathLike, naming
from hmmgenome.formats.transcripts import NOT_CODING, assemble, unwrap
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.features import Feature

Figures = dict[str, float]


def evaluate(
    predicted: PathLike, reference: PathLike, verified_starts: PathLike | None = None
) -> Figures:
    """Score the genes, the CpG islands or both, whichever the reference holds."""
    found, known = read_annotation(predicted, NOT_CODING), read_annotation(reference, NOT_CODING)
    genes, islands = _coding(found), select_islands(found.features)
    known_genes, known_islands = _coding(known), select_islands(known.features)
    with naming(reference):
        if not known_genes and not known_islands:
            raise DataError("there are no CDS, CpG_island or BED rows to compare with")
    with naming(predicted):
        check_names(_names(found), _names(known), "the reference")
        if not (genes or islands) and any(row.type != "region" for row in found.features):
            raise DataError("none of its rows is a CDS, a CpG_island or a BED interval")
        if (genes or islands) and not (genes and known_genes) and not (islands and known_islands):
            kinds = ("genes", "islands") if genes else ("islands", "genes")
            raise DataError(f"it holds {kinds[0]}, but the reference holds {kinds[1]}")
    figures: Figures = {}
    if known_genes and (genes or not islands):
        lengths = found.lengths | known.lengths
        figures |= _score_genes(genes, known_genes, lengths)
        if verified_starts:
            starts = _ends(_coding(read_annotation(verified_starts, NOT_CODING)), lengths)
            right = len(starts & _ends(genes, lengths))
            figures |= {"verified_right": right, "verified_total": len(starts)}
    if known_islands and (islands or not genes):
        figures |= _score_islands(islands, known_islands)
    return figures


def _names(annotation: AnnotationFile) -> dict[str, int]:
    return annotation.lengths | {feature.sequence: 0 for feature in annotation.features}


def _coding(annotation: AnnotationFile) -> list[Gene]:
    return [g for g in assemble(annotation.features) if g.attributes.get("flaw") != "pseudogene"]


def _score_genes(found: list[Gene], known: list[Gene], lengths: dict[str, int]) -> Figures:
    """A reference gene is found when a prediction has exactly the CDS of one of its isoforms."""
    structures = {(g.sequence, g.strand, g.parts) for g in found}
    owners = {(g.sequence, g.strand, g.parts): (g.sequence, g.attributes["gene"]) for g in known}
    right, total = structures & owners.keys(), len(set(owners.values()))
    found_ends, known_ends = _ends(found, lengths), _ends(known, lengths)
    return {
        "predicted_genes": len(structures),
        "reference_genes": total,
        **_set_rates("stop", {end[:3] for end in found_ends}, {end[:3] for end in known_ends}),
        **_set_rates("exact", found_ends, known_ends),
        **_set_rates("exon", _exons(found), _exons(known)),
        **_rates(
            "gene",
            _share(len({owners[s] for s in right}), total),
            _share(len(right), len(structures)),
        ),
    }


def _exons(genes: list[Gene]) -> set[tuple[str, str, tuple[int, int]]]:
    return {(gene.sequence, gene.strand, part) for gene in genes for part in gene.parts}


def _ends(genes: list[Gene], lengths: dict[str, int]) -> set[tuple[str, str, int, int]]:
    """Return each gene's sequence, strand, 3' end and 5' end, wrapped round the origin."""
    ends = set()
    for gene in genes:
        left, right = gene.start, gene.end
        if length := lengths.get(gene.sequence):
            parts = unwrap(gene, length)
            left, right = parts[0][0], (parts[-1][1] - 1) % length + 1
        three, five = (right, left) if gene.strand == "+" else (left, right)
        ends.add((gene.sequence, gene.strand, three, five))
    return ends


def _score_islands(found: list[Feature], known: list[Feature]) -> Figures:
    """Any overlap makes an island a hit, so read the island rates beside the base rates."""
    these, those = _merged(found), _merged(known)
    sensitivity, precision = _covered(those, these), _covered(these, those)
    return {
        "predicted_islands": sum(map(len, these.values())),
        "reference_islands": sum(map(len, those.values())),
        **_rates("island", sensitivity[0], precision[0]),
        **_rates("base", sensitivity[1], precision[1]),
    }


def _merged(features: Iterable[Feature]) -> dict[str, list[list[int]]]:
    merged: dict[str, list[list[int]]] = {}
    for name, start, end in sorted((f.sequence, f.start, f.end) for f in features):
        spans = merged.setdefault(name, [])
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    return merged


def _covered(
    these: dict[str, list[list[int]]], others: dict[str, list[list[int]]]
) -> tuple[float, float]:
    """Return the shares of these intervals, and of their bases, that the others touch."""
    touched = bases = 0.0
    for name in these.keys() & others.keys():
        # Bases covered up to each position rise by one inside an interval and stay level outside.
        steps = accumulate(step for start, end in others[name] for step in (0, end - start))
        covered = np.interp(these[name], np.ravel(others[name]), list(steps))
        shared = covered[:, 1] - covered[:, 0]
        touched, bases = touched + np.count_nonzero(shared), bases + shared.sum()
    widths = [end - start for spans in these.values() for start, end in spans]
    return _share(touched, len(widths)), _share(bases, sum(widths))


def _set_rates(level: str, found: Set[object], known: Set[object]) -> Figures:
    right = len(found & known)
    return _rates(level, _share(right, len(known)), _share(right, len(found)))


def _rates(level: str, sensitivity: float, precision: float) -> Figures:
    f1 = _share(2 * sensitivity * precision, sensitivity + precision)
    rates = {"sensitivity": sensitivity, "precision": precision, "f1": f1}
    return {f"{level}_{name}": round(100 * rate, 2) for name, rate in rates.items()}


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
