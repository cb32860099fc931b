"""Finding the islands of each record with a trained model."""

from collections.abc import Iterable, Iterator
from itertools import chain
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
    islands: list[Feature] = []
    for (record, _, end), in_piece in chain.from_iterable(found):
        for island in in_piece:
            islands.append(_feature(record, len(islands) + 1, island))
        if end == record.length:
            yield record, islands
            islands = []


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


def _decode_batch(
    model: IslandModel, batch: list[Window]
) -> Iterable[tuple[Window, list[_Island]]]:
    """Return each piece with the islands that start in it."""
    letters = [record.letters(start - _MARGIN, end + _MARGIN) for record, start, end in batch]
    observations = observe(letters)
    # Most short contigs have too few CpGs to be worth decoding.
    rich = np.flatnonzero(observations.cpg_counts >= model.limits.min_cpgs).tolist()
    if len(rich) < len(batch):
        letters = [letters[piece] for piece in rich]
        observations = observe(letters)
    found: list[list[_Island]] = [[] for _ in batch]
    for piece, island in _islands(model, letters, observations) if rich else ():
        window = batch[rich[piece]]
        origin = max(window.start - _MARGIN, 0)
        if window.start <= origin + island.start < window.end:
            placed = island._replace(start=origin + island.start, end=origin + island.end)
            found[rich[piece]].append(placed)
    return zip(batch, found, strict=True)


def _islands(
    model: IslandModel, letters: list[bytes], observations: Observations
) -> Iterator[tuple[int, _Island]]:
    """Yield each island with the number of its sequence."""
    symbols, edges = observations
    firsts, ends = _island_runs(model, observations)
    if not len(firsts):
        return
    posteriors = model.hmm.map_posteriors(symbols, lambda _, block: block[:, ISLAND], 1)
    owners = np.searchsorted(symbols.bounds, firsts, "right") - 1
    undepleted = _undepleted(observations, model.limits.max_sequence_ratio)
    for owner, first, end in zip(owners.tolist(), firsts.tolist(), ends.tolist(), strict=True):
        span = edges[first : end + 1] - edges[symbols.bounds[owner]]
        left, right = int(span[0]), int(span[-1])
        made_of = composition(letters[owner][left:right])
        if made_of.gc_content >= model.limits.min_gc and not undepleted[owner]:
            posterior = float(posteriors[first:end] @ np.diff(span)) / (right - left)
            yield owner, _Island(left, right, posterior, made_of)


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
    known = np.add.reduceat(np.diff(edges) * (symbols.values != ASSEMBLY_GAP), symbols.bounds[:-1])
    return (known > LONGEST_EXCERPT) & (observations.cpg_counts > max_ratio * expected)
