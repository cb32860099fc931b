"""What a reference says of each candidate, and how far to believe it.

References err in a pattern: many take the longest reading frame, so the true start is far more
often downstream of the annotated one than upstream. Taking them at their word would teach the
networks that habit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.prokaryote.clues import Clues
from hmmgenome.genes.prokaryote.evidence import Evidence
from hmmgenome.genes.prokaryote.pieces import Piece
from hmmgenome.genes.prokaryote.strands import Floats, Integers
from scripts.prokaryote_model.references import VERIFIED, Reference

NO_REFERENCE = -1

# Log-likelihoods of the annotation, in nats, if a candidate is the truth. The columns are for an
# unannotated frame; the annotated start; a gene whose annotated start is no candidate; a start
# upstream of it; downstream of the longest frame's; downstream of another.
# They are mild, so that a plainly wrong annotation is passed over and not explained.
_BELIEF = np.array(
    [
        [-7, 5, 1, -3.0, -3.0, -3],  # verified
        [-7, 5, 2, -0.5, 1.5, 0],  # curated
        [-7, 5, 3, 1.0, 3.5, 2],  # automatic
        [-7, 5, 4, 1.5, 4.3, 3],  # old
    ]
)


class Labels(NamedTuple):
    """One value for each start."""

    belief: Floats  # added to the scores, it gives the lattice that knows the reference
    verified: NDArray[np.bool_]
    reference: Integers


class Labeller:
    """A sequence of no reference has no genes."""

    def __init__(self, references: Sequence[Reference]) -> None:
        self._genes = Clues(gene for reference in references for gene in reference.genes)
        self._verified = Clues(gene for reference in references for gene in reference.verified)
        self._indices = {record.name: i for i, r in enumerate(references) for record in r.genome}
        self._qualities = np.array([reference.quality for reference in references])

    def __call__(self, evidence: Evidence, pieces: Sequence[Piece]) -> Labels:
        candidates = evidence.candidates
        starts, owners = candidates.starts, candidates.owners
        is_gene, is_start = self._genes.match(candidates, pieces)
        annotated = np.bincount(owners, starts * (is_start > 0))[owners]
        longest = -candidates.best(np.where(evidence.has_start, -starts, -np.inf))[owners]
        cases = [is_gene[owners] == 0, is_start > 0, annotated == 0, starts < annotated]
        case = np.select([*cases, annotated == longest], range(5), 5)
        indices = np.array([self._indices.get(piece.sequence, NO_REFERENCE) for piece in pieces])
        reference = indices[candidates.frames["piece"][owners]]
        verified = self._verified.match(candidates, pieces)[0][owners] > 0
        quality = np.where(verified, VERIFIED, self._qualities[reference])
        return Labels(_BELIEF[quality, case], verified, reference)
