import numpy as np
import pandas as pd
import pytest

from hmmgenome import DataError, compare_sequences, train_genome
from hmmgenome.compare import GenomeModel, Scorer, compare
from hmmgenome.compare.model import at_order
from hmmgenome.core.archive import pack, unpack
from hmmgenome.formats.gff3 import format_feature
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.sequences import read_genome
from hmmgenome.sequence.alphabet import encode, encode_iupac, reverse_complement_letters
from hmmgenome.sequence.genome import Entry


def cut(letters, length, count=200):
    starts = np.linspace(0, len(letters) - length, count).astype(int)
    return [letters[start : start + length] for start in starts]


def random_dna(length, letters=b"ACGT"):
    return np.random.default_rng(0).choice(list(letters), length).astype(np.uint8).tobytes()


@pytest.mark.parametrize(("length", "right", "called"), [(150, 0.95, 0.6), (2000, 0.99, 0.88)])
@pytest.mark.parametrize("name", ["ecoli", "human"])
def test_accuracy_on_unseen_sequence(models, unseen, name, length, right, called):
    table = compare_sequences(cut(unseen[name], length), models)
    assert (table.best_model == name).mean() >= right
    assert (table.call == name).mean() >= called


@pytest.mark.parametrize(("model", "stranger"), [("ecoli", "human"), ("human", "ecoli")])
def test_strangers_are_unknown_to_a_single_model(models, unseen, model, stranger):
    table = compare_sequences(cut(unseen[stranger], 2000), {model: models[model]})
    assert (table.call == "unknown").all() and table.posterior.max() < 0.5
    assert table.runner_up.isna().all() and table.margin.isna().all()


@pytest.mark.parametrize("letters", [b"ACGT", b"AAACGTTT"])
def test_random_reads_are_unknown(models, letters):
    table = compare_sequences(cut(random_dna(100_000, letters), 150), models)
    assert (table.call == "unknown").mean() > 0.9


def test_training_finds_the_genes_and_their_strands(models, genomes, examples):
    hmm = models["ecoli"].hmm()
    labels = np.array(hmm.labels)[hmm.viterbi(encode(genomes["ecoli"][:300_000])).states]
    genes = read_genes(
        examples / "ecoli_genes.gff3.gz", read_genome(examples / "ecoli.fna.gz")
    ).genes
    right = [
        labels[(gene.start + gene.end) // 2] == {"+": "forward", "-": "reverse"}[gene.strand]
        for gene in genes
        if gene.end < len(labels)
    ]
    assert np.mean(right) > 0.9


def test_scores_are_the_forward_algorithm(models, unseen):
    query = unseen["ecoli"][:400] + b"NNRY" + unseen["human"][:300]
    bits = Scorer(models)([query]).bits[0]
    strand = encode_iupac(min(query, reverse_complement_letters(query)))
    nats = [model.labelled().hmm.log_likelihood(strand) for model in models.values()]
    assert (bits[0] - bits[1]) * np.log(2) == pytest.approx(nats[0] - nats[1])


@pytest.mark.parametrize(("code", "bases"), [(b"N", b"ACGT"), (b"r", b"AG"), (b"H", b"ACT")])
def test_an_ambiguous_base_is_summed_over_its_own_set(models, unseen, code, bases):
    stem = b"AA" + unseen["ecoli"][:200] + b"C"  # Sorts before its other strand, however it ends.
    bits = Scorer(models)([stem + code]).bits[0]
    nats = [
        np.logaddexp.reduce([hmm.log_likelihood(encode(stem + bytes([base]))) for base in bases])
        for hmm in map(GenomeModel.hmm, models.values())
    ]
    assert (bits[0] - bits[1]) * np.log(2) == pytest.approx(nats[0] - nats[1], abs=1e-9)


def test_ambiguity_in_one_query_changes_no_other(models, unseen):
    scorer, queries = Scorer(models), cut(unseen["ecoli"], 300, 20)
    before = scorer(queries).bits
    scorer([b"ACGTRY"])
    np.testing.assert_array_equal(scorer(queries).bits, before)


def test_either_strand_and_case_give_the_same_row(models, unseen):
    queries = [unseen["ecoli"][:n] + b"NR" + unseen["ecoli"][n : 2 * n] for n in (40, 900, 30_000)]
    others = [reverse_complement_letters(query).lower() for query in queries]
    pd.testing.assert_frame_equal(
        compare_sequences(queries, models), compare_sequences(others, models), check_exact=True
    )


def test_the_model_itself_is_nearly_the_same_on_both_strands(models, unseen):
    query = unseen["ecoli"][:50_000]
    strands = [encode(query), encode(reverse_complement_letters(query))]
    one, other = models["ecoli"].hmm().log_likelihoods(strands) + len(query) * np.log(4)
    assert one == pytest.approx(other, rel=0.05)


@pytest.mark.parametrize(
    ("query", "note"),
    [
        (b"N" * 500, "no known bases"),
        (b"ATGAAACGCATTAGCACC", "too short"),
        (b"A" * 500, "low complexity"),
        (b"GCTGGCGAAGCGCTGGCG" * 100, "low complexity"),
        (random_dna(300, b"AT"), "no model fits"),
        (random_dna(2000), "no model fits"),
    ],
)
def test_uninformative_queries_are_unknown(models, query, note):
    (row,) = compare_sequences([query], models).itertuples()
    assert (row.call, row.note) == ("unknown", note) and row.posterior < 0.1


def test_twin_models_share_the_posterior(models, unseen):
    twins = {"a": models["ecoli"], "b": models["ecoli"]}
    (row,) = compare_sequences([unseen["ecoli"][:20_000]], twins).itertuples()
    assert (row.call, row.runner_up, row.margin) == ("a", "b", 0)
    assert row.posterior == pytest.approx(0.5, abs=0.01)


def test_top_and_all_scores_agree_with_the_best(models, unseen):
    table = compare_sequences(cut(unseen["human"], 900, 9), models, top=5, all_scores=True)
    assert list(table)[9:] == ["model_1", "bits_1", "model_2", "bits_2", "bits:ecoli", "bits:human"]
    assert table.bits.equals(table.bits_1) and table.bits.equals(table["bits:human"])
    assert np.allclose(table.margin, table.bits_1 - table["bits:ecoli"])


def test_a_row_depends_on_neither_its_neighbours_nor_the_threads(models, unseen):
    queries = [*cut(unseen["ecoli"], 700, 2000), unseen["ecoli"], unseen["human"][:99]]
    table = compare_sequences(queries, models, threads=1)
    pd.testing.assert_frame_equal(
        table, compare_sequences(queries, models, threads=3), check_exact=True
    )
    assert table.bits[-3:].tolist() == pytest.approx(
        [compare_sequences([query], models).bits[0] for query in queries[-3:]]
    )


def test_windows_show_a_chimera(models, unseen):
    ecoli, human = unseen["ecoli"], unseen["human"]
    query = ecoli[200_000:230_000] + human[:6000] + ecoli[230_000:250_000] + random_dna(5000)
    (part,) = compare(Scorer(models), [Entry("q", query)], window=500)
    (stretches,) = part.stretches
    assert [s.attributes["Name"] for s in stretches] == ["ecoli", "human", "ecoli", "unknown"]
    assert [s.end for s in stretches] == pytest.approx([30_000, 36_000, 56_000, 61_000], abs=1000)
    assert [s.start for s in stretches] == [0, *(s.end for s in stretches[:-1])]


def test_a_query_s_stretches_do_not_depend_on_the_others(models, unseen):
    ecoli, human = unseen["ecoli"][200_000:], unseen["human"]
    letters = ecoli[:9000] + human[:6000], b"ACGT", human[:700], random_dna(3000) + ecoli[:5000]
    scorer, queries = Scorer(models), [Entry(f"q{i}", text) for i, text in enumerate(letters)]

    def stretches(some):
        (part,) = compare(scorer, some, window=500)
        return [format_feature(stretch) for found in part.stretches for stretch in found]

    assert stretches(queries) == [row for query in queries for row in stretches([query])]


def test_model_size_follows_the_data(genomes):
    sizes = (1, 5000, 60_000, 300_000)
    assert [train_genome(genomes["ecoli"][:n]).emissions.order for n in sizes] == [2, 2, 4, 5]


def test_a_small_model_does_not_steal_a_large_one_s_queries(models, genomes, unseen):
    rivals = {"large": models["ecoli"], "small": train_genome(genomes["ecoli"][:40_000])}
    assert (compare_sequences(cut(unseen["ecoli"], 2000), rivals).call == "small").mean() < 0.05


def test_a_longer_context_written_out_scores_the_same(genomes):
    model, codes = train_genome(genomes["ecoli"][:20_000]), encode(b"ACGTTGCANNAGCTAGGATTACA")
    wide = model.hmm(at_order(model.emissions, 5))
    assert wide.log_likelihood(codes) == pytest.approx(model.hmm().log_likelihood(codes))


def test_adapting_to_a_relative_beats_training_from_nothing(models, unseen):
    little, test = unseen["ecoli"][:50_000], unseen["ecoli"][500_000:700_000]
    rivals = {"adapted": train_genome(little, adapt=models["ecoli"]), "fresh": train_genome(little)}
    adapted, fresh = Scorer(rivals)([test]).bits[0]
    assert adapted > fresh + 0.01 * len(test)


def test_a_stored_model_gives_the_same_scores(models, model_folder, unseen):
    queries = cut(unseen["human"], 300, 5)
    stored = compare_sequences(queries, model_folder)
    pd.testing.assert_frame_equal(stored, compare_sequences(queries, models), check_exact=True)


@pytest.mark.parametrize("key", ["transitions", "probabilities", "context_weights", "states"])
def test_a_damaged_model_is_refused(models, key):
    data = unpack(pack(models["ecoli"].to_data()))
    data[key] = data[key][1:]
    with pytest.raises(DataError):
        GenomeModel.from_data(data)
