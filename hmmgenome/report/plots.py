"""The geometry of a report's plots, in a unit square. A template draws it as SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hmmgenome.report.results import Results

_START = "start_probability"
_BINS = 40
_MOST_TICKS = 5
_LEAST_LOGO_BITS = 0.5


class Tick(NamedTuple):
    position: float
    label: str


class Box(NamedTuple):
    """A bar, or with `letter` one letter of a logo."""

    left: float
    bottom: float
    width: float
    height: float
    hint: str
    letter: str = ""


@dataclass(frozen=True)
class Plot:
    title: str
    note: str
    x_label: str
    y_label: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    boxes: list[Box] = field(default_factory=list)
    points: list[tuple[float, float]] = field(default_factory=list)
    step: str = "genes"


def all_plots(results: Results) -> list[Plot]:
    return [*_finding_plots(results), *_signal_plots(results), *_training_plots(results)]


def _finding_plots(results: Results) -> Iterator[Plot]:
    genes, islands = results.genes, results.islands
    introns = [length for gene in genes for length in gene.intron_lengths if length > 0]
    for title, noun, step, lengths in [
        ("Gene length", "genes", "genes", [gene.length for gene in genes]),
        ("Intron length", "introns", "genes", introns),
        ("Island length", "islands", "cpg", [island.length for island in islands]),
    ]:
        if lengths:
            yield length_histogram(title, noun, step, lengths)
    starts: list[float | None] = [
        float(gene.attributes[_START]) for gene in genes if _START in gene.attributes
    ]
    for title, noun, step, values in [
        ("Gene posterior", "genes", "genes", [gene.posterior for gene in genes]),
        ("Start posterior", "genes", "genes", starts),
        ("Island posterior", "islands", "cpg", [island.posterior for island in islands]),
    ]:
        if posteriors := [value for value in values if value is not None]:
            yield posterior_histogram(title, noun, step, posteriors)


def _signal_plots(results: Results) -> Iterator[Plot]:
    for name, signal in results.decisions.get("genes", {}).get("signals", {}).items():
        yield logo(name.replace("_", " ").capitalize(), signal["offset"], signal["frequencies"])


def _training_plots(results: Results) -> Iterator[Plot]:
    for step, title in [("genes", "Training the gene model"), ("cpg", "Training the island model")]:
        training = results.decisions.get(step, {}).get("training") or {}
        if len(training.get("history", ())) > 1:
            yield training_curve(title, step, training["history"], training["stop_reason"])


def length_histogram(title: str, noun: str, step: str, lengths: Sequence[int]) -> Plot:
    low, high = math.log10(min(lengths)), math.log10(max(lengths))
    margin = max(0.05, (1 - (high - low)) / 2)  # At least a factor of ten, so that it has ticks.
    low, high = low - margin, high + margin
    counts, edges = np.histogram(np.log10(lengths), _BINS, (low, high))
    factors = (1, 2, 5) if high - low < 2 else (1, 3) if high - low < 3.5 else (1,)
    ticks = [
        Tick((math.log10(value) - low) / (high - low), _short(value))
        for power in range(math.ceil(high))
        for value in (factor * 10**power for factor in factors)
        if low <= math.log10(value) <= high
    ]
    y_ticks, bars = _bars(counts, [f"{10**edge:,.0f}" for edge in edges], noun)
    note = f"median {np.median(lengths):,.0f} bases"
    return Plot(title, note, "bases (log scale)", noun, ticks, y_ticks, bars, step=step)


def posterior_histogram(title: str, noun: str, step: str, posteriors: Sequence[float]) -> Plot:
    counts, edges = np.histogram(posteriors, 20, (0, 1))
    y_ticks, bars = _bars(counts, [f"{edge:.2f}" for edge in edges], noun)
    note = f"{np.mean(np.array(posteriors) >= 0.9):.0%} at 0.9 or more"
    return Plot(title, note, "probability", noun, _ticks(0, 1), y_ticks, bars, step=step)


def logo(title: str, offset: int, frequencies: Sequence[Sequence[float]]) -> Plot:
    """Stack each position's letters to the height of its information, the commonest on top."""
    table = np.array(frequencies, float)
    bits = 2 + (table * np.log2(np.maximum(table, np.finfo(float).tiny))).sum(axis=1)
    top, width = max(bits.max(), _LEAST_LOGO_BITS), 1 / len(table)
    letters = []
    for column, row in enumerate(table):
        bottom = 0.0
        for share, letter in sorted(zip(row, "ACGT", strict=True)):
            height, hint = share * bits[column] / top, f"{letter} at {offset + column}: {share:.0%}"
            letters.append(Box(column * width, bottom, width, height, hint, letter))
            bottom += height
    x_ticks = _ticks(offset - 0.5, offset + len(table) - 0.5, whole=True)
    return Plot(title, "sequence logo", "position", "bits", x_ticks, _ticks(0, top), letters)


def training_curve(title: str, step: str, history: Sequence[float], stop_reason: str) -> Plot:
    gains = np.array(history) - history[0]
    low, high = gains.min(), gains.max() if gains.any() else 1
    points = [(i / (len(gains) - 1), (gain - low) / (high - low)) for i, gain in enumerate(gains)]
    note = f"{len(gains)} iterations{', converged' if stop_reason == 'converged' else ''}"
    x_ticks, y_ticks = _ticks(1, len(gains), whole=True), _ticks(low, high)
    labels = "Baum-Welch iteration", "gain in log-likelihood"
    return Plot(title, note, *labels, x_ticks, y_ticks, points=points, step=step)


def _bars(counts: np.ndarray, edges: list[str], noun: str) -> tuple[list[Tick], list[Box]]:
    top, width = int(counts.max()), 1 / len(counts)
    bars = [
        Box(i * width, 0, width, count / top, f"{edges[i]} to {edges[i + 1]}: {count:,} {noun}")
        for i, count in enumerate(counts.tolist())
        if count
    ]
    return _ticks(0, top, whole=True), bars


def _ticks(low: float, high: float, whole: bool = False) -> list[Tick]:
    """Return round values from `low` to `high`."""
    least = max((high - low) / _MOST_TICKS, 1 if whole else 0)
    power = 10 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [Tick((i * step - low) / (high - low), _short(i * step)) for i in multiples]


def _short(value: float) -> str:
    for size, letter in [(1e6, "M"), (1e3, "k")]:
        if abs(value) >= size:
            return f"{value / size:g}{letter}"
    return f"{value:g}"
