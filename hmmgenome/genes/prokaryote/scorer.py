"""A species' parameters, as the tables that find and score candidates."""

from functools import cached_property

import numpy as np

from hmmgenome.genes.prokaryote.codes import START_TRIPLETS, synonymous
from hmmgenome.genes.prokaryote.grammar import gene_grammar
from hmmgenome.genes.prokaryote.orfs import Screen
from hmmgenome.genes.prokaryote.parameters import Generic, Species, pair_log_odds
from hmmgenome.genes.prokaryote.signals import MotifScorer, with_unknown
from hmmgenome.genes.prokaryote.strands import UNKNOWN

_OWN_GAPS = 0.5  # the weight of a species' departure from the generic gaps
_OWN_LENGTHS = 0.75  # from the generic share of short genes, which phages far exceed
_OWN_CODONS = 0.7  # and, in the screen, from the generic codon pairs
_LENIENCE = 0.04  # nats per codon in the screen, which let long frames of odd composition pass
_EXPERIENCED = 2000  # genes; more do not make a species' tables any better


class Scorer:
    """`mixed` says that the species stands for several, so its tables deserve less trust."""

    def __init__(self, generic: Generic, species: Species, mixed: bool) -> None:
        self.generic, self.species = generic, species
        coding, starts = species.coding, species.starts
        triplets = species.background.sum(axis=0)
        self.pairs = with_unknown(pair_log_odds(coding, species.background)[None], axes=2)
        usage, synonyms = coding.sum(axis=0), synonymous(species.table)
        amino_acids = np.log(synonyms @ usage / (synonyms @ triplets))
        self.codons = np.array([amino_acids, np.log(usage / triplets) - amino_acids])
        """[(of the amino acid, of this choice among its codons), codon]: log-odds."""
        self.start_context = with_unknown(np.log(starts.context))
        self.stop_context = with_unknown(np.log(species.stop_context))
        self.start_codons = np.zeros(UNKNOWN + 1, np.float32)
        self.start_codons[START_TRIPLETS] = np.log(starts.codons / triplets[START_TRIPLETS])
        self.motifs = {name: MotifScorer(name, m, triplets) for name, m in starts.motifs.items()}
        self.constants = {
            "experience": np.log1p(min(species.genes, _EXPERIENCED) / 10),
            "mixed": float(mixed),
        }
        self.own_gaps = _OWN_GAPS * np.log(species.gaps / generic.gaps)
        short, other = _OWN_LENGTHS * np.log(species.lengths / generic.lengths)
        self.own_short = np.float32(short - other)
        self.grammar = gene_grammar(generic.gap_weights + self.own_gaps)

    @cached_property
    def screen(self) -> Screen:
        """The generic tables of every GC level, moved most of the way towards the species."""
        screen = self.generic.screen(self.species.table)
        nearest = screen.coding[round(self.species.gc * (len(screen.coding) - 1))]
        shift = _OWN_CODONS * (self.pairs - nearest) + _LENIENCE
        return screen._replace(coding=screen.coding + shift)
