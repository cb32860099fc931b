import pytest

from hmmgenome import cpg
from hmmgenome.formats.sequences import read_genome
from hmmgenome.sequence.genome import Entry, Genome


@pytest.fixture(scope="session")
def human_path(examples):
    return examples / "human_chr20_part.fna.gz"


@pytest.fixture(scope="session")
def human(human_path):
    return read_genome(human_path).records[0].letters()


@pytest.fixture(scope="session")
def genome_of():
    return lambda *texts: Genome.of(Entry(f"s{i}", text) for i, text in enumerate(texts))


@pytest.fixture(scope="session")
def human_model(human, genome_of):
    return cpg.train(genome_of(human))[0]


@pytest.fixture(scope="session")
def find(genome_of):
    """`find(*texts, model=)` returns the islands of the texts, self-trained without a model."""

    def run(*texts, model=None):
        genome = genome_of(*texts)
        found = cpg.decode(model or cpg.train(genome)[0], genome)
        return [island for _, islands in found for island in islands]

    return run


@pytest.fixture(scope="session")
def islands(find, human, human_model):
    return find(human, model=human_model)
