"""What holds for the results on any genome, tried on seeded mixtures of real and awkward DNA.

HMMGENOME_FUZZ multiplies the number of seeds.
"""

import os
import random
import re

import pytest
from Bio import SeqIO
from Bio.Seq import Seq

from hmmgenome import read_genome
from hmmgenome.formats import fasta
from hmmgenome.formats.gff import read_features

SEEDS = range(3 * int(os.environ.get("HMMGENOME_FUZZ", 1)))
LENGTHS = [1, 2, 3, 5, 9, 10, 11, 59, 64, 90, 300, 1000, 3000, 8000]
UNITS = ["N", "A", "CG", "ATG", "AGGTGC", "TAA", "GTAG", "R", "acgt"]


@pytest.fixture(scope="module")
def sources(examples):
    names = "ecoli.fna.gz", "human_chr20_part.fna.gz"
    return [read_genome(examples / name).records[0] for name in names]


def awkward_genome(sources, seed):
    chance = random.Random(seed)

    def stretch():
        length, start = chance.choice(LENGTHS), chance.randrange(2_000_000)
        if chance.random() < 0.4:
            return (chance.choice(UNITS) * length)[: min(length, 1000)]
        return chance.choice(sources).letters(start, start + length).decode()

    count = chance.choice([1, 4, 30])
    return {f"c{n}": "".join(stretch() for _ in range(chance.randint(1, 6))) for n in range(count)}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "command",
    ["cpg", "genes", "genes --circular", "genes --metagenome", "genes --kind eukaryote"],
)
def test_results_fit_their_genome(sources, cli, validate_gff3, tmp_path, command, seed):
    genome, circular = awkward_genome(sources, seed), "--circular" in command
    (tmp_path / "in.fa").write_text("".join(fasta.format_entry(*item) for item in genome.items()))
    cli(*command.split(), tmp_path / "in.fa", "-o", tmp_path)
    (gff3,) = tmp_path.glob("*.gff3")
    validate_gff3(gff3)

    coding = {}
    for feature in read_features(gff3):
        letters = genome[feature.sequence].upper() * (1 + circular)
        assert 0 <= feature.start < feature.end <= len(letters)
        assert feature.type == "region" or 0 <= feature.score <= 1
        if feature.type in ("CDS", "CpG_island"):
            assert "N" * 10 not in letters[feature.start : feature.end]
        if feature.type == "CDS":
            part = feature, letters[feature.start : feature.end]
            coding.setdefault(feature.attributes["ID"], []).append(part)
    if command == "cpg":
        return

    with open(tmp_path / "proteins.faa") as handle:
        proteins = {record.id: str(record.seq) for record in SeqIO.parse(handle, "fasta")}
    assert proteins.keys() == coding.keys()
    for name, parts in coding.items():
        letters, first = Seq("".join(text for _, text in parts)), parts[0][0]
        if first.strand == "-":
            letters, first = letters.reverse_complement(), parts[-1][0]
        letters = letters[first.phase :]
        residues = letters[: len(letters) // 3 * 3].translate(int(first.attributes["transl_table"]))
        expected = re.sub("[BJZ]", "X", str(residues).removesuffix("*"))
        assert "*" not in expected
        assert proteins[name] in (expected, f"M{expected[1:]}")

    cli("export", tmp_path / "in.fa", gff3, "-o", tmp_path / "out.gbk")
    features = [f for record in SeqIO.parse(tmp_path / "out.gbk", "gb") for f in record.features]
    exported = [f.qualifiers["translation"][0] for f in features if f.type == "CDS"]
    assert sorted(exported) == sorted(proteins.values())
