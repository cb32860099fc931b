"""The lattice holds each legal set of genes exactly once, and nothing else."""

from functools import cache

import numpy as np
import pytest
from Bio.Data.CodonTable import unambiguous_dna_by_id
from Bio.Seq import reverse_complement

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.candidates import find_candidates
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.grammar import spliced_grammar
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.priors import bundled_library
from hmmgenome.genes.eukaryote.scoring import Scorer
from hmmgenome.genes.eukaryote.strands import read_strands
from hmmgenome.lattice import TERMINAL, Duration, forward_backward
from hmmgenome.sequence.genome import Entry, Genome
from hmmgenome.sequence.sampling import Window

SHORTEST = [segment.shortest for segment in a.SEGMENTS]


def every_gene(text, stops):
    """Yield (start, start of the stop codon) of each structure on the forward strand."""

    def extend(first, start, coding):
        for end in range(start, len(text) - 2):
            spliced = coding + text[start:end]
            if len(spliced) % 3 == 0 and spliced[-3:] in stops:
                return
            ends_gene = len(spliced) % 3 == 0 and text[end : end + 3] in stops
            if ends_gene and end - start >= SHORTEST[a.FINAL if coding else a.SINGLE]:
                yield first, end
            long_enough = end - start >= SHORTEST[a.INTERNAL if coding else a.INITIAL]
            if long_enough and text[end : end + 2] in ("GT", "GC"):
                for resume in range(end + SHORTEST[a.SPLICED], len(text)):
                    if text[resume - 2 : resume] == "AG":
                        yield from extend(first, resume, spliced)

    for start in range(len(text)):
        if text.startswith("ATG", start):
            yield from extend(start, start, "")


def count_parses(text, table):
    stops, length = unambiguous_dna_by_id[table].stop_codons, len(text)
    mirrored = every_gene(reverse_complement(text), stops)
    genes = [*every_gene(text, stops), *((length - e, length - s) for s, e in mirrored)]

    @cache
    def from_here(position):
        return 1 + sum(from_here(e + SHORTEST[a.TANDEM]) for s, e in genes if s >= position)

    return from_here(0)


@pytest.mark.parametrize("table", [1, 2, 6])
@pytest.mark.parametrize("seed", range(2, 10))
def test_each_parse_has_one_path(seed, table):
    rng = np.random.default_rng(seed)
    text = "CATG" + "".join(rng.choice([*"ACGT" * 4, "ATG", "CAT", "TAGT", "TGGT"], 125))
    bundled = bundled_library()["spombe"]
    weights = bundled.weights._replace(least_signal=-np.inf, least_exon=-np.inf)
    model = EukaryoteModel(table, bundled.frequencies, weights)
    scorer = Scorer(model, weights)
    window = Window(Genome.of([Entry("x", text.encode())]).records[0], 0, len(text))
    sites = find_candidates(read_strands([window], model, Guide({})), scorer).lattice

    inner = np.maximum(sites.inlet, sites.outlet) % scorer.kinds.count
    is_end = (sites.inlet == TERMINAL) | (sites.outlet == TERMINAL)
    in_gene = is_end & (scorer.kinds.channel[inner] != a.INTERGENIC)
    flat = [Duration(shortest, np.zeros(30), 0.0, 0.0) for shortest in SHORTEST]
    grammar = spliced_grammar(table, flat, [0.0] * len(flat))
    paths = forward_backward(grammar, sites._replace(score=np.where(in_gene, -np.inf, 0.0)))

    expected = count_parses(text, table)
    assert expected > 1
    # The genes beyond each end of the sequence may lie on either strand.
    assert np.exp(paths.log_partition) == pytest.approx(4 * expected)
