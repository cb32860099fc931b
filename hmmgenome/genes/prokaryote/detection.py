"""What the sequence says before any training: its genetic code, and whether it is one species."""

from collections.abc import Sequence

import numpy as np

from hmmgenome.genes.prokaryote.codes import BACTERIAL
from hmmgenome.genes.prokaryote.orfs import find_candidates, open_frames
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.pieces import base_counts, gap_free
from hmmgenome.genes.prokaryote.strands import Floats, Integers, Strands
from hmmgenome.sequence.genetic_code import CODONS
from hmmgenome.sequence.genome import Genome, Record
from hmmgenome.sequence.sampling import spread_sample

_TGA_TRYPTOPHAN, _TAG_GLUTAMINE, _TGA_GLYCINE = 4, 15, 25
DETECTED_TABLES = (BACTERIAL, _TGA_TRYPTOPHAN, _TAG_GLUTAMINE)
"""They differ in their stops. Table 25 has those of table 4."""
CODE_SAMPLE = 120_000

_GENE_COST = 8.0  # nats that a frame must score to count, so that a split gene scores less
_RECODING_COST = 8.0  # nats by which another code must win, and also
_RECODING_MARGIN = 0.03  # this share of code 11's score
_TRYPTOPHAN_PER_GLYCINE = (0.1, 0.33)  # the references have 0.1 to 0.24

_LARGEST_GENOME = 18_000_000
_GC_NOISE = 3  # times the binomial variance, as neighbouring bases are not independent
_GC_SPREAD = 0.06  # the standard deviation of GC between contigs, above that of one species
_CLEAR_CODE = 30.0  # nats by which a code must win to tell one contig from the others
_MINORITY = 0.02  # the share of the bases that a second code needs
_MIXTURE_SAMPLE = 800_000
_MIXTURE_WINDOW = 10_000


def code_scores(generic: Generic, stretches: Sequence[bytes]) -> Floats:
    """Return [stretch, detected table]: how well the frames under each code look like genes."""
    strands, owners = _lay_out(stretches)
    scores = []
    for table in DETECTED_TABLES:
        frames = open_frames(strands, generic.screen(table))
        gains = np.maximum(frames["score"] - _GENE_COST, 0)
        scores.append(np.bincount(owners[frames["piece"]], gains, len(stretches)))
    return np.transpose(scores)


def best_table(scores: Floats) -> int:
    """Choose by one row of `code_scores`, or by a sum of rows."""
    best = int(np.argmax(scores))
    wins = scores[best] > scores[0] * (1 + _RECODING_MARGIN) + _RECODING_COST
    return DETECTED_TABLES[best] if wins else BACTERIAL


def detect_table(generic: Generic, genome: Genome) -> tuple[int, str]:
    """Return the genetic code of one species, and the reason."""
    sample = [window.letters() for window in spread_sample(genome, CODE_SAMPLE, CODE_SAMPLE // 8)]
    scores = code_scores(generic, sample).sum(axis=0)
    figures = (f"{s:,.0f} under table {t}" for t, s in zip(DETECTED_TABLES, scores, strict=True))
    table, reason = best_table(scores), f"the reading frames of a sample score {', '.join(figures)}"
    if table == _TGA_TRYPTOPHAN and _tga_is_glycine(generic, sample):
        return _TGA_GLYCINE, f"{reason}, and TGA is too common to be tryptophan"
    return table, reason


def _tga_is_glycine(generic: Generic, stretches: Sequence[bytes]) -> bool:
    """Tell whether TGG alone gives the genes their tryptophan, and TGA would give far too much."""
    candidates = find_candidates(_lay_out(stretches)[0], generic.screen(_TGA_TRYPTOPHAN))
    counts = candidates.codon_counts() @ (candidates.frames["score"] > _GENE_COST)
    tgg, tga = (counts[CODONS.index(codon)] for codon in ("TGG", "TGA"))
    glycine = sum(counts[CODONS.index("GG" + base)] for base in "ACGT")
    least, most = np.multiply(_TRYPTOPHAN_PER_GLYCINE, glycine)
    return bool(tgg > least and tgg + tga > most + 2 * np.sqrt(most))


def _lay_out(stretches: Sequence[bytes]) -> tuple[Strands, Integers]:
    """Return the stretches' pieces, and the stretch that each came from."""
    pieces = [gap_free("", 0, letters) for letters in stretches]
    owners = np.repeat(np.arange(len(pieces)), [len(some) for some in pieces])
    return Strands.of([piece.letters for some in pieces for piece in some]), owners


def detect_mixture(generic: Generic, genome: Genome) -> tuple[bool, str]:
    """Tell whether the sequences come from several species, and why."""
    if len(genome) == 1:
        return False, "there is one sequence"
    if genome.length > _LARGEST_GENOME:
        return True, f"{genome.length:,} bases are more than any one prokaryote has"
    samples: dict[Record, bytes] = {}
    for window in spread_sample(genome, _MIXTURE_SAMPLE, _MIXTURE_WINDOW):
        samples[window.record] = samples.get(window.record, b"") + window.letters()
    stretches = list(samples.values())
    spread = _gc_spread(stretches)
    if spread <= _GC_SPREAD and len(tables := _clear_tables(generic, stretches)) > 1:
        return True, f"some sequences have table {tables[0]} and others table {tables[1]}"
    return spread > _GC_SPREAD, (
        f"GC content varies between sequences by {spread:.1%} (standard deviation), "
        f"and more than {_GC_SPREAD:.1%} means several species"
    )


def _gc_spread(stretches: list[bytes]) -> float:
    """Return the standard deviation of GC content, less the part that chance explains."""
    counts = np.array([base_counts(letters) for letters in stretches])
    strong, known = counts[counts[:, 1] > 0].T
    if not len(known):
        return 0.0
    mean = strong.sum() / known.sum()
    excess = (strong / known - mean) ** 2 - _GC_NOISE * mean * (1 - mean) / known
    return float(np.sqrt(max(np.average(excess, weights=known), 0)))


def _clear_tables(generic: Generic, stretches: list[bytes]) -> list[int]:
    """Return the tables that clearly win for a fair share of the bases."""
    scores, lengths = code_scores(generic, stretches), [len(letters) for letters in stretches]
    *_, second, first = np.sort(scores, axis=1).T
    clear = first > second * (1 + _RECODING_MARGIN) + _CLEAR_CODE
    bases = np.bincount(scores.argmax(axis=1), clear * lengths, len(DETECTED_TABLES))
    return [
        t for t, won in zip(DETECTED_TABLES, bases, strict=True) if won > _MINORITY * sum(lengths)
    ]
