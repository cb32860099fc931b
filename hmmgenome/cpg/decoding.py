"""Finding the islands of each record with a trained model."""

from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from hmmgenome.core.batching import batched
from hmmgenome.core.threads import ordered_map
from hmmgenome.cpg.emissions import ISLAND
from hmmgenome.cpg.model import IslandModel
from hmmgenome.cpg.observations import ASSEMBLY_GAP, EXPECTED_BY_SYMBOL, Observations, observe
from hmmgenome.cpg.screening import LONGEST_EXCERPT
from hmmgenome.sequence.features import Feature, feature_id
from hmmgenome.sequence.genome import Genome, Record
from hmmgenome.sequence.sampling import Window

PIECE = 2_000_000
_MARGIN = 50_000
"""Each piece is decoded with this much on both sides, which is more than the longest island."""


class Composition(NamedTuple):
    gc_content: float
    cpg_count: int
    obs_exp: float


class _Island(NamedTuple):
    start: int
    end: int
    posterior: float
    composition: Composition


def composition(letters: bytes) -> Composition:
    letters = letters.upper()
    c, g, cpgs = letters.count(b"C"), letters.count(b"G"), letters.count(b"CG")
    known = max(c + g + letters.count(b"A") + letters.count(b"T"), 1)
    return Composition(round((c + g) / known, 3), cpgs, round(cpgs * known / max(c * g, 1), 3))


def decode(
    model: IslandModel, genome: Genome, threads: int | None = None
) -> Iterator[tuple[Record, list[Feature]]]:
    """Yield every record, in order, with its islands."""
    if not model.has_islands:
        yield from ((record, []) for record in genome)
        return
    found = ordered_map(lambda batch: _decode_batch(model, batch), _batches(genome), threads)
    for record, pieces in groupby(chain.from_iterable(found), key=lambda piece: piece[0]):
        islands = chain.from_iterable(islands for _, islands in pieces)
        yield record, [_feature(record, *ranked) for ranked in enumerate(islands, 1)]


def _feature(record: Record, rank: int, island: _Island) -> Feature:
    attributes = {"ID": feature_id(record.name, f"cpg{rank}")} | island.composition._asdict()
    start, end, posterior, _ = island
    return Feature(record.name, "CpG_island", start, end, score=posterior, attributes=attributes)


def _batches(genome: Genome) -> Iterator[list[Window]]:
    """Cut long records into pieces, and put short ones together."""
    pieces = (
        Window(record, start, min(start + PIECE, record.length))
        for record in genome
        for start in range(0, max(record.length, 1), PIECE)
    )
    return batched(pieces, lambda piece: piece.end - piece.start, PIECE)


def _decode_batch(model: IslandModel, batch: list[Window]) -> list[tuple[Record, list[_Island]]]:
    """Return the islands that start in each piece."""
    letters = [record.letters(start - _MARGIN, end + _MARGIN) for record, start, end in batch]
    observations = observe(letters)
    symbols, edges = observations
    found: list[tuple[Record, list[_Island]]] = [(piece.record, []) for piece in batch]
    firsts, ends = _island_runs(model, observations)
    if not len(firsts):
        return found

    posteriors = model.hmm.map_posteriors(symbols, lambda _, block: block[:, ISLAND], 1)
    pieces = np.searchsorted(symbols.bounds, firsts, "right") - 1
    undepleted = _undepleted(observations, model.limits.max_sequence_ratio)
    for piece, first, end in zip(pieces.tolist(), firsts.tolist(), ends.tolist(), strict=True):
        window, span = batch[piece], edges[first : end + 1] - edges[symbols.bounds[piece]]
        left, right = int(span[0]), int(span[-1])
        made_of = composition(letters[piece][left:right])
        origin = max(window.start - _MARGIN, 0)
        owned = window.start <= origin + left < window.end
        if owned and made_of.gc_content >= model.limits.min_gc and not undepleted[piece]:
            posterior = float(posteriors[first:end] @ np.diff(span)) / (right - left)
            found[piece][1].append(_Island(origin + left, origin + right, posterior, made_of))
    return found


def _island_runs(model: IslandModel, observations: Observations) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and the end observation of each large enough run, from CpG to CpG."""
    paths = model.hmm.viterbi_all(observations.symbols, 1)
    inside = np.concatenate([path.states for path in paths]) == ISLAND
    cpgs = np.flatnonzero(inside & observations.is_cpg)
    if not len(cpgs):
        return cpgs, cpgs
    # Two spaces lie between the CpGs of different sequences, so no run joins those.
    parted = (np.diff(cpgs) != 2) | ~inside[cpgs[:-1] + 1]
    firsts, ends = cpgs[np.append(True, parted)], cpgs[np.append(parted, True)] + 1
    lengths, counts = (
        observations.edges[ends] - observations.edges[firsts],
        (ends - firsts + 1) // 2,
    )
    large = (lengths >= model.limits.min_length) & (counts >= model.limits.min_cpgs)
    return firsts[large], ends[large]


def _undepleted(observations: Observations, max_ratio: float) -> np.ndarray:
    """Mark the sequences that are too long to be an island, and yet rich in CpG throughout."""
    symbols, edges = observations
    expected = np.add.reduceat(EXPECTED_BY_SYMBOL[symbols.values], symbols.bounds[:-1])
    cpgs = np.diff(symbols.bounds) // 2
    known = np.add.reduceat(np.diff(edges) * (symbols.values != ASSEMBLY_GAP), symbols.bounds[:-1])
    return (known > LONGEST_EXCERPT) & (cpgs > max_ratio * expected)
