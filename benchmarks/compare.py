"""Assigning queries to genomes: accuracy, strangers, calibration, adaptation and speed."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM

from benchmarks.common import HMMGENOME, best_seconds, data_folder, print_table, run, scratch
from hmmgenome.compare import GenomeModel, Scorer, compare, train
from hmmgenome.compare.background import Background, build_background
from hmmgenome.compare.model import STATES
from hmmgenome.formats.models import write_model
from hmmgenome.formats.sequences import read_genome
from hmmgenome.sequence.alphabet import encode, reverse_complement_letters
from hmmgenome.sequence.genome import Entry, Genome

LENGTHS = (150, 500, 2000)
QUERIES_PER_GENOME = 200
FOLDS = 3
Sequences = dict[str, bytes]
Models = dict[str, GenomeModel]


def genome_of(letters: bytes) -> Genome:
    return Genome.of([Entry("genome", letters)])


def split(data: Path) -> tuple[Sequences, Sequences]:
    """Return the first 70% and the last 30% of each prokaryote."""
    heads, tails = {}, {}
    for path in sorted(data.glob("prokaryotes/*/genome.fna.xz")):
        letters = b"".join(record.letters() for record in read_genome(path)).upper()
        cut = len(letters) * 7 // 10
        heads[path.parent.name], tails[path.parent.name] = letters[:cut], letters[cut:]
    return heads, tails


def cut_queries(tails: Sequences, length: int, count: int) -> Iterator[Entry]:
    """Yield queries from both strands, each named after its genome."""
    random = np.random.default_rng(length)
    for name, letters in tails.items():
        for number, start in enumerate(random.integers(len(letters) - length, size=count)):
            query = letters[start : start + length]
            yield Entry(name, reverse_complement_letters(query) if number % 2 else query)


def hits(scorer: Scorer, queries: list[Entry]) -> pd.DataFrame:
    parts = compare(scorer, queries, threads=1)
    return pd.concat([pd.DataFrame(part.columns) for part in parts], ignore_index=True)


def hexamers(letters: bytes) -> np.ndarray:
    return np.convolve(encode(letters) & 3, 4 ** np.arange(6), "valid")


def markov_chain(letters: bytes) -> np.ndarray:
    """Return the log-probabilities of an order-5 chain trained on both strands."""
    words = hexamers(letters + reverse_complement_letters(letters))
    counts = np.bincount(words, minlength=4**6).reshape(-1, 4) + 1
    return np.log(counts / counts.sum(axis=1, keepdims=True)).ravel()


def accuracy(models: Models, heads: Sequences, tails: Sequences) -> None:
    scorer, chains = Scorer(models), np.column_stack([*map(markov_chain, heads.values())])
    rows, tables = [], []
    for length in LENGTHS:
        queries = list(cut_queries(tails, length, QUERIES_PER_GENOME))
        table = hits(scorer, queries)
        chosen = [chains[hexamers(query.letters)].sum(axis=0).argmax() for query in queries]
        wrong, peer = (
            table.best_model != table["query"],
            np.array([*heads])[chosen] != table["query"],
        )
        cellular = ~table["query"].str.startswith("phage")
        for what, kept in (("all", slice(None)), ("no phages", cellular)):
            ours, theirs = 100 * wrong[kept].mean(), 100 * peer[kept].mean()
            rows.append((length, what, ours, theirs, f"{ours / theirs:.2f}"))
        tables.append(table.assign(right=~wrong))
    header = ["Length", "Queries", "hmmgenome", "Order-5 chain", "Ratio"]
    print_table(f"Queries assigned to the wrong one of {len(models)} genomes, %", header, rows)

    table = pd.concat(tables)
    groups = table.groupby(pd.cut(table.posterior, [-1, 0.4, 0.6, 0.8, 0.95, 1]), observed=True)
    print_table(
        "Calibration, all lengths",
        ["Queries", "Mean posterior", "Share right"],
        [(len(group), group.posterior.mean(), group.right.mean()) for _, group in groups],
        decimals=3,
    )


def unknown_shares(
    models: Models, tails: Sequences, names: list[str], background: Background | None
) -> Iterator[tuple[str, int, float]]:
    """Yield the share of each genome's queries that is unknown, by choice of models and length."""
    order = list(models)
    for name in names:
        cases = {
            "All": order,
            "All but its own": [other for other in order if other != name],
            "Only its own": [name],
            "Only one other": [order[order.index(name) - 1]],
        }
        for case, chosen in cases.items():
            scorer = Scorer({model: models[model] for model in chosen}, background)
            for length in LENGTHS:
                table = hits(scorer, [*cut_queries({name: tails[name]}, length, 100)])
                yield case, length, 100 * (table.call == "unknown").mean()


def strangers(data: Path, models: Models, heads: Sequences, tails: Sequences) -> None:
    """The bundled background has seen these genomes, so also build ones that have not."""
    eukaryotes = [*map(read_genome, sorted(data.glob("eukaryotes/*/genome.fna.xz")))]
    names = list(models)
    shares = [("bundled", *share) for share in unknown_shares(models, tails, names, None)]
    for fold in (names[i::FOLDS] for i in range(FOLDS)):
        others = [genome_of(heads[name]) for name in names if name not in fold]
        background = build_background(others + eukaryotes)
        shares += [("left out", *s) for s in unknown_shares(models, tails, fold, background)]
    table = pd.DataFrame(shares).pivot_table(3, [0, 1], 2, sort=False).reset_index()
    header = ["Background", "Models", *map(str, LENGTHS)]
    print_table("Queries called unknown, %", header, table.itertuples(index=False))


def adaptation(models: Models, heads: Sequences, tails: Sequences) -> None:
    """The generic model is whichever other genome's model fits the 50 kb best."""
    rows = []
    for name in (name for name in heads if len(heads[name]) > 100_000):
        little = heads[name][:50_000]
        others = Scorer({other: model for other, model in models.items() if other != name})
        generic = models[others.names[others([little]).bits.argmax()]]
        fresh, adapted = (train(genome_of(little), adapt=start)[0] for start in (None, generic))
        test = tails[name][:300_000]
        bits = Scorer({"a": generic, "b": fresh, "c": adapted})([test]).bits[0]
        rows.append(1000 * bits / len(test))
    scores = np.array(rows)
    wins = np.bincount(scores.argmax(axis=1), minlength=3)
    print_table(
        "Trained on 50 kb of a new genome, and scored on its last 30%",
        ["Model", "Bits per kb over the background", f"Best, of {len(rows)} genomes"],
        zip(["Generic", "From nothing", "Adapted"], scores.mean(axis=0), wins, strict=True),
    )


def copies(models: Models, count: int) -> Models:
    return {f"m{i}": model for i, model in zip(range(count), cycle(models.values()))}


def peer_rate(model: GenomeModel, letters: bytes, implementation: str) -> float:
    """Return the million bases per second of hmmlearn's forward pass with the same transitions."""
    peer, hmm = CategoricalHMM(len(STATES), implementation=implementation), model.hmm()
    peer.startprob_, peer.transmat_ = hmm.start, hmm.transitions
    peer.emissionprob_ = np.full((len(STATES), 4), 0.25)
    symbols = (encode(letters[:300_000]) & 3)[:, None]
    return len(symbols) / best_seconds(lambda: peer.score(symbols)) / 1e6


def speed(models: Models, heads: Sequences, tails: Sequences) -> None:
    peers = [peer_rate(models["ecoli_k12"], heads["ecoli_k12"], way) for way in ("log", "scaling")]
    rows = []
    for count in (1, 18, 100):
        scorer = Scorer(copies(models, count))
        for length in (150, 2000):
            queries = list(cut_queries(tails, length, 60_000 // length))
            seconds = best_seconds(lambda s=scorer, q=queries: list(compare(s, q, threads=1)), 2)
            rate = len(queries) * length * count / seconds / 1e6
            rows.append((count, length, rate, *(rate / peer for peer in peers)))
    header = [
        "Models",
        "Query length",
        "Rate",
        "Times hmmlearn, `log`",
        "Times hmmlearn, `scaling`",
    ]
    print_table("Million base x model scores per second, one core", header, rows)


def million_reads(models: Models, tails: Sequences) -> None:
    with scratch() as folder:
        for name, model in copies(models, 100).items():
            write_model(folder / f"{name}.model", "genome", model)
        with (folder / "reads.fq").open("wb") as handle:
            for i, read in enumerate(cut_queries(tails, 150, -(-1_000_000 // len(tails)))):
                handle.write(b"@r%d\n%s\n+\n%s\n" % (i, read.letters, b"I" * 150))
        words = "compare", folder / "reads.fq", "--models", folder, "-o", folder / "hits.tsv"
        rows = [(n, *run(*HMMGENOME, *words, "--threads", n)[::2]) for n in (1, 2)]
    print_table("A million 150-base reads against 100 models", ["Threads", "Seconds", "MB"], rows)


def main() -> None:
    data = data_folder(__doc__)
    heads, tails = split(data)
    models = {name: train(genome_of(letters))[0] for name, letters in heads.items()}
    accuracy(models, heads, tails)
    strangers(data, models, heads, tails)
    adaptation(models, heads, tails)
    speed(models, heads, tails)
    million_reads(models, tails)


if __name__ == "__main__":
    main()
