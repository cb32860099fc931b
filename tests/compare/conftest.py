import pytest

from hmmgenome import train_genome
from hmmgenome.formats.sequences import read_genome

FILES = {"ecoli": "ecoli.fna.gz", "human": "human_chr20_part.fna.gz"}
TRAINING = 2_000_000


@pytest.fixture(scope="session")
def genomes(examples):
    return {name: read_genome(examples / file).records[0].letters() for name, file in FILES.items()}


@pytest.fixture(scope="session")
def unseen(genomes):
    return {name: letters[TRAINING:] for name, letters in genomes.items()}


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("results") / "models"


@pytest.fixture(scope="session")
def models(genomes, model_folder):
    return {
        name: train_genome(letters[:TRAINING], model_folder / f"{name}.model")
        for name, letters in genomes.items()
    }
