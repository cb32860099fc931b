from dataclasses import replace

import numpy as np
import pytest

from hmmgenome import cpg
from hmmgenome.core.archive import pack, unpack
from hmmgenome.core.errors import DataError
from hmmgenome.cpg import decoding
from hmmgenome.cpg.model import vertebrate_prior
from hmmgenome.cpg.observations import observe
from hmmgenome.formats.sequences import read_genome
from hmmgenome.sequence.alphabet import reverse_complement_letters
from hmmgenome.sequence.features import Feature


def spans(islands):
    return [(island.start, island.end) for island in islands]


@pytest.fixture(scope="module")
def ecoli(examples):
    return read_genome(examples / "ecoli.fna.gz").records[0].letters()


@pytest.fixture(scope="module")
def strong(islands):
    return [island for island in islands if island.attributes["cpg_count"] >= 60]


def test_islands_run_from_cpg_to_cpg_and_describe_themselves(islands, human):
    assert 45 <= len(islands) <= 70
    for island in islands:
        text = human[island.start : island.end]
        c, g, cpgs = text.count(b"C"), text.count(b"G"), text.count(b"CG")
        assert text.startswith(b"CG") and text.endswith(b"CG")
        assert island.attributes["cpg_count"] == cpgs
        assert island.attributes["gc_content"] == pytest.approx((c + g) / len(text), abs=1e-3)
        assert island.attributes["obs_exp"] == pytest.approx(cpgs * len(text) / c / g, abs=1e-3)


def test_the_score_is_the_mean_posterior_over_the_bases(islands, human, human_model):
    symbols, edges = observe([human])
    by_base = human_model.hmm.posteriors(symbols.values)[:, -1].repeat(np.diff(edges))
    for island in islands:
        assert island.score == pytest.approx(by_base[island.start : island.end].mean())


def test_training_raises_the_objective(human, genome_of):
    training = cpg.train(genome_of(human))[1]["training"]
    assert training["stop_reason"] == "converged"
    assert len(training["history"]) > 2 and (np.diff(training["history"]) > 0).all()


def test_the_other_strand_gives_the_same_islands(find, islands, human, human_model):
    mirrored = spans(find(reverse_complement_letters(human), model=human_model))
    assert [(len(human) - end, len(human) - start) for start, end in mirrored[::-1]] == spans(
        islands
    )


def test_where_a_record_is_cut_into_pieces_changes_nothing(
    find, islands, human, human_model, monkeypatch
):
    monkeypatch.setattr(decoding, "PIECE", (islands[3].start + islands[3].end) // 2)
    assert spans(find(human, model=human_model)) == spans(islands)


def test_records_do_not_affect_each_other(find, human, human_model, strong):
    cut = (strong[0].start + strong[0].end) // 2
    left, right = human[:cut], human[cut : cut + 200_000]
    together = find(left, b"", b"ACG", right, model=human_model)
    alone = find(left, model=human_model) + find(right, model=human_model)
    assert spans(together) == spans(alone)


@pytest.mark.parametrize(("unknown", "splits"), [(9, False), (10, True), (5000, True)])
def test_no_island_spans_an_assembly_gap(find, human, human_model, strong, unknown, splits):
    island = max(strong, key=lambda island: island.attributes["cpg_count"])
    middle = (island.start + island.end) // 2
    text = human[middle - 9000 : middle] + b"N" * unknown + human[middle : middle + 9000]
    found = spans(find(text, model=human_model))
    assert any(start < 9000 < end for start, end in found) != splits
    assert any(8000 < end <= 9000 for _, end in found) == splits


def test_a_pasted_promoter_gives_its_island(find, human, strong):
    for island in strong:
        middle = (island.start + island.end) // 2
        assert any(
            s < 1200 and e > 800 for s, e in spans(find(human[middle - 1000 : middle + 1000]))
        )


def test_an_island_is_found_when_it_fills_the_input(find, human, strong):
    for island in strong:
        found = spans(find(human[island.start : island.end]))
        assert sum(end - start for start, end in found) > 0.7 * (island.end - island.start)


@pytest.mark.parametrize("length", [2000, 6000, 50_000, 5_000_000])
def test_a_bacterium_has_none_and_is_told_why(ecoli, genome_of, length):
    model, report = cpg.train(genome_of(ecoli[:length]))
    assert not model.has_islands and report["reason"].startswith("No islands")


def test_a_depleted_genome_that_is_dense_in_genes_has_none(genome_of):
    random = np.random.default_rng(0)
    codons = [a + b + c for a in "ACGT" for b in "ACGT" for c in "ACGT"]
    codons = [c for c in codons if "CG" not in c and c not in ("TAA", "TAG") and c[2] in "AT"]
    genes = ["".join(random.choice(codons, 400)) + "TAAACGTTAGCTAA" for _ in range(80)]
    model, report = cpg.train(genome_of("".join(genes).encode()))
    assert report["cpg_ratio"] < 0.2
    assert not model.has_islands and "open reading frames" in report["reason"]


def test_a_gc_rich_genome_in_short_contigs_has_none(genome_of):
    random = np.random.default_rng(0)
    contigs = random.choice(np.frombuffer(b"ACGT", np.uint8), (20, 9000), p=[0.2, 0.3, 0.3, 0.2])
    assert not cpg.train(genome_of(*map(bytes, contigs)))[0].has_islands


@pytest.mark.parametrize("length", [2000, 8000])
def test_an_excerpt_of_gc_rich_codons_has_none_though_cpg_is_scarce(find, length):
    codons = "GAG GCC GCT GGC GTG GTC CTC CTG ATA AGG AAG TAC GAC CCC AGC ACC GCT CCA CTA"
    text = "".join(np.random.default_rng(0).choice(codons.split(), length // 3)).encode()
    assert 0.55 < decoding.composition(text).obs_exp < 0.7
    assert find(text, model=vertebrate_prior()) and not find(text)


def test_a_file_of_many_islands_gives_them_all(find, human, strong):
    found = find(*(human[island.start : island.end] for island in strong))
    assert len({island.sequence for island in found}) == len(strong)


def test_a_bacterial_contaminant_in_a_vertebrate_has_none(find, human, ecoli):
    assert {island.sequence for island in find(human, ecoli[:100_000])} == {"s0"}


@pytest.mark.parametrize("text", [b"A", b"CG", b"N" * 5000, b"CG" * 3000, b"AT" * 3000])
def test_degenerate_input_has_none(find, text):
    assert find(text) == []


def test_known_islands_move_the_model_towards_them(find, human, genome_of, islands):
    wide = [replace(island, start=island.start - 400, end=island.end + 400) for island in islands]
    model, _ = cpg.train(genome_of(human), annotation=wide)
    covered = [sum(e - s for s, e in spans(found)) for found in (islands, find(human, model=model))]
    assert covered[1] > 1.1 * covered[0]


def test_an_annotation_overrules_the_screening(find, ecoli, human, genome_of, strong):
    inserts = [human[island.start : island.end] for island in strong]
    text, known = b"", []
    for i, insert in enumerate(inserts):
        text += ecoli[10_000 * i : 10_000 * (i + 1)]
        known.append(Feature("s0", "CpG_island", len(text), len(text) + len(insert)))
        text += insert
    found = find(text, model=cpg.train(genome_of(text), annotation=known)[0])
    hit = [any(f.start < k.end and k.start < f.end for f in found) for k in known]
    assert np.mean(hit) > 0.5 and len(found) < 2 * len(known)


def test_an_annotation_without_cpgs_is_refused(genome_of):
    with pytest.raises(DataError, match="no known island holds a CpG"):
        cpg.train(genome_of(b"AT" * 500), annotation=[Feature("s0", "CpG_island", 0, 300)])


def test_adapting_starts_from_the_given_model(human, genome_of):
    prior = vertebrate_prior()
    emissions = replace(prior.hmm.emissions, ratios=prior.hmm.emissions.ratios * 1.5)
    other = replace(prior, hmm=replace(prior.hmm, emissions=emissions))
    ratios = [
        cpg.train(genome_of(human[:50_000]), adapt=start)[0].hmm.emissions.ratios[0]
        for start in (None, other)
    ]
    assert ratios[0] < ratios[1] < emissions.ratios[0]


def test_a_stored_model_gives_the_same_islands(find, human, human_model, islands):
    assert (
        find(human, model=cpg.IslandModel.from_data(unpack(pack(human_model.to_data())))) == islands
    )


def test_a_damaged_model_is_refused(human_model):
    data = human_model.to_data()
    data["hmm"]["emissions"]["flanks"] = np.ones((2, 16))
    with pytest.raises(DataError, match="flanks"):
        cpg.IslandModel.from_data(data)
