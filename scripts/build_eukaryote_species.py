"""Rebuild the bundled eukaryotic species from annotated genomes.

python -m scripts.build_eukaryote_species DATA_FOLDER
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hmmgenome.core.archive import pack
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes import eukaryote
from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.estimation import normalised
from hmmgenome.genes.eukaryote.model import EukaryoteModel, shapes
from hmmgenome.genes.eukaryote.priors import Prior
from hmmgenome.genes.eukaryote.repeats import frequent_words
from hmmgenome.genes.eukaryote.supervision import learn_from_genes
from hmmgenome.genes.eukaryote.weights import GENERAL, VERTEBRATE
from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.genome import Genome

VERTEBRATES = {"hsapiens"}
ISOCHORES = (0.38, 0.42, 0.46, 0.50, 0.55, 0.61)
BRANCH_CONSENSUS = ("ACGT", "ACGT", "CT", "T", "ACG", "A", "CT")
BRANCH_DISTANCE, BRANCH_SPREAD = 18, 14


def blank_model(vertebrate: bool) -> EukaryoteModel:
    """Know nothing but the branch point's consensus, which no annotation marks."""
    edges = ISOCHORES if vertebrate else ()
    tables = {name: normalised(np.ones(shape)) for name, shape in shapes(len(edges) + 1).items()}
    for segment in a.SEGMENTS:
        tables[segment.name][:-2] *= 0.7
        tables[segment.name][-2:] = 0.3, 0.3 * segment.limit
    allowed = np.array([[base in bases for base in "ACGT"] for bases in BRANCH_CONSENSUS])
    tables["branch_motif"] = normalised(allowed + 0.05)
    distance = np.arange(a.BRANCH_REACH, 0, -1)
    places = normalised(np.exp(-0.5 * ((distance - BRANCH_DISTANCE) / BRANCH_SPREAD) ** 2) + 0.01)
    tables["branch_place"] = np.append(0.8 * places, 0.2)
    weights = VERTEBRATE if vertebrate else GENERAL
    return EukaryoteModel(1, tables, weights, edges, vertebrate=vertebrate)


def species_model(name: str, genome: Genome, genes: Sequence[Gene]) -> EukaryoteModel:
    blank = replace(blank_model(name in VERTEBRATES), repeat_words=frequent_words(genome, None))
    prior = Prior(blank, strength=1, reason="blank")
    return replace(learn_from_genes(genome, genes, prior, None)[0].model, repeat_words=None)


def main(data: Path) -> None:
    species = {}
    for folder in sorted((data / "eukaryotes").iterdir()):
        genome = read_genome(folder / "genome.fna.xz")
        genes = read_genes(folder / "genes.gff3.xz", genome).genes
        stored = species_model(folder.name, genome, genes).to_data()
        tables = {name: table.astype(np.float32) for name, table in stored["frequencies"].items()}
        species[folder.name] = stored | {"frequencies": tables}
    Path(eukaryote.__file__).with_name("species.zip").write_bytes(pack(species))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
