"""Baum-Welch's maximisation step: frequencies from expected counts and a prior."""

import numpy as np
from numpy.typing import NDArray

from hmmgenome.genes.eukaryote import anatomy as a
from hmmgenome.genes.eukaryote.model import RAREST, Tables

Floats = NDArray[np.float64]

# Pseudocounts from the prior: per context for words, per table otherwise.
_CONTENT_PRIOR, _ZONE_PRIOR, _SIGNAL_PRIOR, _LENGTH_PRIOR, _CHOICE_PRIOR = 250, 1000, 50, 20, 30
_POOLED_PER_COLUMN = 0.25  # how fast pooling widens with distance from a signal's core
_BANDWIDTH, _INTRON_BANDWIDTH = 0.8, 0.25  # in log length, for one observation
_LENGTH_OFFSET = 10  # keeps the logarithmic axis from stretching the shortest lengths apart
_REVERSE_COMPLEMENT = np.arange(a.CONTENT_WORDS)[::-1].reshape((4,) * 6).T.ravel()


def normalised(counts: Floats) -> Floats:
    return counts / counts.sum(-1, keepdims=True)


def shortened(words: Floats, size: int) -> Floats:
    """Sum a table of words over their first bases, leaving `size` words."""
    return words.reshape(*words.shape[:-1], -1, size).sum(-2)


def conditional(words: Floats) -> Floats:
    """Return the probability of each word's last base, given the others."""
    contexts = words.reshape(*words.shape[:-1], -1, 4)
    return (contexts / (contexts @ np.ones(4))[..., None]).reshape(words.shape)


def both_strands(words: Floats) -> Floats:
    """Average each content word with its reverse complement."""
    return (words + words[..., _REVERSE_COMPLEMENT]) / 2


def mean_lengths(frequencies: Tables) -> Floats:
    """Return the mean length of each segment."""
    return np.array(
        [
            frequencies[part.name] @ np.append(np.arange(part.shortest, part.limit + 1), 1)
            for part in a.SEGMENTS
        ]
    )


def per_gene(frequencies: Tables) -> Floats:
    """Return the bases that an average gene has in each segment, the gap after it included."""
    uses = frequencies["segments"]
    return mean_lengths(frequencies) * uses / uses[[a.SINGLE, a.INITIAL]].sum()


def blend_words(counts: Floats, prior: Floats, strength: float) -> Floats:
    """Estimate word frequencies, order by order.

    Each context gets `strength` pseudocounts from the prior, tilted by what shorter contexts showed
    of the difference between counts and prior. So a little data corrects the composition at once,
    and the finer detail follows as data allows.
    """
    tilt = np.ones((*counts.shape[:-1], 1))
    size = 4
    while size <= counts.shape[-1]:
        seen, expected = shortened(counts, size), conditional(shortened(prior, size))
        target = conditional(expected * np.tile(tilt, 4))
        estimate = conditional(seen + strength * target)
        tilt, size = estimate / expected, size * 4
    contexts = (counts + strength * prior).reshape(*counts.shape[:-1], -1, 4) @ np.ones(4)
    return normalised(np.repeat(contexts, 4, -1) * estimate)


def _blend_content(counts: Floats, prior: Floats, strength: float) -> Floats:
    """Learn how the genome differs from the prior in all zones together, then in each."""
    expected = normalised((prior * (1 + counts.sum(-1, keepdims=True))).sum(0))
    shared = normalised(
        prior * blend_words(counts.sum(0), expected, _CONTENT_PRIOR * strength) / expected
    )
    return shared if len(prior) == 1 else blend_words(counts, shared, _ZONE_PRIOR * strength)


def _pool_flanks(counts: Floats, signal: a.Signal, periodic: bool) -> Floats:
    """Share counts among neighbouring columns outside the core, the more the further out."""
    column = np.arange(signal.width) - signal.before
    outside = np.maximum(signal.core[0] - column, column + 1 - signal.core[1]).clip(0)
    apart = column[:, None] - column
    near = (np.abs(apart) <= 1 + outside[:, None] * _POOLED_PER_COLUMN) & (
        np.outer(outside, outside) > 0
    )
    near &= (column[:, None] < 0) == (column < 0)
    if periodic:
        coding = column >= 0 if signal.name == "start" else column < 0
        near &= ~coding[:, None] | (apart % 3 == 0)
    return (near | (apart == 0)) @ counts


def _blend_lengths(counts: Floats, prior: Floats, segment: a.Segment, strength: float) -> Floats:
    """Smooth the table on a logarithmic axis, the less the more was seen, and add the prior."""
    table = counts[:-2]
    edges = np.log(np.arange(segment.shortest, segment.limit + 1) + _LENGTH_OFFSET)
    grid, step = np.linspace(edges[0], edges[-1], 400, retstep=True)
    binned = np.diff(np.interp(grid, edges, np.append(0, table.cumsum())))
    width = (
        (_INTRON_BANDWIDTH if segment.name == "intron" else _BANDWIDTH)
        * (1 + table.sum()) ** -0.2
        / step
    )
    reach = min(int(4 * width), len(binned))
    bell = normalised(np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2))
    # Reflected as a density per base, so that the table meets its tail without a step.
    density = np.pad(binned / np.diff(np.exp(grid)), reach, "symmetric")
    spread = np.convolve(density, bell, "valid") * np.diff(np.exp(grid))
    smooth = np.diff(np.interp(edges, grid, np.append(0, spread.cumsum())))
    smooth *= table.sum() / max(smooth.sum(), 1e-300)
    blended = np.append(smooth, counts[-2:]) + strength * prior
    return blended / blended[:-1].sum()


def estimate(counts: Tables, prior: Tables, strength: float = 1.0) -> Tables:
    """Return the frequencies that the counts suggest. `strength` scales every prior's weight."""
    frequencies = {"content": _blend_content(counts["content"], prior["content"], strength)}
    for signal in a.SIGNALS:
        pooled = _pool_flanks(counts[signal.name], signal, signal.name in ("start", "stop"))
        frequencies[signal.name] = blend_words(pooled, prior[signal.name], _SIGNAL_PRIOR * strength)
    for segment in a.SEGMENTS:
        name = segment.name
        frequencies[name] = _blend_lengths(
            counts[name], prior[name], segment, _LENGTH_PRIOR * strength
        )
    places = counts["branch_place"].copy()
    places[:-1] = np.convolve(places[:-1], np.array([1, 2, 3, 2, 1]) / 9, "same")
    for name, seen in (counts | {"branch_place": places}).items():
        if name not in frequencies:
            frequencies[name] = normalised(seen + _CHOICE_PRIOR * strength * prior[name])
    return {name: values.clip(RAREST) for name, values in frequencies.items()}
