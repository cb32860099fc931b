import numpy as np
import pytest

from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes import finder
from hmmgenome.sequence.genome import Entry, Genome


@pytest.fixture(scope="session")
def ecoli(examples):
    return read_genome(examples / "ecoli.fna.gz")


@pytest.fixture(scope="session")
def letters(ecoli):
    return ecoli.records[0].letters()


@pytest.fixture(scope="session")
def known(examples, ecoli):
    return read_genes(examples / "ecoli_genes.gff3.gz", ecoli).genes


@pytest.fixture(scope="session")
def model(ecoli):
    return finder.train(ecoli)[0]


@pytest.fixture(scope="session")
def genome_of():
    def build(*sequences, circular=False):
        return Genome.of(Entry(f"s{i}", s, "", circular) for i, s in enumerate(sequences))

    return build


@pytest.fixture(scope="session")
def genes_of():
    def decode(model, genome, **options):
        return [gene for _, genes in finder.decode(model, genome, **options) for gene in genes]

    return decode


@pytest.fixture(scope="session")
def stop_f1():
    def f1(found, known):
        sides = [
            {(g.strand, g.end if g.strand == "+" else g.start) for g in side}
            for side in (found, known)
        ]
        return 200 * len(sides[0] & sides[1]) / (len(sides[0]) + len(sides[1]))

    return f1


@pytest.fixture(scope="session")
def random_dna():
    def draw(length, gc=0.5):
        chances = [(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2]
        bases = np.frombuffer(b"ACGT", np.uint8)
        return np.random.default_rng(length).choice(bases, length, p=chances).tobytes()

    return draw
