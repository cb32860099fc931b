"""Finding the islands of each record with a trained model."""

from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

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
    batch: list[Window] = []
    size = 0
    for record in genome:
        for start in range(0, max(record.length, 1), PIECE):
            batch.append(Window(record, start, min(start + PIECE, record.length)))
            size += batch[-1].end - start
            if size >= PIECE:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _decode_batch(model: IslandModel, batch: list[Window]) -> list[tuple[Record, list[_Island]]]:
    """Return the islands that start in each piece."""
    letters = [record.letters(start - _MARGIN, end + _MARGIN) for record, start, end in batch]
    observations = observe(letters)
    symbols, edges = observations
    limits, hmm = model.limits, model.hmm
    inside = np.concatenate([path.states for path in hmm.viterbi_all(symbols, 1)]) == ISLAND

    # An island runs from CpG to CpG. Two steps on from a piece's last CpG is never another CpG.
    cpgs = np.flatnonzero(inside & observations.is_cpg)
    joined = (np.diff(cpgs) == 2) & inside[cpgs[:-1] + 1]
    firsts, lasts = (
        cpgs[np.append(True, ~joined)[: len(cpgs)]],
        cpgs[np.append(~joined, True)[: len(cpgs)]],
    )
    large = (edges[lasts + 1] - edges[firsts] >= limits.min_length) & (
        (lasts - firsts) // 2 + 1 >= limits.min_cpgs
    )
    firsts, ends = firsts[large], lasts[large] + 1
    found: list[tuple[Record, list[_Island]]] = [(piece.record, []) for piece in batch]
    if not len(firsts):
        return found

    posteriors = hmm.map_posteriors(symbols, lambda _, block: block[:, ISLAND], 1)
    pieces = np.searchsorted(symbols.bounds, firsts, "right") - 1
    undepleted = _undepleted(observations, limits.max_sequence_ratio)
    for piece, first, end in zip(pieces.tolist(), firsts.tolist(), ends.tolist(), strict=True):
        window, span = batch[piece], edges[first : end + 1] - edges[symbols.bounds[piece]]
        left, right = int(span[0]), int(span[-1])
        made_of = composition(letters[piece][left:right])
        origin = max(window.start - _MARGIN, 0)
        owned = window.start <= origin + left < window.end
        if owned and made_of.gc_content >= limits.min_gc and not undepleted[piece]:
            posterior = float(posteriors[first:end] @ np.diff(span)) / (right - left)
            found[piece][1].append(_Island(origin + left, origin + right, posterior, made_of))
    return found


def _undepleted(observations: Observations, max_ratio: float) -> np.ndarray:
    """Mark the sequences that are too long to be an island, and yet rich in CpG throughout."""
    symbols, edges = observations
    expected = np.add.reduceat(EXPECTED_BY_SYMBOL[symbols.values], symbols.bounds[:-1])
    cpgs = np.diff(symbols.bounds) // 2
    known = np.add.reduceat(np.diff(edges) * (symbols.values != ASSEMBLY_GAP), symbols.bounds[:-1])
    return (known > LONGEST_EXCERPT) & (cpgs > max_ratio * expected)
