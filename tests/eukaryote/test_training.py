import json
from dataclasses import replace

import numpy as np
import pytest

from hmmgenome.core.archive import pack, unpack
from hmmgenome.core.errors import DataError
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.genes.eukaryote import EukaryoteModel, train, training
from hmmgenome.genes.eukaryote.anatomy import INTERGENIC
from hmmgenome.genes.eukaryote.priors import Trial, bundled_library
from hmmgenome.sequence.genome import Entry, Genome


def test_self_training_learns_the_genome(model, invented, call):
    assert invented.found(call(model, invented.genome())) > 0.9
    assert "".join("ACGT"[i] for i in model.frequencies["branch_motif"].argmax(1)) == "TACTAAC"


def test_threads_and_storage_change_nothing(model, invented, call):
    stored = pack(train(invented.genome(), threads=3)[0].to_data())
    assert stored == pack(model.to_data())
    loaded = EukaryoteModel.from_data(unpack(stored))
    assert call(loaded, invented.genome(), threads=3) == call(model, invented.genome(), threads=1)


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf, -1.0])
def test_a_damaged_table_is_refused(model, value):
    data = unpack(pack(model.to_data()))
    data["frequencies"]["donor"] = data["frequencies"]["donor"].copy()
    data["frequencies"]["donor"][3, 3] = value
    with pytest.raises(ValueError, match="'donor'"):
        EukaryoteModel.from_data(data)


def test_a_ciliate_code_is_detected(invent, model, call):
    ciliate = invent(150, table=6)
    trained = train(ciliate.genome())[0]
    assert (model.table, trained.table) == (1, 6)
    assert ciliate.found(call(trained, ciliate.genome())) > 0.85


def test_repeats_are_neither_learned_nor_called(invent, invented, call):
    rng = np.random.default_rng(0)
    element = np.array(list(invent(2, seed=1).text))
    copies = ["".join(np.where(rng.random(len(element)) < 0.02, "A", element)) for _ in range(100)]
    genome = invented.genome(invented.text + "".join(copies) + "AGGTGC" * 30_000)
    genes = call(train(genome)[0], genome)
    assert invented.found(genes) > 0.9
    assert sum(gene.start > len(invented.text) for gene in genes) < 20


@pytest.mark.parametrize("copies", [1, 50])
def test_at_rich_deserts_do_not_bend_the_background_of_genes(invented, copies):
    rng = np.random.default_rng(0)
    desert = "".join(rng.choice(list("ACGT"), 100_000 // copies, p=[0.45, 0.05, 0.05, 0.45]))
    model = train(invented.genome(invented.text + desert * copies))[0]
    between = model.frequencies["content"][np.searchsorted(model.gc_edges, 0.37), INTERGENIC]
    assert between.reshape(-1, 4)[:, 1:3].sum() == pytest.approx(0.34, abs=0.02)


def test_a_satellite_does_not_count_as_the_genome_s_composition(invented):
    words = Trial(invented.genome(invented.text + "AGGTGC" * 60_000), 1).words
    assert words.reshape(-1, 4)[:, 1:3].sum() / words.sum() == pytest.approx(0.37, abs=0.02)


def test_a_genome_in_many_copies_is_not_all_repeat(invent, call):
    one = invent(40)
    genome = Genome.of(Entry(f"copy{i}", one.text.encode()) for i in range(10))
    assert one.found(call(train(genome)[0], genome)) > 0.85


def test_a_collapse_is_detected_and_repaired(invented, call, monkeypatch):
    reckless = training.CAUTIOUS._replace(per_gene=40.0, least_exon=-50.0)
    monkeypatch.setattr(training, "CAUTIOUS", reckless)
    monkeypatch.setattr(training, "_STRICTEST", -50)
    model, report = train(invented.genome())
    assert "collapsed" in report["recovery"] and not report["warnings"]
    assert invented.found(call(model, invented.genome())) > 0.9


def test_adapting_keeps_a_relative_and_repairs_a_stranger(model, invented, call):
    little, stranger = invented.genome(invented.text[:50_000]), bundled_library()["umaydis"]
    adapted, report = train(little, adapt=stranger)
    assert "fits less well" in report["prior"]
    before, after = (invented.found(call(m, invented.genome())) for m in (stranger, adapted))
    assert after > max(before + 0.1, 0.8)
    assert train(little, adapt=model)[1]["prior"] == "the given model"


def test_a_part_of_an_annotation_will_do(invented, call):
    first, known = invented.genes[0], invented.genes[::3]
    flawed = [
        replace(first, has_stop=False),
        replace(first, parts=((first.start, first.start + 30), (first.start + 33, first.end))),
        first,
    ]
    model, report = train(invented.genome(), annotation=known + flawed)
    assert report["transcripts"] == {
        "used": len(known),
        "incomplete": 1,
        "unusual intron": 1,
        "isoform or overlap": 1,
    }
    assert invented.found(call(model, invented.genome())) > 0.9
    with pytest.raises(DataError, match="incomplete: 1"):
        train(invented.genome(), annotation=flawed[:1])


@pytest.mark.parametrize("text", ["A", "N" * 3000, "ACGT" * 50, "AGGTGC" * 20_000])
def test_next_to_no_sequence_gives_a_valid_model(invented, text):
    model, report = train(invented.genome(text))
    assert EukaryoteModel.from_data(model.to_data()).table == 1
    assert np.isfinite(report["training"]["history"]).all()


def test_the_human_example_gets_the_vertebrate_model(cli, examples, tmp_path):
    cli("genes", examples / "human_chr20_part.fna.gz", "-o", tmp_path)
    report = json.loads((tmp_path / "genes.json").read_text())
    assert report["kind"] == "eukaryote" and report["prior"].startswith("hsapiens")
    # RefSeq has 50 protein-coding genes here, with 531 coding exons.
    assert 400 < (tmp_path / "genes.gff3").read_text().count("\tCDS\t") < 700


@pytest.mark.parametrize(
    ("name", "floor"), [("cneoformans", 66), ("umaydis", 80), ("pfalciparum", 77)]
)
def test_accuracy_with_the_species_left_out(benchmark_data, call, name, floor):
    genome = read_genome(benchmark_data / "eukaryotes" / name / "genome.fna.xz")
    known = read_genes(benchmark_data / "eukaryotes" / name / "genes.gff3.xz", genome).genes
    library = {other: model for other, model in bundled_library().items() if other != name}
    genes = call(train(genome, library=library)[0], genome)
    found, true = ({(g.sequence, g.strand, g.parts) for g in some} for some in (genes, known))
    assert 200 * len(found & true) / (len(found) + len(true)) > floor
