"""A species' start signals, as the report shows them."""

import numpy as np

from hmmgenome.core.archive import Data
from hmmgenome.genes.prokaryote.codes import START_CODONS, START_TRIPLETS
from hmmgenome.genes.prokaryote.estimation import base_shares, context_baseline
from hmmgenome.genes.prokaryote.parameters import Species
from hmmgenome.genes.prokaryote.signals import MOTIF_TRIPLETS, MOTIFS, UPSTREAM
from hmmgenome.genes.prokaryote.strands import Floats

_SHOWN_BEFORE, _SHOWN_AFTER = 7, 3  # triplets around the start codon
_RARE_MOTIF = 0.1


def describe_signals(species: Species) -> Data:
    starts = species.starts
    context = starts.context * context_baseline(species)
    context[UPSTREAM] = np.bincount(START_TRIPLETS, starts.codons, 64)
    shown = context[UPSTREAM - _SHOWN_BEFORE : UPSTREAM + 1 + _SHOWN_AFTER]
    signals = {"start": _logo(-3 * _SHOWN_BEFORE, shown)}
    for (name, motif), share in zip(starts.motifs.items(), starts.shares, strict=False):
        if share >= _RARE_MOTIF:
            spacer = MOTIFS[name][0] + int(motif.spacers.argmax())
            signals[name] = _logo(-spacer - 3 * MOTIF_TRIPLETS, motif.triplets)
    return {
        "start_codons": dict(zip(START_CODONS, starts.codons.round(4).tolist(), strict=True)),
        "start_motifs": dict(zip([*MOTIFS, "none"], starts.shares.round(4).tolist(), strict=True)),
        "signals": signals,
    }


def _logo(offset: int, triplets: Floats) -> Data:
    shares = base_shares(triplets / triplets.sum(axis=1, keepdims=True)).reshape(-1, 4)
    return {"offset": offset, "frequencies": shares.round(4).tolist()}
