"""What the sequence says before any training: its genetic code, and whether it is one species."""

from collections.abc import Sequence

import numpy as np

from hmmgenome.genes.prokaryote.codes import BACTERIAL
from hmmgenome.genes.prokaryote.orfs import open_frames
from hmmgenome.genes.prokaryote.parameters import Generic
from hmmgenome.genes.prokaryote.pieces import base_counts, gap_free
from hmmgenome.genes.prokaryote.strands import Floats, Strands
from hmmgenome.sequence.genome import Genome, Record
from hmmgenome.sequence.sampling import spread_sample

DETECTED_TABLES = (BACTERIAL, 4, 15)
CODE_SAMPLE = 120_000

_GENE_COST = 8.0  # nats that a frame must score to count, so that a split gene scores less
_RECODING_COST = 12.0  # nats by which another code must win, and also
_RECODING_MARGIN = 0.03  # this share of code 11's score

_LARGEST_GENOME = 18_000_000
_SHORTEST_TELLING = 500  # the GC content of a shorter contig is mostly noise
_GC_SPREAD = 0.065  # the standard deviation of GC between contigs that no single genome reaches
_MIXTURE_SAMPLE = 2_000_000
_MIXTURE_WINDOW = 20_000


def code_scores(generic: Generic, stretches: Sequence[bytes]) -> Floats:
    """Return [stretch, detected table]: how well the frames under each code look like genes."""
    pieces = [gap_free("", 0, letters) for letters in stretches]
    owners = np.repeat(np.arange(len(pieces)), [len(some) for some in pieces])
    strands = Strands.of([piece.letters for some in pieces for piece in some])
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
    sample = [window.letters() for window in spread_sample(genome, CODE_SAMPLE, CODE_SAMPLE // 8)]
    scores = code_scores(generic, sample).sum(axis=0)
    figures = (f"{s:,.0f} under table {t}" for t, s in zip(DETECTED_TABLES, scores, strict=True))
    return best_table(scores), f"the reading frames of a sample score {', '.join(figures)}"


def detect_mixture(genome: Genome) -> tuple[bool, str]:
    """Tell whether the sequences come from several species, and why."""
    if len(genome) == 1:
        return False, "there is one sequence"
    if genome.length > _LARGEST_GENOME:
        return True, f"{genome.length:,} bases are more than any one prokaryote has"
    counts: dict[Record, Floats] = {}
    for window in spread_sample(genome, _MIXTURE_SAMPLE, _MIXTURE_WINDOW):
        counts[window.record] = counts.get(window.record, np.zeros(2)) + base_counts(
            window.letters()
        )
    strong, known = np.reshape(list(counts.values()), (-1, 2)).T
    telling = known >= _SHORTEST_TELLING
    if not telling.any():
        telling = known > 0
    if not telling.any():
        return False, "no base is known"
    gc, weights = strong[telling] / known[telling], known[telling]
    mean = np.average(gc, weights=weights)
    spread = float(np.sqrt(np.average((gc - mean) ** 2, weights=weights)))
    return spread > _GC_SPREAD, (
        f"GC content varies between sequences by {spread:.1%} (standard deviation); "
        f"within one species it stays under {_GC_SPREAD:.1%}"
    )
