"""Segmenting tracks: a real copy-number array, simulated tracks of other kinds, and speed."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import HMMGENOME, data_folder, print_table, run, scratch
from hmmgenome.api.segments import segment_track

CHANGE = 0.25


def array_accuracy(data: Path) -> tuple[float, float, int]:
    """Return the share of changed and of other probes whose segment is right, and the segments."""
    names = ["sequence", "start", "end", "value"]
    probes = pd.read_table(data / "tracks/GM05296.bedGraph", names=names)
    truth = pd.read_table(data / "tracks/GM05296.truth.bed", names=names)
    found = segment_track(data / "tracks/GM05296.bedGraph")

    def inside(span: tuple) -> pd.Series:
        return (probes.sequence == span.sequence) & probes.start.between(span.start, span.end - 1)

    means, signs = np.full(len(probes), np.nan), np.zeros(len(probes))
    for span in found.itertuples():
        means[inside(span)] = span.mean
    for span in truth.itertuples():
        signs[inside(span)] = 1 if span.value.startswith("gain") else -1
    changed, others = (means * signs)[signs != 0] > CHANGE, np.abs(means[signs == 0]) < CHANGE
    return 100 * changed.mean(), 100 * others.mean(), len(found)


def true_levels(levels: list[float], rows: int, random: np.random.Generator) -> np.ndarray:
    """Return 40 stretches, of which every other one is at the first level."""
    order = np.zeros(40, int)
    order[1::2] = 1 + np.arange(20) % max(len(levels) - 1, 1)
    lengths = random.multinomial(rows - 400, random.dirichlet(np.full(40, 2))) + 10
    return np.take(levels, order, mode="clip").repeat(lengths)


def simulations(rows: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each kind of track with its true levels and its values."""
    random = np.random.default_rng(1)
    flat = np.zeros(rows)
    yield "No change", flat, random.normal(flat, 0.1)
    truth = true_levels([0, 0.58, -1, 1], rows, random)
    yield "Log ratios, noise 0.1", truth, random.normal(truth, 0.1)
    yield "Log ratios, noise 0.5", truth, random.normal(truth, 0.5)
    yield "Heavy tails (t, 3 degrees)", truth, truth + 0.1 * random.standard_t(3, rows)
    yield "1% spikes", truth, random.normal(truth, 0.1) + 5 * (random.random(rows) < 0.01)
    truth = true_levels([30, 0, 15, 45, 60, 600], rows, random)
    yield "Read depth", truth, random.poisson(truth).astype(float)
    truth = true_levels([30, 15, 45, 60], rows // 4, random).repeat(4)
    reads = np.convolve(random.poisson(truth / 4), np.ones(4))[1:-2]
    yield "Read depth, in bins a quarter of a read long", truth, reads
    truth = true_levels([0.41, 0.36, 0.5], rows, random)
    yield "GC content", truth, random.binomial(200, truth) / 200


def write_track(path: Path, rows: int) -> Path:
    random = np.random.default_rng(0)
    values = random.normal(true_levels([0, 0.58, -1, 1], rows, random), 0.2).round(3)
    chromosome, place = np.divmod(np.arange(rows), -(-rows // 20))
    columns = {"name": chromosome, "start": 100 * place, "end": 100 * place + 100, "value": values}
    pd.DataFrame(columns).to_csv(path, sep="\t", header=False, index=False)
    return path


def accuracy(data: Path) -> None:
    header = ["Changed probes right, %", "Other probes right, %", "Segments"]
    print_table("GM05296", header, [array_accuracy(data)])
    rows = []
    for kind, truth, values in simulations(20_000):
        found = segment_track(values)
        levels, means = np.unique(truth), found["mean"].to_numpy().repeat(found.end - found.start)
        right = levels[np.abs(means[:, None] - levels).argmin(axis=1)] == truth
        segments = np.count_nonzero(np.diff(truth)) + 1
        counts = f"{found.state.nunique()} ({len(levels)})", f"{len(found)} ({segments})"
        rows.append((kind, *counts, 100 * right.mean()))
    header = ["Track", "Levels (true)", "Segments (true)", "Rows right, %"]
    print_table("Simulated tracks of 20,000 rows", header, rows)


def main() -> None:
    accuracy(data_folder(__doc__))
    with scratch() as folder:
        track = write_track(folder / "track.bedGraph", 10_000_000)
        cost = run(*HMMGENOME, "segment", track, "-o", folder / "out.gff3", "--threads", 1)
    print_table("Ten million rows, one core", ["Seconds", "MB"], [cost[::2]])


if __name__ == "__main__":
    main()
