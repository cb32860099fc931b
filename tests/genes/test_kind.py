import pytest

from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes.kind import detect_kind
from hmmgenome.sequence.alphabet import reverse_complement_letters


@pytest.mark.parametrize("length", [5_000, 50_000, 1_000_000])
def test_fragments_of_the_examples(examples, letters, genome_of, length):
    human = read_genome(examples / "human_chr20_part.fna.gz").records[0].letters(0, length)
    assert detect_kind(genome_of(human), None)[0] == "eukaryote"
    assert detect_kind(genome_of(letters[:length]), None)[0] == "prokaryote"


@pytest.mark.parametrize(
    "name",
    [
        "eukaryotes/celegans",
        "eukaryotes/cneoformans",
        "eukaryotes/pfalciparum",
        "eukaryotes/scerevisiae",
        "eukaryotes/umaydis",
        "prokaryotes/apernix",
        "prokaryotes/carsonella_pv",
        "prokaryotes/draft_lkirschneri",
        "prokaryotes/mgenitalium",
        "prokaryotes/phage_t7",
        "prokaryotes/synechocystis_6803",
    ],
)
def test_whole_genomes_and_their_drafts(benchmark_data, genome_of, name):
    genome = read_genome(benchmark_data / name / "genome.fna.xz")
    contigs = [r.letters(at, at + 3000) for r in genome for at in range(0, r.length, 3000)]
    kinds = {detect_kind(form, None)[0] for form in (genome, genome_of(*contigs))}
    assert kinds == {name.partition("s/")[0]}


def test_a_compact_eukaryote(benchmark_data, genome_of):
    """Yeast's short genes, packed as tightly as a microsporidian's."""
    folder = benchmark_data / "eukaryotes" / "scerevisiae"
    genome = read_genome(folder / "genome.fna.xz")
    records = {record.name: record for record in genome}
    genes = read_genes(folder / "genes.gff3.xz", genome).genes
    packed = b"".join(
        records[gene.sequence].letters(gene.start - 60, gene.end + 60)
        for gene in genes[:1500]
        if len(gene.parts) == 1 and gene.coding_length < 2200
    )
    for strand in (packed, reverse_complement_letters(packed)):
        kind, reason = detect_kind(genome_of(strand), None)
        assert kind == "eukaryote" and "compact" in reason


@pytest.mark.parametrize("length", [100, 200, 500])
def test_reads_of_a_prokaryote(letters, genome_of, length):
    reads = genome_of(*(letters[at : at + length] for at in range(0, 2_000_000, 1000)))
    assert detect_kind(reads, None)[0] == "prokaryote"
