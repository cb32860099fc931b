"""Floors on the bundled example, against the classical rule of what an island is."""

import numpy as np


def covered(length, spans):
    mask = np.zeros(length, bool)
    for start, end in spans:
        mask[start:end] = True
    return mask


def test_islands_agree_with_takai_and_jones(human, islands):
    """Their rule is 500 bases with 55% G+C and a CpG ratio of 0.65. It leaves out most Alus."""
    bases = np.frombuffer(human, np.uint8)
    c, g = bases == ord("C"), bases == ord("G")
    sums = [np.append(0, np.cumsum(mask)) for mask in (c, g, np.append(c[:-1] & g[1:], False))]
    c, g, cpg = (total[500:] - total[:-500] for total in sums)
    found = covered(len(human), [(island.start, island.end) for island in islands])
    passing = (c + g >= 275) & (cpg * 500 >= 0.65 * c * g)
    clear = (c + g >= 300) & (cpg * 500 >= 0.8 * c * g)
    assert found[np.flatnonzero(clear) + 250].mean() > 0.95
    assert covered(len(human), [(s, s + 500) for s in np.flatnonzero(passing)])[found].mean() > 0.9
