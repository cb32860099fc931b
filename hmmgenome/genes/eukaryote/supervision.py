"""Training from a known annotation: Baum-Welch on a lattice of the annotated sites alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from hmmgenome.core.errors import DataError
from hmmgenome.core.training import Training
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import estimate
from hmmgenome.genes.eukaryote.evidence import Guide
from hmmgenome.genes.eukaryote.fitting import Sample
from hmmgenome.genes.eukaryote.model import EukaryoteModel
from hmmgenome.genes.eukaryote.priors import Prior
from hmmgenome.genes.gene import Gene
from hmmgenome.genes.products import coding_letters
from hmmgenome.sequence.genome import Genome, Record
from hmmgenome.sequence.sampling import Window

_WINDOW, _MOST_WINDOWS = 1_000_000, 200
_ITERATIONS = 3  # only the branch points are hidden
_INTRON_ENDS = {"+": (b"GTAG", b"GCAG"), "-": (b"CTAC", b"CTGC")}


def learn_from_genes(
    genome: Genome,
    genes: Sequence[Gene],
    prior: Prior,
    threads: int | None,
) -> tuple[Training[EukaryoteModel], dict[str, int]]:
    """Return the training, and how many transcripts were used or skipped for each reason."""
    usable, tally = _choose(genes, genome)
    if not usable:
        reasons = ", ".join(f"{reason}: {count}" for reason, count in tally.items())
        raise DataError(f"no annotated gene can be trained on ({reasons})")
    places = sorted({(gene.sequence, gene.start // _WINDOW * _WINDOW) for gene in usable})
    windows = [
        Window(genome[name], start, min(start + _WINDOW, genome[name].length))
        for name, start in places[:: -(-len(places) // _MOST_WINDOWS)]
    ]
    sample = Sample(windows, Guide.of_genes(usable, True), None, threads)
    tables, weights = prior.model.frequencies, prior.model.weights
    training = sample.fit(prior.model, tables, prior.strength, weights, _ITERATIONS)

    # An annotation may lack genes, so what lies between genes is learned with others let in.
    model = training.model
    known = sample.expect(model, weights)[1]
    free = replace(sample, guide=Guide.of_genes(usable, False)).expect(model, weights)[1]
    known["content"][:, a.INTERGENIC :] = free["content"][:, a.INTERGENIC :]
    known |= {gap.name: free[gap.name] for gap in a.SEGMENTS[a.TANDEM :]}
    model = replace(model, frequencies=estimate(known, tables, prior.strength))
    return replace(training, model=model), {"used": len(usable), **tally}


def _choose(genes: Sequence[Gene], genome: Genome) -> tuple[list[Gene], Counter[str]]:
    """Keep the genes that the grammar can spell; of those that overlap, the longest protein."""
    skipped: Counter[str] = Counter()
    spelled = defaultdict(list)
    for gene in genes:
        if flaw := _flaw(gene, genome[gene.sequence]):
            skipped[flaw] += 1
        else:
            spelled[gene.sequence].append(gene)
    usable: list[Gene] = []
    for some in spelled.values():
        kept: list[Gene] = []
        for gene in sorted(some, key=lambda gene: (gene.start, gene.parts, gene.strand)):
            if kept and gene.start < kept[-1].end:
                skipped["isoform or overlap"] += 1
                kept[-1] = max(kept[-1], gene, key=lambda gene: gene.coding_length)
            else:
                kept.append(gene)
        usable += kept
    return usable, skipped


def _flaw(gene: Gene, record: Record) -> str:
    if not (gene.has_stop and gene.end <= record.length) or gene.phase:
        return "incomplete"
    if not coding_letters(gene, record).startswith(b"ATG"):
        return "no ATG"
    for (_, start), (end, _) in pairwise(gene.parts):
        ends = (record.letters(start, start + 2) + record.letters(end - 2, end)).upper()
        if ends not in _INTRON_ENDS[gene.strand] or end - start < a.SEGMENTS[a.SPLICED].shortest:
            return "unusual intron"
    return ""
